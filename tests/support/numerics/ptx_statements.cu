// PTX that needs memory, other lanes or control flow. Each check has a closed form, and prints its line if it fails.
#include <cassert>
#include <cstdint>
#include <cstdio>

#define EXPECT(condition) \
    if (!(condition)) printf("line %d, thread %d\n", __LINE__, threadIdx.x)

constexpr int threads = 96;
__device__ uint64_t words[threads][4];
__device__ uint32_t counters[8];

__device__ void memory(uint32_t t) {
    uint64_t low, high;
    asm volatile("st.volatile.global.v2.u64 [%0+16], {%1, 7};" ::"l"(words[t]), "l"(uint64_t{t} << 40) : "memory");
    asm volatile("membar.gl; fence.sc.sys; fence.acq_rel.cta; prefetch.global.L2 [%0];" ::"l"(words[t]));
    asm volatile("ld.cv.v2.b64 {%0, %1}, [%2+-16];" : "=l"(low), "=l"(high) : "l"(words[t] + 4));
    EXPECT(low == uint64_t{t} << 40 && high == 7);
    asm volatile(
        "{ .reg .v4 .u16 v; .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;"
        "ld.global.L2::cache_hint.v4.u16 v, [%1+16], policy; cvt.u64.u16 %0, v.z; }"
        : "=l"(low)
        : "l"(words[t]));
    EXPECT(low == t << 8);

    __shared__ alignas(16) uint32_t tile[threads][4];
    uint32_t own[2] = {t, 0}, found, address = __cvta_generic_to_shared(tile[t]);
    asm volatile("{ .reg .u64 a; cvta.to.local.u64 a, %0; st.local.u32 [a+4], 9; }" ::"l"(own) : "memory");
    EXPECT(own[1] == 9);
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 8, p;"
        "cp.async.ca.shared.global [%0+8], [%1+-4], 4, 2; cp.async.wait_all; }" ::"r"(address),
        "l"(words[t] + 3), "r"(t % 2)
        : "memory");
    EXPECT(tile[t][0] == (t % 2 ? 0 : 7) && tile[t][1] == 0 && tile[t][2] == t << 8);
    asm volatile(
        "{ .reg .u64 a; .reg .pred s, g; cvt.u64.u32 a, %1; cvta.shared.u64 a, a; isspacep.shared s, a;"
        "isspacep.global g, a; ld.u32 %0, [a+8]; @!s mov.u32 %0, 1; @g mov.u32 %0, 1; }"
        : "=r"(found)
        : "r"(address));
    EXPECT(found == t << 8);
}

__device__ void atomics(uint32_t t) {
    if (t == 0) memset(counters, 0, sizeof counters);
    asm volatile("bar.sync 0;");
    uint32_t old;
    asm volatile(
        "red.global.inc.u32 [%0], 9; red.dec.u32 [%0+4], 9; red.release.sys.add.f32 [%0+8], 0.5;"
        "red.add.noftz.f16x2 [%0+12], %1; red.cta.xor.b32 [%0+16], %2;" ::"l"(counters),
        "r"(0x3c004000), "r"(t + 1));
    asm volatile("atom.acq_rel.gpu.cas.b32 %0, [%1+20], 0, 5;" : "=r"(old) : "l"(counters));
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0; bar.red.popc.u32 %0, 0, p; }" : "+r"(old));
    EXPECT(old == 1 && counters[0] == 6 && counters[1] == 4 && __uint_as_float(counters[2]) == 48);
    EXPECT(counters[3] == 0x56005a00 && counters[4] == 96);
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 70; barrier.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }"
                 : "=r"(old)
                 : "r"(t));
    EXPECT(old == 1);
}

__device__ void warps(uint32_t t) {
    const uint32_t lane = t % 32;
    uint32_t a, b;
    asm volatile("shfl.sync.bfly.b32 %0, %2, 5, 31, -1; mov.u32 %1, %warpid;" : "=r"(a), "=r"(b) : "r"(t));
    EXPECT(a == (t ^ 5) && b == t / 32);
    asm volatile("match.any.sync.b32 %0, %2, -1; match.all.sync.b32 %1, %3, -1;"
                 : "=r"(a), "=r"(b)
                 : "r"(t / 8), "r"(t / 32));
    EXPECT(a == 0xffu << (lane & 24) && b == ~0u);
    asm volatile("redux.sync.max.s32 %0, %1, -1; bar.warp.sync -1;" : "=r"(a) : "r"(-t));
    EXPECT(a == lane - t);
    if (t % 2) {
        asm volatile("activemask.b32 %0; { .reg .pred p; elect.sync %1|p, %0; }" : "=r"(a), "=r"(b));
        EXPECT(a == 0xaaaaaaaa && b == 1);
    }

    __shared__ alignas(16) uint16_t matrices[threads / 32][2][8][8];
    const uint32_t row = lane / 4, column = lane % 4 * 2, pair = (10 * row + column) * 0x10001 + 0x10000;
    const uint32_t address = __cvta_generic_to_shared(matrices[t / 32][lane / 8 % 2][lane % 8]);
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, 0};" ::"r"(address), "r"(pair) : "memory");
    EXPECT(matrices[t / 32][0][lane % 8][lane / 8] == 10 * (lane / 8) + lane % 8);
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(a) : "r"(pair));
    EXPECT(a == (10 * column + row) * 0x10001 + 0xa0000);
}

#define TWICE(statement) \
    statement;           \
    statement
#define EACH_TYPE(X) X(u32) X(s32)
#define SHIFT(type) asm("shr." #type " %0, %0, 1;" : "+r"(value));
#define PAIR(array) "r"(array[0]), "r"(array[1])
#ifdef SMALL_STEP
#define STEP "1"
#else
#define STEP "2"
#endif

template <bool adds>
struct Mode {
    static constexpr char text[] = "add";
};
template <>
struct Mode<false> {
    static constexpr char text[] = "sub";
};

template <bool adds>
__device__ int combine(int a, int b) {
    asm("%2.s32 %0, %0, %1;" : "+r"(a) : "r"(b), "C"(Mode<adds>::text));
    return a;
}

__device__ void statements(uint32_t t) {
    uint32_t value = t, other = 0, calls = 0;
    asm("{ .reg .pred done; .reg .u32 r<2>; mov.u32 r0, 0; mov.u32 r1, 0;\n"
        "AGAIN%=: setp.ge.u32 done, r0, %0; @done bra END; add.u32 r0, r0, 1; add.u32 r1, r1, r0; bra.uni AGAIN%=;\n"
        "END: mov.u32 %0, r1; }"
        : "+r"(value));
    EXPECT(value == t * (t + 1) / 2);

    // Inputs are read first and once, and are translated like any other code.
    asm("mov.u32 %0, %3; mov.u32 %1, %2;" : "=r"(value), "=r"(other) : "r"(value), "r"(warpSize));
    EXPECT(value == 32 && other == t * (t + 1) / 2);
    asm("mul.lo.u32 %0, %1, %1;" : "=r"(value) : "r"(++calls + 2));
    EXPECT(value == 9 && calls == 1);
    asm volatile("" : "+r"(value));

    asm("{ .reg .pred odd;");
    asm("setp.eq.u32 odd, %0, 1;" ::"r"(t % 2));
    asm("selp.u32 %0, 3, 4, odd; }" : "=r"(value));
    EXPECT(value == 4 - t % 2);

    value = ~0u;
    EACH_TYPE(SHIFT)
    TWICE(asm("cvt.u32.u16 %0, %1;" : "=r"(other) : "h"(uint16_t(value >> 20))));
    EXPECT(other == 0x3ff);
    const uint32_t both[] = {t, 4};
    asm("mad.lo.u32 %0, %1, %2, " STEP ";" : "=r"(value) : PAIR(both));
    asm("add.u32 %0, %0, "
#if __CUDA_ARCH__ >= 800
        "(1 << 4) | 1;"
#else
        "1000;"
#endif
        : "+r"(value));
    EXPECT(value == 4 * t + 19 && combine<true>(5, 3) == 8 && combine<false>(5, 3) == 2);
    if (t == 7) asm volatile("exit;");
    EXPECT(t != 7);
}

__global__ void run() {
    memory(threadIdx.x);
    atomics(threadIdx.x);
    warps(threadIdx.x);
    statements(threadIdx.x);
}

int main() {
    run<<<1, threads>>>();
    if (cudaDeviceSynchronize() == cudaSuccess) puts("done");
}
