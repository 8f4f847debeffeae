/* Semantic coverage: what kinds of case were run, whatever the target's code looks like. */
#pragma once

#include "fuzz/gen/generate.h"
#include "reports/stored/summary.h"

enum { FEATURE_COUNTERS = 1 << 14 };

/* Plain data of coverage_bytes(), which may lie in shared memory. Starts zeroed. */
typedef struct Coverage Coverage;

/* Its size, which follows from the tables of operators and of fusions. */
size_t coverage_bytes(void);

/* Receives a number below FEATURE_COUNTERS for each combination that a case has. */
typedef void (*FeatureSink)(uint32_t feature);

/* Adds a checked case. `sink` may be NULL. */
void coverage_add(Coverage *coverage, const Case *subject, FeatureSink sink, Arena *arena);

/* Adds what another has reached. It only sets flags, so it needs no lock. */
void coverage_merge(Coverage *coverage, const Coverage *other);

/* What the options allow and no case has reached. */
NeverReached coverage_gaps(const Coverage *coverage, const GeneratorOptions *options, Arena *arena);
