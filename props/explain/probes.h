/* A shrunk case has so few values that many hypotheses fit it. Probes tell them apart: the same
 * graph with other values, other constants, fewer options and longer axes. */
#pragma once

#include "props/judge/judge.h"

/* How many must confirm a hypothesis. */
enum { CONFIRMING_PROBES = 2 };

typedef struct {
    const Case *subject;
    Evaluation right;    /* of the run that failed */
    TensorList *outputs; /* the target's, one list a run; NULL if no target ran it */
    bool is_wrong;
    /* Else an edit may have kept the target from the faulty code, and a right answer says nothing.
     */
    bool has_same_model;
} Probe;

typedef LIST(Probe) Probes;

/* Makes a failure's probes, and runs them if there is a runner. */
Probes probes_make(const Case *subject, const Judgement *failure, const Runner *runner,
                   Arena *arena);

/* Draws the float inputs of a run anew, from `low` to `high`. */
void case_redraw_floats(Case *subject, size_t run, double low, double high, Arena *arena);
