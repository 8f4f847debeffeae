#include "props/explain/lengthen.h"

#include "graph/edit/edit.h"
#include "props/tidy.h"

/* Which other tensors' axes follow, if they are as long. */
typedef enum { WITH_NONE, WITH_SAME_AXIS, WITH_SAME_FROM_END, WITH_LAST_AXES, COMPANIES } Company;

typedef struct {
    const Shape *first;
    int axis;
    Lengthening way;
    Company company;
} Growth;

static int axis_to_grow(Growth growth, const Shape *shape) {
    int axis = shape == growth.first || growth.company == WITH_SAME_AXIS ? growth.axis
               : growth.company == WITH_SAME_FROM_END
                   ? shape->rank - growth.first->rank + growth.axis
               : growth.company == WITH_LAST_AXES ? shape->rank - 1
                                                  : -1;
    bool fits = axis >= 0 && axis < shape->rank && !shape->parts &&
                shape->dims[axis] == growth.first->dims[growth.axis];
    return fits ? axis : -1;
}

static void grow(Tensor *tensor, int axis, Lengthening way, Arena *arena) {
    Tensor old = *tensor;
    tensor->shape.dims[axis] = old.shape.dims[axis] * way.times + way.more;
    if (!old.data)
        return;
    *tensor = tensor_new(arena, old.dtype, &tensor->shape);
    for (int64_t i = 0; tensor_count(&old) > 0 && i < tensor_count(tensor); i++)
        tensor_copy_element(tensor, i, &old, i % tensor_count(&old));
}

static bool grow_case(const Case *subject, size_t run, Growth growth, Arena *arena, Case *longer) {
    const bool *shape_values = model_shape_values(&subject->model, arena);
    *longer = case_fork(subject, arena);
    Model *model = &longer->model;
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        int axis = shape_values[model->graph.inputs.items[i]]
                       ? -1
                       : axis_to_grow(growth, &case_run(subject, run)->items[i].shape);
        for (size_t lane = 0; axis >= 0 && lane < longer->lanes.count; lane++)
            grow(case_input(longer, lane, i), axis, growth.way, arena);
    }
    for (ValueId id = 0; id < (ValueId)model->values.count; id++) {
        Value *value = model_value(model, id);
        int axis = value->initializer ? axis_to_grow(growth, &value->initializer->shape) : -1;
        if (axis < 0 || shape_values[id])
            continue;
        Tensor *own = arena_copy(arena, value->initializer, sizeof *own);
        grow(own, axis, growth.way, arena);
        value->initializer = own;
    }
    return tidy_variant(longer, subject, arena) &&
           graph_node_count(&model->graph) == graph_node_count(&subject->model.graph);
}

bool case_lengthen(const Case *subject, size_t run, int axis, Lengthening way, Arena *arena,
                   Case *longer) {
    const TensorList *inputs = case_run(subject, run);
    if (inputs->count == 0 || axis >= inputs->items[0].shape.rank)
        return false;
    Growth growth = {&inputs->items[0].shape, axis, way};
    while (growth.company < COMPANIES && !grow_case(subject, run, growth, arena, longer))
        growth.company++;
    return growth.company < COMPANIES;
}
