"""Instructions, and what each must give, from the ISA manual's definitions in Python's own arithmetic.

A case is assembly and a function. v2, v4 and v6 hold the sources a, b and c, with their high words in v3, v5 and v7.
The result is v0, which starts as `old`; for a 64-bit case it is v[0:1]. A function takes the lane's sources, or a
`Wave` if its one parameter is `w`.
"""

import math
import struct
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

M32, M64 = 2**32 - 1, 2**64 - 1
OLD = 0xAAAA5555
NAN = 0x7FC00000


@dataclass
class Wave:
    lane: int
    a: list
    b: list

    def take(self, lane, otherwise=OLD):
        return otherwise if lane is None else self.a[lane] & M32


def signed(value, bits=32):
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits)


def parts(value, bits, is_signed=False):
    fields = [value >> first & (1 << bits) - 1 for first in range(0, 32, bits)]
    return [signed(field, bits) for field in fields] if is_signed else fields


def joined(fields, bits):
    return sum((field & (1 << bits) - 1) << bits * at for at, field in enumerate(fields))


def clamp(value, low, high):
    return max(low, min(high, value))


def f32(bits):
    return struct.unpack("f", struct.pack("I", bits & M32))[0]


def f16(bits):
    return struct.unpack("e", struct.pack("H", bits & 0xFFFF))[0]


def bits32(value):
    with np.errstate(over="ignore"):
        return int(np.float32(value).view(np.uint32))


def bits16(value):
    with np.errstate(over="ignore"):
        return int(np.float16(value).view(np.uint16))


def f64(bits):
    return struct.unpack("d", struct.pack("Q", bits))[0]


def bits64(value):
    return struct.unpack("Q", struct.pack("d", value))[0]


def scaled(value, exponent):
    with np.errstate(over="ignore", under="ignore"):
        return bits64(np.ldexp(value, exponent))


def directed(exact, direction):
    """The float32 next to an exact value, on the side of `direction`."""
    nearest = np.float32(float(exact))
    is_on_wrong_side = (Fraction(float(nearest)) - exact) * direction < 0
    return bits32(np.nextafter(nearest, np.float32(direction * math.inf)) if is_on_wrong_side else nearest)


def fp8(bits, mantissa_bits):
    exponent, mantissa = (bits & 0x7F) >> mantissa_bits, bits & (1 << mantissa_bits) - 1
    bias = {3: 8, 2: 16}[mantissa_bits]
    return (-1) ** (bits >> 7 & 1) * ((exponent > 0) + mantissa / 2**mantissa_bits) * 2.0 ** (max(exponent, 1) - bias)


def nearest_fp8(value):
    return min((bits for bits in range(256) if bits != 0x80), key=lambda bits: (abs(fp8(bits, 3) - value), bits & 1))


def permuted_byte(a, b, selector):
    source = (b & M32 | (a & M32) << 32).to_bytes(8, "little")
    if selector < 12:
        return source[selector] if selector < 8 else 255 * (source[2 * selector - 15] >> 7)
    return 0 if selector == 12 else 255


def dot(a, b, bits, is_signed):
    return sum(x * y for x, y in zip(parts(a, bits, is_signed), parts(b, bits, is_signed), strict=True))


def in_mode(field, value, instruction):
    usual = 0 if field < 4 else 3
    setting = f"s_setreg_imm32_b32 hwreg(HW_REG_MODE, {field}, 2)"
    return f"{setting}, {value}; {instruction}; {setting}, {usual}"


def scalar(instruction):
    """Runs on lane 0's sources in s[20:21] and s[22:23]. The result is s24, and the condition code above it."""
    reads = "; ".join(f"v_readfirstlane_b32 s{20 + at}, v{2 + at}" for at in range(4))
    writes = "s_cselect_b32 s25, 1, 0; v_mov_b64 v[0:1], s[24:25]"
    return f"{reads}; s_mov_b32 s24, 5; s_cmp_eq_u32 0, 1; {instruction}; {writes}"


def with_scc(value, scc):
    return value & M32 | int(scc) << 32


INTEGERS = {
    "v_add_u32_e64 v0, v2, v4 clamp": lambda a, b, c: min(a + b, M32),
    "v_sub_i32 v0, v2, v4 clamp": lambda a, b, c: clamp(signed(a) - signed(b), -(2**31), 2**31 - 1),
    "v_add_u16 v0, v2, v4": lambda a, b, c: (a + b) & 0xFFFF,
    "v_mad_u16 v0, v2, v4, v6 op_sel:[1,0,0,1]": lambda a, b, c: joined([OLD, (a >> 16) * b + c], 16),
    "v_max3_i16 v0, v2, v4, v6": lambda a, b, c: joined([max(signed(x, 16) for x in (a, b, c)), OLD >> 16], 16),
    "v_med3_i32 v0, v2, v4, v6": lambda a, b, c: sorted(map(signed, (a, b, c)))[1],
    "v_mul_hi_i32_i24 v0, v2, v4": lambda a, b, c: signed(a, 24) * signed(b, 24) >> 32,
    "v_mad_i32_i16 v0, v2, v4, v6 op_sel:[0,1,0,0]": lambda a, b, c: signed(a, 16) * signed(b >> 16, 16) + c,
    "v_bfe_i32 v0, v2, v4, v6": lambda a, b, c: signed(signed(a) >> b % 32, c % 32) if c % 32 else 0,
    "v_bfm_b32 v0, v2, v4": lambda a, b, c: (1 << a % 32) - 1 << b % 32,
    "v_alignbyte_b32 v0, v2, v4, v6": lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
    "v_ffbh_i32 v0, v2": lambda a, b, c: -1 if a in (0, M32) else 32 - (a ^ M32 if a >> 31 else a).bit_length(),
    "v_and_b32 v6, 0x0f0f0f0f, v6; v_perm_b32 v0, v2, v4, v6": lambda a, b, c: joined(
        [permuted_byte(a, b, s % 16) for s in parts(c, 8)], 8
    ),
    "v_lerp_u8 v0, v2, v4, v6": lambda a, b, c: joined(
        [(x + y + z % 2) // 2 for x, y, z in zip(*(parts(v, 8) for v in (a, b, c)), strict=True)], 8
    ),
    "v_sad_u8 v0, v2, v4, v6": lambda a, b, c: (
        c + sum(abs(x - y) for x, y in zip(parts(a, 8), parts(b, 8), strict=True))
    ),
    "v_dot4_i32_i8 v0, v2, v4, v6": lambda a, b, c: dot(a, b, 8, True) + c,
    "v_dot8_u32_u4 v0, v2, v4, v6 clamp": lambda a, b, c: min(dot(a, b, 4, False) + c, M32),
    "v_dot2c_i32_i16 v0, v2, v4": lambda a, b, c: dot(a, b, 16, True) + OLD,
    "v_cvt_pk_i16_i32 v0, v2, v4": lambda a, b, c: joined([clamp(signed(x), -32768, 32767) for x in (a, b)], 16),
    "v_sub_co_u32 v1, vcc, v2, v4; v_addc_co_u32 v0, vcc, 0, v6, vcc": lambda a, b, c: c + (a < b),
    "v_swap_b32 v0, v2": lambda a, b, c: a,
    "v_accvgpr_write_b32 a3, v2; v_accvgpr_mov_b32 a1, a3; v_accvgpr_read_b32 v0, a1": lambda a, b, c: a,
    "v_pk_sub_i16 v0, v2, v4 op_sel:[1,0] op_sel_hi:[0,0] clamp": lambda a, b, c: joined(
        [clamp(signed(x, 16) - signed(b, 16), -32768, 32767) for x in (a >> 16, a)], 16
    ),
    "v_pk_add_u16 v0, v2, -1": lambda a, b, c: joined([x - 1 for x in parts(a, 16)], 16),
    "v_add_u32_sdwa v0, sext(v2), v4 dst_sel:DWORD src0_sel:BYTE_2 src1_sel:WORD_1": lambda a, b, c: (
        signed(a >> 16, 8) + (b >> 16)
    ),
    "v_or_b32_sdwa v0, v2, v4 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT": lambda a, b, c: signed(a | b, 8) << 8,
    "v_mov_b32_sdwa v0, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE": lambda a, b, c: OLD & ~0xFF0000 | a % 256 << 16,
    "v_mov_b32_sdwa v0, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD": lambda a, b, c: a << 16,
    "v_cmp_lt_u32_sdwa vcc, v2, v4 src0_sel:BYTE_3 src1_sel:BYTE_0; v_cndmask_b32 v0, 0, 1, vcc": lambda a, b, c: int(
        a >> 24 < b % 256
    ),
    "v_cmpx_gt_i32 vcc, v2, v4; v_mov_b32 v0, v6; s_mov_b64 exec, -1": lambda a, b, c: (
        c if signed(a) > signed(b) else OLD
    ),
    "v_cvt_f32_bf8_sdwa v0, v2 src0_sel:BYTE_1": lambda a, b, c: bits32(
        math.nan if a >> 8 & 255 == 128 else fp8(a >> 8, 2)
    ),
    "v_cvt_pk_f32_fp8 v[0:1], v2": lambda a, b, c: bits32(math.nan if a & 255 == 128 else fp8(a, 3)),
    "v_cvt_pk_f32_bf8_sdwa v[0:1], v2 src0_sel:WORD_1; v_mov_b32 v0, v1": lambda a, b, c: bits32(
        math.nan if a >> 24 == 128 else fp8(a >> 24, 2)
    ),
    "v_add_co_u32 v1, vcc, -7, v2; v_addc_co_u32 v0, vcc, v4, v6, vcc": lambda a, b, c: b + c + (a >= 7),
    "v_cmp_le_u32 vcc, 64, v2; s_bcnt1_i32_b64 s20, vcc; s_and_b64 vcc, vcc, exec; s_bcnt1_i32_b64 s21, vcc; "
    "s_sub_u32 s20, s20, s21; v_mov_b32 v0, s20": lambda a, b, c: 0,
    in_mode(0, 2, "v_cvt_f32_u32 v0, v2"): lambda a, b, c: directed(Fraction(a), -1),
    "v_and_b32 v2, 0x807fffff, v2; " + in_mode(4, 0, "v_mul_f32 v0, 4.0, v2"): lambda a, b, c: a & 0x80000000,
}

# Their sources are ordinary floats, and pairs of ordinary halves in the high words.
FLOATS = {
    "v_add_f32_e64 v0, -abs(v2), v4 mul:2": lambda a, b, c: bits32((f32(b) - abs(f32(a))) * 2),
    "v_mul_f32_e64 v0, v2, v4 clamp": lambda a, b, c: bits32(clamp(f32(a) * f32(b), 0.0, 1.0)),
    "v_med3_f32 v0, v2, v4, v6": lambda a, b, c: sorted((a, b, c), key=f32)[1],
    "v_or_b32 v2, 0x7fc00000, v2; v_or_b32 v4, 0x7fc00000, v4; v_min_f32 v0, v2, v4": lambda a, b, c: b & M32 | NAN,
    "v_or_b32 v2, 0x7fc00000, v2; v_or_b32 v4, 0x7fc00000, v4; v_max_f32 v0, v2, v4": lambda a, b, c: b & M32 | NAN,
    "v_fract_f32 v0, v2": lambda a, b, c: bits32(f32(a) % 1),
    "v_fmamk_f32 v0, v2, 0x40400000, v4": lambda a, b, c: bits32(f32(a) * 3 + f32(b)),
    "v_cvt_flr_i32_f32 v0, v2": lambda a, b, c: math.floor(f32(a)),
    "v_cvt_u32_f32 v0, v2": lambda a, b, c: max(0, int(f32(a))),
    "v_sin_f32 v0, v2": lambda a, b, c: bits32(math.sin(2 * math.pi * f32(a))),
    "v_cos_f32 v0, v2": lambda a, b, c: bits32(math.cos(2 * math.pi * f32(a))),
    "v_cvt_pk_fp8_f32 v0, v2, v4 op_sel:[0,0,1]": lambda a, b, c: joined(
        [OLD, OLD >> 8, nearest_fp8(f32(a)), nearest_fp8(f32(b))], 8
    ),
    in_mode(0, 1, "v_mul_f32 v0, v2, v4"): lambda a, b, c: directed(Fraction(f32(a)) * Fraction(f32(b)), 1),
    in_mode(0, 2, "v_add_f32 v0, v2, v4"): lambda a, b, c: directed(Fraction(f32(a)) + Fraction(f32(b)), -1),
    in_mode(2, 2, "v_add_f32 v0, v2, v4"): lambda a, b, c: bits32(f32(a) + f32(b)),
    "v_add_f16 v0, 1.0, v3": lambda a, b, c: bits16(1 + f16(a >> 32)),
    "v_fma_f16 v0, v3, -v5, v7 op_sel:[1,0,1,0]": lambda a, b, c: joined(
        [bits16(f16(a >> 48) * -f16(b >> 32) + f16(c >> 48)), OLD >> 16], 16
    ),
    "v_pk_mul_f16 v0, v3, v5 op_sel:[0,1] op_sel_hi:[1,0] neg_hi:[1,0]": lambda a, b, c: joined(
        [bits16(f16(a >> 32) * f16(b >> 48)), bits16(-f16(a >> 48) * f16(b >> 32))], 16
    ),
    "v_pk_fma_f16 v0, v3, v5, v7": lambda a, b, c: joined(
        [bits16(f16(a >> at) * f16(b >> at) + f16(c >> at)) for at in (32, 48)], 16
    ),
    # The product lies midway between two halves, and the addend is too small for a float to hold beside it.
    "v_mov_b32 v2, 0x3c033c01; v_mov_b32 v4, 0x46004600; v_mov_b32 v6, 0x00018001; v_pk_fma_f16 v0, v2, v4, v6": (
        lambda a, b, c: joined([0x4601, 0x4605], 16)
    ),
    "v_pk_add_f16 v0, v3, 2.0 op_sel_hi:[1,0]": lambda a, b, c: joined(
        [bits16(f16(x) + 2) for x in parts(a >> 32, 16)], 16
    ),
    "v_fma_mix_f32 v0, v3, v4, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]": lambda a, b, c: bits32(f16(a >> 48) * f32(b) + 1),
    "v_fma_mixhi_f16 v0, -v3, 2.0, v6 op_sel_hi:[1,1,0]": lambda a, b, c: joined(
        [OLD, bits16(f32(bits32(f32(c) - f16(a >> 32) * 2)))], 16
    ),
    # 1 + 2**-11 + 2**-30 rounds to a float that lies midway between two halves. Rounded once, it would give 0x3c01.
    "v_mov_b32 v2, 0x3f801000; v_mov_b32 v4, 0x30800000; v_fma_mixlo_f16 v0, v2, 1.0, v4": lambda a, b, c: joined(
        [0x3C00, OLD >> 16], 16
    ),
    "v_mov_b32 v2, 0x3f801000; v_mov_b32 v4, 0x30800000; v_fma_mixhi_f16 v0, v2, 1.0, v4": lambda a, b, c: joined(
        [OLD, 0x3C00], 16
    ),
    "v_dot2_f32_f16 v0, v3, v5, v6": lambda a, b, c: bits32(
        f16(a >> 32) * f16(b >> 32) + f16(a >> 48) * f16(b >> 48) + f32(c)
    ),
}

WIDE = {
    "v_mad_i64_i32 v[0:1], vcc, v2, v4, v[6:7]": lambda a, b, c: signed(a) * signed(b) + c,
    "v_lshl_add_u64 v[0:1], v[2:3], 3, v[4:5]": lambda a, b, c: (a << 3) + b,
    "v_ashrrev_i64 v[0:1], v2, v[4:5]": lambda a, b, c: signed(b, 64) >> a % 64,
    "v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]": lambda a, b, c: a >> 32 | b << 32,
    "v_add_f64 v[0:1], 0.5, 4.0": lambda a, b, c: 0x4012 << 48,
    "v_floor_f64 v[0:1], 0x40250000": lambda a, b, c: 0x4024 << 48,
    "v_lshl_add_u64 v[0:1], v[2:3], 0, v[4:5]": lambda a, b, c: a + b,
    "v_and_b32 v6, 3, v6; v_lshl_add_u64 v[0:1], v[2:3], v6, v[4:5]": lambda a, b, c: (a << c % 4) + b,
    "v_mad_u64_u32 v[0:1], vcc, v2, 61, v[6:7]": lambda a, b, c: (a & M32) * 61 + c,
    in_mode(0, 2, "v_cvt_f32_ubyte1 v0, v2"): lambda a, b, c: bits32(a >> 8 & 255),
    in_mode(2, 2, "v_cvt_f64_u32 v[0:1], v2"): lambda a, b, c: bits64(a & M32),
    "v_bfe_i32 v4, v4, 0, 13; v_and_b32 v3, 0xbfffffff, v3; v_ldexp_f64 v[0:1], v[2:3], v4": lambda a, b, c: scaled(
        f64(a & ~(1 << 62)), signed(b, 13)
    ),
    "v_and_b32 v3, 0xbfffffff, v3; v_frexp_mant_f64 v[0:1], v[2:3]": lambda a, b, c: bits64(
        math.frexp(f64(a & ~(1 << 62)))[0]
    ),
    "v_and_b32 v3, 0xbfffffff, v3; v_frexp_exp_i32_f64 v0, v[2:3]": lambda a, b, c: (
        math.frexp(f64(a & ~(1 << 62)))[1] & M32
    ),
    # One half's result is the other's source: the low one's, the high one's, and both.
    **{
        f"v_cvt_f32_ubyte0 v0, v2; v_cvt_f32_ubyte0 v1, v4; v_pk_add_f32 v[0:1], v[0:1], 1.0 op_sel:[{low},0] "
        f"op_sel_hi:[{high},0] neg_hi:[0,1]": lambda a, b, c, low=low, high=high: joined(
            [bits32((a, b)[low] % 256 + 1), bits32((a, b)[high] % 256 - 1)], 32
        )
        for low, high in ((0, 0), (1, 1), (1, 0))
    },
    "v_mov_b64 v[0:1], -2": lambda a, b, c: -2,
    scalar("s_add_i32 s24, s20, s22"): lambda w: with_scc(
        total := signed(w.a[0]) + signed(w.b[0]), total != signed(total)
    ),
    scalar("s_sub_u32 s24, s20, s22"): lambda w: with_scc(w.a[0] - w.b[0], w.a[0] & M32 < w.b[0] & M32),
    scalar("s_lshl2_add_u32 s24, s20, s22"): lambda w: with_scc(
        total := (w.a[0] & M32) * 4 + (w.b[0] & M32), total > M32
    ),
    scalar("s_bfe_i32 s24, s20, 0x70009"): lambda w: with_scc(field := signed(w.a[0] >> 9, 7), field != 0),
    scalar("s_addk_i32 s24, 0xfff0"): lambda w: with_scc(-11, False),
    scalar("s_cmpk_gt_u32 s24, 0xfff0"): lambda w: with_scc(5, False),
    scalar("s_cmpk_gt_i32 s24, 0xfff0"): lambda w: with_scc(5, True),
    scalar("s_bitset1_b32 s24, s20"): lambda w: with_scc(5 | 1 << w.a[0] % 32, False),
    scalar("s_flbit_i32_b64 s24, s[20:21]"): lambda w: with_scc(64 - w.a[0].bit_length() if w.a[0] else -1, False),
}

_ODD_LANES_OFF = "s_mov_b32 exec_lo, 0x55555555; s_mov_b32 exec_hi, 0x55555555; {}; s_mov_b64 exec, -1"
CROSS_LANE = {
    "v_mov_b32_dpp v0, v2 quad_perm:[3,3,0,1]": lambda w: w.take(w.lane & ~3 | [3, 3, 0, 1][w.lane % 4]),
    "v_mov_b32_dpp v0, v2 row_shr:3": lambda w: w.take(w.lane - 3 if w.lane % 16 >= 3 else None),
    "v_mov_b32_dpp v0, v2 row_shl:5 bound_ctrl:1": lambda w: w.take(w.lane + 5 if w.lane % 16 < 11 else None, 0),
    "v_mov_b32_dpp v0, v2 row_ror:1 row_mask:0x5 bank_mask:0x3": lambda w: w.take(
        w.lane & 48 | (w.lane - 1) % 16 if w.lane % 32 < 8 else None
    ),
    "v_mov_b32_dpp v0, v2 wave_shr:1": lambda w: w.take(w.lane - 1 if w.lane else None),
    "v_mov_b32_dpp v0, v2 wave_rol:1": lambda w: w.take((w.lane + 1) % 64),
    "v_mov_b32_dpp v0, v2 row_mirror": lambda w: w.take(w.lane // 16 * 16 + 15 - w.lane % 16),
    "v_mov_b32_dpp v0, v2 row_bcast:15 row_mask:0xa": lambda w: w.take({1: 15, 3: 47}.get(w.lane // 16)),
    "v_add_u32_dpp v0, v2, v4 row_bcast:31 row_mask:0xc": lambda w: w.a[31] + w.b[w.lane] if w.lane > 31 else OLD,
    _ODD_LANES_OFF.format("v_mov_b32_dpp v0, v2 row_shl:1"): lambda w: OLD,
    "ds_swizzle_b32 v0, v2 offset:swizzle(SWAP,8)": lambda w: w.take(w.lane ^ 8),
    "ds_swizzle_b32 v0, v2 offset:swizzle(BROADCAST,16,3)": lambda w: w.take(w.lane & 48 | 3),
    "ds_swizzle_b32 v0, v2 offset:swizzle(QUAD_PERM,1,2,3,0)": lambda w: w.take(w.lane & ~3 | (w.lane + 1) % 4),
    "ds_bpermute_b32 v0, v4, v2 offset:8": lambda w: w.take((w.b[w.lane] + 8) // 4 % 64),
    _ODD_LANES_OFF.format("ds_bpermute_b32 v0, v4, v2"): lambda w: (
        OLD if w.lane % 2 else 0 if w.b[w.lane] & 4 else w.take(w.b[w.lane] // 4 % 64)
    ),
    "ds_permute_b32 v0, v4, v2": lambda w: w.take(
        max((at for at in range(64) if w.b[at] // 4 % 64 == w.lane), default=None), 0
    ),
    "v_readlane_b32 s20, v2, 45; v_writelane_b32 v0, s20, 7": lambda w: w.take(45 if w.lane == 7 else None),
    "v_mbcnt_lo_u32_b32 v0, -1, 0; v_mbcnt_hi_u32_b32 v0, -1, v0": lambda w: w.lane,
}
