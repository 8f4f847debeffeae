/* A model and its rewritten form, as two cases with the same inputs and outputs in one order. */
#pragma once
#include "graph/case.h"
#include "graph/precision.h"

typedef struct {
    Case before;
    Case after;
    Precision precision; /* that BEFORE may be computed in */
} ModelPair;

/* Feeds `after` with the runs of `before`. Fails as STATUS_REJECTED if it is not valid, or has
 * other inputs or outputs, and as STATUS_UNSUPPORTED if we lack something of it. */
bool pair_make(const Case *before, const Model *after, Precision precision, Arena *arena,
               ModelPair *pair, Status *status);

/* Turns a failure to read, check or evaluate AFTER into one that blames it, and returns false. */
bool blame_after(Status *status);

/* The precision to evaluate AFTER in. One that has 16-bit values says by itself what stays wide. */
Precision pair_after_precision(const ModelPair *pair);

/* A 16-bit type that only AFTER holds, or DTYPE_NONE. */
DType pair_narrowed_type(const ModelPair *pair);

/* Whether only AFTER quantizes. */
bool pair_is_quantized(const ModelPair *pair);

/* The same values in another float type. A tensor of any other type is returned as it is. */
Tensor tensor_as_float(const Tensor *tensor, DType dtype, Arena *arena);
