#include "graph/ops/elementwise.h"
#include "kernels/launchers.h"

#include <math.h>

_Static_assert((int)LONGEST_CHAIN <= (int)MOST_LINKS, "a fused chain is one launch");

Formula formula_of(Call *call, const Node *node) {
    Coefficients coefficients = elementwise_coefficients(node);
    Formula formula = {kernel_op(node->op)->function, coefficients.first, coefficients.second};
    if (formula.function == FUNCTION_CLIP && call->inference.model->opset >= 11)
        return (Formula){FUNCTION_CLIP, -INFINITY, INFINITY, call_input(call, node, 1),
                         call_input(call, node, 2)};
    return formula;
}

Operand operand_of(Call *call, ValueId id, const Shape *full) {
    if (id == NO_VALUE)
        return (Operand){{NULL}};
    return (Operand){call_array(call, id), layout_broadcast(&call_tensor(call, id)->shape, full)};
}

static bool is_dense_float(const Operand *operand) {
    return operand->array.element == ELEMENT_FLOAT && operand->layout.rank == 1 &&
           operand->layout.strides[0] == 1;
}

static bool is_arithmetic(Function function) {
    return function >= FUNCTION_ADD && function <= FUNCTION_DIV;
}

static bool has_broadcast(const Operand *operand) {
    for (int axis = 0; axis < operand->layout.rank; axis++)
        if (operand->layout.strides[axis] == 0)
            return true;
    return false;
}

bool map_links(Call *call, MapParams *params, const Shape *full) {
    params->count = shape_count(full);
    bool by_vectors = is_dense_float(&params->input) && params->output.element == ELEMENT_FLOAT;
    bool broadcasts = has_broadcast(&params->input);
    for (int k = 0; k < params->link_count; k++) {
        const Link *link = &params->links[k];
        by_vectors &= !link->other.array.address || is_dense_float(&link->other);
        broadcasts |= has_broadcast(&link->other);
        if (is_arithmetic(link->formula.function))
            params->faults = call->faults;
    }
    if (params->output.element == ELEMENT_DOUBLE)
        return call_each(call, KERNEL_map_doubles, params->count, params);
    if (by_vectors)
        return call_each(call, KERNEL_map_vectors, params->count / 4 + 3, params);
    KernelId kernel =
        params->input.array.element <= ELEMENT_BFLOAT ? KERNEL_map_reals : KERNEL_map_integers;
    for (int axis = 0; INJECTED(params->faults, FAULT_BROADCAST_GRID_Y) && axis < full->rank;
         axis++)
        if (full->dims[axis] > UINT16_MAX && broadcasts)
            return call_launch(
                call,
                (Launch){kernel, {1, (unsigned)full->dims[axis], 1}, {WARP_THREADS, 1, 1}, params});
    return call_each(call, kernel, params->count, params);
}

bool launch_elementwise_chain(Call *call, const Chain *chain) {
    const Node *last = chain->nodes[chain->length - 1];
    const Shape *full = call_output_shape(call, last);
    ValueId value = node_input(chain->nodes[0], 0);
    MapParams params = {operand_of(call, value, full), call_output(call, last, 0),
                        .link_count = chain->length};
    params.input.array = widened_input(call, chain->nodes[0], 0);
    for (int k = 0; k < chain->length; k++) {
        const Node *node = chain->nodes[k];
        Link *link = &params.links[k];
        link->formula = formula_of(call, node);
        link->other_is_first = node_input(node, 0) != value;
        if (link->formula.function >= FUNCTION_ADD)
            link->other = operand_of(call, node_input(node, !link->other_is_first), full);
        value = node_output(node, 0);
    }
    return map_links(call, &params, full);
}

bool launch_elementwise(Call *call, const Node *node) {
    return launch_elementwise_chain(call, &(Chain){{node}, 1});
}

/* Operands past one launch's links join a running result, which for floats is kept in float32. */
bool launch_variadic(Call *call, const Node *node) {
    if (node->inputs.count == 1)
        return launch_view(call, node);
    const Shape *full = call_output_shape(call, node);
    Array output = call_output(call, node, 0);
    size_t links = node->inputs.count - 1 + (node->op == OP_MEAN);
    Array running = links > MOST_LINKS && call_gives_reals(call, node)
                        ? call_scratch(call, DTYPE_FLOAT32, shape_count(full))
                        : output;
    MapParams params = {operand_of(call, node_input(node, 0), full)};
    for (size_t position = 1; position <= links; position++) {
        Formula formula = {position < node->inputs.count ? kernel_op(node->op)->function
                                                         : FUNCTION_SHARE,
                           (float)node->inputs.count};
        params.links[params.link_count++] =
            (Link){formula, operand_of(call, node_input(node, position), full)};
        if (params.link_count < MOST_LINKS && position < links)
            continue;
        params.output = position < links ? running : output;
        if (!map_links(call, &params, full))
            return false;
        params = (MapParams){{running, layout_dense(shape_count(full))}};
    }
    return true;
}

bool launch_where(Call *call, const Node *node) {
    const Shape *full = call_output_shape(call, node);
    SelectParams params = {
        operand_of(call, node_input(node, 0), full),
        {operand_of(call, node_input(node, 2), full), operand_of(call, node_input(node, 1), full)},
        call_output(call, node, 0),
        shape_count(full)};
    return call_each(call, KERNEL_select_elements, params.count, &params);
}

bool convert_array(Call *call, Array input, Array output, int64_t count) {
    return call_each(call, KERNEL_convert, count, &(ConvertParams){input, output, count});
}

bool launch_cast(Call *call, const Node *node) {
    if (call_tensor(call, node_input(node, 0))->dtype ==
        call_tensor(call, node_output(node, 0))->dtype)
        return launch_view(call, node);
    Array input = widened_input(call, node, 0);
    if (dtype_in(call_output_dtype(call, node), DTYPES_SMALL))
        return narrow_to_output(call, node, input);
    return convert_array(call, input, call_output(call, node, 0), call_output_count(call, node));
}

bool launch_gated(Call *call, const Node *node) {
    const Shape *full = call_output_shape(call, node);
    MapParams params = {operand_of(call, node_input(node, 0), full), call_output(call, node, 0),
                        .link_count = 2,
                        .links = {{formula_of(call, node)},
                                  {{FUNCTION_MUL}, operand_of(call, node_input(node, 1), full)}}};
    return map_links(call, &params, full);
}

/* The bytes of an integer of a few bits hold its sign too, which the other type must not see. */
bool launch_bit_cast(Call *call, const Node *node) {
    SmallType type = small_type_of(call_output_dtype(call, node));
    if (type.bits % 8 == 0)
        return launch_view(call, node);
    SmallParams params = {call_input(call, node, 0),
                          call_output(call, node, 0),
                          call_output_count(call, node),
                          {type.bits}};
    return call_each(call, KERNEL_narrow_small, params.count, &params);
}
