// The named values of half, which HIP has from 6.4.
#pragma once

#include "half_raw.h"

#define W2W_ZERO_FP16 w2w::detail::from_bits<__half>(0x0000)
#define W2W_MIN_DENORM_FP16 w2w::detail::from_bits<__half>(0x0001)
#define W2W_ONE_FP16 w2w::detail::from_bits<__half>(0x3c00)
#define W2W_MAX_NORMAL_FP16 w2w::detail::from_bits<__half>(0x7bff)
#define W2W_INF_FP16 w2w::detail::from_bits<__half>(0x7c00)
#define W2W_NAN_FP16 w2w::detail::from_bits<__half>(0x7fff)
#define W2W_NEG_ZERO_FP16 w2w::detail::from_bits<__half>(0x8000)
