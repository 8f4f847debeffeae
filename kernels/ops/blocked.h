/* Parameters of MatMulNBits, GatherBlockQuantized and MoE. */
#pragma once

#include "graph/ops/blocked_form.h"
#include "kernels/ops/elementwise.h"

typedef struct {
    NBitsForm form;
    Array input;
    Array levels;
    Array scales;
    Array zero_points; /* may be left out */
    Array bias;        /* likewise */
    Array output;
    int lanes; /* that share one output: 1, or a warp */
    FaultSet faults;
} NBitsParams;

typedef struct {
    TableForm form;
    Array levels;
    Array indices;
    Array scales;
    Array zero_points; /* may be left out */
    Array output;
    int64_t count;
    int64_t picks;
} TableParams;

/* The last three are scratch, by token and choice. */
typedef struct {
    ExpertsForm form;
    Array operands[EXPERT_THIRD_BIAS + 1];
    Formula activation;
    Array output;
    Array choices;
    Array shares;
    Array units;
} ExpertsParams;
