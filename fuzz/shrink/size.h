/* The one order in which a case is smaller than another. It has no endless descent. */
#pragma once

#include "graph/case.h"

#define PLAIN_DTYPES (DTYPE_BIT(DTYPE_FLOAT32) | DTYPE_BIT(DTYPE_INT64) | DTYPE_BIT(DTYPE_BOOL))

/* Compared in this order. */
typedef enum {
    SIZE_NODES,
    SIZE_COMPUTING_NODES, /* all but Identity, to which others give way */
    SIZE_NO_INPUT,        /* a runtime would fold such a graph into a constant */
    SIZE_RUNS,
    SIZE_OPERANDS, /* of nodes, and the graph's outputs */
    SIZE_ELEMENTS, /* stored, and computed in the runs */
    SIZE_EXTENTS,  /* their sum, which falls with the rank, and in an empty tensor */
    SIZE_PROFILE,
    SIZE_DYNAMISM, /* inputs and their symbolic extents */
    SIZE_ATTRIBUTES,
    SIZE_RARE_TYPES, /* all but float32, int64 and bool */
    SIZE_VALUES,
    SIZE_MEASURES,
} Measure;

typedef struct {
    double of[SIZE_MEASURES];
} CaseSize;

/* Measures a checked case, which must not outlive `arena`. */
CaseSize case_size(Case *subject, Arena *arena);

bool size_is_less(const CaseSize *left, const CaseSize *right);
