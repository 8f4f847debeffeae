/* The operators. Each folder's one table is indexed by these. */
#pragma once

typedef enum {
    OP_UNKNOWN, /* in a model that was read: an operator that we lack */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_SQRT,
    OP_RELU,
    OP_SIGMOID,
    OP_TANH,
    OP_CLIP,
    OP_CAST,
    OP_CONSTANT,
    OP_IDENTITY,
    OP_MATMUL,
    OP_GEMM,
    OP_SOFTMAX,
    OP_REDUCE_MEAN,
    OP_REDUCE_SUM,
    OP_GROUP_NORM,
    OP_INSTANCE_NORM,
    OP_LAYER_NORM,
    OP_TRANSPOSE,
    OP_RESHAPE,
    OP_CONCAT,
    OP_SHAPE,
    OP_RESIZE,
    OP_IF,
    OP_COUNT,
    OP_FIRST = OP_UNKNOWN + 1,
} OpKind;
