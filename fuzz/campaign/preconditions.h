/* Learns which shapes a user's kernel accepts, such as only widths in multiples of 32.
 *
 * A node has some of a fixed list of facts. The kernel is taken to need all of a hidden set of
 * them, which lies within the facts that every accepted node had. A node is sure to be refused if,
 * of those, it has none that some refused node lacked. */
#pragma once
#include "graph/case.h"

enum { MOST_LEARNT_OPERATORS = 256, MOST_REFUSALS = 96 };

typedef unsigned __int128 Facts;

/* What is known of one operator in one type. */
typedef struct {
    OpKind op; /* OP_UNKNOWN for a fused kernel */
    DType dtype;
    uint64_t accepted;
    Facts broken; /* those that some accepted node lacked */
    size_t refusal_count;
    Facts refusals[MOST_REFUSALS];
} Domain;

/* Plain data, which may lie in shared memory. Starts zeroed. */
typedef struct {
    size_t count;
    Domain operators[MOST_LEARNT_OPERATORS];
} Preconditions;

/* Whether a case is sure to be refused. `is_fused` takes its whole graph for one node. */
bool preconditions_rule_out(Preconditions *learnt, const Case *subject, bool is_fused,
                            Arena *arena);

/* Learns from a case that the target ran or refused. */
void preconditions_learn(Preconditions *learnt, const Case *subject, bool is_fused,
                         bool was_accepted, Arena *arena);

/* Says what each operator seems to need, where it has been both accepted and refused. */
Strings preconditions_describe(const Preconditions *learnt, Arena *arena);
