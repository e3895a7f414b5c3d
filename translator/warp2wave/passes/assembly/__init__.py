"""Rules for `asm` statements."""
