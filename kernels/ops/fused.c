#include "graph/ops/fused.h"
#include "graph/ops/layout.h"
#include "kernels/launchers.h"

Formula fused_formula(const Node *node) {
    FusedActivation activation = fused_activation(node);
    return (Formula){kernel_op(activation.op)->function, activation.coefficients.first,
                     activation.coefficients.second};
}

static void add_link(Call *call, MapParams *params, ValueId addend, const Shape *full) {
    if (addend != NO_VALUE)
        params->links[params->link_count++] =
            (Link){{FUNCTION_ADD}, operand_of(call, addend, full)};
}

bool launch_biased(Call *call, const Node *node) {
    const Shape *full = call_output_shape(call, node);
    MapParams params = {operand_of(call, node_input(node, 0), full), call_output(call, node, 0)};
    add_link(call, &params, node_input(node, 1), full);
    params.links[params.link_count++] = (Link){formula_of(call, node)};
    return map_links(call, &params, full);
}

bool launch_fused_gemm(Call *call, const Node *node) {
    return multiply_into(call, node, node_input(node, 2), fused_formula(node), node);
}

/* A factor's axes are reordered by its strides alone. */
static void reorder(Call *call, const Node *node, size_t factor, const MatMulForm *form,
                    Matrices *matrices) {
    int order[MAX_RANK] = {0};
    int64_t strides[MAX_RANK];
    int64_t batch_strides[MAX_RANK] = {0};
    Shape shape = fused_factor_order(&call->inference, node, factor, order);
    if (shape.rank < 2)
        return;
    permuted_strides(call_input_shape(call, node, factor), order, strides);
    for (int axis = 0; axis < shape.rank - 2; axis++)
        batch_strides[form->batch.rank - shape.rank + 2 + axis] =
            shape.dims[axis] == 1 ? 0 : strides[axis];
    *matrices = (Matrices){matrices->array, layout_of(&form->batch, batch_strides),
                           strides[shape.rank - 2], strides[shape.rank - 1]};
}

bool launch_transposed_matmul(Call *call, const Node *node) {
    MatMulForm form;
    if (!fused_matmul_form(&call->inference, node, &form))
        return false;
    MatMulParams params = product_params(&form, call_input(call, node, 0),
                                         call_input(call, node, 1), call_output(call, node, 0));
    reorder(call, node, 0, &form, &params.left);
    reorder(call, node, 1, &form, &params.right);
    return run_product(call, &params);
}

/* Normalizes the rows of `sums`, which have the first output's shape. */
static bool normalize_sums(Call *call, const Node *node, Array sums, NormParams params) {
    const Shape *full = call_output_shape(call, node);
    params.input = sums;
    params.output = call_output(call, node, 0);
    params.epsilon = node_float(node, "epsilon", SUM_NORM_EPSILON);
    params.scale = operand_of(call, node_input(node, op_operand_named(node->op, "gamma")), full);
    params.bias = operand_of(call, node_input(node, op_operand_named(node->op, "beta")), full);
    group_adjacent(&params, shape_span(full, 0, full->rank - 1), full->dims[full->rank - 1]);
    return run_norm(call, &params, threads_for_row(params.length));
}

bool launch_skip_norm(Call *call, const Node *node) {
    const Shape *full = call_output_shape(call, node);
    MapParams sum = {operand_of(call, node_input(node, 0), full),
                     call_output_or_scratch(call, node, 3, DTYPE_FLOAT32, shape_count(full))};
    add_link(call, &sum, node_input(node, 1), full);
    add_link(call, &sum, node_input(node, op_operand_named(node->op, "bias")), full);
    return map_links(call, &sum, full) &&
           normalize_sums(call, node, sum.output,
                          (NormParams){node->op == OP_SKIP_LAYER_NORM ? SPREAD_DEVIATION
                                                                      : SPREAD_ROOT_MEAN_SQUARE,
                                       .mean = call_output(call, node, 1),
                                       call_output(call, node, 2)});
}

bool launch_embed_norm(Call *call, const Node *node) {
    static const size_t ids[] = {0, EMBED_POSITION_IDS, EMBED_SEGMENT_IDS};
    const Shape *full = call_output_shape(call, node);
    EmbedParams params = {.mask = call_input(call, node, EMBED_MASK),
                          call_output_or_scratch(call, node, 2, DTYPE_FLOAT32, shape_count(full)),
                          call_output(call, node, 1),
                          full->dims[0],
                          full->dims[1],
                          full->dims[2]};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (node_input(node, ids[i]) != NO_VALUE &&
            !check_positions(call, node, ids[i],
                             call_input_shape(call, node, EMBED_WORDS + i)->dims[0]))
            return false;
        params.tables[i] = call_input(call, node, EMBED_WORDS + i);
        params.ids[i] = operand_of(call, node_input(node, ids[i]), call_input_shape(call, node, 0));
    }
    return call_each(call, KERNEL_sum_embeddings, shape_count(full) + params.samples, &params) &&
           normalize_sums(call, node, params.sums, (NormParams){SPREAD_DEVIATION});
}

bool launch_fused_group_norm(Call *call, const Node *node) {
    const Shape *full = call_output_shape(call, node);
    bool is_channels_last = node_int(node, "channels_last", 1) != 0;
    bool activates = node_int(node, "activation", 0) != 0;
    int64_t channels = full->dims[is_channels_last ? 3 : 1];
    int64_t groups = node_int(node, "groups", 1);
    int64_t width = channels / groups;
    int64_t area = shape_span(full, 1, 4) / channels;
    Layout by_channel = layout_broadcast(
        is_channels_last ? &(Shape){1, {channels}} : &(Shape){3, {channels, 1, 1}}, full);
    Array output = call_output(call, node, 0);
    NormParams params = {SPREAD_DEVIATION,
                         call_input(call, node, 0),
                         activates ? call_scratch(call, DTYPE_FLOAT32, shape_count(full)) : output,
                         .epsilon = node_float(node, "epsilon", 1e-5F),
                         {call_input(call, node, 1), by_channel},
                         {call_input(call, node, 2), by_channel}};
    group_adjacent(&params, full->dims[0] * groups, area * width);
    if (is_channels_last) {
        params.starts = (Layout){2, {full->dims[0], groups}, {area * channels, width}};
        params.members = (Layout){2, {area, width}, {channels, 1}};
    }
    MapParams swish = {{params.output, layout_dense(shape_count(full))},
                       output,
                       .link_count = 1,
                       .links = {{{FUNCTION_SWISH, 1}}}};
    return run_norm(call, &params, threads_for_row(params.length)) &&
           (!activates || map_links(call, &swish, full));
}
