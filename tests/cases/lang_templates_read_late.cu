// Leaves out `template`, `typename` and `this->` wherever nvcc allows, and names constants through pointers.
// expect: port
#include <cstdio>
#include <memory>

struct Shape {
    static constexpr int kRows = 3;
    enum { kColumns = 4 };
    using Index = short;
    template <int Scale> __device__ int scaled(int v) const { return Scale * v; }
    __device__ int plain() const { return 1; }
    __device__ int offset(int v) const { return v + 100; }
};

template <class T> struct Root { __device__ virtual T kind(T) { return 1; } static __device__ T half_of(T v) { return v / 2; } };
template <class T> struct Middle : public Root<T> { using Root<T>::half_of; __device__ T sqrt(T) { return -1; } };
template <class T> struct Leaf : Middle<T> {
    __device__ T ask(T v) { return kind(v) + T(sqrt(float(v))); }
    static __device__ T halved(T v);
};
template <class T> __device__ T Leaf<T>::halved(T v) { return half_of(v); }
struct Twig : Leaf<int> { __device__ int kind(int) override { return 2; } };

template <class Base> struct Mixin : Base { template <class V> __device__ int moved(V v) { return offset(v); } };

template <class Allocator> struct Pool {
    using Traits = std::allocator_traits<Allocator>;
    using Bytes = typename std::allocator_traits<Allocator>::rebind_alloc<char>;
    typedef typename Traits::rebind_alloc<long> Words;
};

template <int N> __device__ int constant() { return N; }

template <class S> __device__ int measure(const S& shape, const S* others) {
    const S& other = others[0];
    int sum = shape.scaled<2>(5) + other.scaled<3>(1) + others[0].scaled<4>(1) + shape.template plain();
    return sum + S::Index(7) + sizeof(S::Index) + constant<shape.kRows>();
}

struct Holder {
    const Shape* shape;
    __device__ int cells(int choice) const {
        const int rows = shape->kRows;
        __shared__ int cells[rows][shape->kColumns];
        static_assert(shape->kRows == 3, "");
        switch (choice) {
            case shape->kColumns:
                int size = sizeof cells;
                return size;
            default:
                return shape->kRows;
        }
    }
};

__global__ void run(int* out) {
    Shape shape;
    out[0] = measure(shape, &shape);
    out[1] = Twig().ask(16) + Leaf<int>::halved(10) + Mixin<Shape>().moved(1);
    out[2] = Holder{&shape}.cells(4) + sizeof(Pool<std::allocator<int>>::Words::value_type);
}

int main() {
    int* out;
    cudaMallocManaged(&out, 3 * sizeof *out);
    run<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", out[0] == 18 + 7 + 2 + 3 && out[1] == 6 + 5 + 101 && out[2] == 48 + 8 ? "yes" : "no");
}
