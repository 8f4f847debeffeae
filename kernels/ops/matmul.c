#include "graph/ops/matmul.h"

#include "kernels/launchers.h"

enum { TACTIC_DOTS, TACTIC_TILES };

int tune_matmul(const Inference *opt, const Node *node) {
    MatMulForm form;
    bool fills_tiles = matmul_form(opt, node, &form) && form.rows >= MATMUL_TILE / 2 &&
                       form.columns >= MATMUL_TILE / 2;
    return fills_tiles ? TACTIC_TILES : TACTIC_DOTS;
}

static Matrices matrices_of(Array array, const Shape *own_batch, const Shape *batch, int64_t rows,
                            int64_t columns, bool transposed) {
    Matrices matrices = {array, layout_broadcast(own_batch, batch), transposed ? 1 : columns,
                         transposed ? rows : 1};
    for (int axis = 0; axis < matrices.batch.rank; axis++)
        matrices.batch.strides[axis] *= rows * columns;
    return matrices;
}

static bool is_constant_zero(const Call *call, ValueId id) {
    const Fact *fact = id == NO_VALUE ? NULL : &call->opt->facts[id];
    return fact && fact->known && fact->tensor.data && tensor_real(&fact->tensor, 0) == 0;
}

MatMulParams product_params(const MatMulForm *form, Array left, Array right, Array output) {
    return (MatMulParams){
        .left = matrices_of(left, &form->left_batch, &form->batch, form->rows, form->depth,
                            form->left_transposed),
        .right = matrices_of(right, &form->right_batch, &form->batch, form->depth, form->columns,
                             form->right_transposed),
        .output = output,
        .batches = shape_count(&form->batch),
        .rows = form->rows,
        .depth = form->depth,
        .columns = form->columns,
        .alpha = form->alpha,
        .beta = form->beta,
    };
}

bool run_product(Call *call, const MatMulParams *params) {
    int64_t count = params->batches * params->rows * params->columns;
    if (params->output.element > ELEMENT_BFLOAT)
        return call_each(call, KERNEL_matmul_integers, count, params);
    if (call->tactic == TACTIC_DOTS)
        return call_each(call, KERNEL_matmul_dots, count, params);
    int64_t tiles = params->batches * divide_up(params->rows, MATMUL_TILE) *
                    divide_up(params->columns, MATMUL_TILE);
    return call_blocks(call, KERNEL_matmul_tiles, tiles, (Dim3){MATMUL_TILE, MATMUL_TILE, 1},
                       params);
}

bool multiply_into(Call *call, const Node *node, ValueId bias, Formula activation,
                   const Node *last) {
    MatMulForm form;
    if (!matmul_form(&call->inference, node, &form))
        return false;
    MatMulParams params = product_params(&form, call_input(call, node, 0),
                                         call_input(call, node, 1), call_output(call, last, 0));
    params.bias = operand_of(call, bias, &form.output);
    params.activation = activation;
    params.faults = call->faults;
    if (INJECTED(call->faults, FAULT_MATMUL_BATCH_STRIDE) && node->op == OP_MATMUL &&
        params.right.batch.rank > 1)
        params.right.batch = (Layout){1, {1}, {0}};
    return run_product(call, &params);
}

bool launch_matmul(Call *call, const Node *node) {
    return multiply_into(call, node, node->op == OP_GEMM ? node_input(node, 2) : NO_VALUE,
                         (Formula){FUNCTION_NONE}, node);
}

bool launch_fused_matmul(Call *call, const Chain *chain) {
    const Node *product = chain->nodes[0];
    const Node *add = chain->nodes[1]->op == OP_ADD ? chain->nodes[1] : NULL;
    const Node *last = chain->nodes[chain->length - 1];
    ValueId bias = add ? node_input(add, node_input(add, 0) == node_output(product, 0))
                       : node_input(product, 2);
    Formula activation = last == add ? (Formula){FUNCTION_NONE} : formula_of(call, last);
    if (INJECTED(call->faults, FAULT_CLIP_AFTER_MATMUL_ADD) && add && last->op == OP_CLIP &&
        is_constant_zero(call, node_input(last, 1)))
        activation.function = FUNCTION_RELU;
    if (INJECTED(call->faults, FAULT_FUSED_ADD_OPERAND) && add && bias == node_input(add, 0))
        bias = NO_VALUE;
    return multiply_into(call, product, bias, activation, last);
}

bool fused_matmul_fits(const Call *call, const Chain *chain) {
    const Tensor *product = call_tensor(call, node_output(chain->nodes[0], 0));
    const Tensor *result = call_tensor(call, node_output(chain->nodes[chain->length - 1], 0));
    return dtype_is_float(product->dtype) && shape_equal(&product->shape, &result->shape);
}

bool launch_grouped_matmul(Call *call, const Node *node) {
    const Shape *output = call_output_shape(call, node);
    Shape groups = {1, {call_input_shape(call, node, 1)->dims[0]}};
    MatMulForm form = {groups,
                       groups,
                       groups,
                       1,
                       call_input_shape(call, node, 0)->dims[1],
                       output->dims[2],
                       .right_transposed = node_int(node, "transB", 0) != 0};
    GroupedParams params = {product_params(&form, call_input(call, node, 0),
                                           call_input(call, node, 1), call_output(call, node, 0)),
                            call_input(call, node, 2), output->dims[1]};
    params.product.batches = shape_span(output, 0, 2);
    params.product.bias.array = call_input(call, node, 3);
    return check_indices(call, node_input(node, 2), groups.dims, 1, false) &&
           call_each(call, KERNEL_matmul_grouped, shape_count(output), &params);
}

bool launch_determinant(Call *call, const Node *node) {
    const Shape *input = call_input_shape(call, node, 0);
    DeterminantParams params = {call_scratch(call, DTYPE_FLOAT32, shape_count(input)),
                                call_output(call, node, 0), call_output_count(call, node),
                                input->dims[input->rank - 1]};
    return convert_array(call, call_input(call, node, 0), params.matrices, shape_count(input)) &&
           call_each(call, KERNEL_factor_matrices, params.count, &params);
}
