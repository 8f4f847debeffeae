#include "kernels/launchers.h"

Activation activation_of(Call *call, const Node *node) {
    return (Activation){(Unary)kernel_op(node->op)->function, call_input(call, node, 1),
                        call_input(call, node, 2)};
}

bool launch_unary(Call *call, const Node *node) {
    UnaryParams params = {activation_of(call, node), call_input(call, node, 0),
                          call_output(call, node, 0), call_output_count(call, node)};
    if (params.output.element == ELEMENT_FLOAT)
        return call_each(call, KERNEL_unary_vectors, params.count / 4 + 3, &params);
    return call_each(
        call, params.output.element == ELEMENT_HALF ? KERNEL_unary_reals : KERNEL_unary_integers,
        params.count, &params);
}

bool launch_binary(Call *call, const Node *node) {
    const Tensor *output = call_tensor(call, node_output(node, 0));
    const Shape *left = &call_tensor(call, node_input(node, 0))->shape;
    const Shape *right = &call_tensor(call, node_input(node, 1))->shape;
    BinaryParams params = {
        .function = (Binary)kernel_op(node->op)->function,
        .left = call_input(call, node, 0),
        .right = call_input(call, node, 1),
        .output = call_output(call, node, 0),
        .left_layout = layout_broadcast(left, &output->shape),
        .right_layout = layout_broadcast(right, &output->shape),
        .count = tensor_count(output),
        .faults = call->faults,
    };
    if (output->dtype == DTYPE_FLOAT32 && shape_count(left) == params.count &&
        shape_count(right) == params.count)
        return call_each(call, KERNEL_binary_vectors, params.count / 4 + 3, &params);
    for (int axis = 0; INJECTED(call->faults, FAULT_BROADCAST_GRID_Y) && axis < output->shape.rank;
         axis++)
        if (output->shape.dims[axis] > UINT16_MAX && shape_count(left) != shape_count(right))
            return call_launch(call, (Launch){KERNEL_binary_reals,
                                              {1, (unsigned)output->shape.dims[axis], 1},
                                              {WARP_THREADS, 1, 1},
                                              &params});
    return call_each(call,
                     dtype_is_float(output->dtype) ? KERNEL_binary_reals : KERNEL_binary_integers,
                     params.count, &params);
}

bool launch_cast(Call *call, const Node *node) {
    if (call_tensor(call, node_input(node, 0))->dtype ==
        call_tensor(call, node_output(node, 0))->dtype)
        return launch_view(call, node);
    ConvertParams params = {call_input(call, node, 0), call_output(call, node, 0),
                            call_output_count(call, node)};
    return call_each(call, KERNEL_convert, params.count, &params);
}
