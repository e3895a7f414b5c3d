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
    setting,    // l | n, where n is a power of two up to 16, or one less and not 0
    clearing,   // l & ~n, likewise
};

#if defined(__HIP_DEVICE_COMPILE__) && defined(__OPTIMIZE__)

constexpr int no_dpp = -1;

#ifdef __GFX9__
constexpr bool shifts_wavefronts = true;
#else
constexpr bool shifts_wavefronts = false;
#endif

// A move that only changes bits of the lane's number reads `(l & kept) ^ flipped`.
constexpr int kept_bits(Move move, int n) { return move == Move::by_xor ? 31 : move == Move::from_lane ? 0 : 31 & ~n; }
constexpr int flipped_bits(Move move, int n) { return move == Move::clearing ? 0 : n; }

constexpr int dpp_control_of_bits(int kept, int flipped) {
    return kept >= 28 && flipped < 4 ? (0xe4 & kept % 4 * 0x55) ^ flipped * 0x55  // quad_perm
           : kept != 31              ? no_dpp
           : flipped == 7            ? 0x141  // row_half_mirror
           : flipped == 8            ? 0x128  // row_ror:8
           : flipped == 15           ? 0x140  // row_mirror
                                     : no_dpp;
}

constexpr int dpp_control(Move move, int n) {
    return move == Move::upwards     ? (shifts_wavefronts && n == 1 ? 0x130 : no_dpp)  // wave_shl:1
           : move == Move::downwards ? (shifts_wavefronts && n == 1 ? 0x138 : no_dpp)  // wave_shr:1
                                     : dpp_control_of_bits(kept_bits(move, n), flipped_bits(move, n));
}

constexpr int swizzle_pattern(Move move, int n) {
    return move == Move::upwards     ? 0xc000 | n << 5
           : move == Move::downwards ? 0xc400 | n << 5
                                     : flipped_bits(move, n) << 10 | kept_bits(move, n);
}

template <Move Kind, int Amount>
W2W_WARP_INLINE int move_by(const int& word) {
    constexpr int control = dpp_control(Kind, Amount), pattern = swizzle_pattern(Kind, Amount);
    return control != no_dpp ? __builtin_amdgcn_update_dpp(0, word, control, 15, 15, true)
                             : __builtin_amdgcn_ds_swizzle(word, pattern);
}

// The instructions take their pattern as an immediate, so each amount has a case, of which the optimiser keeps one.
template <Move Kind>
W2W_WARP_INLINE int fixed_move(const int& word, unsigned amount) {
#define W2W_CASE(n) \
    case n:         \
        return move_by<Kind, n>(word);
#define W2W_CASES(n) W2W_CASE(n) W2W_CASE(n + 1) W2W_CASE(n + 2) W2W_CASE(n + 3)
    // Every case is inlined at every call, so each one costs time to compile.
    if (Kind == Move::setting || Kind == Move::clearing) {
        switch (amount) { W2W_CASES(1) W2W_CASE(7) W2W_CASE(8) W2W_CASE(15) W2W_CASE(16) }
    } else {
        switch (amount % 32) {
            W2W_CASES(0) W2W_CASES(4) W2W_CASES(8) W2W_CASES(12) W2W_CASES(16) W2W_CASES(20) W2W_CASES(24) W2W_CASES(28)
        }
    }
#undef W2W_CASES
#undef W2W_CASE
    __builtin_unreachable();
}

W2W_WARP_INLINE bool is_fixed(unsigned amount) { return __builtin_constant_p(amount); }

#else

template <Move Kind>
W2W_WARP_INLINE int fixed_move(const int& word, unsigned) {
    return word;
}

W2W_WARP_INLINE bool is_fixed(unsigned) { return false; }

#endif

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
