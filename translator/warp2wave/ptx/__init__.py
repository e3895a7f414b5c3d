"""Inline PTX: reading asm statements, and lowering them to C++."""
