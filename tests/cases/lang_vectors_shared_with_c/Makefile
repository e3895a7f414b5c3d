program: main.cu settings.o
	nvcc -arch=sm_80 $^ -o $@

settings.o: settings.c
	cc -std=c99 -Wall -Wextra -pedantic -Werror -I/usr/local/cuda/include -c $<
