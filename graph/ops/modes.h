/* String attributes as enumerations, in the order of their schemas' choices. Device code may
 * include this. */
#pragma once

typedef enum { PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP } PadMode;

typedef enum {
    SCATTER_NONE,
    SCATTER_ADD,
    SCATTER_MUL,
    SCATTER_MAX,
    SCATTER_MIN,
    SCATTER_MEAN
} ScatterReduction;

typedef enum { AUTO_PAD_NOT_SET, AUTO_PAD_SAME_UPPER, AUTO_PAD_SAME_LOWER, AUTO_PAD_VALID } AutoPad;

typedef enum { GRID_LINEAR, GRID_NEAREST, GRID_CUBIC } GridMode;

typedef enum { GRID_ZEROS, GRID_BORDER, GRID_REFLECTION } GridPadding;

typedef enum { ROUND_UP, ROUND_DOWN, ROUND_NEAREST } RoundMode;

typedef enum { LOSS_MEAN, LOSS_SUM, LOSS_EACH } LossReduction;

/* Not an attribute: what a random operator draws from. */
typedef enum { LAW_UNIFORM, LAW_NORMAL, LAW_BERNOULLI, LAW_MULTINOMIAL } DrawLaw;

/* Nor this: how an attention is told which keys are padding. An end, and then a start, is one
 * number a sample; a flag is 0 for padding. */
typedef enum {
    PADDING_NONE,
    PADDING_ENDS,
    PADDING_ENDS_AND_STARTS,
    PADDING_KEY_FLAGS,
    PADDING_SCORE_FLAGS
} Padding;
