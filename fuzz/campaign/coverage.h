/* Semantic coverage: what kinds of case were run, whatever the target's code looks like. */
#pragma once

#include "base/json.h"
#include "fuzz/gen/generate.h"

enum {
    ATTRIBUTE_SLOTS = 12,
    ATTRIBUTE_CLASSES = 8,
    SHAPE_CLASSES = 8,
    FUSION_SLOTS = 32,
    FEATURE_COUNTERS = 1 << 14,
};

/* Plain data, which may lie in shared memory. Starts zeroed. */
typedef struct {
    bool dtypes[OP_COUNT][DTYPE_LIMIT];
    bool attributes[OP_COUNT][ATTRIBUTE_SLOTS][ATTRIBUTE_CLASSES];
    bool shapes[OP_COUNT][SHAPE_CLASSES];
    bool adjacent[OP_COUNT][OP_COUNT]; /* producer, then reader */
    bool fusions[FUSION_SLOTS];
} Coverage;

/* Receives a number below FEATURE_COUNTERS for each combination that a case has. */
typedef void (*FeatureSink)(uint32_t feature);

/* Adds a checked case. `sink` may be NULL. */
void coverage_add(Coverage *coverage, const Case *subject, FeatureSink sink, Arena *arena);

/* What the options allow and no case has reached. The caller owns it. */
json_t *coverage_json(const Coverage *coverage, const GeneratorOptions *options);
