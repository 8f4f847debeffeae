/* A pass proposes; the driver tidies, validates, judges and keeps. */
#pragma once

#include "graph/feed/requirements.h"
#include "reference/evaluate.h"

/* What is known of the best case so far, worked out when a pass first asks. */
typedef struct {
    const Case *subject;
    Arena *arena;
    Evaluation *lanes; /* the profile's have only their inference */
    const bool *shape_values;
    Status status;
} Knowledge;

typedef struct {
    Case *candidate; /* a fork of the best case, to be edited */
    Knowledge *best;
    Arena *arena;
    const Requirements
        *required; /* NULL unless the case's symbols must stay as they are declared */
} Edit;

typedef enum { PROPOSED, NOT_APPLICABLE, NO_MORE } Proposal;

/* Makes edit number `index` of its kind. */
typedef Proposal (*ShrinkPass)(const Edit *edit, size_t index);

/* knowledge.c */
const Evaluation *known_lane(Knowledge *knowledge, size_t lane);
bool known_as_shape_value(Knowledge *knowledge, ValueId id);

/* A tensor that a case stores: an input, which has one a lane, or a constant. */
typedef struct {
    ValueId id;
    size_t input;
    Tensor *constant; /* NULL for an input; else the candidate's own, to be assigned to */
} Source;

typedef LIST(Source) Sources;

/* sources.c: the stored tensors, inputs first. */
Sources case_sources(Case *candidate, Arena *arena);

/* Makes a tensor that the candidate shares with the best case its own, but for the data. */
Tensor *own_tensor(const Tensor **shared, Arena *arena);

/* How many tensors a source has. */
static inline size_t source_lanes(const Case *candidate, const Source *source) {
    return source->constant ? 1 : candidate->lanes.count;
}

static inline Tensor *source_tensor(const Case *candidate, const Source *source, size_t lane) {
    return source->constant ? source->constant : case_input(candidate, lane, source->input);
}

/* Takes the next digit of an index that counts through several things at once. */
static inline size_t take_digit(size_t *index, size_t base) {
    size_t digit = *index % base;
    *index /= base;
    return digit;
}

/* runs.c */
Proposal keep_one_run(const Edit *edit, size_t index);
Proposal drop_run(const Edit *edit, size_t index);
Proposal drop_profile(const Edit *edit, size_t index);
Proposal tighten_profile(const Edit *edit, size_t index);
Proposal merge_inputs(const Edit *edit, size_t index);
Proposal merge_constant(const Edit *edit, size_t index);
Proposal make_input_static(const Edit *edit, size_t index);
Proposal make_input_constant(const Edit *edit, size_t index);
Proposal make_constant_input(const Edit *edit, size_t index);

/* nodes.c */
Proposal keep_one_value(const Edit *edit, size_t index);
Proposal drop_output(const Edit *edit, size_t index);

Proposal cut_node(const Edit *edit, size_t index);
Proposal bypass_node(const Edit *edit, size_t index);
Proposal drop_operand(const Edit *edit, size_t index);

/* Node number `index`, counting from the last, where a cut removes the most. False past the first.
 */
bool find_node(const Edit *edit, size_t index, NodeSite *site);

/* Whether a node of the candidate reads a value, or a graph returns it. */
bool is_read(const Edit *edit, ValueId id);

/* A new graph input that holds what the reference gave a value, or NO_VALUE. */
ValueId input_for(const Edit *edit, ValueId id);

/* control.c */
Proposal inline_branch(const Edit *edit, size_t index);
Proposal inline_body(const Edit *edit, size_t index);
Proposal inline_step(const Edit *edit, size_t index);
Proposal drop_carried(const Edit *edit, size_t index);

/* extents.c */
Proposal narrow_extent(const Edit *edit, size_t index);

/* symbols.c */
Proposal narrow_symbol(const Edit *edit, size_t index);

/* ranks.c */
Proposal drop_axis(const Edit *edit, size_t index);

/* attributes.c */
Proposal simplify_attribute(const Edit *edit, size_t index);
Proposal simplify_list_attribute(const Edit *edit, size_t index);
Proposal simplify_shape_operand(const Edit *edit, size_t index);

/* values.c */
Proposal simplify_type(const Edit *edit, size_t index);
Proposal simplify_tensor(const Edit *edit, size_t index);
Proposal simplify_elements(const Edit *edit, size_t index);
Proposal simplify_scalar_constant(const Edit *edit, size_t index);
