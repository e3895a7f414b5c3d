program: main.cu
	nvcc -o $@ main.cu
