#include "library.cuh"
#define CAT(a, b) a##b
texture<float, 2, cudaReadModeElementType> old_style;
surface<void, 2> old_surface;
namespace {
struct Image {
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    __device__ float at(float x) const { return tex2D<float>(texture, x, x); }
    __device__ void put(float x) const { surf2Dwrite(x, surface, 0, 0); }
    friend Image operator+(Image a, Image b) {
        cuTensorMapReplaceAddress(nullptr, nullptr);
        return a;
    }
};
cudaTextureObject_t bind(cudaArray_t array) {
    cudaResourceDesc resource = {};
    cudaTextureDesc description = {};
    cudaTextureObject_t t = 0;
    cudaCreateTextureObject(&t, &resource, &description, nullptr);
    return t;
}
}  // namespace
__device__ float old_read() { return tex2D(old_style, 0, 0); }
__global__ void child(int* v) { *v = 0; }
__device__ void spawn(int* v) { child<<<1, 1>>>(v); }
template <class K>
void launch_in_clusters(K kernel) {
    cudaLaunchConfig_t config = {};
    cudaLaunchAttribute attribute[1];
    attribute[0].id = cudaLaunchAttributeClusterDimension;
    attribute[0].val.clusterDim.x = 2;
    auto go = [&] { cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1); };
}
__device__ void locked(int* lock) {
    if (threadIdx.x < 5) {
        while (atomicCAS(lock, 0, 1) != 0) {
        }
        lock[1]++;
        atomicExch(lock, 0);
    }
}
__device__ int load_4(int x) { return x + 4; }
__global__ void k(int* v) {
#if __CUDA_ARCH__ >= 900
    lib::wait<3>();
#endif
    *v = CAT(load_, 4)(lib::Box<int>{1}.get_value());
}
int main() { k<<<1, 1>>>(nullptr); }
