// Functions with large frames are called through tables, arguments, members and each other.
// expect: port
#include <cstdio>

using Counter = int (*)(int);

template <int Size>
__host__ __device__ int scatter(int seed) {
    int cells[Size];
    for (int i = 0; i < Size; ++i) cells[i * 7 % Size] = i + seed;
    return cells[seed * 31 % Size];
}

struct Notebook {
    double lines[400];
};

__host__ __device__ int in_object(int seed) {
    Notebook book;
    for (int i = 0; i < 400; ++i) book.lines[i * 7 % 400] = i + seed;
    return int(book.lines[seed * 31 % 400]) + scatter<600>(seed);
}

__device__ Counter table[] = {scatter<900>, &in_object};

template <typename Item, int Count>
struct Row {
    Item items[Count];
    __device__ Item& operator[](int at) { return items[at]; }
};

struct Shape {
    __device__ virtual int count(int seed) const { return seed; }
};

struct Nested : Shape {
    Counter inner;
    __device__ int count(int seed) const override;
};

__device__ int Nested::count(int seed) const {
    Row<long long, 1000> marks;
    for (int i = 0; i < 1000; ++i) marks[i * 7 % 1000] = i;
    return marks[inner(seed) % 1000];
}

__global__ void by_table(int* out) { out[threadIdx.x] = table[threadIdx.x % 2](threadIdx.x); }

__global__ void by_argument(int* out, int (*count)(int)) { out[threadIdx.x] = count(threadIdx.x); }

__global__ void by_both(int* out) {
    Shape plain;
    Nested nested;
    nested.inner = table[1];
    const Shape* shapes[] = {&plain, &nested};
    out[threadIdx.x] = shapes[threadIdx.x % 2]->count(threadIdx.x);
}

int main() {
    int* out;
    Counter counters[2];
    cudaMallocManaged(&out, 24 * sizeof(int));
    cudaMemcpyFromSymbol(counters, table, sizeof counters);
    by_table<<<1, 8>>>(out);
    by_argument<<<1, 8>>>(out + 8, counters[1]);
    by_both<<<1, 8>>>(out + 16);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int t = 0; t < 8; ++t) {
        ok = ok && out[t] == (t % 2 ? in_object(t) : scatter<900>(t)) && out[8 + t] == in_object(t);
        ok = ok && out[16 + t] == (t % 2 ? in_object(t) % 1000 * 143 % 1000 : t);
    }
    printf("matches cpu: %s\n", ok ? "yes" : "no");
}
