"""Assembling a ROCm that compiles and links, from Debian's packages and without root."""
