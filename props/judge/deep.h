/* Judging a deep model's outputs as a whole, where the radii have gone loose. */
#pragma once
#include "props/judge/pieces.h"
#include "props/scatter.h"

/* Whether a case is too deep and too large for balls to be worth carrying from end to end. */
bool case_is_large(const Case *subject);

/* Evaluates each run exactly. Returns NULL on failure. */
Scatter *scatters_start(const Case *subject, Precision precision, const Progress *progress,
                        Arena *arena, Status *status);

/* The exact outputs, rounded to their types, one list a run. */
TensorList *scatters_values(const Scatter *scatters, Arena *arena);

/* Holds the outputs of a judgement that is no finding against the scatter of each run, and changes
 * it as far as they tell. `piecewise` has what the nodes came to, or is NULL. */
void judge_by_scatter(Scatter *scatters, const Piecewise *piecewise, Judgement *judgement);

/* The same for a model with operators that we lack. Its plain run is held against the exposed one,
 * and against one without optimizations. */
void judge_by_other_builds(const Piecewise *piecewise, Judgement *judgement);

/* For a stray output that no piece shows: looks for the fewest values that cure it by being
 * outputs too, and names them in the message. It takes about 20 builds. */
void judge_locate(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);
