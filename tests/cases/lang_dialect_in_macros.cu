// Puts in macros what nvcc alone accepts: a pragma in an argument, and names without `template` or `this->`.
// expect: port
#include <cstdio>
#include <library_types.h>

#define ONCE(...) [&] { __VA_ARGS__ }()
#define SCALED(object, by) object.scaled<by>(1)
#define STORE(value) store(value)
#define ROWS(tile) (tile)->kRows

template <class T> struct Cell {
    static constexpr int kRows = 4;
    T held;
    __device__ void store(T value) { held = value; }
    template <int By> __device__ T scaled(T more) const { return By * held + more; }
};
template <class T> struct Counter : Cell<T> { __device__ void reset(T start) { STORE(start); } };
template <int N> __device__ int constant() { return N; }

template <class T> __global__ void run(T* out, const Cell<int>* shape) {
    Counter<T> counter;
    counter.reset(5);
    *out = SCALED(counter, 2) + constant<ROWS(shape)>();
    ONCE(
#pragma unroll 2
        for (int i = 0; i < 4; ++i) *out += i;
    );
}

int main() {
    int* out;
    cudaMallocManaged(&out, sizeof *out);
    run<<<1, 1>>>(out, nullptr);
    cudaDeviceSynchronize();
    const libraryPropertyType last = PATCH_LEVEL;
    printf("matches cpu: %s\n", *out == 11 + 4 + 6 && last == 2 ? "yes" : "no");
}
