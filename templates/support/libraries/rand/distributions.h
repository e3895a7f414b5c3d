// cuRAND's distributions. Each takes as many words from its generator as cuRAND's does, and makes the same of them.
#pragma once

#include <math.h>

#include "generators.h"

#ifdef __HIPCC__
#include "../math/special_functions.h"
#endif

namespace w2w {
namespace detail {

constexpr double word_step = 1 / 4294967296.0, digit_step = 1 / 9007199254740992.0;  // 2^-32 and 2^-53
constexpr float full_turn = 6.2831855f;

W2W_RANDOM unsigned top_word(unsigned word) { return word; }
W2W_RANDOM unsigned top_word(unsigned long long words) { return words >> 32; }

W2W_RANDOM float unit_float(unsigned word) { return float(word) * float(word_step) + float(word_step / 2); }
W2W_RANDOM double unit_double(unsigned word) { return (word + 1.0) * word_step; }
W2W_RANDOM double unit_double(unsigned long long words) { return (double(words >> 11) + 0.5) * digit_step; }
W2W_RANDOM double unit_double(unsigned low, unsigned high) {
    return (double(low ^ uint64_t{high} << 21) + 0.5) * digit_step;
}

// Box and Muller's transform.
W2W_RANDOM float2 normals_at(float uniform, float angle) {
    const float radius = sqrtf(-2 * logf(uniform));
    return make_float2(sinf(angle) * radius, cosf(angle) * radius);
}

W2W_RANDOM double2 normals_at(double uniform, double turns) {
    const double radius = sqrt(-2 * log(uniform));
#ifdef __HIP_DEVICE_COMPILE__
    return make_double2(sinpi(2 * turns) * radius, cospi(2 * turns) * radius);
#else
    return make_double2(sin(2 * turns * M_PI) * radius, cos(2 * turns * M_PI) * radius);
#endif
}

W2W_RANDOM float2 normals_of(unsigned first, unsigned second) {
    constexpr float step = full_turn * float(word_step);
    return normals_at(unit_float(first), fmaf(float(second), step, step / 2));
}

W2W_RANDOM double2 normals_of(uint4 words) {
    return normals_at(unit_double(words.x, words.y), unit_double(words.z, words.w));
}

}  // namespace detail
}  // namespace w2w

// Uniform, in (0, 1].

W2W_RANDOM double hiprand_uniform_double(w2wrandStateXORWOW* state) {
    const unsigned low = hiprand(state);
    return w2w::detail::unit_double(low, hiprand(state));
}

W2W_RANDOM double hiprand_uniform_double(w2wrandStateMRG32k3a* state) {
    return w2w::detail::next_mrg(state) * 2.3283065498378288e-10;
}

W2W_RANDOM float hiprand_uniform(w2wrandStateMRG32k3a* state) { return float(hiprand_uniform_double(state)); }
W2W_RANDOM float hiprand_uniform(w2wrandStateXORWOW* state) { return w2w::detail::unit_float(hiprand(state)); }

#define W2W_UNIFORM_OF_ONE_DRAW(State)                                         \
    W2W_RANDOM float hiprand_uniform(State* state) {                           \
        return w2w::detail::unit_float(w2w::detail::top_word(hiprand(state))); \
    }                                                                          \
    W2W_RANDOM double hiprand_uniform_double(State* state) { return w2w::detail::unit_double(hiprand(state)); }

W2W_UNIFORM_OF_ONE_DRAW(w2wrandStatePhilox4_32_10)

W2W_RANDOM float4 hiprand_uniform4(w2wrandStatePhilox4_32_10* state) {
    using w2w::detail::unit_float;
    const uint4 words = hiprand4(state);
    return make_float4(unit_float(words.x), unit_float(words.y), unit_float(words.z), unit_float(words.w));
}

W2W_RANDOM double2 hiprand_uniform2_double(w2wrandStatePhilox4_32_10* state) {
    const uint4 words = hiprand4(state);
    return make_double2(w2w::detail::unit_double(words.x, words.y), w2w::detail::unit_double(words.z, words.w));
}

W2W_RANDOM double4 hiprand_uniform4_double(w2wrandStatePhilox4_32_10* state) {
    const double2 first = hiprand_uniform2_double(state), second = hiprand_uniform2_double(state);
    return make_double4(first.x, first.y, second.x, second.y);
}

// Normal and log-normal.

W2W_RANDOM float2 hiprand_normal2(w2wrandStateXORWOW* state) {
    const unsigned first = hiprand(state);
    return w2w::detail::normals_of(first, hiprand(state));
}

W2W_RANDOM float2 hiprand_normal2(w2wrandStatePhilox4_32_10* state) {
    const unsigned first = hiprand(state);
    return w2w::detail::normals_of(first, hiprand(state));
}

W2W_RANDOM float2 hiprand_normal2(w2wrandStateMRG32k3a* state) {
    const float first = hiprand_uniform(state);
    return w2w::detail::normals_at(first, hiprand_uniform(state) * w2w::detail::full_turn);
}

W2W_RANDOM double2 hiprand_normal2_double(w2wrandStatePhilox4_32_10* state) {
    return w2w::detail::normals_of(hiprand4(state));
}

#define W2W_NORMALS_OF_TWO_DOUBLES(State)                                     \
    W2W_RANDOM double2 hiprand_normal2_double(State* state) {                 \
        const double first = hiprand_uniform_double(state);                   \
        return w2w::detail::normals_at(first, hiprand_uniform_double(state)); \
    }

W2W_NORMALS_OF_TWO_DOUBLES(w2wrandStateXORWOW)
W2W_NORMALS_OF_TWO_DOUBLES(w2wrandStateMRG32k3a)
#undef W2W_NORMALS_OF_TWO_DOUBLES

W2W_RANDOM float4 hiprand_normal4(w2wrandStatePhilox4_32_10* state) {
    const uint4 words = hiprand4(state);
    const float2 first = w2w::detail::normals_of(words.x, words.y), second = w2w::detail::normals_of(words.z, words.w);
    return make_float4(first.x, first.y, second.x, second.y);
}

W2W_RANDOM double4 hiprand_normal4_double(w2wrandStatePhilox4_32_10* state) {
    const double2 first = hiprand_normal2_double(state), second = hiprand_normal2_double(state);
    return make_double4(first.x, first.y, second.x, second.y);
}

// The flag tells which distribution the spare value is of.
#define W2W_ONE_OF_PAIR(Real, wide, kind, draw) \
    if (state->boxmuller_flag##wide == kind) {  \
        state->boxmuller_flag##wide = 0;        \
        return state->boxmuller_extra##wide;    \
    }                                           \
    const Real##2 pair = draw;                  \
    state->boxmuller_flag##wide = kind;         \
    state->boxmuller_extra##wide = pair.y;      \
    return pair.x;

#define W2W_PAIRED_NORMALS(State, Real, wide, exponential)                                                       \
    W2W_RANDOM Real##2 hiprand_log_normal2##wide(State* state, Real mean, Real deviation) {                      \
        const Real##2 pair = hiprand_normal2##wide(state);                                                       \
        return make_##Real##2(exponential(mean + deviation * pair.x), exponential(mean + deviation * pair.y));   \
    }                                                                                                            \
    W2W_RANDOM Real hiprand_normal##wide(State* state){W2W_ONE_OF_PAIR(                                          \
        Real, wide, 1, hiprand_normal2##wide(state))} W2W_RANDOM Real hiprand_log_normal##wide(State* state,     \
                                                                                               Real mean,        \
                                                                                               Real deviation) { \
        W2W_ONE_OF_PAIR(Real, wide, 2, hiprand_log_normal2##wide(state, mean, deviation))                        \
    }

#define W2W_FOUR_LOG_NORMALS(Real, wide, exponential)                                                           \
    W2W_RANDOM Real##4 hiprand_log_normal4##wide(w2wrandStatePhilox4_32_10* state, Real mean, Real deviation) { \
        const Real##4 all = hiprand_normal4##wide(state);                                                       \
        return make_##Real##4(exponential(mean + deviation * all.x), exponential(mean + deviation * all.y),     \
                              exponential(mean + deviation * all.z), exponential(mean + deviation * all.w));    \
    }

W2W_FOUR_LOG_NORMALS(float, , expf)
W2W_FOUR_LOG_NORMALS(double, _double, exp)
#undef W2W_FOUR_LOG_NORMALS

// Poisson, and tables of probabilities.

namespace w2w {
namespace detail {

W2W_RANDOM unsigned count_near(double mean, double normal) { return unsigned(sqrt(mean) * normal + mean + 0.5); }

// Knuth's method.
template <typename State>
W2W_RANDOM unsigned count_by_product(State* state, float mean) {
    unsigned count = 0;
    for (float product = expf(mean) * hiprand_uniform(state); product > 1; ++count) product *= hiprand_uniform(state);
    return count;
}

// Rejection under a squared logistic curve. Its fit to the distribution function is cuRAND's, as the sequence needs.
template <typename State>
W2W_RANDOM unsigned count_by_rejection(State* state, float mean) {
    const float slope = 1.43248035f * (1 / sqrtf(mean - 0.124009793f)) + 0.000253610749f;
    const float shift = 0.210967349f * (1 / sqrtf(mean - 1.97381164f)) + 0.942017341f;
    const auto below = [=](float count) {
        const float root = 1 + expf(slope * (mean - count) - shift);
        return 1 / (root * root);
    };
    for (;;) {
        const float count = floorf(mean - (shift + logf(1 / sqrtf(hiprand_uniform(state)) - 1)) * (1 / slope));
        const float envelope = (below(count + 1) - below(count)) * 1.3f, height = hiprand_uniform(state) * envelope;
        if (count < 0 || !(envelope >= 1e-20)) continue;
        if (height < expf(count * logf(mean) - mean - float(lgamma(count + 1.0)))) return unsigned(count);
    }
}

template <typename State>
W2W_RANDOM unsigned poisson_count(State* state, double mean) {
    if (mean > 4000) return count_near(mean, hiprand_normal_double(state));
    return mean < 64 ? count_by_product(state, float(mean)) : count_by_rejection(state, float(mean));
}

// The mean is taken in parts, since the exponential of all of it may underflow.
W2W_RANDOM unsigned count_by_inversion(double uniform, double mean) {
    unsigned count = 0;
    double chance = 1, total = 1;
    for (double rest = mean; rest > 0; rest -= 500) {
        const double factor = exp(-smaller(rest, 500.0));
        for (chance *= factor, total *= factor; total < uniform && chance > 0; total += chance)
            chance *= mean / ++count;
    }
    return count;
}

// Walker's alias method, on hipRAND's table.
W2W_RANDOM unsigned looked_up(unsigned word, hiprandDiscreteDistribution_t table) {
    const double place = table->size * (word * word_step);
    const unsigned column = unsigned(place);
    return table->offset + (place - column < table->probability[column] ? column : table->alias[column]);
}

W2W_RANDOM double middle_of_step(unsigned word) { return (word + 0.5) * word_step; }
W2W_RANDOM double middle_of_step(unsigned long long words) { return (double(words >> 11) + 0.25) * digit_step; }

#ifdef __HIPCC__
// The quantile. The upper half mirrors the lower, where small probabilities are exact.
W2W_RANDOM float normal_float(unsigned word) {
    const bool is_upper = word > 0x80000000u;
    return (is_upper ? 1.4142135f : -1.4142135f) * erfcinvf(2 * unit_float(is_upper ? ~word : word));
}

template <typename Word>
W2W_RANDOM double normal_double(Word word) {
    constexpr int unused = sizeof(Word) == 8 ? 11 : 0;
    const bool is_upper = word >> unused > Word{1} << (width_of<Word>() - 1 - unused);
    const double chance = (double((is_upper ? ~word : word) >> unused) + 0.5) * (unused ? digit_step : word_step);
    return (is_upper ? M_SQRT2 : -M_SQRT2) * erfcinv(2 * chance);
}
#endif

}  // namespace detail
}  // namespace w2w

#define W2W_DISCRETE(State)                                                                   \
    W2W_RANDOM unsigned hiprand_discrete(State* state, hiprandDiscreteDistribution_t table) { \
        return w2w::detail::looked_up(w2w::detail::top_word(hiprand(state)), table);          \
    }

#define W2W_PSEUDORANDOM(State)                     \
    W2W_PAIRED_NORMALS(State, float, , expf)        \
    W2W_PAIRED_NORMALS(State, double, _double, exp) \
    W2W_DISCRETE(State)                             \
    W2W_RANDOM unsigned hiprand_poisson(State* state, double mean) { return w2w::detail::poisson_count(state, mean); }

W2W_PSEUDORANDOM(w2wrandStateXORWOW)
W2W_PSEUDORANDOM(w2wrandStatePhilox4_32_10)
W2W_PSEUDORANDOM(w2wrandStateMRG32k3a)

W2W_RANDOM uint4 hiprand_poisson4(w2wrandStatePhilox4_32_10* state, double mean) {
    unsigned counts[4];
    if (mean > 4000) {
        const double4 all = hiprand_normal4_double(state);
        const double normals[] = {all.x, all.y, all.z, all.w};
        for (int at = 0; at < 4; ++at) counts[at] = w2w::detail::count_near(mean, normals[at]);
    } else {
        for (unsigned& count : counts) count = hiprand_poisson(state, mean);
    }
    return make_uint4(counts[0], counts[1], counts[2], counts[3]);
}

W2W_RANDOM uint4 hiprand_discrete4(w2wrandStatePhilox4_32_10* state, hiprandDiscreteDistribution_t table) {
    using w2w::detail::looked_up;
    const uint4 words = hiprand4(state);
    return make_uint4(looked_up(words.x, table), looked_up(words.y, table), looked_up(words.z, table),
                      looked_up(words.w, table));
}

// Each value of a quasirandom sequence comes from one point. Host compilers have no inverse error function.
#ifdef __HIPCC__
#define W2W_BY_QUANTILE(State)                                                                                   \
    W2W_RANDOM float hiprand_normal(State* state) {                                                              \
        return w2w::detail::normal_float(w2w::detail::top_word(hiprand(state)));                                 \
    }                                                                                                            \
    W2W_RANDOM double hiprand_normal_double(State* state) { return w2w::detail::normal_double(hiprand(state)); } \
    W2W_RANDOM float hiprand_log_normal(State* state, float mean, float deviation) {                             \
        return expf(mean + deviation * hiprand_normal(state));                                                   \
    }                                                                                                            \
    W2W_RANDOM double hiprand_log_normal_double(State* state, double mean, double deviation) {                   \
        return exp(mean + deviation * hiprand_normal_double(state));                                             \
    }                                                                                                            \
    W2W_RANDOM unsigned hiprand_poisson(State* state, double mean) {                                             \
        using namespace w2w::detail;                                                                             \
        return mean < 1000 ? count_by_inversion(middle_of_step(hiprand(state)), mean)                            \
                           : count_near(mean, hiprand_normal_double(state));                                     \
    }
#else
#define W2W_BY_QUANTILE(State)
#endif

#define W2W_QUASIRANDOM(State) W2W_UNIFORM_OF_ONE_DRAW(State) W2W_DISCRETE(State) W2W_BY_QUANTILE(State)

W2W_QUASIRANDOM(w2wrandStateSobol32)
W2W_QUASIRANDOM(w2wrandStateScrambledSobol32)
W2W_QUASIRANDOM(w2wrandStateSobol64)
W2W_QUASIRANDOM(w2wrandStateScrambledSobol64)

#undef W2W_QUASIRANDOM
#undef W2W_BY_QUANTILE
#undef W2W_PSEUDORANDOM
#undef W2W_DISCRETE
#undef W2W_PAIRED_NORMALS
#undef W2W_ONE_OF_PAIR
#undef W2W_UNIFORM_OF_ONE_DRAW
