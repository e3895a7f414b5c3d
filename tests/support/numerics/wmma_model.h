// RDNA's WMMA builtins for 32 lanes, as functions that each half of a gfx942 wavefront can run. The layouts are those
// that AMD's Matrix Instruction Calculator gives. The arithmetic is plain, and not the hardware's to the last bit.
#pragma once

#include <hip/hip_runtime.h>

namespace model {

template <typename Element, int count>
using Vector = Element __attribute__((ext_vector_type(count)));

enum Type { half, bfloat16, fp8, bf8, signed_integer, unsigned_integer };

struct Place {
    int lane, word;
};

// Of element k of row `line` of A, or of that column of B.
__device__ inline Place input_place(int line, int k, int depth, int bits) {
    if (W2W_WMMA_GFX == 11) return {line, k * bits / 32};
    if (bits == 16) return {16 * (k / 4 % 2) + line, 2 * (k / 8) + k / 2 % 2};
    return {16 * (k / (depth / 2)) + line, k * bits / 32 % 2};
}

__device__ inline int output_row(int lane, int word) {
    return W2W_WMMA_GFX == 11 ? 2 * word + lane / 16 : 8 * (lane / 16) + word;
}

__device__ inline unsigned read(unsigned word, int lane) {
    return __builtin_amdgcn_ds_bpermute(4 * ((__lane_id() & 32) + lane), word);
}

// Only finite values.
__device__ inline float value(Type type, unsigned code, int bits) {
    const bool is_negative = code >> (bits - 1);
    if (type >= signed_integer) return int(code) - (type == signed_integer && is_negative ? 1 << bits : 0);
    const int fraction_bits = type == half ? 10 : type == bfloat16 ? 7 : type == fp8 ? 3 : 2;
    const int size = code % (1 << (bits - 1)), bias = (1 << (bits - fraction_bits - 2)) - 1;
    const int exponent = size >> fraction_bits, steps = size % (1 << fraction_bits) + ((exponent > 0) << fraction_bits);
    return ldexpf(is_negative ? -steps : steps, (exponent ? exponent : 1) - bias - fraction_bits);
}

using Words = Vector<unsigned, 8>;

__device__ inline float element(Words words, Type type, int line, int k, int depth, int bits) {
    const Place place = input_place(line, k, depth, bits);
    const unsigned word = read(words[place.word], place.lane);
    if (W2W_WMMA_GFX == 11 && word != read(words[place.word], place.lane + 16)) __builtin_trap();
    return value(type, word >> k * bits % 32 & ((1u << bits) - 1), bits);
}

template <typename Sum>
__device__ __attribute__((noinline)) Vector<Sum, 8> product(Type a_type, Words a, Type b_type, Words b,
                                                            Vector<Sum, 8> sums, int depth, int bits) {
    const int lane = __lane_id() % 32;
    for (int k = 0; k < depth; ++k) {
        const Sum from_b = element(b, b_type, lane % 16, k, depth, bits);
        for (int word = 0; word < 8; ++word)
            sums[word] += Sum(element(a, a_type, output_row(lane, word), k, depth, bits)) * from_b;
    }
    return sums;
}

template <int depth, int bits, typename Operand, typename Sum>
__device__ Vector<Sum, 8> wmma(Type a_type, Operand a, Type b_type, Operand b, Vector<Sum, 8> sums) {
    static_assert(sizeof a * 8 == depth * bits / (W2W_WMMA_GFX == 11 ? 1 : 2));
    Words left = {}, right = {};
    __builtin_memcpy(&left, &a, sizeof a);
    __builtin_memcpy(&right, &b, sizeof b);
    return product<Sum>(a_type, left, b_type, right, sums, depth, bits);
}

template <int depth, int bits, typename Operand>
__device__ Vector<int, 8> of_integers(bool a_signed, Operand a, bool b_signed, Operand b, Vector<int, 8> sums,
                                      bool clamps) {
    if (clamps) __builtin_trap();
    const auto type = [](bool is_signed) { return is_signed ? signed_integer : unsigned_integer; };
    return wmma<depth, bits>(type(a_signed), a, type(b_signed), b, sums);
}

template <int bits, Type a_type, Type b_type = a_type, typename Operand>
__device__ Vector<float, 8> of_floats(Operand a, Operand b, Vector<float, 8> sums) {
    return wmma<16, bits>(a_type, a, b_type, b, sums);
}

}  // namespace model

#if W2W_WMMA_GFX == 11
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32 model::of_floats<16, model::half>
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32 model::of_floats<16, model::bfloat16>
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32 model::of_integers<16, 8>
#define __builtin_amdgcn_wmma_i32_16x16x16_iu4_w32 model::of_integers<16, 4>
#else
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12 model::of_floats<16, model::half>
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12 model::of_floats<16, model::bfloat16>
#define __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12 model::of_floats<8, model::fp8, model::fp8>
#define __builtin_amdgcn_wmma_f32_16x16x16_fp8_bf8_w32_gfx12 model::of_floats<8, model::fp8, model::bf8>
#define __builtin_amdgcn_wmma_f32_16x16x16_bf8_fp8_w32_gfx12 model::of_floats<8, model::bf8, model::fp8>
#define __builtin_amdgcn_wmma_f32_16x16x16_bf8_bf8_w32_gfx12 model::of_floats<8, model::bf8, model::bf8>
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12 model::of_integers<16, 8>
#define __builtin_amdgcn_wmma_i32_16x16x32_iu4_w32_gfx12 model::of_integers<32, 4>
#endif
