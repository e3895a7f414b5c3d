"""Finding a HIP toolchain and compiling translated code with it."""
