// Whether products use MFMA. gfx90a's flushes subnormal halves, so it does not serve.
#pragma once

#if (defined(__gfx942__) || defined(__gfx950__)) && !defined(W2W_NO_MFMA)
#define W2W_HAS_MFMA 1
#endif
