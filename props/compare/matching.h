/* Which values of a rewritten model stand for which of the original's, in one run. */
#pragma once
#include "graph/edit/cut.h"
#include "props/compare/pair.h"
#include "props/compare/sketch.h"
#include "props/runner.h"

/* One of the two models. Arrays are indexed by its ValueIds. */
typedef struct {
    Observation observation; /* of the one run */
    const Sketch **sketches; /* NULL for what no node of the main graph computes */
    ValueId *equal;          /* a value of the other that is equal up to rounding, or NO_VALUE */
    ValueId *namesake;       /* the one of the same name and shape, or NO_VALUE */
} Side;

typedef struct {
    ModelPair pair; /* with only that run */
    Side before;
    Side after;
    /* Where they part: the first value of BEFORE from which on nothing is equal, and the one of
     * AFTER that stands in its place. Both are NO_VALUE if all outputs are equal. */
    ValueId parted;
    ValueId counterpart;
} Matching;

/* Evaluates both models. Returns NULL if that fails. */
Matching *matching_make(const ModelPair *pair, size_t run, const Progress *progress, Arena *arena);

/* Cuts both models down to what lies between the parted value and the last ones that are equal. The
 * pieces have BEFORE's names for their inputs and their output. */
bool matching_cut(const Matching *matching, Arena *arena, ModelPair *pieces);

/* How far one value of AFTER is from BEFORE's. */
typedef struct {
    const char *name;
    const char *op;
    double error; /* as a share of its size */
    double added; /* what that exceeds the error of the values that feed it by */
    bool jumps;
} LayerError;

typedef LIST(LayerError) LayerErrors;

/* The errors after each node that has weights, at each jump, and at the outputs. */
LayerErrors matching_layers(const Matching *matching, Arena *arena);
