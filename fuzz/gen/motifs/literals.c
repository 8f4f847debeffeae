/* A motif's inputs, constants and attributes. */
#include "fuzz/gen/motifs/instance.h"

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

ValueId instance_take(Instance *instance, const Term *term) {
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
    builder->features.special_values |= term->role == ROLE_ZEROS || term->role == ROLE_EDGES;
    int rank = least + tape_below(builder->tape, most - least + 1);
    LaneShape shape = term->is_free && instance->style == EXTENTS_FREE
                          ? draw_shape(builder, rank)
                          : draw_layer_shape(instance, rank);
    ValueId id = new_input(builder, draw_dtype(builder, dtypes), &shape, term->role);
    LIST_PUSH(builder->arena, builder->visible, id);
    return id;
}

static Literal work_out(Instance *instance, const Term *term, const Place *place) {
    Literal literal = {
        term->text ? draw_dtype(instance->builder, instance_dtypes(instance, term->text))
                   : place->dtype,
        instance_list(instance, term, &place->beside), term->number, .is_input = term->is_input};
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

ValueId instance_literal(Instance *instance, const Term *term, const Place *place) {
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

void instance_attribute(Instance *instance, Node *node, const AttributeSpec *spec, const Term *term,
                        Place place) {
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
