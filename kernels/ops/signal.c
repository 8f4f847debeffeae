#include "graph/ops/signal.h"
#include "kernels/launchers.h"

bool launch_fourier(Call *call, const Node *node) {
    FourierParams params = {.input = call_input(call, node, 0),
                            call_input(call, node, op_operand_named(node->op, "window")),
                            call_output(call, node, 0)};
    return fourier_form(&call->inference, node, &params.form) &&
           call_each(call, KERNEL_transform_directly,
                     call_output_count(call, node) / params.form.output_parts, &params);
}

bool launch_window_function(Call *call, const Node *node) {
    CosineWindow window = cosine_window(&call->inference, node);
    CosineParams params = {call_output(call, node, 0),
                           call_output_count(call, node),
                           {window.first, window.second, window.third},
                           (float)window.period};
    return call_each(call, KERNEL_fill_window, params.count, &params);
}

bool launch_mel(Call *call, const Node *node) {
    const Shape *shape = call_output_shape(call, node);
    MelParams params = {call_output(call, node, 0),
                        shape->dims[0],
                        shape->dims[1],
                        call_input(call, node, 1),
                        call_input(call, node, 2),
                        {call_input(call, node, 3), call_input(call, node, 4)}};
    return call_each(call, KERNEL_fill_mel_filters, shape_count(shape), &params);
}
