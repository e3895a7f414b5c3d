// Views of a function's own variables, which nvcc keeps alive by inlining, and which last side by side.
// expect: port
#include <cstdio>

template <class T>
struct View {
    T* first;
    __device__ T& operator()(int at) const { return first[at]; }
};

struct Four {
    float at[4];
};

template <class T>
__device__ View<T> make_view(T* first) { return {first}; }

template <int Factor>
__forceinline__ __device__ auto scaled(const float* from) {
    Four four;
    for (int at = 0; at < 4; ++at) four.at[at] = Factor * from[at];
    return make_view(&four.at[0]);
}

inline __device__ View<const int> counted(int start) {
    const int numbers[3] = {start, start + 1, start + 2};
    return {numbers};
}

__forceinline__ __device__ View<float> tripled(const float* from) { return scaled<3>(from); }

__global__ void mix(const float* in, float* out, int turns) {
    float total = 0;
    for (int turn = 0; turn < turns; ++turn) {
        const auto twice = scaled<2>(in + threadIdx.x), again = scaled<2>(in + turn), thrice = tripled(in);
        const auto numbers = counted(turn);
        twice(1) += 1;
        total += twice(turn % 4) + again(3) + thrice(threadIdx.x % 4) + numbers(threadIdx.x % 3);
    }
    out[threadIdx.x] = total;
}

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 128 * sizeof(float));
    cudaMallocManaged(&out, 64 * sizeof(float));
    for (int at = 0; at < 128; ++at) in[at] = at * 7 % 11;
    mix<<<1, 64>>>(in, out, 6);
    cudaDeviceSynchronize();
    bool same = true;
    for (int thread = 0; thread < 64; ++thread) {
        float total = 0;
        for (int turn = 0; turn < 6; ++turn)
            total += 2 * in[thread + turn % 4] + (turn % 4 == 1) + 2 * in[turn + 3] + 3 * in[thread % 4] + turn + thread % 3;
        same &= out[thread] == total;
    }
    printf("matches cpu: %s\n", same ? "yes" : "no");
    return !same;
}
