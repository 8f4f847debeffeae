/* A case while it is generated. Every value has a shape in each lane and the reference's balls in
 * each run, and a node is admitted only if all of them work out. */
#pragma once

#include "fuzz/gen/generate.h"
#include "reference/evaluate.h"

enum { MAX_RUNS = 4, MAX_LANES = FIRST_RUN_LANE + MAX_RUNS };

/* What one case may have. Each is drawn once a case, so that rare things come together. */
typedef struct {
    int op_weights[OP_COUNT];
    DType dtype;           /* of new data, where the operator allows it */
    int64_t element_limit; /* of a tensor in a run */
    bool dynamic;
    bool repeats_first_run; /* the last run has the first one's inputs */
    bool equal_rows;
    bool empty_tensors;
    bool special_values; /* NaN, infinities, -0 and subnormals */
    bool loose_bounds;   /* admit nodes whose radii are wide */
} Features;

typedef struct {
    const GeneratorOptions *options;
    Tape *tape;
    Arena *arena;
    Case *subject;
    Model *model;
    Features features;
    int lanes;
    Evaluation lane[MAX_LANES]; /* the profile's lanes use only the inference */
    size_t value_capacity;
    bool *is_drawn; /* by ValueId: it follows from a random operator, so its radius says nothing */
    Status status;

    Graph *graph; /* where nodes go: the model's, or a branch */
    int depth;
    int nodes_left;
    ValueIds visible; /* the data that a new node may read, oldest first */

    ValueId focus; /* the operand that the next node must take, or NO_VALUE */
    bool typical;  /* the next node takes the form that runtimes fuse */

    /* Set when the step cannot work. The functions that build go on returning usable ids, without
     * data, and the step is undone when it ends. */
    bool failed;
} Builder;

/* Enough to undo what was built since, within one graph. */
typedef struct {
    Graph graph;
    Graph top;
    size_t values;
    size_t visible;
    int nodes_left;
} Checkpoint;

/* Starts an empty model. The options, tape, arena, features and lanes are set already. */
void builder_start(Builder *builder, Case *subject, int opset);

Checkpoint builder_checkpoint(const Builder *builder);

/* Undoes everything since the checkpoint, a failure too. */
void builder_restore(Builder *builder, const Checkpoint *checkpoint);

/* Adds a graph input with one tensor a lane. */
ValueId builder_input(Builder *builder, const Tensor lanes[MAX_LANES]);

/* Adds an input to the subgraph being built: a scalar, or of the shape of `like`. It has no balls
 * yet. */
ValueId builder_body_input(Builder *builder, DType dtype, ValueId like);

/* Adds an initializer. */
ValueId builder_initializer(Builder *builder, Tensor tensor);

/* A node with no outputs yet, and with no NO_VALUE last among its inputs. */
Node builder_draft(Builder *builder, OpKind op, const ValueId *inputs, size_t count);

#define DRAFT(builder, op, ...)                                                                    \
    builder_draft(builder, op, (const ValueId[]){__VA_ARGS__},                                     \
                  sizeof((const ValueId[]){__VA_ARGS__}) / sizeof(ValueId))

/* Gives a draft one more output. */
ValueId builder_add_output(Builder *builder, Node *node);

/* Adds a node that only feeds another, giving it an output if it has none. Returns the first. */
ValueId builder_emit_helper(Builder *builder, Node node);

/* The same for a node whose outputs later nodes may read. */
ValueId builder_emit(Builder *builder, Node node);

/* Makes the newest node carry its state from run to run, as a decoder does. Of each `count` inputs
 * from `first_past` on, one that the graph is given gets what the output at that distance from
 * `first_present` was in the run before, if it has that shape. */
void builder_feed_back(Builder *builder, size_t first_present, size_t first_past, size_t count);

/* Raises the case's limit, for an operator whose real sizes lie above it. */
static inline void builder_allow(Builder *builder, int64_t elements) {
    if (elements > builder->features.element_limit)
        builder->features.element_limit = elements;
}

/* The range of a value's finite elements over all runs. */
BallCensus builder_range(const Builder *builder, ValueId id);

static inline DType builder_dtype(const Builder *builder, ValueId id) {
    return model_value(builder->model, id)->dtype;
}

/* Visits the lanes that have data, of which a failed step has none. */
#define RUNS_EACH(lane, builder)                                                                   \
    for (int lane = FIRST_RUN_LANE; !(builder)->failed && (lane) < (builder)->lanes; (lane)++)

/* The lane whose inputs a lane copies: itself, unless it repeats the first run. */
static inline int builder_lane_source(const Builder *builder, int lane) {
    return builder->features.repeats_first_run && lane == builder->lanes - 1 ? FIRST_RUN_LANE
                                                                             : lane;
}
