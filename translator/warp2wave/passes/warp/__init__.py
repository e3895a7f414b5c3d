"""Rules that keep warps at 32 lanes."""
