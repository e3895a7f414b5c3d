// Keeps a loop's sums as MFMA has them, from one turn to the next. See mfma.h.
//
//     { W2W_WIDE_SUMS(sums); for (int k = 0; k < depth; k += 16) { W2W_WIDE_TURN(); ... } }
//
// Each turn ends by widening the variables into a copy, and starts by narrowing them from it. That changes no value,
// and the optimiser cancels both steps against those of the products. The loop's head must not change the variables.
#pragma once

#include "mfma.h"

#if defined(W2W_HAS_MFMA) && defined(__OPTIMIZE__)
extern "C++" {

namespace w2w {
namespace mma {

// The type of a variable's sums, where it shows.
template <typename Whole, typename = void>
struct sum_in {
    using type = detail::choose<std::is_same_v<Whole, int> || std::is_same_v<Whole, unsigned>, int,
                                detail::choose<std::is_same_v<Whole, double>, double, float>>;
};

template <typename Fragment>
struct sum_in<Fragment, std::void_t<typename Fragment::storage_element_type>>
    : sum_in<typename Fragment::storage_element_type> {};

template <typename Element, size_t count>
struct sum_in<Element[count]> : sum_in<Element> {};

template <typename Variable>
class wide_copy {
public:
    W2W_DEVICE_INLINE explicit wide_copy(Variable& variable) : bytes_((char*)__builtin_addressof(variable)) { widen(); }

    W2W_DEVICE_INLINE void widen() {
        if (!is_wide_) return;
#pragma unroll
        for (size_t at = 0; at < count; ++at) {
            Sum sum;
            __builtin_memcpy(&sum, bytes_ + at * sizeof sum, sizeof sum);
            sums_[at] = wide_sum<Sum>::widened(sum);
        }
    }

    W2W_DEVICE_INLINE void narrow() const {
        if (!is_wide_) return;
#pragma unroll
        for (size_t at = 0; at < count; ++at) {
            const Sum sum = sums_[at].narrowed();
            __builtin_memcpy(bytes_ + at * sizeof sum, &sum, sizeof sum);
        }
    }

private:
    using Sum = typename sum_in<Variable>::type;
    static constexpr size_t most_bytes = 512;  // which then take half of the most registers that a lane can have
    static constexpr size_t count = sizeof(Variable) <= most_bytes ? sizeof(Variable) / sizeof(Sum) : 0;

    const bool is_wide_ = detail::runs_with<detail::interleaved_kernel>();
    char* bytes_;
    wide_sum<Sum> sums_[count + !count];
};

template <typename... Variables>
struct wide_copies {
    W2W_DEVICE_INLINE void widen() {}
    W2W_DEVICE_INLINE void narrow() {}
};

template <typename First, typename... Others>
struct wide_copies<First, Others...> {
    wide_copy<First> first;
    wide_copies<Others...> others;

    W2W_DEVICE_INLINE wide_copies(First& variable, Others&... more) : first(variable), others(more...) {}
    W2W_DEVICE_INLINE void widen() { first.widen(), others.widen(); }
    W2W_DEVICE_INLINE void narrow() { first.narrow(), others.narrow(); }
};

template <typename... Variables>
W2W_DEVICE_INLINE wide_copies<Variables...> wide_copies_of(Variables&... variables) {
    return {variables...};
}

template <typename Copies>
struct wide_turn {
    Copies& copies;

    W2W_DEVICE_INLINE explicit wide_turn(Copies& kept) : copies(kept) { copies.narrow(); }
    W2W_DEVICE_INLINE ~wide_turn() { copies.widen(); }
};

}  // namespace mma
}  // namespace w2w

}  // extern "C++"

#define W2W_WIDE_SUMS(...) auto w2w_wide_sums = ::w2w::mma::wide_copies_of(__VA_ARGS__)
#define W2W_WIDE_TURN() const ::w2w::mma::wide_turn<decltype(w2w_wide_sums)> w2w_wide_turn(w2w_wide_sums)

#else
#define W2W_WIDE_SUMS(...)
#define W2W_WIDE_TURN()
#endif
