/* The functions of the property table, and what they share. */
#pragma once

#include "props/ops/candidates.h"
#include "props/property.h"

/* general.c */
bool shape_and_type_hold(const Trial *trial, const Sighting *sighting, Breach *breach);
bool all_written(const Trial *trial, const Sighting *sighting, Breach *breach);
bool nan_free(const Trial *trial, const Sighting *sighting, Breach *breach);
bool agrees_with_reference(const Trial *trial, const Sighting *sighting, Breach *breach);

/* consistency.c */
bool equal_rows_agree(const Trial *trial, const Sighting *sighting, Breach *breach);
bool equal_runs_agree(const Trial *trial, const Sighting *sighting, Breach *breach);

/* ops/activation.c */
bool clip_bounds_hold(const Trial *trial, const Sighting *sighting, Breach *breach);
bool activation_range_holds(const Trial *trial, const Sighting *sighting, Breach *breach);
bool whole_numbers_hold(const Trial *trial, const Sighting *sighting, Breach *breach);

/* ops/layout.c */
bool same_values_hold(const Trial *trial, const Sighting *sighting, Breach *breach);
bool input_values_hold(const Trial *trial, const Sighting *sighting, Breach *breach);

/* ops/reduce.c */
bool top_k_order_holds(const Trial *trial, const Sighting *sighting, Breach *breach);
bool extreme_indices_hold(const Trial *trial, const Sighting *sighting, Breach *breach);

/* ops/window.c; the second is for MaxPool's second output */
bool pool_window_holds(const Trial *trial, const Sighting *sighting, Breach *breach);
bool pool_indices_hold(const Trial *trial, const Sighting *sighting, Breach *breach);

/* ops/norm.c */
bool unit_norms_hold(const Trial *trial, const Sighting *sighting, Breach *breach);
bool norm_moments_hold(const Trial *trial, const Sighting *sighting, Breach *breach);

/* ops/softmax.c */
bool softmax_sums_hold(const Trial *trial, const Sighting *sighting, Breach *breach);

/* sighting.c: adds what can be seen behind an output whose type and shape are right. */
void sight_behind(const Trial *trial, const Node **producers, const Sighting *output,
                  Sightings *sightings);

/* Whether each input of a node is the graph's input or an initializer, so that no other node can be
 * to blame for its result. */
bool operands_are_given(const Trial *trial, const Node *node);

/* Whether an element is worth holding against its operator's inputs: the reference leaves it open,
 * or finds it wrong and only that operator can be to blame. */
bool is_in_doubt(const Trial *trial, const Sighting *sighting, int64_t element);

/* Sets a breach's message. */
void breach_set(Breach *breach, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define BREACH(breach, ...) (breach_set(breach, __VA_ARGS__), false)

/* Writes "Y[1,3] is 146.4". */
Phrase actual_text(const Sighting *sighting, int64_t element);

/* Writes "6 ± 0". */
Phrase expected_text(const Sighting *sighting, int64_t element);

/* Whether the sighting is the first output of an operator. */
static inline bool is_result_of(const Sighting *sighting, OpKind op) {
    return sighting->producer && sighting->producer->op == op && sighting->position == 0;
}
