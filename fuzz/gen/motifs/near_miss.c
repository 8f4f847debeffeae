/* A rewrite is sound only under conditions, and its bugs are the conditions that nobody checks.
 * Each miss breaks one kind of them, in a graph that still looks like the motif. */
#include "fuzz/gen/motifs/instance.h"
#include "fuzz/gen/steps.h"

#include <math.h>
#include <string.h>

/* How likely each miss is, by the kind of term. */
static const int miss_weights[TERM_TEXT + 1][MISS_COUNT] = {
    [TERM_CALL] = {[MISS_ORDER] = 5,
                   [MISS_SIBLING] = 3,
                   [MISS_ATTRIBUTE] = 9,
                   [MISS_DROPPED] = 1,
                   [MISS_INTERPOSED] = 3,
                   [MISS_EXPOSED] = 2,
                   [MISS_SECOND_READER] = 2},
    [TERM_STEP] = {[MISS_ATYPICAL] = 12,
                   [MISS_SIBLING] = 2,
                   [MISS_INTERPOSED] = 2,
                   [MISS_EXPOSED] = 2,
                   [MISS_SECOND_READER] = 2},
    [TERM_NAME] = {[MISS_OTHER_VALUE] = 2, [MISS_INTERPOSED] = 2},
    [TERM_NUMBER] = {[MISS_VALUE] = 8,
                     [MISS_RANK] = 7,
                     [MISS_SHAPE] = 5,
                     [MISS_TYPE] = 2,
                     [MISS_INPUT] = 2,
                     [MISS_INTERPOSED] = 1,
                     [MISS_SECOND_READER] = 1},
    [TERM_LIST] = {[MISS_VALUE] = 12, [MISS_SHAPE] = 4, [MISS_INPUT] = 2},
    [TERM_DATA] = {[MISS_RANK] = 7,
                   [MISS_SHAPE] = 12,
                   [MISS_TYPE] = 2,
                   [MISS_INPUT] = 3,
                   [MISS_INTERPOSED] = 2,
                   [MISS_SECOND_READER] = 2},
    [TERM_TEXT] = {[MISS_TYPE] = 8},
};

enum { MOST_SIBLINGS = 8 };

/* Operators that a matcher may take for one another. */
static const OpKind siblings[][MOST_SIBLINGS] = {
    {OP_ADD, OP_SUB, OP_SUM, OP_MUL},
    {OP_MUL, OP_DIV, OP_POW},
    {OP_MIN, OP_MAX},
    {OP_AND, OP_OR, OP_XOR},
    {OP_LESS, OP_LESS_OR_EQUAL, OP_GREATER, OP_GREATER_OR_EQUAL, OP_EQUAL},
    {OP_RELU, OP_LEAKY_RELU, OP_ABS, OP_NEG, OP_ELU, OP_THRESHOLDED_RELU},
    {OP_SIGMOID, OP_TANH, OP_ERF, OP_HARD_SIGMOID, OP_SOFTSIGN},
    {OP_SQRT, OP_RECIPROCAL, OP_EXP, OP_LOG, OP_SOFTPLUS},
    {OP_FLOOR, OP_CEIL, OP_ROUND},
    {OP_SOFTMAX, OP_LOG_SOFTMAX, OP_HARDMAX},
    {OP_REDUCE_MEAN, OP_REDUCE_SUM, OP_REDUCE_MAX, OP_REDUCE_MIN, OP_REDUCE_L1, OP_REDUCE_L2,
     OP_REDUCE_SUM_SQUARE, OP_REDUCE_PROD},
    {OP_MAX_POOL, OP_AVERAGE_POOL, OP_LP_POOL},
    {OP_GLOBAL_AVERAGE_POOL, OP_GLOBAL_MAX_POOL},
    {OP_CONV, OP_CONV_TRANSPOSE},
    {OP_MATMUL, OP_GEMM},
    {OP_LAYER_NORM, OP_RMS_NORM},
    {OP_RESHAPE, OP_EXPAND},
    {OP_DEPTH_TO_SPACE, OP_SPACE_TO_DEPTH},
};

enum { MOST_SETTINGS = 4 };

/* Attributes that a matcher may forget to read, with values to try. A string takes any choice. */
typedef struct {
    const char *name;
    int count;
    float values[MOST_SETTINGS];
} Setting;

static const Setting settings[] = {
    {"keepdims", 1, {0}},
    {"axis", 3, {0, 1, 2}},
    {"transA", 1, {1}},
    {"transB", 1, {1}},
    {"alpha", 4, {0.5F, 2, 1, -1}},
    {"beta", 4, {0.5F, 2, 0, 1}},
    {"epsilon", 3, {1e-2F, 1, 1e-12F}},
    {"count_include_pad", 1, {1}},
    {"ceil_mode", 1, {1}},
    {"allowzero", 1, {1}},
    {"noop_with_empty_axes", 1, {1}},
    {"group", 1, {2}},
    {"mode"},
    {"approximate"},
    {"auto_pad"},
    {"coordinate_transformation_mode"},
};

static OpKind draw_sibling(Builder *builder, OpKind op) {
    int weights[OP_COUNT] = {0};
    for (size_t group = 0; op != OP_UNKNOWN && group < COUNT_OF(siblings); group++)
        for (int own = 0; own < MOST_SIBLINGS; own++)
            for (int k = 0; siblings[group][own] == op && k < MOST_SIBLINGS; k++)
                weights[siblings[group][k]] = k != own && siblings[group][k] != OP_UNKNOWN;
    OpKind drawn = (OpKind)tape_weighted(builder->tape, weights, OP_COUNT);
    return weights[drawn] > 0 ? drawn : op;
}

/* Returns whether the operator has any of the settings at the model's opset. */
static bool weigh_settings(const Builder *builder, OpKind op, int weights[COUNT_OF(settings)]) {
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const AttributeSpec *spec = op_attribute(op, settings[i].name);
        weights[i] = spec && opset_within(builder->model->opset, spec->since, spec->before);
        any |= weights[i] > 0;
    }
    return any;
}

static bool applies(const Builder *builder, const Term *term, Miss miss) {
    int weights[COUNT_OF(settings)];
    if (term->attribute)
        return miss == MISS_VALUE || term->kind == TERM_TEXT ||
               (miss == MISS_SHAPE && term->kind == TERM_LIST);
    if (miss == MISS_ORDER)
        return term->operands.count >= 2 && term->operands.items[1]->kind != TERM_LIST &&
               op_schema(term->op)->attributes == NULL;
    return miss != MISS_ATTRIBUTE || weigh_settings(builder, term->op, weights);
}

void miss_choose(Builder *builder, const Pattern *pattern) {
    int *weights = ARENA_NEW(builder->arena, int, pattern->terms.count *MISS_COUNT);
    for (size_t i = 0; i < pattern->terms.count * MISS_COUNT; i++) {
        const Term *term = pattern->terms.items[i / MISS_COUNT];
        int weight = miss_weights[term->kind][i % MISS_COUNT];
        weights[i] = weight > 0 && applies(builder, term, (Miss)(i % MISS_COUNT)) ? weight : 0;
    }
    size_t drawn = (size_t)tape_weighted(builder->tape, weights, pattern->terms.count * MISS_COUNT);
    Term *term = pattern->terms.items[drawn / MISS_COUNT];
    term->miss = weights[drawn] > 0 ? (Miss)(drawn % MISS_COUNT) : MISS_NONE;
    if (term->miss == MISS_SIBLING || term->miss == MISS_ATTRIBUTE) {
        /* A model that does a thing another way often does so throughout. */
        bool throughout = tape_chance(builder->tape, 40);
        OpKind own = term->op;
        OpKind op = term->miss == MISS_SIBLING ? draw_sibling(builder, own) : own;
        Attribute *change = ARENA_NEW(builder->arena, Attribute, 1);
        LIST_EACH (other, pattern->terms) {
            if (*other != term &&
                !(throughout && (*other)->kind == term->kind && (*other)->op == own))
                continue;
            (*other)->op = op;
            (*other)->miss = term->miss;
            (*other)->change = change;
        }
    }
    if (term->miss == MISS_ORDER) {
        Term **last = &term->operands.items[term->operands.count - 1];
        Term *held = last[-1];
        last[-1] = *last;
        *last = held;
    }
}

/* Has no name if the operator has nothing to change. */
static Attribute draw_change(Builder *builder, const Node *node) {
    int weights[COUNT_OF(settings)];
    if (!weigh_settings(builder, node->op, weights))
        return (Attribute){NULL};
    const Setting *setting = &settings[tape_weighted(builder->tape, weights, COUNT_OF(settings))];
    const AttributeSpec *spec = op_attribute(node->op, setting->name);
    Attribute changed = {spec->name, spec->type};
    if (spec->choices) {
        int count = 1;
        while (spec->choices[count].name)
            count++;
        changed.text = spec->choices[tape_below(builder->tape, count)].name;
    } else {
        changed.real = setting->values[tape_below(builder->tape, setting->count)];
        changed.integer = (int64_t)changed.real;
    }
    Attribute *given = node_attribute(node, spec->name);
    /* A flag that the motif sets is turned the other way. */
    if (given && setting->count == 1 && given->integer == changed.integer)
        changed.integer = changed.integer != 1;
    return changed;
}

void miss_attribute(Builder *builder, const Term *term, Node *node) {
    if (!term->change->name)
        *term->change = draw_change(builder, node);
    if (!term->change->name)
        return;
    Attribute *given = node_attribute(node, term->change->name);
    if (given)
        *given = *term->change;
    else
        LIST_PUSH(builder->arena, node->attributes, *term->change);
}

bool names_axes(const char *name) {
    return strcmp(name, "axis") == 0 || strcmp(name, "axes") == 0;
}

/* Some are close enough to pass a comparison with a tolerance. */
static double other_number(Builder *builder, double number, bool stays_positive) {
    const double others[] = {number + 1, number * 2, number * 1.004, number + 5e-4, number / 2, 1,
                             0.5,        3,          number - 1,     -number,       0,          -1};
    double other = TAPE_PICK(builder->tape, others);
    return stays_positive && other <= 0 ? number * 3 : other;
}

static void insert_item(LaneShape *items, int position, Extent extent) {
    if (items->rank == MAX_RANK)
        return;
    for (int k = items->rank++; k > position; k--)
        items->dims[k] = items->dims[k - 1];
    items->dims[position] = extent;
}

static void exchange_items(Tape *tape, LaneShape *items) {
    int first = tape_below(tape, items->rank);
    int second =
        (first + 1 + tape_below(tape, items->rank > 1 ? items->rank - 1 : 1)) % items->rank;
    Extent held = items->dims[first];
    items->dims[first] = items->dims[second];
    items->dims[second] = held;
}

static void change_list(Builder *builder, Miss miss, const Place *place, LaneShape *items) {
    Tape *tape = builder->tape;
    Extent axis = extent_fixed(tape_below(tape, place->beside.rank > 0 ? place->beside.rank : 1));
    if (items->rank == 0)
        return;
    Extent *item = &items->dims[tape_below(tape, items->rank)];
    if (strcmp(place->name, "perm") == 0 && miss == MISS_SHAPE) {
        for (int k = 0; k < items->rank; k++)
            items->dims[k] = extent_fixed(k);
    } else if (miss == MISS_SHAPE) {
        if (items->rank > 1 && tape_chance(tape, 40))
            items->rank--;
        else
            insert_item(items, tape_below(tape, items->rank + 1),
                        names_axes(place->name) ? axis : extent_fixed(1));
    } else if (names_axes(place->name)) {
        *item = axis;
    } else if (strcmp(place->name, "perm") == 0 || (items->rank > 1 && tape_chance(tape, 30))) {
        exchange_items(tape, items);
    } else {
        /* Few lists may hold a negative number before opset 11. */
        bool may_fall = item->at[0] > 0 || (builder->model->opset >= 11 && item->at[0] > INT32_MIN);
        int64_t change = may_fall && tape_chance(tape, 50) ? -1 : 1;
        for (int lane = 0; lane < MAX_LANES; lane++)
            item->at[lane] = item->at[lane] == INT64_MAX ? -1 : item->at[lane] + change;
    }
}

/* The same elements at another rank, or with an axis of 1 that moves the others. */
static void change_rank(Tape *tape, const LaneShape *beside, LaneShape *shape) {
    const int ranks[] = {beside->rank + 1, beside->rank, shape->rank + 1, beside->rank + 2};
    int rank = TAPE_PICK(tape, ranks);
    bool at_end = shape->rank > 0 && tape_chance(tape, 30);
    do
        insert_item(shape, at_end ? shape->rank : 0, extent_fixed(1));
    while (!at_end && shape->rank < rank && shape->rank < USUAL_MOST_RANK);
}

static void change_shape(Builder *builder, const LaneShape *beside, LaneShape *shape) {
    Tape *tape = builder->tape;
    enum { NARROWER, ONE_ELEMENT, WIDER, FULL };
    int kind = TAPE_WEIGHTED(tape, 4, 3, 4, 1);
    Extent one = extent_fixed(1);
    Extent some = extent_fixed(2 + tape_below(tape, 3));
    if (kind == NARROWER || kind == FULL) {
        *shape = kind == FULL ? *beside : draw_broadcast_shape(builder, beside);
        return;
    }
    if (kind == ONE_ELEMENT) {
        shape->rank = tape_chance(tape, 25) ? 0 : shape->rank;
        for (int axis = 0; axis < shape->rank; axis++)
            shape->dims[axis] = one;
        return;
    }
    /* Along the last axis where the other operand has one element, which may be before its first.
     */
    int distance = 1;
    while (distance <= beside->rank &&
           !extent_equal(builder, &beside->dims[beside->rank - distance], &one))
        distance++;
    while (shape->rank < distance && shape->rank < MAX_RANK)
        insert_item(shape, 0, one);
    shape->dims[shape->rank >= distance ? shape->rank - distance : 0] = some;
}

void miss_literal(Builder *builder, const Term *term, const Place *place, Literal *literal) {
    Miss miss = term->miss;
    bool has_free_shape = place->takes_any_rank || literal->items.rank > 0;
    if (miss == MISS_INPUT) {
        literal->is_input = !literal->is_input;
    } else if (miss == MISS_TYPE) {
        DTypeSet others =
            place->other_dtypes & builder->options->dtypes & ~DTYPE_BIT(literal->dtype);
        literal->dtype = others ? draw_weighted_dtype(builder->tape, others) : literal->dtype;
    } else if (term->kind == TERM_LIST && (miss == MISS_VALUE || miss == MISS_SHAPE)) {
        change_list(builder, miss, place, &literal->items);
    } else if (miss == MISS_VALUE) {
        /* Scales, indices and counts stand apart from the data, and have no use for a sign. */
        literal->number =
            other_number(builder, literal->number, place->other_dtypes != 0 || term->attribute);
    } else if (miss == MISS_RANK && has_free_shape) {
        change_rank(builder->tape, &place->beside, &literal->items);
    } else if (miss == MISS_SHAPE && has_free_shape) {
        change_shape(builder, &place->beside, &literal->items);
        literal->last_differs = tape_chance(builder->tape, 50);
    }
}

static ValueId try_step(Builder *builder, OpKind op, ValueId id) {
    bool typical = builder->typical;
    builder->typical = false;
    ValueId output =
        op == OP_UNKNOWN || op_is_generated(builder->options, op, builder->model->opset)
            ? step_add(builder, op, id)
            : NO_VALUE;
    builder->typical = typical;
    return output;
}

/* Mostly a node that another rule deletes or moves, or the boundary of a subgraph. */
static ValueId interpose(Builder *builder, ValueId id) {
    static const OpKind ops[] = {OP_IDENTITY, OP_CAST,      OP_CAST, OP_DROPOUT,
                                 OP_NEG,      OP_TRANSPOSE, OP_IF,   OP_UNKNOWN};
    OpKind op = TAPE_PICK(builder->tape, ops);
    if (op == OP_CAST && op_is_generated(builder->options, op, builder->model->opset)) {
        ValueId same = cast_operand(builder, id, builder_dtype(builder, id));
        LIST_PUSH(builder->arena, builder->visible, same);
        return same;
    }
    ValueId output = try_step(builder, op, id);
    return value_ids_contain(&builder->visible, output) ? output : id;
}

ValueId miss_reading(Builder *builder, const Term *term, ValueId id) {
    if (builder->failed || term->miss < MISS_OTHER_VALUE)
        return id;
    if (term->miss == MISS_INTERPOSED)
        return interpose(builder, id);
    if (term->miss == MISS_OTHER_VALUE) {
        LaneShape shape = shape_of(builder, id);
        DType dtype = builder_dtype(builder, id);
        ValueId other = find_operand(builder, dtype, &shape);
        return other != NO_VALUE && other != id
                   ? other
                   : new_operand(builder, dtype, &shape, ROLE_POSITIVE);
    }
    if (term->miss == MISS_SECOND_READER)
        try_step(builder, OP_UNKNOWN, id);
    else if (builder->depth == 0 && value_ids_contain(&builder->visible, id) &&
             !value_ids_contain(&builder->graph->inputs, id))
        LIST_PUSH(builder->arena, builder->graph->outputs, id);
    return id;
}
