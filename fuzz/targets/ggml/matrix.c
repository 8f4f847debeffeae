/* Matrix products, and the operators on images. */
#include "fuzz/targets/ggml/lowering.h"

static Operand *transposed(const Lowering *lowering, Operand *matrix) {
    return ggml_cont(lowering->context, ggml_transpose(lowering->context, matrix));
}

static int64_t larger(int64_t first, int64_t second) {
    return first > second ? first : second;
}

/* Both have the summed axis innermost, and only `columns` broadcasts by itself. */
static Operand *multiply(const Lowering *lowering, Operand *rows, Operand *columns) {
    rows = ggml_repeat_4d(lowering->context, rows, rows->ne[0], rows->ne[1],
                          larger(rows->ne[2], columns->ne[2]), larger(rows->ne[3], columns->ne[3]));
    Operand *product = ggml_mul_mat(lowering->context, columns, rows);
    ggml_mul_mat_set_prec(product, GGML_PREC_F32);
    return product;
}

Operand *lower_matmul(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const OpsieveTensor *inputs = lowering->node->inputs;
    if (inputs[0].rank > GGML_MAX_DIMS || inputs[1].rank > GGML_MAX_DIMS)
        return refuse(lowering, "ggml has four axes");
    Operand *right = input_of(lowering, 1);
    return multiply(lowering, input_of(lowering, 0),
                    inputs[1].rank == 1 ? right : transposed(lowering, right));
}

Operand *lower_gemm(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const OpsieveNode *node = lowering->node;
    struct ggml_context *context = lowering->context;
    Operand *left = input_of(lowering, 0);
    Operand *right = input_of(lowering, 1);
    Operand *product =
        multiply(lowering, opsieve_int(node, "transA", 0) ? transposed(lowering, left) : left,
                 opsieve_int(node, "transB", 0) ? right : transposed(lowering, right));
    product = ggml_scale(context, product, opsieve_float(node, "alpha", 1));
    return opsieve_input(node, 2) ? ggml_add(context, product,
                                             ggml_scale(context, input_of(lowering, 2),
                                                        opsieve_float(node, "beta", 1)))
                                  : product;
}

static int listed(const OpsieveNode *node, const char *name, int position, int fallback) {
    const OpsieveAttribute *list = opsieve_attribute(node, name);
    return list ? (int)((const int64_t *)list->tensor.data)[position] : fallback;
}

static bool has_text(const OpsieveNode *node, const char *name, const char *text,
                     const char *fallback) {
    const OpsieveAttribute *attribute = opsieve_attribute(node, name);
    return strcmp(attribute ? attribute->text : fallback, text) == 0;
}

static bool is_plain_window(const OpsieveNode *node) {
    return node->inputs[0].rank == GGML_MAX_DIMS &&
           has_text(node, "auto_pad", "NOTSET", "NOTSET") &&
           listed(node, "pads", 0, 0) == listed(node, "pads", 2, 0) &&
           listed(node, "pads", 1, 0) == listed(node, "pads", 3, 0);
}

Operand *lower_conv(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const OpsieveNode *node = lowering->node;
    if (!is_plain_window(node) || opsieve_int(node, "group", 1) != 1)
        return refuse(lowering, "ggml convolves two axes, in one group, padded alike at both ends");
    Operand *result =
        ggml_conv_2d_direct(lowering->context, input_of(lowering, 1), input_of(lowering, 0),
                            listed(node, "strides", 1, 1), listed(node, "strides", 0, 1),
                            listed(node, "pads", 1, 0), listed(node, "pads", 0, 0),
                            listed(node, "dilations", 1, 1), listed(node, "dilations", 0, 1));
    return opsieve_input(node, 2)
               ? ggml_add(lowering->context, result,
                          input_as(lowering, 2, 1, 1, node->inputs[2].shape[0], 1))
               : result;
}

Operand *lower_pool(Lowering *lowering, const LoweredOp *op) {
    const OpsieveNode *node = lowering->node;
    bool averages = strcmp(op->name, "AveragePool") == 0;
    if (!is_plain_window(node) || opsieve_int(node, "ceil_mode", 0) ||
        listed(node, "dilations", 0, 1) != 1 || listed(node, "dilations", 1, 1) != 1)
        return refuse(lowering, "ggml pools two axes, undilated, padded alike at both ends");
    if (averages && !opsieve_int(node, "count_include_pad", 0) &&
        listed(node, "pads", 0, 0) + listed(node, "pads", 1, 0) > 0)
        return refuse(lowering, "ggml counts the padding");
    return ggml_pool_2d(lowering->context, input_of(lowering, 0),
                        averages ? GGML_OP_POOL_AVG : GGML_OP_POOL_MAX,
                        listed(node, "kernel_shape", 1, 1), listed(node, "kernel_shape", 0, 1),
                        listed(node, "strides", 1, 1), listed(node, "strides", 0, 1),
                        (float)listed(node, "pads", 1, 0), (float)listed(node, "pads", 0, 0));
}

/* ggml's mode for a Resize, or -1. Its filters span the two inner axes. */
static int scale_mode(const OpsieveNode *node) {
    const char *mapping = "coordinate_transformation_mode";
    const OpsieveTensor *input = &node->inputs[0];
    const OpsieveTensor *output = &node->outputs[0];
    if (has_text(node, "mode", "nearest", "nearest"))
        return has_text(node, mapping, "asymmetric", "") &&
                       has_text(node, "nearest_mode", "floor", "")
                   ? GGML_SCALE_MODE_NEAREST
                   : -1;
    bool aligns = has_text(node, mapping, "align_corners", "");
    for (int axis = 0; axis < input->rank; axis++) {
        bool is_outer = axis < input->rank - 2;
        if (input->shape[axis] != output->shape[axis] &&
            (is_outer || (aligns && output->shape[axis] == 1)))
            return -1;
    }
    if ((!aligns && !has_text(node, mapping, "half_pixel", "half_pixel")) ||
        opsieve_int(node, "antialias", 0) || opsieve_int(node, "exclude_outside", 0) ||
        opsieve_float(node, "cubic_coeff_a", -0.75F) != -0.75F)
        return -1;
    return (has_text(node, "mode", "cubic", "") ? GGML_SCALE_MODE_BICUBIC
                                                : GGML_SCALE_MODE_BILINEAR) |
           (aligns ? GGML_SCALE_FLAG_ALIGN_CORNERS : 0);
}

Operand *lower_resize(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const OpsieveNode *node = lowering->node;
    const OpsieveTensor *output = &node->outputs[0];
    if (output->rank > GGML_MAX_DIMS || !opsieve_input(node, 3) || node->inputs[3].bytes == 0 ||
        !has_text(node, "keep_aspect_ratio_policy", "stretch", "stretch") || scale_mode(node) < 0)
        return refuse(lowering, "ggml resizes to given sizes, in a few modes");
    int64_t extents[GGML_MAX_DIMS] = {1, 1, 1, 1};
    for (int axis = 0; axis < output->rank; axis++)
        extents[output->rank - 1 - axis] = output->shape[axis];
    return ggml_interpolate(lowering->context, input_of(lowering, 0), extents[0], extents[1],
                            extents[2], extents[3], (uint32_t)scale_mode(node));
}
