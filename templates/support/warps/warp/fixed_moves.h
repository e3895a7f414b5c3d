// Moves between lanes whose pattern the compiler knows. DPP and swizzles need no address, and DPP often folds into
// the instruction that uses the value. Like `wavefront_read`, they give 0 for an inactive lane.
#pragma once

#include "wavefront.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w {
namespace detail {

// Which lane of its warp the lane `l` reads, given an amount `n`.
enum class Move {
    by_xor,     // l ^ n
    upwards,    // l + n, where that is below 32
    downwards,  // l - n, where that is not negative
    from_lane,  // n
};

#if defined(__HIP_DEVICE_COMPILE__) && defined(__OPTIMIZE__)

// The control of a DPP move that stays within rows of 16 lanes, or 0 where there is none.
constexpr int dpp_control(Move move, int n) {
    return move != Move::by_xor ? 0
           : n < 4              ? n | (1 ^ n) << 2 | (2 ^ n) << 4 | (3 ^ n) << 6  // quad_perm
           : n == 7             ? 0x141                                           // row_half_mirror
           : n == 8             ? 0x128                                           // row_ror:8
           : n == 15            ? 0x140                                           // row_mirror
                                : 0;
}

constexpr int swizzle_pattern(Move move, int n) {
    return move == Move::by_xor ? n << 10 | 31
                                : n << 5 | (move == Move::upwards     ? 0xc000
                                            : move == Move::downwards ? 0xc400
                                                                      : 0);
}

template <Move Kind, int Amount>
W2W_WARP_INLINE int move_by(W2W_MAYBE_UNDEF int word) {
    constexpr int control = dpp_control(Kind, Amount), pattern = swizzle_pattern(Kind, Amount);
    return control ? __builtin_amdgcn_update_dpp(0, word, control, 15, 15, true)
                   : __builtin_amdgcn_ds_swizzle(word, pattern);
}

// The instructions take their pattern as an immediate, so each amount has a case, of which the optimiser keeps one.
template <Move Kind>
W2W_WARP_INLINE int fixed_move(W2W_MAYBE_UNDEF int word, unsigned amount) {
#define W2W_CASE(n) \
    case n:         \
        return move_by<Kind, n>(word);
#define W2W_CASES(n) W2W_CASE(n) W2W_CASE(n + 1) W2W_CASE(n + 2) W2W_CASE(n + 3)
    switch (amount % 32) {
        W2W_CASES(0) W2W_CASES(4) W2W_CASES(8) W2W_CASES(12) W2W_CASES(16) W2W_CASES(20) W2W_CASES(24) W2W_CASES(28)
    }
#undef W2W_CASES
#undef W2W_CASE
    __builtin_unreachable();
}

W2W_WARP_INLINE bool is_fixed(unsigned amount) { return __builtin_constant_p(amount); }

#else

template <Move Kind>
W2W_WARP_INLINE int fixed_move(int word, unsigned) {
    return word;
}

W2W_WARP_INLINE bool is_fixed(unsigned) { return false; }

#endif

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
