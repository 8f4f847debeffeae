/* Turns a pattern's terms into nodes, at the case's opset, type and shapes. */
#include "fuzz/gen/motifs/instance.h"

#include "fuzz/gen/steps.h"
#include "graph/ops/elementwise.h"

#include <string.h>

static ValueId build_term(Instance *instance, Term *term, const Place *place);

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
        instance_attribute(instance, &draft->node,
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

/* What to go back to when a branch ends. */
typedef struct {
    Graph *outer;
    size_t visible;
} Scope;

static Scope enter_branch(Builder *builder) {
    Scope scope = {builder->graph, builder->visible.count};
    builder->graph = ARENA_NEW(builder->arena, Graph, 1);
    builder->depth++;
    return scope;
}

/* Gives the If its branch, whose own node must have made `result`. */
static void leave_branch(Builder *builder, Scope scope, ValueId result, Node *node) {
    Graph *branch = builder->graph;
    bool is_own = false;
    LIST_EACH (inner, branch->nodes)
        is_own |= value_ids_contain(&inner->outputs, result);
    builder->failed |=
        !is_own || !dtype_in(builder_dtype(builder, result),
                             op_generated_dtypes(builder->options, OP_IF, builder->model->opset));
    const Attribute *first = node_attribute(node, "then_branch");
    /* ONNX's checker refuses branches of two ranks, even where the condition is constant. */
    if (first && !builder->failed)
        builder->failed =
            rank_of(builder, first->graph->outputs.items[0]) != rank_of(builder, result);
    LIST_PUSH(builder->arena, branch->outputs, result);
    node_set_graph(node, builder->arena, first ? "else_branch" : "then_branch", branch);
    builder->depth--;
    builder->graph = scope.outer;
    builder->visible.count = scope.visible;
}

static void build_call(Instance *instance, Term *term) {
    Builder *builder = instance->builder;
    Draft draft = {term, {term->op}, .main = NO_VALUE};
    /* An If's second and third operands are its branches. */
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
            instance_attribute(instance, &draft.node,
                               op_attribute(term->op, (*attribute)->attribute), *attribute,
                               place_in(instance, &draft, *attribute));
    if (term->miss == MISS_ATTRIBUTE)
        miss_attribute(builder, term, &draft.node);
    for (size_t branch = count; branch < term->operands.count; branch++) {
        Scope scope = enter_branch(builder);
        leave_branch(builder, scope, build_term(instance, term->operands.items[branch], NULL),
                     &draft.node);
    }
    if (builder->failed)
        return;

    draft.node.inputs = builder_draft(builder, term->op, draft.inputs, count).inputs;
    for (size_t output = 0; output < term->outputs; output++)
        term->values[output] = builder_add_output(builder, &draft.node);
    builder_emit(builder, draft.node);

    for (size_t output = 0; output < term->outputs; output++)
        builder->failed |=
            !value_ids_contain(&builder->visible, term->values[output]) ||
            !dtype_in(builder_dtype(builder, term->values[output]), builder->options->dtypes);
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
        term->values[0] = instance_take(instance, term);
    } else if (place) {
        term->values[0] = instance_literal(instance, term, place);
    } else {
        DType dtype = instance->dtype ? instance->dtype : draw_dtype(builder, DTYPES_FLOAT);
        term->values[0] = instance_literal(instance, term, &(Place){.dtype = dtype, .name = ""});
        if (!builder->failed)
            LIST_PUSH(builder->arena, builder->visible, term->values[0]);
    }
    if (!instance->dtype && !builder->failed)
        instance->dtype = builder_dtype(builder, term->values[0]);
    term->values[0] = miss_reading(builder, term, term->values[0]);
    return builder->failed ? NO_VALUE : term->values[0];
}

/* Optimizers meet the nodes in a subgraph, and their input and some constants outside it. */
static ValueId build_in_branch(Instance *instance, const Pattern *pattern) {
    Builder *builder = instance->builder;
    build_term(instance, pattern->statements.items[0], NULL);
    Tensor truth = {DTYPE_BOOL, .data = arena_copy(builder->arena, &(bool){true}, sizeof(bool))};
    Node node = DRAFT(builder, OP_IF,
                      tape_chance(builder->tape, 30) ? builder_initializer(builder, truth)
                                                     : fixed_input(builder, truth, false));
    Scope scope = enter_branch(builder);
    LIST_EACH (statement, pattern->statements)
        build_term(instance, *statement, NULL);
    ValueId result = builder->failed ? NO_VALUE : name_value(pattern->result);
    leave_branch(builder, scope, result, &node);
    if (builder->failed)
        return NO_VALUE;

    LaneShape shape = shape_of(builder, result);
    ValueId other = new_input(builder, builder_dtype(builder, result), &shape, ROLE_WEIGHT);
    scope = enter_branch(builder);
    leave_branch(builder, scope, builder_emit(builder, DRAFT(builder, OP_IDENTITY, other)), &node);
    return builder_emit(builder, node);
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
    ValueId result = NO_VALUE;
    if (misses > 0 && tape_chance(tape, 6) &&
        op_is_generated(builder->options, OP_IF, builder->model->opset)) {
        result = build_in_branch(&instance, &pattern);
    } else {
        LIST_EACH (statement, pattern.statements)
            build_term(&instance, *statement, NULL);
        result = name_value(pattern.result);
    }
    builder->typical = false;
    if (!builder->failed)
        return result;
    builder_restore(builder, &checkpoint);
    return NO_VALUE;
}
