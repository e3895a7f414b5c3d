// cuRAND's states wherever a plain struct may stand.
#include <curand_kernel.h>

#include <type_traits>

#include "expect.h"

struct curandStateXORWOW;
static_assert(std::is_trivial<curandState>::value && std::is_aggregate<curandStatePhilox4_32_10_t>::value);

union Either {
    curandStateMRG32k3a_t state;
    unsigned words[12];
};

struct Walker {
    curandStatePhilox4_32_10_t state;
    template <class State>
    __device__ static float step(State& from) {
        return curand_uniform(&from);
    }
};

__device__ Walker walkers[2];
__constant__ curandState fixed = {1, {2, 3, 4, 5, 6}};
__managed__ curandStateSobol32_t points;

__global__ void draw() {
    __shared__ curandState shared[2];
    __shared__ Either either[2];
    const int me = threadIdx.x;
    curand_init(1234, me, 0, shared + me);
    curand_init(0, 0, 0, &either[me].state);
    curand_init(7, me, 0, &walkers[me].state);

    // Skipping is the same as drawing.
    curandState twin = shared[me];
    for (int at = 0; at < 300; ++at) curand(&twin);
    skipahead(300, shared + me);
    EXPECT(twin.d == shared[me].d && Walker::step(twin) == Walker::step(shared[me]));

    EXPECT(either[me].words[5] == 12345);
    EXPECT(walkers[me].state.key.x == 7 && walkers[me].state.ctr.z == me);
    twin = fixed;
    EXPECT(curand(&twin) == (6 ^ 6 << 4 ^ 2 ^ 2 << 1) + 1 + 362437);
    EXPECT(points.i == 0);
}

int main() {
    draw<<<1, 2>>>();
    return finish();
}
