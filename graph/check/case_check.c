#include "graph/check/case_check.h"

#include "graph/check/model_check.h"
#include "graph/profile.h"
#include "graph/types/sequence.h"

static bool fits_shape(const Shape *shape, const Shape *declared) {
    if (shape->rank != declared->rank)
        return false;
    for (int axis = 0; axis < shape->rank; axis++)
        if (declared->dims[axis] != DYNAMIC_EXTENT && declared->dims[axis] != shape->dims[axis])
            return false;
    return true;
}

static bool fits_container(const Shape *shape, Container container) {
    if (shape_is_absent(shape))
        return container & CONTAINER_OPTIONAL;
    if (!shape->parts || !(container & CONTAINER_SEQUENCE))
        return !shape->parts && !(container & CONTAINER_SEQUENCE);
    return shape->rank == 1 && shape->dims[0] == sequence_offset(shape, shape->parts->count);
}

bool tensor_fits_declaration(const Tensor *tensor, const Value *value, Status *status) {
    if (tensor->dtype != value->dtype)
        return FAIL(status, STATUS_INVALID, "has the type %s, but %s is declared as %s",
                    dtype_name(tensor->dtype), value->name, dtype_name(value->dtype));
    if (value->dtype == DTYPE_OPAQUE)
        return true;
    if (!fits_container(&tensor->shape, value->container))
        return FAIL(status, STATUS_INVALID, "is %s, but %s is declared as %s",
                    tensor_type_text(tensor).text, value->name, container_name(value->container));
    /* Runtimes do not hold the tensors in a container to their declaration. */
    const Declaration *declared = value->declared;
    if (declared && declared->has_shape && !value->container &&
        !fits_shape(&tensor->shape, &declared->shape))
        return FAIL(
            status, STATUS_INVALID, "has the wrong size: its shape is %s, but %s is declared as %s",
            shape_text(&tensor->shape).text, value->name, shape_text(&declared->shape).text);
    return true;
}

size_t case_count_refusable(const Case *subject, Arena *arena) {
    size_t most = 0;
    for (size_t lane = FIRST_RUN_LANE;
         !subject->model.has_foreign_ops && lane < subject->lanes.count; lane++) {
        Status ignored;
        size_t refusable = 0;
        Inference inference =
            inference_start(&subject->model, &subject->lanes.items[lane], arena, &ignored);
        inference.refusable = &refusable;
        infer_graph(&inference, &subject->model.graph);
        most = refusable > most ? refusable : most;
    }
    LIST_EACH (id, subject->model.graph.outputs) {
        const Declaration *declared = model_value(&subject->model, *id)->declared;
        most += !declared || !(declared->has_shape || declared->container);
    }
    return most;
}

static bool inputs_are_static(const Model *model) {
    LIST_EACH (id, model->graph.inputs) {
        const Declaration *declared = model_value(model, *id)->declared;
        if (!declared || !declared->has_shape)
            return false;
        for (int axis = 0; axis < declared->shape.rank; axis++)
            if (declared->shape.dims[axis] == DYNAMIC_EXTENT)
                return false;
    }
    return true;
}

static bool check_lane(const Case *subject, size_t lane, Arena *arena, Status *status) {
    const Model *model = &subject->model;
    for (size_t i = 0; i < model->graph.inputs.count; i++)
        if (!tensor_fits_declaration(case_input(subject, lane, i),
                                     model_value(model, model->graph.inputs.items[i]), status))
            return FAIL_IN(status, "input %zu", i);
    Inference inference;
    if (!case_infer(subject, lane, arena, &inference, status))
        return false;
    /* Exporters often leave a stale output shape on a dynamic model, and runtimes only warn. */
    if (!inputs_are_static(model))
        return true;
    LIST_EACH (id, model->graph.outputs)
        if (inference.facts[*id].known &&
            !tensor_fits_declaration(&inference.facts[*id].tensor, model_value(model, *id), status))
            return FAIL_IN(status, "an output");
    return true;
}

bool case_check(Case *subject, Arena *arena, Status *status) {
    if (!model_check_known(&subject->model, status))
        return false;
    if (subject->model.has_foreign_ops)
        return profile_check(subject, status);
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++)
        if (!check_lane(subject, lane, arena, status))
            return FAIL_IN(status, "in %s", lane_text(lane).text);
    if (!profile_check(subject, status))
        return false;
    for (size_t lane = 0; subject->states_profile && lane < FIRST_RUN_LANE; lane++)
        if (!check_lane(subject, lane, arena, status))
            return FAIL_IN(status, "at %s", lane_text(lane).text);
    return true;
}
