#pragma once
#include <vector_types.h>

typedef struct {
    char kind;
    float4 origin;
} Settings;

#ifdef __cplusplus
extern "C"
#endif
void read_settings(Settings* settings);
