/* The functions of the property table. */
#pragma once

#include "props/ops/candidates.h"
#include "props/trial.h"

/* general.c */
bool shape_and_type_hold(const Trial *trial, const SeenValue *seen, Breach *breach);
bool all_written(const Trial *trial, const SeenValue *seen, Breach *breach);
bool nan_free(const Trial *trial, const SeenValue *seen, Breach *breach);
bool agrees_with_reference(const Trial *trial, const SeenValue *seen, Breach *breach);

/* consistency.c */
bool equal_rows_agree(const Trial *trial, const SeenValue *seen, Breach *breach);
bool equal_runs_agree(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/activation.c */
bool clip_bounds_hold(const Trial *trial, const SeenValue *seen, Breach *breach);
bool activation_range_holds(const Trial *trial, const SeenValue *seen, Breach *breach);
bool whole_numbers_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/cache.c */
bool past_is_kept(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/layout.c */
bool same_values_hold(const Trial *trial, const SeenValue *seen, Breach *breach);
bool input_values_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/random.c */
bool draw_moments_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/reduce.c */
bool top_k_order_holds(const Trial *trial, const SeenValue *seen, Breach *breach);
bool extreme_indices_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/window.c; the second is for MaxPool's second output */
bool pool_window_holds(const Trial *trial, const SeenValue *seen, Breach *breach);
bool pool_indices_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/norm.c */
bool unit_norms_hold(const Trial *trial, const SeenValue *seen, Breach *breach);
bool norm_moments_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/signal.c */
bool energy_is_kept(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/vision.c */
bool boxes_stay_apart(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/softmax.c */
bool softmax_sums_hold(const Trial *trial, const SeenValue *seen, Breach *breach);

/* ops/undo.c: adds what can be seen behind an output whose type and shape are right. */
void see_behind(const Trial *trial, const Node **producers, const SeenValue *output,
                SeenValues *values);
