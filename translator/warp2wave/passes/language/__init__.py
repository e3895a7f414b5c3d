"""Rules on the dialect of C++ that nvcc accepts."""
