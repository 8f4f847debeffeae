#include "graph/ops/make.h"
#include "kernels/launchers.h"

bool launch_range(Call *call, const Node *node) {
    RangeParams params = {call_input(call, node, 0), call_input(call, node, 2),
                          call_output(call, node, 0), call_output_count(call, node)};
    return call_each(call, KERNEL_count_range, params.count, &params);
}

bool launch_constant_of_shape(Call *call, const Node *node) {
    Tensor value = constant_of_shape_value(node);
    return copy_out(call, operand_repeating(call_upload(call, &value)), 0,
                    call_output(call, node, 0), call_output_count(call, node));
}

bool launch_eye_like(Call *call, const Node *node) {
    int64_t diagonal = node_int(node, "k", 0);
    Array one = call_scalar(call, call_tensor(call, node_output(node, 0))->dtype, 1);
    return keep_diagonals(call, node, operand_repeating(one), diagonal, diagonal);
}
