/* One axis of a convolution or a pool. Device code includes this. */
#pragma once

#include <stdint.h>

/* Tap k of output position o reads input position o * stride + k * dilation - pad_before. In a
 * ConvTranspose, tap k of input position i adds to the output at the same formula of i. */
typedef struct {
    int64_t input;
    int64_t output;
    int64_t kernel;
    int64_t stride;
    int64_t dilation;
    int64_t pad_before;
    int64_t pad_after; /* with ceil_mode, the last window may reach past it */
} WindowAxis;
