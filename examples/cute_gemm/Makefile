# Copy CUTLASS here first. Its `include` folder is enough.
CUTLASS = third_party/cutlass

gemm: gemm.cu
	nvcc -std=c++17 -O3 -arch=sm_80 --expt-relaxed-constexpr -I$(CUTLASS)/include -o $@ $<

test: gemm
	./gemm

.PHONY: test
