/* What an engine decides once: fusions, tactics, what the host computes, and when memory is free.
 */
#pragma once

#include "kernels/fusions.h"

typedef struct Step Step;
typedef LIST(Step) Plan;

struct Step {
    Chain chain;          /* one node, unless it is fused */
    const Fusion *fusion; /* or NULL */
    int tactic;           /* of the first node */
    bool on_host;         /* it computes a shape */
    ValueIds last_uses;   /* the values that no later step reads */
    Plan branches[2];     /* of an If, by condition; a Loop's body is the true one */
};

/* Plans a checked model for the shapes in `opt`. */
Plan plan_model(const Inference *opt, bool fuses, Arena *arena);
