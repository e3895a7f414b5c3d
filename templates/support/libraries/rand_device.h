// cuRAND's device generators and their distributions, under the names of hipRAND's functions.
#pragma once

#ifdef __cplusplus
extern "C++" {
#include "rand/distributions.h"
}
#endif
