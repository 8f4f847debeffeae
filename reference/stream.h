/* Evaluates a model as one implementation would: each node's result is a single point of its ball,
 * so that no radius grows with depth. A value is freed after its last reader. */
#pragma once

#include "reference/evaluate.h"

typedef struct {
    ReferenceOptions options;
    /* 0 takes each ball's own value, which is exact. Any other trial moves each result at random
     * within its node's radius, and trials 1 and 2, 3 and 4 and so on move opposite ways. */
    unsigned trial;
    /* Optional. Sees each result of the main graph, which does not outlast the call. */
    void (*visit)(void *context, size_t node, ValueId id, const BallTensor *value);
    void *context;
    bool has_readings; /* set if the specification can be read in several ways */
} Stream;

/* Gives the graph's outputs. It fails as reference_evaluate does. */
bool reference_stream(const Model *model, const TensorList *inputs, Stream *stream, Arena *arena,
                      BallTensor **outputs, Status *status);
