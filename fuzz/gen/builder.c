#include "fuzz/gen/builder.h"

#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "graph/profile.h"

enum {
    VALUES_A_NODE = 10,
    SPARE_VALUES = 64, /* for the rest of a step that has run out */
    /* The profile carries no data, yet a runtime may allocate for its max. */
    PROFILE_ELEMENT_LIMIT = 1 << 24,
    /* That of the largest matrix product. Tensors within the limit can ask for hours of work, as in
     * Attention of a long sequence with itself. */
    MOST_WORK = 1 << 27,
};

void builder_start(Builder *builder, Case *subject, int opset) {
    Arena *arena = builder->arena;
    *subject = (Case){{opset, ir_version_for_opset(opset)}, .states_profile = true};
    builder->subject = subject;
    builder->model = &subject->model;
    builder->graph = &subject->model.graph;
    builder->nodes_left = builder->options->max_nodes;
    builder->focus = NO_VALUE;
    builder->value_capacity = (size_t)builder->options->max_nodes * VALUES_A_NODE + SPARE_VALUES;
    builder->is_drawn = ARENA_NEW(arena, bool, builder->value_capacity);
    for (int lane = 0; lane < builder->lanes; lane++) {
        LIST_PUSH(arena, subject->lanes, (TensorList){0});
        Fact *facts = arena_take(arena, builder->value_capacity * sizeof(Fact));
        builder->lane[lane] = (Evaluation){{builder->model, facts, arena, &builder->status},
                                           .options.most_work = MOST_WORK};
        if (lane >= FIRST_RUN_LANE)
            builder->lane[lane].values =
                arena_take(arena, builder->value_capacity * sizeof(BallTensor));
    }
}

Checkpoint builder_checkpoint(const Builder *builder) {
    return (Checkpoint){*builder->graph, builder->model->graph, builder->model->values.count,
                        builder->visible.count, builder->nodes_left};
}

void builder_restore(Builder *builder, const Checkpoint *checkpoint) {
    *builder->graph = checkpoint->graph;
    builder->model->graph = checkpoint->top;
    builder->model->values.count = checkpoint->values;
    LIST_EACH (lane, builder->subject->lanes)
        lane->count = checkpoint->top.inputs.count;
    builder->visible.count = checkpoint->visible;
    builder->nodes_left = checkpoint->nodes_left;
    builder->failed = false;
}

static ValueId add_value(Builder *builder, char initial, DType dtype) {
    size_t count = builder->model->values.count;
    builder->failed |= count + SPARE_VALUES / 2 >= builder->value_capacity;
    if (count == builder->value_capacity)
        return (ValueId)count - 1;
    builder->is_drawn[count] = false;
    for (int lane = 0; lane < builder->lanes; lane++) {
        builder->lane[lane].inference.facts[count] = (Fact){0};
        if (lane >= FIRST_RUN_LANE)
            builder->lane[lane].values[count] = (BallTensor){0};
    }
    return model_add_value(builder->model, builder->arena,
                           arena_format(builder->arena, "%c%zu", initial, count), dtype);
}

static bool fits_limit(const Builder *builder, int lane, const Shape *shape) {
    double elements = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        elements *= shape->dims[axis] > 0 ? (double)shape->dims[axis] : 1;
    return elements <= (lane < FIRST_RUN_LANE ? PROFILE_ELEMENT_LIMIT
                                              : (double)builder->features.element_limit);
}

ValueId builder_input(Builder *builder, const Tensor lanes[MAX_LANES]) {
    ValueId id = add_value(builder, 'x', lanes[0].dtype);
    LIST_PUSH(builder->arena, builder->model->graph.inputs, id);
    for (int lane = 0; lane < builder->lanes; lane++) {
        LIST_PUSH(builder->arena, builder->subject->lanes.items[lane], lanes[lane]);
        builder->lane[lane].inference.facts[id] = (Fact){true, lanes[lane]};
        builder->failed |= !fits_limit(builder, lane, &lanes[lane].shape) ||
                           !profile_range_holds(&lanes[LANE_MIN], &lanes[lane], &lanes[LANE_MAX]);
    }
    return id;
}

ValueId builder_body_input(Builder *builder, DType dtype, ValueId like) {
    ValueId id = add_value(builder, 'b', dtype);
    LIST_PUSH(builder->arena, builder->graph->inputs, id);
    for (int lane = 0; lane < builder->lanes; lane++) {
        Fact *facts = builder->lane[lane].inference.facts;
        facts[id] = (Fact){true, {dtype, like == NO_VALUE ? (Shape){0} : facts[like].tensor.shape}};
    }
    return id;
}

ValueId builder_initializer(Builder *builder, Tensor tensor) {
    ValueId id = add_value(builder, 'w', tensor.dtype);
    model_value(builder->model, id)->initializer =
        arena_copy(builder->arena, &tensor, sizeof tensor);
    Graph *home = builder->depth > 0 && tape_chance(builder->tape, 50) ? builder->graph
                                                                       : &builder->model->graph;
    LIST_PUSH(builder->arena, home->initializers, id);
    for (int lane = 0; lane < builder->lanes; lane++)
        builder->lane[lane].inference.facts[id] = (Fact){true, tensor};
    return id;
}

Node builder_draft(Builder *builder, OpKind op, const ValueId *inputs, size_t count) {
    while (count > 0 && inputs[count - 1] == NO_VALUE)
        count--;
    return (Node){
        op, .inputs = {arena_copy(builder->arena, inputs, count * sizeof *inputs), count, count}};
}

ValueId builder_add_output(Builder *builder, Node *node) {
    ValueId id = add_value(builder, 'v', DTYPE_NONE);
    LIST_PUSH(builder->arena, node->outputs, id);
    return id;
}

static ValueId first_output(const Node *node) {
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE)
            return *id;
    return NO_VALUE;
}

/* Indices and flags are passed over: a target has those wherever it has the operator. */
static bool target_has(const Builder *builder, const Node *node) {
    DTypeSet used = 0;
    for (size_t position = 0; position < node->inputs.count; position++)
        if (operand_has_own_type(op_operand(node->op, position)) ||
            op_operand_dtypes(node->op, position, NEWEST_OPSET) &
                ~(DTYPES_INDEX | DTYPE_BIT(DTYPE_BOOL)))
            used |= DTYPE_BIT(node_input_dtype(builder->model, node, position));
    if (op_schema(node->op)->output_types[0] == DTYPE_NONE)
        used |= DTYPE_BIT(builder_dtype(builder, first_output(node)));
    return (used & DTYPES_ALL & builder->options->unsupported[node->op]) == 0;
}

/* Whether only evaluation can tell some output's shape. */
static bool has_open_shape(const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++)
        if (op_operand(node->op, position)->flags & OPERAND_SELECTS)
            return true;
    return op_has(node->op, TRAITS_CONTROL | TRAIT_SHAPED_BY_DATA);
}

static bool outputs_fit(const Builder *builder, const Node *node, int lane, bool may_be_unknown) {
    LIST_EACH (id, node->outputs) {
        if (*id == NO_VALUE)
            continue;
        const Fact *fact = &builder->lane[lane].inference.facts[*id];
        const Fact *first = &builder->lane[0].inference.facts[*id];
        if (!fact->known && may_be_unknown)
            continue;
        if (!fact->known || !fits_limit(builder, lane, &fact->tensor.shape) ||
            (first->known && first->tensor.shape.rank != fact->tensor.shape.rank))
            return false;
        if (lane >= FIRST_RUN_LANE && tensor_count(&fact->tensor) == 0 &&
            !builder->features.empty_tensors && !model_value(builder->model, *id)->container)
            return false;
    }
    return true;
}

/* A near miss may bend an operand into what a runtime can rightly refuse. */
static bool shapes_work(Builder *builder, const Node *node, int lane) {
    size_t refusable = 0;
    Inference inference = builder->lane[lane].inference;
    inference.refusable = &refusable;
    if (!infer_shapes(&inference, node) || (builder->typical && refusable > 0))
        return false;
    infer_contents(&inference, node);
    return outputs_fit(builder, node, lane, has_open_shape(node));
}

/* Gives a data-dependent shape a profile that spans the runs, so that later nodes can read it. */
static bool span_runs(Builder *builder, ValueId id) {
    Fact first = builder->lane[FIRST_RUN_LANE].inference.facts[id];
    first.tensor.data = NULL;
    Fact lanes[FIRST_RUN_LANE] = {first, first, first};
    for (int lane = FIRST_RUN_LANE; lane < builder->lanes; lane++) {
        const Shape *shape = &builder->lane[lane].inference.facts[id].tensor.shape;
        if (shape->rank != first.tensor.shape.rank)
            return false;
        for (int axis = 0; axis < shape->rank; axis++) {
            if (shape->dims[axis] < lanes[LANE_MIN].tensor.shape.dims[axis])
                lanes[LANE_MIN].tensor.shape.dims[axis] = shape->dims[axis];
            if (shape->dims[axis] > lanes[LANE_MAX].tensor.shape.dims[axis])
                lanes[LANE_MAX].tensor.shape.dims[axis] = shape->dims[axis];
        }
    }
    for (int lane = 0; lane < FIRST_RUN_LANE; lane++)
        builder->lane[lane].inference.facts[id] = lanes[lane];
    return true;
}

/* A result that is mostly loose or NaN would make the rest of the graph a weak test. */
static bool values_work(Builder *builder, const Node *node, int lane) {
    if (!reference_evaluate_node(&builder->lane[lane], node) ||
        (has_open_shape(node) && !outputs_fit(builder, node, lane, false)))
        return false;
    /* Evaluation forgets what was folded, which a later node may need for its shape. */
    infer_contents(&builder->lane[lane].inference, node);
    const Features *features = &builder->features;
    LIST_EACH (id, node->outputs) {
        if (*id == NO_VALUE || builder->is_drawn[*id])
            continue;
        BallCensus census = ball_tensor_census(evaluation_value(&builder->lane[lane], *id));
        int64_t judged = features->loose_bounds ? census.decided : census.tight;
        int64_t percent_needed = features->loose_bounds || features->special_values ? 50 : 80;
        if (100 * judged < percent_needed * census.elements ||
            (!features->special_values && 2 * census.finite < census.elements))
            return false;
    }
    return true;
}

static void mark_drawn(Builder *builder, const Node *node) {
    bool is_drawn = op_has(node->op, TRAIT_RANDOM);
    ValueIds reads =
        op_has(node->op, TRAITS_CONTROL) ? node_reads(node, builder->arena) : node->inputs;
    LIST_EACH (id, reads)
        is_drawn |= *id != NO_VALUE && builder->is_drawn[*id];
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE)
            builder->is_drawn[*id] = is_drawn;
}

ValueId builder_emit_helper(Builder *builder, Node node) {
    if (node.outputs.count == 0)
        builder_add_output(builder, &node);
    bool works = !builder->failed && builder->nodes_left > 0 &&
                 node_check(builder->model, &node, &builder->status) && target_has(builder, &node);
    if (works)
        mark_drawn(builder, &node);
    for (int lane = 0; works && lane < builder->lanes; lane++)
        works = shapes_work(builder, &node, lane);
    for (int lane = FIRST_RUN_LANE; works && lane < builder->lanes; lane++)
        works = values_work(builder, &node, lane);
    /* An If's branches may differ in the profile where they agree in the runs. */
    LIST_EACH (id, node.outputs)
        if (works && *id != NO_VALUE && !op_has(node.op, TRAIT_BRANCHES) &&
            !builder->lane[LANE_OPT].inference.facts[*id].known)
            works = span_runs(builder, *id);
    builder->failed = !works;
    builder->nodes_left--;
    LIST_PUSH(builder->arena, builder->graph->nodes, node);
    return first_output(&node);
}

/* If the operands were shaped for what is taken away, the node is then refused as any other. */
static void fit_signature(const Signature *signature, Node *node) {
    if (!signature->is_limited || op_has(node->op, TRAIT_LITERAL))
        return;
    for (size_t i = node->attributes.count; i-- > 0;)
        if (!signature_takes(signature, node->attributes.items[i].name))
            LIST_REMOVE(node->attributes, i);
    while (node->inputs.count > signature->inputs ||
           (node->inputs.count > 0 && node->inputs.items[node->inputs.count - 1] == NO_VALUE))
        node->inputs.count--;
}

ValueId builder_emit(Builder *builder, Node node) {
    fit_signature(&builder->options->signature, &node);
    ValueId first = builder_emit_helper(builder, node);
    const ValueIds *outputs = &builder->graph->nodes.items[builder->graph->nodes.count - 1].outputs;
    /* Backwards, so that the main output is the newest. */
    for (size_t i = outputs->count; !builder->failed && i-- > 0;)
        if (outputs->items[i] != NO_VALUE &&
            builder->lane[LANE_OPT].inference.facts[outputs->items[i]].known)
            LIST_PUSH(builder->arena, builder->visible, outputs->items[i]);
    return first;
}

static void copy_state(Builder *builder, int lane, ValueId present, ValueId past) {
    if (present == NO_VALUE || !value_ids_contain(&builder->model->graph.inputs, past) ||
        value_ids_contain(&builder->visible, past))
        return;
    const BallTensor *state = evaluation_value(&builder->lane[lane - 1], present);
    Tensor *fed = &builder->lane[lane].inference.facts[past].tensor;
    if (!shape_equal(&state->shape, &fed->shape) || !dtype_is_float(fed->dtype))
        return;
    for (int64_t i = 0, count = tensor_count(fed); i < count; i++)
        if (ball_is_decided(state->balls[i]))
            tensor_set_real(fed, i, state->balls[i].value);
    builder->lane[lane].values[past] = (BallTensor){0};
}

void builder_feed_back(Builder *builder, size_t first_present, size_t first_past, size_t count) {
    RUNS_EACH(lane, builder) {
        if (lane == FIRST_RUN_LANE || builder_lane_source(builder, lane) != lane)
            continue;
        const Node *node = &builder->graph->nodes.items[builder->graph->nodes.count - 1];
        for (size_t i = 0; i < count; i++)
            copy_state(builder, lane, node_output(node, first_present + i),
                       node_input(node, first_past + i));
        builder->failed = !values_work(builder, node, lane);
    }
}

BallCensus builder_range(const Builder *builder, ValueId id) {
    BallCensus range = {0};
    RUNS_EACH(lane, builder) {
        BallCensus census = ball_tensor_census(evaluation_value(&builder->lane[lane], id));
        if (census.finite == 0)
            continue;
        range.least = range.finite > 0 ? fmin(range.least, census.least) : census.least;
        range.greatest = range.finite > 0 ? fmax(range.greatest, census.greatest) : census.greatest;
        range.finite += census.finite;
    }
    return range;
}
