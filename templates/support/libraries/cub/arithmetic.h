// CUB's macros for integer arithmetic, which hipCUB has from ROCm 6.4.
#pragma once

#define W2W_CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define W2W_CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define W2W_CUB_QUOTIENT_FLOOR(dividend, divisor) ((dividend) / (divisor))
#define W2W_CUB_QUOTIENT_CEILING(dividend, divisor) (((dividend) + (divisor) - 1) / (divisor))
// CUB puts no brackets around the last factor either.
#define W2W_CUB_ROUND_DOWN_NEAREST(value, step) (W2W_CUB_QUOTIENT_FLOOR(value, step) * step)
#define W2W_CUB_ROUND_UP_NEAREST(value, step) (W2W_CUB_QUOTIENT_CEILING(value, step) * step)
