// Each carry instruction takes a wrapped sum, difference or product and a constant, and its carry is kept.
// expect: port
#include <cstdint>
#include <cstdio>

constexpr int kCases = 256, kForms = 12;

template <typename Word>
struct Case {
    Word a, b, low, results[kForms], carries[kForms];
};

// The first instruction sets the flag where `low` is not 0: a carry for sums, and a borrow for differences.
#define ADDS(form, T, R, middle, x, y)                                                \
    asm("{ .reg ." T " t; add.cc." T " t, %2, -1; " middle "; addc." T " %1, 0, 0; }" \
        : "=" R(c.results[form]), "=" R(c.carries[form])                              \
        : R(c.low), R(x), R(y))
#define SUBS(form, T, R, middle, x, y)                                               \
    asm("{ .reg ." T " t; sub.cc." T " t, 0, %2; " middle "; subc." T " %1, 0, 0; }" \
        : "=" R(c.results[form]), "=" R(c.carries[form])                             \
        : R(c.low), R(x), R(y))
#define ALL(T, R)                                                \
    ADDS(0, T, R, "addc.cc." T " %0, %3, %4", sum, zero);        \
    ADDS(1, T, R, "addc.cc." T " %0, %3, %4", zero, difference); \
    ADDS(2, T, R, "add.cc." T " %0, %3, %4", sum, bit);          \
    ADDS(3, T, R, "madc.lo.cc." T " %0, %3, 1, %4", sum, zero);  \
    ADDS(4, T, R, "madc.hi.cc." T " %0, %4, %4, %3", sum, zero); \
    ADDS(5, T, R, "mad.lo.cc." T " %0, %3, 1, %4", sum, bit);    \
    SUBS(6, T, R, "subc.cc." T " %0, %3, %4", difference, zero); \
    SUBS(7, T, R, "subc.cc." T " %0, %3, %4", sum, zero);        \
    SUBS(8, T, R, "subc.cc." T " %0, %3, %4", zero, difference); \
    SUBS(9, T, R, "sub.cc." T " %0, %3, %4", difference, bit);   \
    SUBS(10, T, R, "subc.cc." T " %0, %3, %4", sum, ones);       \
    ADDS(11, T, R, "addc.cc." T " %0, %3, %4", difference, ones)

template <typename Word>
__global__ void chains(Case<Word>* cases) {
    Case<Word>& c = cases[threadIdx.x];
    const Word sum = c.a + c.b, difference = c.a - c.b, zero = 0, ones = ~zero, bit = c.low != 0;
    if constexpr (sizeof(Word) == 4) {
        ALL("u32", "r");
    } else {
        ALL("u64", "l");
    }
}

template <typename Word>
bool matches() {
    const Word edges[] = {0, 1, 2, 77, Word(-1) / 2, Word(-1) / 2 + 1, Word(-2), Word(-1)};
    Case<Word>* cases;
    cudaMallocManaged(&cases, kCases * sizeof *cases);
    for (int i = 0; i < kCases; ++i) cases[i] = {edges[i % 8], edges[i / 8 % 8], Word(i / 64)};
    chains<<<1, kCases>>>(cases);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < kCases; ++i) {
        const Case<Word>& c = cases[i];
        const __int128 s = Word(c.a + c.b), d = Word(c.a - c.b), bit = c.low != 0, ones = Word(-1);
        const __int128 exact[kForms] = {s + bit, d + bit, s + bit,  s + bit, s + bit,        s + bit,
                                        d - bit, s - bit, -d - bit, d - bit, s - ones - bit, d + ones + bit};
        for (int form = 0; form < kForms; ++form) {
            ok = ok && c.results[form] == Word(exact[form]) && c.carries[form] == Word(exact[form] >> sizeof(Word) * 8);
        }
    }
    return ok;
}

int main() { printf("matches cpu: %s\n", matches<uint32_t>() && matches<uint64_t>() ? "yes" : "no"); }
