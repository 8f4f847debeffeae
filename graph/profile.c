#include "graph/profile.h"

static bool element_below(const Tensor *one, const Tensor *other, int64_t element) {
    if (dtype_is_float(one->dtype))
        return tensor_real(one, element) < tensor_real(other, element);
    return tensor_wide(one, element) < tensor_wide(other, element);
}

static bool at_most(const Tensor *left, const Tensor *right, bool by_values) {
    if (by_values) {
        if (!left->data || !right->data || !shape_equal(&left->shape, &right->shape))
            return false;
        for (int64_t i = 0; i < tensor_count(left); i++)
            if (element_below(right, left, i))
                return false;
        return true;
    }
    for (int axis = 0; axis < left->shape.rank; axis++)
        if (left->shape.dims[axis] > right->shape.dims[axis])
            return false;
    return left->shape.rank == right->shape.rank;
}

bool profile_range_holds(const Tensor *least, const Tensor *tensor, const Tensor *most) {
    if (tensor->shape.parts || least->shape.parts)
        return true;
    bool by_values = least->data != NULL;
    return at_most(least, tensor, by_values) && at_most(tensor, most, by_values);
}

bool profile_check(const Case *subject, Status *status) {
    const Model *model = &subject->model;
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        /* A profile has no form for these. */
        if (model_value(model, model->graph.inputs.items[i])->container)
            continue;
        const Tensor *least = case_input(subject, LANE_MIN, i);
        const Tensor *most = case_input(subject, LANE_MAX, i);
        for (size_t lane = LANE_OPT; lane < subject->lanes.count; lane++) {
            const Tensor *tensor = case_input(subject, lane, i);
            if (profile_range_holds(least, tensor, most))
                continue;
            const char *name = model_value(model, model->graph.inputs.items[i])->name;
            if (least->data)
                return FAIL(status, STATUS_INVALID,
                            "the values of %s in %s are outside the profile", name,
                            lane_text(lane).text);
            return FAIL(status, STATUS_INVALID, "%s is %s in %s, outside the profile's %s to %s",
                        name, shape_text(&tensor->shape).text, lane_text(lane).text,
                        shape_text(&least->shape).text, shape_text(&most->shape).text);
        }
    }
    return true;
}

static void widen(Tensor *least, Tensor *most, const Tensor *tensor) {
    if (least->shape.parts || tensor->shape.parts)
        return;
    if (least->data) {
        for (int64_t i = 0; shape_equal(&least->shape, &tensor->shape) && i < tensor_count(least);
             i++) {
            if (element_below(tensor, least, i))
                tensor_copy_element(least, i, tensor, i);
            if (element_below(most, tensor, i))
                tensor_copy_element(most, i, tensor, i);
        }
        return;
    }
    for (int axis = 0; axis < least->shape.rank; axis++) {
        int64_t extent = tensor->shape.dims[axis];
        if (extent < least->shape.dims[axis])
            least->shape.dims[axis] = extent;
        if (extent > most->shape.dims[axis])
            most->shape.dims[axis] = extent;
    }
}

void profile_tighten(Case *subject, size_t input, Arena *arena) {
    Tensor least = tensor_copy(arena, case_input(subject, LANE_OPT, input));
    Tensor most = tensor_copy(arena, &least);
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++)
        widen(&least, &most, case_input(subject, lane, input));
    *case_input(subject, LANE_MIN, input) = least;
    *case_input(subject, LANE_MAX, input) = most;
}

static bool is_shape_input(const Case *subject, size_t input, const bool *shape_values) {
    const Tensor *first = case_input(subject, FIRST_RUN_LANE, input);
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++)
        if (!shape_equal(&case_input(subject, lane, input)->shape, &first->shape))
            return false;
    return shape_values[subject->model.graph.inputs.items[input]] && first->shape.rank <= 1 &&
           !first->shape.parts && tensor_count(first) <= MAX_FOLDED_ELEMENTS;
}

void profile_span_runs(Case *subject, Arena *arena) {
    const bool *shape_values = model_shape_values(&subject->model, arena);
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++) {
        subject->lanes.items[lane] = *case_run(subject, 0);
        LIST_DETACH(arena, subject->lanes.items[lane]);
    }
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++) {
        if (!is_shape_input(subject, i, shape_values))
            case_input(subject, LANE_OPT, i)->data = NULL;
        profile_tighten(subject, i, arena);
    }
    subject->states_profile = false;
}

bool profile_is_informative(const Case *subject, size_t input) {
    const Tensor *least = case_input(subject, LANE_MIN, input);
    if (model_value(&subject->model, subject->model.graph.inputs.items[input])->container)
        return false;
    return least->data || !shape_equal(&least->shape, &case_input(subject, LANE_MAX, input)->shape);
}
