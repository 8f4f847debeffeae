/* Makes a valid case from any tape. */
#pragma once

#include "fuzz/gen/aim.h"
#include "fuzz/gen/tape.h"
#include "graph/case.h"

enum {
    OLDEST_GENERATED_OPSET = 7,
    NEWEST_GENERATED_OPSET = 29,
    DEFAULT_MAX_NODES = 32,
    MOST_GENERATED_NODES = 1000,
    DEFAULT_LARGE_CASES = 2,
    USUAL_MOST_ELEMENTS = 4096 /* of a tensor, in a case that is not large */
};

typedef struct {
    bool ops[OP_COUNT]; /* those that compute; others may still feed shapes and conditions */
    DTypeSet dtypes;    /* of the data */
    int opset;          /* 0 to vary it */
    int max_nodes;      /* with those of subgraphs, and Constant */
    int large_cases;    /* of a thousand, how many may have large tensors */
    DTypeSet unsupported[OP_COUNT]; /* the types that the target lacks each operator in */
    Signature signature;            /* of a target that takes only some forms of a node */
    const Aim *aim;                 /* never NULL */
} GeneratorOptions;

/* The aim of a generator that has none. */
extern const Aim no_aim;

/* Every operator, type and opset. */
GeneratorOptions generator_defaults(void);

/* Fails, as STATUS_INVALID, if the options allow no graph at all. */
bool generator_check(const GeneratorOptions *options, Status *status);

/* Fails only where generator_check does, whatever the tape. */
bool generate_case(const GeneratorOptions *options, Tape *tape, Arena *arena, Case *subject,
                   Status *status);
