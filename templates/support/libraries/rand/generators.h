// cuRAND's device generators: plain structs with its fields and its sequences. hipRAND's are classes with constructors,
// and seed differently. The functions overload hipRAND's templates.
#pragma once

#include <stdio.h>
// rocRAND calls printf without its header.
#include <hiprand/hiprand_kernel.h>

#include "../math/bits.h"
#include "jumps.h"

#ifdef __HIPCC__
#define W2W_RANDOM __host__ __device__ static inline
#else
#define W2W_RANDOM static inline
#endif

// Normal values come in pairs, and the second waits here.
#define W2W_SPARE_NORMALS                      \
    int boxmuller_flag, boxmuller_flag_double; \
    float boxmuller_extra;                     \
    double boxmuller_extra_double;

typedef struct w2wrandStateXORWOW {
    unsigned d, v[5];
    W2W_SPARE_NORMALS
} w2wrandStateXORWOW_t, w2wrandState, w2wrandState_t;

typedef struct w2wrandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE;
    W2W_SPARE_NORMALS
} w2wrandStatePhilox4_32_10_t;

typedef struct w2wrandStateMRG32k3a {
    unsigned s1[3], s2[3];
    W2W_SPARE_NORMALS
} w2wrandStateMRG32k3a_t;

#undef W2W_SPARE_NORMALS

namespace w2w {
namespace detail {

template <typename State>
W2W_RANDOM void drop_spare_normals(State* state) {
    state->boxmuller_flag = state->boxmuller_flag_double = 0;
    state->boxmuller_extra_double = state->boxmuller_extra = 0;
}

// XORWOW, by Marsaglia: a linear recurrence on 160 bits, plus a counter.

constexpr unsigned xorwow_increment = 362437;

W2W_RANDOM void step_xorshift(unsigned (&words)[5]) {
    const unsigned oldest = words[0] ^ words[0] >> 2;
    for (int at = 0; at < 4; ++at) words[at] = words[at + 1];
    words[4] ^= words[4] << 4 ^ oldest ^ oldest << 1;
}

// By `count << scale` steps. A jump is a sum of some of the next 160 states.
W2W_RANDOM void jump_xorshift(unsigned (&stored)[5], unsigned long long count, int scale) {
    static constexpr unsigned jumps[][5] = W2W_XORWOW_JUMPS;
    unsigned words[5] = {stored[0], stored[1], stored[2], stored[3], stored[4]};
    for (; count; count &= count - 1) {
        const unsigned* terms = jumps[scale + __builtin_ctzll(count)];
        unsigned sum[5] = {};
        for (int word = 0; word < 5; ++word) {
            unsigned chosen = terms[word];
            for (int bit = 0; bit < 32; ++bit, chosen >>= 1) {
                for (int at = 0; at < 5; ++at) sum[at] ^= words[at] & -(chosen & 1);
                step_xorshift(words);
            }
        }
        for (int at = 0; at < 5; ++at) words[at] = sum[at];
    }
    for (int at = 0; at < 5; ++at) stored[at] = words[at];
}

// MRG32k3a, by L'Ecuyer: the difference of two recurrences of order 3.

struct mrg_polynomial {
    unsigned terms[3];
};

// The next value is the sum of the last three, the oldest first, times these factors.
template <unsigned modulus, unsigned oldest, unsigned middle, unsigned newest>
struct mrg_component {
    static W2W_INLINE unsigned times(unsigned a, unsigned b) { return uint64_t{a} * b % modulus; }

    static W2W_INLINE unsigned dot(const unsigned (&a)[3], unsigned b0, unsigned b1, unsigned b2) {
        return (uint64_t{times(a[0], b0)} + times(a[1], b1) + times(a[2], b2)) % modulus;
    }

    static W2W_INLINE unsigned step(unsigned (&last)[3]) {
        const uint64_t gained = uint64_t{middle} * last[1] + uint64_t{newest} * last[2];
        const unsigned next = (gained + uint64_t{modulus - oldest} * (modulus - last[0])) % modulus;
        last[0] = last[1];
        last[1] = last[2];
        return last[2] = next;
    }

    static W2W_INLINE mrg_polynomial times_x(mrg_polynomial p) {
        const unsigned top = p.terms[2];
        return {{times(top, oldest), unsigned((p.terms[0] + uint64_t{times(top, middle)}) % modulus),
                 unsigned((p.terms[1] + uint64_t{times(top, newest)}) % modulus)}};
    }

    // By `count` times the distance that `unit` stands for.
    W2W_RANDOM void jump(unsigned (&last)[3], unsigned long long count, mrg_polynomial unit) {
        for (; count; count >>= 1) {
            const mrg_polynomial rows[] = {unit, times_x(unit), times_x(times_x(unit))};
            const unsigned old[] = {last[0], last[1], last[2]};
            for (int at = 0; at < 3; ++at) {
                if (count & 1) last[at] = dot(rows[at].terms, old[0], old[1], old[2]);
                unit.terms[at] = dot(rows[0].terms, rows[0].terms[at], rows[1].terms[at], rows[2].terms[at]);
            }
        }
    }
};

constexpr unsigned mrg_modulus = 4294967087u, mrg_other_modulus = 4294944443u;
using mrg_first = mrg_component<mrg_modulus, mrg_modulus - 810728, 1403580, 0>;
using mrg_second = mrg_component<mrg_other_modulus, mrg_other_modulus - 1370589, 0, 527612>;

// From 1 to the first modulus.
W2W_RANDOM double next_mrg(w2wrandStateMRG32k3a* state) {
    const unsigned first = mrg_first::step(state->s1), second = mrg_second::step(state->s2);
    return first > second ? first - second : first - second + mrg_modulus;
}

W2W_RANDOM void jump_mrg(w2wrandStateMRG32k3a* state, unsigned long long count, mrg_polynomial first,
                         mrg_polynomial second) {
    mrg_first::jump(state->s1, count, first);
    mrg_second::jump(state->s2, count, second);
}

}  // namespace detail
}  // namespace w2w

W2W_RANDOM unsigned hiprand(w2wrandStateXORWOW* state) {
    w2w::detail::step_xorshift(state->v);
    return state->v[4] + (state->d += w2w::detail::xorwow_increment);
}

W2W_RANDOM void skipahead(unsigned long long count, w2wrandStateXORWOW* state) {
    for (unsigned few = count % 256; few; --few) w2w::detail::step_xorshift(state->v);
    w2w::detail::jump_xorshift(state->v, count / 256, 8);
    state->d += static_cast<unsigned>(count) * w2w::detail::xorwow_increment;
}

W2W_RANDOM void skipahead_sequence(unsigned long long count, w2wrandStateXORWOW* state) {
    w2w::detail::jump_xorshift(state->v, count, 67);
}

W2W_RANDOM void hiprand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                             w2wrandStateXORWOW* state) {
    const unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49u) * 1099087573u;
    const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
    *state = {6615241 + low + high,
              {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
              0,
              0,
              0,
              0};
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
}

W2W_RANDOM unsigned hiprand(w2wrandStateMRG32k3a* state) {
    return static_cast<unsigned>(w2w::detail::next_mrg(state) * 1.000000048662);
}

W2W_RANDOM void skipahead(unsigned long long count, w2wrandStateMRG32k3a* state) {
    w2w::detail::jump_mrg(state, count, {{0, 1, 0}}, {{0, 1, 0}});
}

W2W_RANDOM void skipahead_subsequence(unsigned long long count, w2wrandStateMRG32k3a* state) {
    w2w::detail::jump_mrg(state, count, W2W_MRG_SUBSEQUENCE);
}

W2W_RANDOM void skipahead_sequence(unsigned long long count, w2wrandStateMRG32k3a* state) {
    w2w::detail::jump_mrg(state, count, W2W_MRG_SEQUENCE);
}

W2W_RANDOM void hiprand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                             w2wrandStateMRG32k3a* state) {
    const unsigned factors[] = {seed ? static_cast<unsigned>(seed) ^ 0x55555555u : 1,
                                seed ? static_cast<unsigned>(seed >> 32) ^ 0xaaaaaaaau : 1};
    for (int at = 0; at < 3; ++at) {
        state->s1[at] = w2w::detail::mrg_first::times(12345, factors[at % 2]);
        state->s2[at] = w2w::detail::mrg_second::times(12345, factors[1 - at % 2]);
    }
    w2w::detail::drop_spare_normals(state);
    skipahead_subsequence(subsequence, state);
    skipahead(offset, state);
}

// Philox, by Salmon and others: ten rounds that scramble a 128-bit counter.
W2W_RANDOM uint4 w2wrand_Philox4x32_10(uint4 counter, uint2 key) {
    for (unsigned round = 0; round < 10; ++round) {
        const uint64_t first = uint64_t{0xd2511f53} * counter.x, second = uint64_t{0xcd9e8d57} * counter.z;
        counter = make_uint4(unsigned(second >> 32) ^ counter.y ^ (key.x + round * 0x9e3779b9u), unsigned(second),
                             unsigned(first >> 32) ^ counter.w ^ (key.y + round * 0xbb67ae85u), unsigned(first));
    }
    return counter;
}

namespace w2w {
namespace detail {

W2W_RANDOM void advance_philox(w2wrandStatePhilox4_32_10* state, uint64_t blocks, uint64_t subsequences) {
    const uint64_t low = (uint64_t{state->ctr.y} << 32 | state->ctr.x) + blocks;
    const uint64_t high = (uint64_t{state->ctr.w} << 32 | state->ctr.z) + subsequences + (low < blocks);
    state->ctr = make_uint4(unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32));
    state->output = w2wrand_Philox4x32_10(state->ctr, state->key);
}

// Without a subscript, which would put the words in memory.
W2W_RANDOM unsigned word_at(unsigned at, unsigned first, unsigned second, unsigned third, unsigned fourth) {
    return at == 1 ? second : at == 2 ? third : at == 3 ? fourth : first;
}

}  // namespace detail
}  // namespace w2w

W2W_RANDOM unsigned hiprand(w2wrandStatePhilox4_32_10* state) {
    const uint4 block = state->output;
    const unsigned word = w2w::detail::word_at(state->STATE, block.x, block.y, block.z, block.w);
    state->STATE = (state->STATE + 1) % 4;
    if (state->STATE == 0) w2w::detail::advance_philox(state, 1, 0);
    return word;
}

W2W_RANDOM uint4 hiprand4(w2wrandStatePhilox4_32_10* state) {
    using w2w::detail::word_at;
    const uint4 old = state->output;
    w2w::detail::advance_philox(state, 1, 0);
    const uint4 next = state->output;
    const unsigned used = state->STATE;
    return make_uint4(word_at(used, old.x, old.y, old.z, old.w), word_at(used, old.y, old.z, old.w, next.x),
                      word_at(used, old.z, old.w, next.x, next.y), word_at(used, old.w, next.x, next.y, next.z));
}

W2W_RANDOM void skipahead(unsigned long long count, w2wrandStatePhilox4_32_10* state) {
    const unsigned used = state->STATE + count % 4;
    state->STATE = used % 4;
    w2w::detail::advance_philox(state, count / 4 + used / 4, 0);
}

W2W_RANDOM void skipahead_sequence(unsigned long long count, w2wrandStatePhilox4_32_10* state) {
    w2w::detail::advance_philox(state, 0, count);
}

W2W_RANDOM void hiprand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                             w2wrandStatePhilox4_32_10* state) {
    state->ctr = make_uint4(0, 0, 0, 0);
    state->key = make_uint2(unsigned(seed), unsigned(seed >> 32));
    state->STATE = offset % 4;
    w2w::detail::drop_spare_normals(state);
    w2w::detail::advance_philox(state, offset / 4, subsequence);
}

// Sobol: point i is the scramble c plus the direction vectors that the Gray code of i chooses.
#define W2W_SOBOL(State, Word)                                                                            \
    typedef struct State {                                                                                \
        Word i, x, c, direction_vectors[8 * sizeof(Word)];                                                \
    } State##_t;                                                                                          \
    W2W_RANDOM void skipahead(unsigned long long count, State* state) {                                   \
        state->i += count;                                                                                \
        state->x = state->c;                                                                              \
        for (Word code = state->i ^ state->i >> 1; code; code &= code - 1) {                              \
            state->x ^= state->direction_vectors[__builtin_ctzll(code)];                                  \
        }                                                                                                 \
    }                                                                                                     \
    W2W_RANDOM Word hiprand(State* state) {                                                               \
        const Word point = state->x, top = ~(~static_cast<Word>(0) >> 1);                                 \
        state->x ^= state->direction_vectors[__builtin_ctzll(++state->i | top)];                          \
        return point;                                                                                     \
    }                                                                                                     \
    W2W_RANDOM void hiprand_init(const Word* directions, Word scramble, Word offset, State* state) {      \
        for (unsigned at = 0; at < 8 * sizeof(Word); ++at) state->direction_vectors[at] = directions[at]; \
        state->i = 0;                                                                                     \
        state->c = scramble;                                                                              \
        skipahead(offset, state);                                                                         \
    }

W2W_SOBOL(w2wrandStateSobol32, unsigned)
W2W_SOBOL(w2wrandStateScrambledSobol32, unsigned)
W2W_SOBOL(w2wrandStateSobol64, unsigned long long)
W2W_SOBOL(w2wrandStateScrambledSobol64, unsigned long long)
#undef W2W_SOBOL

W2W_RANDOM void hiprand_init(const unsigned* directions, unsigned offset, w2wrandStateSobol32* state) {
    hiprand_init(directions, 0u, offset, state);
}

W2W_RANDOM void hiprand_init(const unsigned long long* directions, unsigned long long offset,
                             w2wrandStateSobol64* state) {
    hiprand_init(directions, 0ull, offset, state);
}
