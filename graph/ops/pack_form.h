/* The sizes of packed rows and blocks. Device code includes this. */
#pragma once

#include <stdint.h>

/* Along each of outer * inner rows, `group` codes make one number of `width` bits. */
typedef struct {
    int axis;
    int64_t outer;
    int64_t inner;
    int64_t codes;
    int64_t words;
    int64_t radix;
    int64_t group;
    int width;
    int word_bits;
} PackForm;

/* In the order of the schema's choices. */
typedef enum {
    BLOCK_Q4_0,
    BLOCK_Q4_1,
    BLOCK_Q5_0,
    BLOCK_Q5_1,
    BLOCK_Q8_0,
    BLOCK_Q8_1,
    BLOCK_Q2_K,
    BLOCK_Q3_K,
    BLOCK_Q4_K,
    BLOCK_Q5_K,
    BLOCK_Q6_K,
    BLOCK_Q8_K,
    BLOCK_IQ4_NL,
    BLOCK_IQ4_XS,
    BLOCK_TQ1_0,
    BLOCK_TQ2_0,
    BLOCK_MXFP4,
    BLOCK_NVFP4,
    BLOCK_Q1_0,
    BLOCK_Q2_0,
    BLOCK_FORMATS
} BlockFormat;

typedef struct {
    int elements;
    int bytes;
} BlockSize;
