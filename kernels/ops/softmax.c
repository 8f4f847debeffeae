#include "graph/ops/softmax.h"

#include "kernels/launchers.h"

int tune_softmax(const Inference *opt, const Node *node) {
    SoftmaxForm form;
    return softmax_form(opt, node, &form) ? threads_for_row(form.length) : 0;
}

bool softmax_rows(Call *call, const SoftmaxParams *params, int threads) {
    if (threads == 0)
        return call_each(call, KERNEL_softmax_by_thread, params->rows, params);
    return call_blocks(call, KERNEL_softmax_by_block, params->rows, (Dim3){(unsigned)threads, 1, 1},
                       params);
}

bool launch_softmax(Call *call, const Node *node) {
    SoftmaxForm form;
    if (!softmax_form(&call->inference, node, &form))
        return false;
    SoftmaxParams params = {call_input(call, node, 0),
                            call_output(call, node, 0),
                            form.outer * form.inner,
                            form.length,
                            form.inner,
                            node->op == OP_SOFTMAX ? call->faults : 0,
                            node->op == OP_LOG_SOFTMAX};
    if (INJECTED(params.faults, FAULT_SOFTMAX_OLD_OPSET) && call->inference.model->opset < 13) {
        const Shape *shape = &call_tensor(call, node_input(node, 0))->shape;
        params.length = shape->dims[(node_int(node, "axis", 1) + shape->rank) % shape->rank];
        params.inner = form.length / params.length;
        params.rows *= params.inner;
    }
    return softmax_rows(call, &params, call->tactic);
}
