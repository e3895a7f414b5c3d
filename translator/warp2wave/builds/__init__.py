"""Porting build files: Make, CMake and PyTorch extensions."""
