"""PyTorch extensions: compiling them as ROCm's torch would, and running them on the emulator."""
