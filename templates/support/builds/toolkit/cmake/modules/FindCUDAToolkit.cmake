# For packages from outside the port that look for the toolkit.
w2w_find_package(CUDAToolkit)
