"""Following values through functions, for each thread of a block, to learn what happens and which threads take part."""
