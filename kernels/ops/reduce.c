#include "graph/ops/reduce.h"
#include "graph/ops/index.h"
#include "graph/ops/softmax.h"
#include "kernels/launchers.h"

/* A global pool reduces all but the first two axes. */
static bool read_form(const Inference *inference, const Node *node, ReduceForm *form) {
    if (op_attribute(node->op, "keepdims"))
        return reduce_form(inference, node, form);
    const Shape *input = inference_shape(inference, node, 0);
    int64_t plane = shape_span(input, 2, input->rank);
    *form = (ReduceForm){{1, {shape_span(input, 0, 2)}}, {1, {plane}}, {plane}, {1}};
    return true;
}

Reduction reduction_of(const Node *node) {
    Reduction reduction = kernel_op(node->op)->reduction;
    reduction.power = node_int(node, "p", reduction.power);
    return reduction;
}

static int64_t integer_identity(const Reduction *reduction, DType dtype) {
    if (reduction->combine == COMBINE_MAX || reduction->finish == FINISH_LOG_OF_EXP)
        return (int64_t)dtype_info(dtype)->lowest;
    return reduction->combine == COMBINE_MIN ? (int64_t)dtype_info(dtype)->highest
                                             : reduction->combine == COMBINE_PRODUCT;
}

int tune_reduce(const Inference *opt, const Node *node) {
    ReduceForm form;
    return read_form(opt, node, &form) ? threads_for_row(shape_count(&form.reduced)) : 0;
}

bool launch_reduce(Call *call, const Node *node) {
    ReduceForm form;
    if (!read_form(&call->inference, node, &form))
        return false;
    ReduceParams params = {
        .reduction = reduction_of(node),
        .input = call_input(call, node, 0),
        .output = call_output(call, node, 0),
        .kept = layout_of(&form.kept, form.kept_strides),
        .reduced = layout_of(&form.reduced, form.reduced_strides),
        .outputs = shape_count(&form.kept),
        .terms = shape_count(&form.reduced),
        .divisor = shape_count(&form.reduced),
        .faults = node->op == OP_REDUCE_MEAN || node->op == OP_REDUCE_SUM ? call->faults : 0,
    };
    params.integer_identity =
        integer_identity(&params.reduction, call_tensor(call, node_input(node, 0))->dtype);
    if (INJECTED(params.faults, FAULT_REDUCE_MEAN_OPT_COUNT) &&
        call->opt->facts[node_output(node, 0)].known && reduce_form(call->opt, node, &form))
        params.divisor = shape_count(&form.reduced);
    if (!call_gives_reals(call, node))
        return call_each(call, KERNEL_reduce_integers, params.outputs, &params);
    if (call->tactic == 0)
        return call_each(call, KERNEL_reduce_by_thread, params.outputs, &params);
    return call_blocks(call, KERNEL_reduce_by_block, params.outputs,
                       (Dim3){(unsigned)call->tactic, 1, 1}, &params);
}

static LineParams line_params(Call *call, const Node *node, const Lines *lines) {
    return (LineParams){call_input(call, node, 0), call_output(call, node, 0),
                        lines->outer * lines->inner, lines->length, lines->inner};
}

bool launch_arg_extreme(Call *call, const Node *node) {
    LineForm form;
    if (!arg_extreme_form(&call->inference, node, &form))
        return false;
    LineParams params = line_params(call, node, &form.lines);
    params.descends = node->op == OP_ARG_MAX;
    params.reversed = node_int(node, "select_last_index", 0) != 0;
    return call_each(call, KERNEL_find_extremes, params.lines, &params);
}

bool launch_hardmax(Call *call, const Node *node) {
    SoftmaxForm form;
    if (!softmax_form(&call->inference, node, &form))
        return false;
    LineParams params = line_params(call, node, &form);
    params.descends = params.marks = true;
    return call_each(call, KERNEL_find_extremes, params.lines, &params);
}

bool launch_cum_sum(Call *call, const Node *node) {
    LineForm form;
    if (!cum_sum_form(&call->inference, node, &form))
        return false;
    LineParams params = line_params(call, node, &form.lines);
    params.running = kernel_op(node->op)->reduction;
    params.reversed = node_int(node, "reverse", 0) != 0;
    params.exclusive = node_int(node, "exclusive", 0) != 0;
    return call_each(call, KERNEL_sum_running, params.lines, &params);
}

bool sort_lines(Call *call, SortParams *params) {
    int64_t count = params->line.lines * params->line.length;
    Array orders[2] = {call_scratch(call, DTYPE_INT64, count),
                       call_scratch(call, DTYPE_INT64, count)};
    int pass = 0;
    for (params->run = 1; params->run < params->line.length; params->run *= 2) {
        params->merged = orders[pass++ % 2];
        if (!call_each(call, KERNEL_merge_runs, count, params))
            return false;
        params->order = params->merged;
    }
    return true;
}

bool launch_top_k(Call *call, const Node *node) {
    LineForm form;
    if (!top_k_form(&call->inference, node, &form))
        return false;
    SortParams params = {line_params(call, node, &form.lines), .key_lines = 1, .taken = form.count,
                         .positions = call_output(call, node, 1)};
    params.line.descends = node_int(node, "largest", 1) != 0;
    return sort_lines(call, &params) &&
           call_each(call, KERNEL_take_sorted, params.line.lines * params.taken, &params);
}

bool launch_log_cum_sum_exp(Call *call, const Node *node) {
    int axis = index_axis(&call->inference, node);
    Lines lines = shape_lines(call_input_shape(call, node, 0), axis, axis + 1);
    LineParams params = line_params(call, node, &lines);
    params.running.finish = FINISH_LOG_OF_EXP;
    return call_each(call, KERNEL_sum_running, params.lines, &params);
}
