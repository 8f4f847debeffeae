/* A case: a model, a profile, and the runs made in order on one built engine. */
#pragma once

#include "graph/infer.h"

/* A lane gives each graph input a tensor. The first three lanes are the profile: their tensors
 * have data only for shape inputs, whose range is of values. The rest are the runs. */
enum { LANE_MIN, LANE_OPT, LANE_MAX, FIRST_RUN_LANE };

typedef struct {
    Model model;
    LIST(TensorList) lanes;
    bool states_profile;     /* else the profile only spans the runs, and need not fit the model */
    bool has_made_up_values; /* for a bare model's inputs that the user gave none */
} Case;

typedef LIST(Case) Cases;

static inline size_t case_run_count(const Case *subject) {
    return subject->lanes.count - FIRST_RUN_LANE;
}

static inline TensorList *case_run(const Case *subject, size_t run) {
    return &subject->lanes.items[FIRST_RUN_LANE + run];
}

static inline Tensor *case_input(const Case *subject, size_t lane, size_t input) {
    return &subject->lanes.items[lane].items[input];
}

extern const char *const profile_lane_names[FIRST_RUN_LANE];

/* Writes "the profile's min" or "run 2". */
Phrase lane_text(size_t lane);

/* Infers one lane. On failure, `inference` holds what was learnt until then. */
bool case_infer(const Case *subject, size_t lane, Arena *arena, Inference *inference,
                Status *status);

/* The largest number of elements that any run feeds to the graph's inputs. */
int64_t case_input_elements(const Case *subject);

/* Whether the model has a random operator, so that no two runs need agree. */
bool case_draws(const Case *subject);

/* Whether a run feeds NaN, or a float of a magnitude above `limit`. */
bool case_feeds_beyond(const Case *subject, double limit);
