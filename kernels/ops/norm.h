/* Parameters of the normalizations. */
#pragma once

#include "kernels/params.h"

/* What a group is divided by. The first two are centered as well. */
typedef enum {
    SPREAD_DEVIATION,
    SPREAD_DEVIATION_PLUS_EPSILON,
    SPREAD_ROOT_MEAN_SQUARE,
    SPREAD_L1_NORM,
    SPREAD_L2_NORM,
} Spread;

/* BatchNormalization's operands, with one element a channel. */
typedef struct {
    Array scale;
    Array bias;
    Array mean;
    Array variance;
    float epsilon;
} ChannelStatistics;

typedef struct {
    Spread spread;
    Array input;
    Array output;
    Layout starts;  /* from a group to its first element */
    Layout members; /* from there to each of the others */
    int64_t groups;
    int64_t length;
    float epsilon;
    Operand scale; /* by an element's offset; either may be left out */
    Operand bias;
    Array mean; /* one for each group; any may be left out */
    Array inverse_deviation;
    Array variance;
    ChannelStatistics running; /* in training, what `mean` and `variance` are blended with */
    float momentum;
    bool by_block; /* a block a group, or else a thread a group */
    FaultSet faults;
} NormParams;

/* The input is [outer, channels, inner]. */
typedef struct {
    Array input;
    Array output;
    int64_t count;
    int64_t channels;
    int64_t inner;
} Channels;

typedef struct {
    Channels data;
    ChannelStatistics statistics;
} BatchNormParams;

typedef struct {
    Channels data;
    int64_t before;
    int64_t after;
    float weight; /* of each square */
    float bias;
    float exponent;
} LocalResponseParams;
