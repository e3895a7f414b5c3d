"""Rules on the names, headers and calls of the CUDA toolkit."""
