#include "graph/ops/reduce.h"

#include "kernels/launchers.h"

int tune_reduce(const Inference *opt, const Node *node) {
    ReduceForm form;
    return reduce_form(opt, node, &form) ? threads_for_row(shape_count(&form.reduced)) : 0;
}

bool launch_reduce(Call *call, const Node *node) {
    ReduceForm form;
    if (!reduce_form(&call->inference, node, &form))
        return false;
    ReduceParams params = {
        .input = call_input(call, node, 0),
        .output = call_output(call, node, 0),
        .kept = layout_of(&form.kept, form.kept_strides),
        .reduced = layout_of(&form.reduced, form.reduced_strides),
        .outputs = shape_count(&form.kept),
        .terms = shape_count(&form.reduced),
        .divisor = node->op == OP_REDUCE_MEAN ? shape_count(&form.reduced) : 1,
        .faults = call->faults,
    };
    if (INJECTED(call->faults, FAULT_REDUCE_MEAN_OPT_COUNT) && node->op == OP_REDUCE_MEAN &&
        call->opt->facts[node_output(node, 0)].known && reduce_form(call->opt, node, &form))
        params.divisor = shape_count(&form.reduced);
    if (!dtype_is_float(call_tensor(call, node_output(node, 0))->dtype))
        return call_each(call, KERNEL_reduce_integers, params.outputs, &params);
    if (call->tactic == 0)
        return call_each(call, KERNEL_reduce_by_thread, params.outputs, &params);
    return call_blocks(call, KERNEL_reduce_by_block, params.outputs,
                       (Dim3){(unsigned)call->tactic, 1, 1}, &params);
}
