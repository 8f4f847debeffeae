/* The sizes of the operators on weights that are quantized in blocks, and of MoE. Device code
 * includes this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NBITS_SCALES = 2, NBITS_ZERO_POINTS, NBITS_BLOCK_INDEX, NBITS_BIAS };

/* MatMulNBits. Each of the `columns` has `blocks` whole blocks of packed levels. */
typedef struct {
    int64_t rows;
    int64_t depth;
    int64_t columns;
    int64_t block;
    int64_t blocks;
    int64_t zero_point_bytes; /* a column; 0 unless they are packed */
    int bits;
} NBitsForm;

enum { TABLE_RANK = 8 };

/* GatherBlockQuantized. Extents and strides count levels, of which a byte may hold several. */
typedef struct {
    int rank;
    int gather_axis;
    int block_axis;
    int64_t block;
    int64_t extents[TABLE_RANK];
    int64_t scale_strides[TABLE_RANK];
    int64_t zero_point_strides[TABLE_RANK];
    int bits; /* of a packed level; 0 where each is an element */
    int usual_zero_point;
} TableForm;

enum {
    EXPERT_ROUTER = 1,
    EXPERT_FIRST,
    EXPERT_FIRST_BIAS,
    EXPERT_SECOND,
    EXPERT_SECOND_BIAS,
    EXPERT_THIRD,
    EXPERT_THIRD_BIAS
};
typedef enum {
    EXPERT_RELU,
    EXPERT_GELU,
    EXPERT_SILU,
    EXPERT_IDENTITY,
    EXPERT_SWIGLU
} ExpertActivation;

/* Unit u of an expert's gate is row u * unit_step of its first matrix. In a fused one, its linear
 * partner lies `partner` rows on; else it is row u of the third matrix, if there is one. */
typedef struct {
    int64_t tokens;
    int64_t hidden;
    int64_t experts;
    int64_t chosen;
    int64_t units;
    int64_t first_rows;
    int64_t unit_step;
    int64_t partner;
    ExpertActivation activation;
    float alpha;
    float beta;
    float limit;
    bool normalizes;
} ExpertsForm;
