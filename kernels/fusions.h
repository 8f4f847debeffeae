/* The chains of operators that run as one launch. */
#pragma once

#include "kernels/launchers.h"

typedef struct {
    const char *name;
    /* What each node of the chain may be; NULL after the last. */
    bool (*accepts[LONGEST_CHAIN])(const Model *model, const Node *node);
    /* Optional: whether this run's shapes allow it. If not, the nodes run one by one. */
    bool (*fits)(const Call *call, const Chain *chain);
    bool (*launch)(Call *call, const Chain *chain);
} Fusion;

/* In the order in which they claim nodes. */
extern const Fusion fusions[];
extern const size_t fusion_count;

/* Whether a chain may enter a node by an input: as its data, not as a bound, a weight or a size. */
bool fusion_enters_at(const Node *node, size_t position);
