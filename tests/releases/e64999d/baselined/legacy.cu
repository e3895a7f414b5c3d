#include <cudnn.h>

__device__ void fence() { asm("wgmma.fence.sync.aligned;"); }

__global__ void twice() {
    asm("wgmma.fence.sync.aligned;");
    fence();
    asm("wgmma.fence.sync.aligned;");
    asm("wgmma.commit_group.sync.aligned;");  // warp2wave: ignore[inline-ptx] - never built for AMD
}
