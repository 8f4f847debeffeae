#include "kernels/launchers.h"

bool launch_loss(Call *call, const Node *node) {
    Lines lines = shape_lines(call_input_shape(call, node, 0), 1, 2);
    LossParams params = {call_input(call, node, 0),
                         call_input(call, node, 1),
                         call_input(call, node, 2),
                         call_output(call, node, 0),
                         lines.outer * lines.inner,
                         lines.length,
                         lines.inner,
                         node_attribute(node, "ignore_index") != NULL,
                         node_int(node, "ignore_index", 0),
                         (LossReduction)node_choice(node, "reduction")};
    if (node->op == OP_CROSS_ENTROPY_LOSS) {
        SoftmaxParams softmax = {
            params.input,
            call_output_or_scratch(call, node, 1, DTYPE_FLOAT32, params.count * lines.length),
            lines.length > 0 ? params.count : 0,
            lines.length,
            lines.inner,
            .logarithmic = true};
        params.input = softmax.output;
        if (!softmax_rows(call, &softmax, threads_for_row(lines.length)))
            return false;
    }
    return call_one_block(call, KERNEL_pick_losses, params.count, &params);
}
