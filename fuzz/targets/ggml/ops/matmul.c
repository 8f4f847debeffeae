#include "graph/ops/matmul.h"

#include <sys/param.h>

#include "fuzz/targets/ggml/ops/ops.h"
#include "fuzz/targets/ggml/ops/weights.h"

/* With `picks`, each row meets only the matrices that those name. */
static Operand *multiply_picked(Lowering *lowering, Operand *weights, Operand *rows,
                                Operand *picks) {
    bool is_in_halves = form_in_use(lowering)->weights == TYPE_F16 && weights->type != TYPE_BF16;
    lowering->features |= MET_PRODUCT | (picks ? MET_EXPERTS : 0);
    weights = fit(lowering, is_in_halves ? converted(lowering, weights, TYPE_F16) : weights,
                  TAKES_ANY_ROWS | TAKES_HALVES);
    rows = fit(lowering, rows, TAKES_ANY_ROWS);
    if (picks)
        return GGML(mul_mat_id, weights, rows, picks);
    Operand *product = GGML(mul_mat, weights, rows);
    if (!is_in_halves)
        lowering->ggml->mul_mat_set_prec(product, SUMS_IN_F32);
    return product;
}

Operand *multiply(Lowering *lowering, Operand *weights, Operand *rows) {
    return multiply_picked(lowering, weights, rows, NULL);
}

/* Multiplies by the second input. ggml wants its summed axis innermost. */
static Operand *apply_weights(Lowering *lowering, bool sums_rows, Operand *rows, Operand *picks) {
    Tensor weights = *inference_input(&lowering->inference, lowering->node, 1);
    if (weights.data && !sums_rows)
        weights = weights_transposed(&weights, lowering->inference.arena);
    Quantized quantized = weights_quantize(lowering, &weights);
    if (!quantized.levels) {
        Operand *plain = sums_rows      ? input_of(lowering, 1)
                         : weights.data ? leaf_of(lowering, &weights)
                                        : swapped(lowering, input_of(lowering, 1), 0);
        /* ggml_mul_mat_id cannot be told to sum float16 weights in float32. */
        if (picks && plain->type == TYPE_F16 && form_in_use(lowering)->weights != TYPE_F16)
            plain = converted(lowering, plain, TYPE_F32);
        return multiply_picked(lowering, plain, rows, picks);
    }
    int64_t padding = quantized.levels->ne[0] - rows->ne[0];
    if (padding > 0)
        rows = GGML(pad, fit(lowering, rows, TAKES_DENSE), (int)padding, 0, 0, 0);
    return GGML(add, multiply_picked(lowering, quantized.levels, rows, picks),
                multiply_picked(lowering, quantized.remainder, rows, picks));
}

static Operand *scaled(Lowering *lowering, Operand *operand, float factor) {
    return factor == 1 ? fit(lowering, operand, TAKES_ANY_ROWS)
                       : GGML(scale, fit(lowering, operand, TAKES_DENSE), factor);
}

/* Only the weights broadcast by themselves. */
Operand *lower_matmul(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const Shape *right = input_shape(lowering, 1);
    MatMulForm form;
    if (input_shape(lowering, 0)->rank > AXES || right->rank > AXES)
        return refuse(lowering, "ggml has four axes");
    if (!matmul_form(&lowering->inference, lowering->node, &form))
        return NULL;
    Operand *rows =
        form.left_transposed ? swapped(lowering, input_of(lowering, 0), 0) : input_of(lowering, 0);
    Extents all = own_extents(rows);
    for (int axis = 2; axis < AXES; axis++)
        all.ne[axis] = MAX(all.ne[axis], extents_of(right).ne[axis]);
    Operand *product = apply_weights(lowering, form.right_transposed || right->rank == 1,
                                     repeated(lowering, rows, all), NULL);
    product = scaled(lowering, product, form.alpha);
    return node_input(lowering->node, 2) == NO_VALUE
               ? product
               : GGML(add, product, scaled(lowering, input_of(lowering, 2), form.beta));
}

static bool picks_one_twice(const Tensor *picks) {
    int64_t each = picks->shape.dims[1];
    for (int64_t i = 0; i < tensor_count(picks); i++)
        for (int64_t earlier = i - i % each; earlier < i; earlier++)
            if (tensor_integer(picks, earlier) == tensor_integer(picks, i))
                return true;
    return false;
}

Operand *lower_grouped_matmul(Lowering *lowering, const LoweredOp *op) {
    const Node *node = lowering->node;
    const Tensor *given = inference_input(&lowering->inference, node, 2);
    int64_t tokens = given->shape.dims[0];
    if (picks_one_twice(given))
        return refuse(lowering, "ggml gives a token each expert at most once");
    Operand *picks = row_numbers(lowering, 2, input_shape(lowering, 1)->dims[0], 1);
    if (!picks)
        return NULL;
    Operand *rows = reshaped(lowering, input_of(lowering, 0),
                             (Extents){{input_shape(lowering, 0)->dims[1], 1, tokens, 1}});
    Operand *product = apply_weights(lowering, node_int(node, "transB", 0), rows,
                                     reshaped(lowering, picks, extents_of(&given->shape)));
    if (node_input(node, 3) == NO_VALUE)
        return product;
    Operand *biases = GGML(get_rows, fit(lowering, input_of(lowering, 3), op->takes), picks);
    return GGML(add, product, reshaped(lowering, biases, own_extents(product)));
}
