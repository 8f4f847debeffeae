/* Turns a pattern's terms into nodes, at the case's opset, type and shapes. */
#include "fuzz/gen/motifs/instance.h"

#include "fuzz/gen/steps.h"
#include "graph/ops/elementwise.h"

#include <math.h>
#include <string.h>

static ValueId build_term(Instance *instance, Term *term, const Place *place);

static DType draw_named_dtype(const Instance *instance, const char *word) {
    return draw_dtype(instance->builder, instance_dtypes(instance, word));
}

/* As in a real layer, mostly only the batch varies, so that the weights can be constants. A case
 * that may be large gets the extents that it was drawn for. */
static LaneShape draw_layer_shape(Instance *instance, int rank) {
    Builder *builder = instance->builder;
    if (instance->style == EXTENTS_FREE &&
        (builder->features.element_limit > UINT16_MAX || tape_chance(builder->tape, 25)))
        return draw_shape(builder, rank);
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = extent_fixed(1);
    bool from_channels = tape_chance(builder->tape, 50);
    for (int step = 0; step < rank; step++) {
        int axis = from_channels ? (step + 1) % rank : rank - 1 - step;
        int64_t room = shape_room(builder, &shape) >> (rank - step);
        shape.dims[axis] = instance_extent(instance, room > 1 ? room : 1, axis == 0 && rank > 1);
    }
    return shape;
}

/* The newest value if it suits, so that motifs follow other nodes and each other. */
static ValueId build_take(Instance *instance, const Term *term) {
    Builder *builder = instance->builder;
    int least = (int)term->items.items[0].number;
    int most = (int)term->items.items[term->items.count - 1].number;
    DTypeSet dtypes = instance_dtypes(instance, term->text ? term->text : "real");
    if (builder->visible.count > 0 && instance->style == EXTENTS_FREE && term->role == ROLE_DATA) {
        ValueId id = builder->visible.items[builder->visible.count - 1];
        int rank = rank_of(builder, id);
        if (rank >= least && rank <= most &&
            dtype_in(builder_dtype(builder, id), dtypes & builder->options->dtypes))
            return id;
    }
    int rank = least + tape_below(builder->tape, most - least + 1);
    LaneShape shape = term->is_free && instance->style == EXTENTS_FREE
                          ? draw_shape(builder, rank)
                          : draw_layer_shape(instance, rank);
    ValueId id = new_input(builder, draw_dtype(builder, dtypes), &shape, term->role);
    LIST_PUSH(builder->arena, builder->visible, id);
    return id;
}

static Literal work_out(Instance *instance, const Term *term, const Place *place) {
    Literal literal = {term->text ? draw_named_dtype(instance, term->text) : place->dtype,
                       instance_list(instance, term, &place->beside), term->number,
                       .is_input = term->is_input};
    miss_literal(instance->builder, term, place, &literal);
    for (int k = 0; names_axes(place->name) && k < literal.items.rank; k++) {
        int64_t axis = literal.items.dims[k].at[0];
        int rank = place->beside.rank;
        if (axis < -rank || axis >= rank)
            continue;
        /* Axes count from the end only from opset 11. */
        bool turns = instance->builder->model->opset < 11
                         ? axis < 0
                         : tape_chance(instance->builder->tape, 25);
        if (turns)
            literal.items.dims[k] = extent_fixed(axis < 0 ? axis + rank : axis - rank);
    }
    return literal;
}

static Tensor list_tensor(Builder *builder, const Literal *literal) {
    builder->failed |= !lane_shape_is_fixed(builder, &literal->items);
    Tensor tensor = tensor_new(builder->arena, literal->dtype, &(Shape){1, {literal->items.rank}});
    for (int k = 0; k < literal->items.rank; k++) {
        int64_t item = literal->items.dims[k].at[0];
        tensor_set_integer(&tensor, k,
                           item == INT64_MAX && literal->dtype == DTYPE_INT32 ? INT32_MAX : item);
    }
    return tensor;
}

static void set_number(Tensor *tensor, int64_t element, double number) {
    const DTypeInfo *info = dtype_info(tensor->dtype);
    if (dtype_is_float(tensor->dtype) ||
        (number > (double)info->lowest && number < (double)info->highest))
        tensor_set_real(tensor, element, number);
    else
        tensor_set_integer(tensor, element, (int64_t)(number > 0 ? info->highest : info->lowest));
}

static Tensor number_tensor(Builder *builder, const Literal *literal) {
    builder->failed |=
        !lane_shape_is_fixed(builder, &literal->items) || shape_room(builder, &literal->items) == 0;
    Shape shape = builder->failed ? (Shape){0} : shape_in_lane(&literal->items, 0);
    Tensor tensor = tensor_new(builder->arena, literal->dtype, &shape);
    for (int64_t i = tensor_count(&tensor), last = i - 1; i-- > 0;)
        set_number(&tensor, i, literal->number + (literal->last_differs && i == last));
    return tensor;
}

static ValueId build_literal(Instance *instance, const Term *term, const Place *place) {
    Builder *builder = instance->builder;
    Literal literal = work_out(instance, term, place);
    if (builder->failed)
        return NO_VALUE;
    if (term->kind == TERM_DATA) {
        builder->failed |= !dtype_in(literal.dtype, builder->options->dtypes);
        return (literal.is_input ? new_input : new_operand)(builder, literal.dtype, &literal.items,
                                                            term->role);
    }
    if (term->kind == TERM_LIST && place->steers_shape &&
        !lane_shape_is_fixed(builder, &literal.items))
        return shape_operand(builder, &literal.items, name_value(term->subject));
    Tensor tensor = (term->kind == TERM_LIST ? list_tensor : number_tensor)(builder, &literal);
    return literal.is_input && tensor_count(&tensor) > 0
               ? fixed_input(builder, tensor, place->steers_shape)
               : constant_operand(builder, tensor);
}

static void set_attribute(Instance *instance, Node *node, const AttributeSpec *spec,
                          const Term *term, Place place) {
    Builder *builder = instance->builder;
    builder->failed |= !spec;
    if (builder->failed)
        return;
    place.name = spec->name;
    place.dtype = DTYPE_INT64;
    if (term->kind == TERM_TEXT && !spec->names_type) {
        node_set_text(node, builder->arena, spec->name, term->text);
        return;
    }
    if (term->kind == TERM_TEXT) {
        DTypeSet dtypes = builder->options->dtypes &
                          instance_dtypes(instance, term->miss == MISS_TYPE ? "any" : term->text);
        node_set_int(node, builder->arena, spec->name, draw_other_dtype(builder, node->op, dtypes));
        return;
    }
    Literal literal = work_out(instance, term, &place);
    if (spec->type == ATTRIBUTE_FLOAT)
        node_set_float(node, builder->arena, spec->name, (float)literal.number);
    else if (spec->type == ATTRIBUTE_INT)
        node_set_int(node, builder->arena, spec->name,
                     term->kind == TERM_LIST ? literal.items.dims[0].at[0]
                                             : (int64_t)literal.number);
    else
        node_set_tensor(node, builder->arena, spec->name, ATTRIBUTE_INTS,
                        list_tensor(builder, &literal));
}

/* The literal behind a term, if it still waits for a place; else NULL. */
static Term *waiting_literal(Term *term) {
    while (term->kind == TERM_NAME)
        term = term->named;
    return term_is_literal(term) && !term->built ? term : NULL;
}

/* A node while its operands are built. */
typedef struct {
    Term *term;
    Node node;
    ValueId inputs[MOST_TERM_OPERANDS];
    ValueId main; /* the first operand that is no literal, and has the operator's own type */
    DType own;
} Draft;

static DType operand_dtype(const Instance *instance, DType own, DTypeSet allowed) {
    const DType preferred[] = {own, instance->dtype, DTYPE_INT64, instance->byte_dtype,
                               DTYPE_FLOAT32};
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (dtype_in(preferred[i], allowed))
            return preferred[i];
    return DTYPE_BOOL;
}

/* Lists, which hold axes and extents, are about the first operand. */
static Place place_in(const Instance *instance, const Draft *draft, const Term *literal) {
    ValueId beside =
        literal->kind == TERM_LIST && draft->inputs[0] != NO_VALUE ? draft->inputs[0] : draft->main;
    if (beside == NO_VALUE && literal->subject)
        beside = name_value(literal->subject);
    Place place = {beside == NO_VALUE ? (LaneShape){0} : shape_of(instance->builder, beside),
                   draft->own ? draft->own : instance->dtype};
    /* Unsqueeze's axes are those of its output. */
    if (draft->term->op == OP_UNSQUEEZE && literal->kind == TERM_LIST)
        for (size_t k = 0; k < literal->items.count && place.beside.rank < MAX_RANK; k++)
            place.beside.dims[place.beside.rank++] = extent_fixed(1);
    return place;
}

static void build_operand(Instance *instance, Draft *draft, size_t position) {
    Builder *builder = instance->builder;
    OpKind op = draft->term->op;
    Term *term = draft->term->operands.items[position];
    const OperandSpec *spec = op_operand(op, position);
    builder->failed |= !spec;
    if (builder->failed || term->kind == TERM_OMITTED)
        return;
    Term *literal = waiting_literal(term);
    Place place = literal ? place_in(instance, draft, literal) : (Place){0};
    if (builder->model->opset < spec->since) {
        /* It was an attribute, of the same name but for Pad's constant_value. */
        const char *name = strrchr(spec->name, '_') ? strrchr(spec->name, '_') + 1 : spec->name;
        set_attribute(instance, &draft->node,
                      literal && literal->kind != TERM_DATA ? op_attribute(op, name) : NULL,
                      literal, place);
        return;
    }
    place.takes_any_rank = op_schema(op)->infer == infer_broadcast ||
                           op_schema(op)->infer == infer_variadic || op == OP_GATHER;
    place.name = spec->name;
    place.steers_shape = spec->flags & OPERAND_SHAPE;
    if (spec->typed_as > 0 && draft->inputs[spec->typed_as] != NO_VALUE) {
        place.dtype = builder_dtype(builder, draft->inputs[spec->typed_as]);
    } else if (!operand_has_own_type(spec)) {
        place.other_dtypes = op_operand_dtypes(op, position, builder->model->opset);
        place.dtype = operand_dtype(instance, draft->own, place.other_dtypes);
    }
    ValueId id = draft->inputs[position] = build_term(instance, term, &place);
    if (builder->failed || !operand_has_own_type(spec))
        return;
    draft->own = draft->own ? draft->own : builder_dtype(builder, id);
    if (!literal && draft->main == NO_VALUE)
        draft->main = id;
}

/* An If's second and third operands are its branches. */
static void build_branches(Instance *instance, Draft *draft) {
    Builder *builder = instance->builder;
    Graph *outer = builder->graph;
    size_t visible = builder->visible.count;
    builder->depth++;
    builder->nodes_left--;
    for (size_t position = 1; position <= 2 && !builder->failed; position++) {
        Graph *branch = builder->graph = ARENA_NEW(builder->arena, Graph, 1);
        ValueId result = build_term(instance, draft->term->operands.items[position], NULL);
        builder->failed |= branch->nodes.count == 0 ||
                           !value_ids_contain(&builder->visible, result) ||
                           builder->visible.items[visible - 1] >= result;
        LIST_PUSH(builder->arena, branch->outputs, result);
        node_set_graph(&draft->node, builder->arena, position == 1 ? "then_branch" : "else_branch",
                       branch);
        builder->visible.count = visible;
    }
    builder->nodes_left++;
    builder->depth--;
    builder->graph = outer;
}

static void build_call(Instance *instance, Term *term) {
    Builder *builder = instance->builder;
    Draft draft = {term, {term->op}, .main = NO_VALUE};
    size_t count = term->op == OP_IF ? 1 : term->operands.count;
    bool waits[MOST_TERM_OPERANDS] = {false};
    for (size_t position = 0; position < MOST_TERM_OPERANDS; position++)
        draft.inputs[position] = NO_VALUE;
    for (size_t position = 0; position < count; position++) {
        waits[position] = waiting_literal(term->operands.items[position]) != NULL;
        if (!waits[position])
            build_operand(instance, &draft, position);
    }
    if (term->miss == MISS_DROPPED && draft.main != NO_VALUE && term->outputs == 1) {
        term->values[0] = draft.main;
        return;
    }
    tape_next_record(builder->tape);
    for (size_t position = 0; position < count; position++)
        if (waits[position])
            build_operand(instance, &draft, position);
    LIST_EACH (attribute, term->attributes)
        if (!builder->failed)
            set_attribute(instance, &draft.node, op_attribute(term->op, (*attribute)->attribute),
                          *attribute, place_in(instance, &draft, *attribute));
    if (term->miss == MISS_ATTRIBUTE)
        miss_attribute(builder, &draft.node);
    if (term->op == OP_IF)
        build_branches(instance, &draft);
    if (builder->failed)
        return;

    draft.node.inputs = builder_draft(builder, term->op, draft.inputs, count).inputs;
    for (size_t output = 0; output < term->outputs; output++)
        term->values[output] = builder_add_output(builder, &draft.node);
    builder_emit(builder, draft.node);
    DTypeSet dtypes = term->op == OP_IF
                          ? op_generated_dtypes(builder->options, OP_IF, builder->model->opset)
                          : builder->options->dtypes;
    for (size_t output = 0; output < term->outputs; output++)
        builder->failed |= !value_ids_contain(&builder->visible, term->values[output]) ||
                           !dtype_in(builder_dtype(builder, term->values[output]), dtypes);
}

static ValueId build_step(Instance *instance, Term *term) {
    const int attempts = 3;
    Builder *builder = instance->builder;
    ValueId focus = build_term(instance, term->operands.items[0], NULL);
    ValueId output = NO_VALUE;
    for (int attempt = 0; attempt < attempts && output == NO_VALUE && !builder->failed; attempt++) {
        builder->typical = term->op != OP_UNKNOWN && term->miss != MISS_ATYPICAL;
        output = step_add(builder, term->op, focus);
    }
    builder->typical = true;
    builder->failed |= !value_ids_contain(&builder->visible, output);
    return output;
}

/* `place` is NULL for a statement or a branch. Returns NO_VALUE once the step has failed. */
static ValueId build_term(Instance *instance, Term *term, const Place *place) {
    Builder *builder = instance->builder;
    if (builder->failed)
        return NO_VALUE;
    if (term->built)
        return term->values[0];
    term->built = true;
    if (term->kind == TERM_NAME) {
        build_term(instance, term->named, place);
        term->values[0] = name_value(term);
    } else if (term->kind == TERM_CALL) {
        build_call(instance, term);
    } else if (term->kind == TERM_STEP) {
        term->values[0] = build_step(instance, term);
    } else if (term->kind == TERM_TAKE) {
        term->values[0] = build_take(instance, term);
    } else if (place) {
        term->values[0] = build_literal(instance, term, place);
    } else {
        DType dtype = instance->dtype ? instance->dtype : draw_named_dtype(instance, "real");
        term->values[0] = build_literal(instance, term, &(Place){.dtype = dtype, .name = ""});
        if (!builder->failed)
            LIST_PUSH(builder->arena, builder->visible, term->values[0]);
    }
    if (!instance->dtype && !builder->failed)
        instance->dtype = builder_dtype(builder, term->values[0]);
    term->values[0] = miss_reading(builder, term, term->values[0]);
    return builder->failed ? NO_VALUE : term->values[0];
}

static bool is_possible(const Builder *builder, const Pattern *pattern) {
    int nodes = 0;
    LIST_EACH (term, pattern->terms) {
        nodes += (*term)->kind == TERM_CALL || (*term)->kind == TERM_STEP;
        if ((*term)->op != OP_UNKNOWN &&
            !op_is_generated(builder->options, (*term)->op, builder->model->opset))
            return false;
    }
    return nodes <= builder->nodes_left;
}

ValueId motif_add(Builder *builder, const char *text, int misses) {
    Tape *tape = builder->tape;
    Pattern pattern;
    tape_next_record(tape);
    if (!pattern_read(text, tape, builder->arena, &pattern, &builder->status))
        return NO_VALUE;
    for (int miss = 0; miss < misses; miss++)
        miss_choose(builder, &pattern);
    if (!is_possible(builder, &pattern))
        return NO_VALUE;

    Instance instance = {builder};
    instance.byte_dtype = tape_chance(tape, 50) ? DTYPE_INT8 : DTYPE_UINT8;
    instance.style =
        (ExtentStyle)(misses > 0 ? TAPE_WEIGHTED(tape, 5, 3, 2) : TAPE_WEIGHTED(tape, 8, 1, 1));
    instance.common_size = 2 + tape_below(tape, 3);
    instance.axis_from_end = 1 + TAPE_WEIGHTED(tape, 6, 2, 1, 1);
    Checkpoint checkpoint = builder_checkpoint(builder);
    builder->typical = true;
    LIST_EACH (statement, pattern.statements)
        build_term(&instance, *statement, NULL);
    builder->typical = false;
    if (!builder->failed)
        return name_value(pattern.result);
    builder_restore(builder, &checkpoint);
    return NO_VALUE;
}
