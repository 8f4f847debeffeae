#include "graph/ops/map.h"

#include "graph/ops/control.h"
#include "graph/types/sequence.h"

const AttributeSpec scan_attributes[] = {
    {"body", ATTRIBUTE_GRAPH, .required = true},
    {"num_scan_inputs", ATTRIBUTE_INT, .required = true},
    {"scan_input_axes", ATTRIBUTE_INTS},
    {"scan_input_directions", ATTRIBUTE_INTS},
    {"scan_output_axes", ATTRIBUTE_INTS},
    {"scan_output_directions", ATTRIBUTE_INTS},
    {NULL},
};

static size_t carried_count(const Node *node) {
    return node->inputs.count -
           (size_t)node_int(node, "num_scan_inputs", (int64_t)node->inputs.count);
}

/* The entry of a list for the input or the output at a position; 0 without the list. */
static int64_t entry_for(const Node *node, const char *list, size_t position) {
    const Tensor *entries = node_tensor(node, list);
    return entries ? tensor_integer(entries, (int64_t)(position - carried_count(node))) : 0;
}

static bool has_length(const Node *node, const char *list, size_t count, Status *status) {
    const Tensor *entries = node_tensor(node, list);
    return !entries || tensor_count(entries) == (int64_t)count ||
           FAIL(status, STATUS_INVALID, "%s must have %zu entries", list, count);
}

Value map_body_input(const Model *model, const Node *node, size_t position) {
    return (Value){.dtype = node_input_dtype(model, node, position)};
}

bool type_map(Model *model, const Node *node, Status *status) {
    const Graph *body = node_body(node);
    size_t carried = carried_count(node);
    if (carried >= node->inputs.count || carried > node->outputs.count ||
        body->inputs.count != node->inputs.count || body->outputs.count != node->outputs.count)
        return FAIL(status, STATUS_INVALID, "its inputs and outputs do not fit those of its body");
    for (size_t i = 0; i < node->inputs.count; i++) {
        Value given = map_body_input(model, node, i);
        if (!values_have_one_type(model_value(model, body->inputs.items[i]), &given) ||
            (i < carried &&
             !values_have_one_type(model_value(model, body->outputs.items[i]), &given)))
            return FAIL(status, STATUS_INVALID, "its body must keep input %zu in the type %s", i,
                        dtype_name(given.dtype));
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (model_value(model, body->outputs.items[i])->container)
            return FAIL(status, STATUS_INVALID, "its body can give only tensors");
        if (!type_passed_on(model, node, i, body->outputs.items[i], status))
            return false;
        node_set_output_container(model, node, i, node_input_container(model, node, 0));
    }
    return has_length(node, "scan_input_axes", node->inputs.count - carried, status) &&
           has_length(node, "scan_input_directions", node->inputs.count - carried, status) &&
           has_length(node, "scan_output_axes", node->outputs.count - carried, status) &&
           has_length(node, "scan_output_directions", node->outputs.count - carried, status);
}

bool map_form(const Inference *inference, const Node *node, MapForm *form) {
    *form = (MapForm){carried_count(node)};
    for (size_t position = form->carried; position < node->inputs.count; position++) {
        const Shape *shape = inference_shape(inference, node, position);
        int axis = 0;
        if (node->op == OP_SCAN &&
            !inference_axis(inference, entry_for(node, "scan_input_axes", position), shape->rank,
                            &axis))
            return false;
        int64_t steps = node->op == OP_SCAN ? shape->dims[axis]
                        : shape->parts      ? (int64_t)shape->parts->count
                                            : form->steps;
        if (position > form->carried && steps != form->steps)
            return INFER_FAIL(inference, "its inputs differ in length");
        form->steps = steps;
    }
    return true;
}

Stretch map_slice(const Inference *inference, const Node *node, size_t position, int64_t step,
                  Shape *shape) {
    const Shape *whole = inference_shape(inference, node, position);
    if (node->op != OP_SCAN) {
        *shape = whole->parts ? whole->parts->shapes[step] : *whole;
        return (Stretch){position, whole->parts ? sequence_offset(whole, (size_t)step) : 0, 0,
                         shape_count(shape), 1};
    }
    int axis = (int)(entry_for(node, "scan_input_axes", position) + whole->rank) % whole->rank;
    Lines lines = shape_lines(whole, axis, axis + 1);
    int64_t place =
        entry_for(node, "scan_input_directions", position) ? lines.length - 1 - step : step;
    *shape = shape_without_axis(whole, axis);
    return (Stretch){position,    place * lines.inner,        0,          lines.inner,
                     lines.outer, lines.length * lines.inner, lines.inner};
}

static bool stack_results(const Inference *inference, const Node *node, size_t position,
                          const Shape *each, int64_t steps, Shape *output, int *axis) {
    *output = *each;
    return inference_axis(inference, entry_for(node, "scan_output_axes", position), each->rank + 1,
                          axis) &&
           inference_insert_axis(inference, output, *axis, steps) &&
           shape_check(output, inference->status);
}

bool map_output_form(const Inference *inference, const Node *node, size_t position,
                     const Shape *results, int64_t steps, SequenceForm *form) {
    *form = (SequenceForm){0};
    if (node->op != OP_SCAN) {
        for (int64_t step = 0, written = 0; step < steps; written += shape_count(&results[step++]))
            LIST_PUSH(inference->arena, form->stretches,
                      ((Stretch){(size_t)step, 0, written, shape_count(&results[step]), 1}));
        return sequence_shape(results, (size_t)steps, inference->arena, &form->output,
                              inference->status);
    }
    int axis;
    if (steps == 0)
        return INFER_OPEN(inference, "the specification leaves open the shape that no step scans");
    if (!stack_results(inference, node, position, &results[0], steps, &form->output, &axis))
        return false;
    Lines lines = shape_lines(&form->output, axis, axis + 1);
    for (int64_t step = 0; step < steps; step++) {
        if (!shape_equal(&results[step], &results[0]))
            return INFER_FAIL(inference, "a scanned value changes its shape");
        int64_t place =
            entry_for(node, "scan_output_directions", position) ? steps - 1 - step : step;
        LIST_PUSH(inference->arena, form->stretches,
                  ((Stretch){(size_t)step, 0, place * lines.inner, lines.inner, lines.outer,
                             lines.inner, steps * lines.inner}));
    }
    return true;
}

static bool infer_step(const Inference *inference, const Node *node, const MapForm *form,
                       int64_t step) {
    const Graph *body = node_body(node);
    for (size_t i = 0; i < node->inputs.count; i++) {
        Fact *fact = &inference->facts[body->inputs.items[i]];
        *fact = (Fact){
            true,
            {node_input_dtype(inference->model, node, i), *inference_shape(inference, node, i)}};
        if (i >= form->carried)
            map_slice(inference, node, i, step, &fact->tensor.shape);
    }
    return infer_graph(inference, body);
}

static bool infer_scan(const Inference *inference, const Node *node, const MapForm *form) {
    if (!infer_step(inference, node, form, 0))
        return false;
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Fact *each = &inference->facts[node_body(node)->outputs.items[i]];
        Shape shape = i < form->carried ? *inference_shape(inference, node, i) : each->tensor.shape;
        int axis;
        if (i < form->carried && each->known && !shape_equal(&each->tensor.shape, &shape))
            return INFER_FAIL(inference, "a carried value changes its shape");
        if (i >= form->carried && (!each->known || form->steps == 0))
            continue;
        if ((i >= form->carried &&
             !stack_results(inference, node, i, &each->tensor.shape, form->steps, &shape, &axis)) ||
            !inference_set_shape(inference, node, i, &shape))
            return false;
    }
    return true;
}

/* The body's own values stay unknown, since each step may give them another shape. */
static bool infer_sequence_map(const Inference *inference, const Node *node, int64_t steps) {
    const Graph *body = node_body(node);
    if (!arena_admit(inference->arena, (size_t)steps * node->outputs.count, sizeof(Shape),
                     inference->status))
        return false;
    Shape *results = ARENA_NEW(inference->arena, Shape, (size_t)steps * node->outputs.count);
    bool all_known = true;
    for (int64_t step = 0; step < steps; step++) {
        if (!infer_step(inference, node, &(MapForm){0}, step))
            return false;
        for (size_t i = 0; i < node->outputs.count; i++) {
            all_known &= inference->facts[body->outputs.items[i]].known;
            results[(int64_t)i * steps + step] =
                inference->facts[body->outputs.items[i]].tensor.shape;
        }
    }
    forget_body(inference, body, 0);
    for (size_t i = 0; all_known && i < node->outputs.count; i++) {
        Shape shape;
        if (!sequence_shape(&results[(int64_t)i * steps], (size_t)steps, inference->arena, &shape,
                            inference->status) ||
            !inference_set_shape(inference, node, i, &shape))
            return false;
    }
    return true;
}

bool infer_map(const Inference *inference, const Node *node) {
    MapForm form;
    return map_form(inference, node, &form) &&
           (node->op == OP_SCAN ? infer_scan(inference, node, &form)
                                : infer_sequence_map(inference, node, form.steps));
}
