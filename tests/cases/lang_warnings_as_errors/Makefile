FLAGS = -std=c++17 -Wall -Wextra -Werror

program: kernel.cu main.o
	nvcc -arch=sm_80 -Werror all-warnings -Xcompiler "$(FLAGS)" $^ -o $@

main.o: main.cpp
	g++ $(FLAGS) -I/usr/local/cuda/include -c $<
