#include "fuzz/targets/ggml/lowering.h"

#include <math.h>

Operand *refuse(const Lowering *lowering, const char *why) {
    opsieve_unsupported(lowering->node, why);
    return NULL;
}

/* An operand that ggml cannot hold gets a stand-in, and the message stops the node. */
Operand *input_as(Lowering *lowering, size_t position, int64_t first, int64_t second, int64_t third,
                  int64_t fourth) {
    const OpsieveTensor *source = &lowering->node->inputs[position];
    if (source->dtype != OPSIEVE_FLOAT32 && source->dtype != OPSIEVE_FLOAT16)
        refuse(lowering, "ggml computes only floats");
    Operand *leaf = ggml_new_tensor_4d(
        lowering->context, source->dtype == OPSIEVE_FLOAT16 ? GGML_TYPE_F16 : GGML_TYPE_F32, first,
        second, third, fourth);
    lowering->sources[lowering->leaf_count] = source;
    lowering->leaves[lowering->leaf_count++] = leaf;
    return ggml_cast(lowering->context, leaf, GGML_TYPE_F32);
}

static int64_t extent_of(const OpsieveTensor *tensor, int from_inside) {
    return from_inside < tensor->rank ? tensor->shape[tensor->rank - 1 - from_inside] : 1;
}

Operand *input_of(Lowering *lowering, size_t position) {
    const OpsieveTensor *source = &lowering->node->inputs[position];
    return input_as(lowering, position, extent_of(source, 0), extent_of(source, 1),
                    extent_of(source, 2), opsieve_span(source, 0, source->rank - 3));
}

int64_t axis_of(const Lowering *lowering, int64_t fallback) {
    int64_t axis = opsieve_int(lowering->node, "axis", fallback);
    return axis < 0 ? axis + lowering->node->inputs[0].rank : axis;
}

/* An input as [outer, the axes from `first` to before `end`, inner]. */
static Operand *input_around(Lowering *lowering, size_t position, int64_t first, int64_t end) {
    const OpsieveTensor *source = &lowering->node->inputs[position];
    return input_as(lowering, position, opsieve_span(source, end, source->rank),
                    opsieve_span(source, first, end), opsieve_span(source, 0, first), 1);
}

/* ggml works along rows, so the middle axis is turned inwards and back. */
static Operand *along_axes(Lowering *lowering, const LoweredOp *op, int64_t first, int64_t end) {
    struct ggml_context *context = lowering->context;
    Operand *rows =
        ggml_cont(context, ggml_transpose(context, input_around(lowering, 0, first, end)));
    return ggml_cont(context, ggml_transpose(context, op->unary(context, rows)));
}

static Operand *lower_same(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    return input_of(lowering, 0);
}

static Operand *lower_unary(Lowering *lowering, const LoweredOp *op) {
    return op->unary(lowering->context, input_of(lowering, 0));
}

static Operand *lower_leaky_relu(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    return ggml_leaky_relu(lowering->context, input_of(lowering, 0),
                           opsieve_float(lowering->node, "alpha", 0.01F), false);
}

/* ggml's have no alpha. */
static Operand *lower_unit_alpha(Lowering *lowering, const LoweredOp *op) {
    return opsieve_float(lowering->node, "alpha", 1) == 1
               ? lower_unary(lowering, op)
               : refuse(lowering, "ggml has only an alpha of 1");
}

/* On the CPU, ggml_gelu reads a float16 table by design, so it is no float32 Gelu. */
static Operand *lower_gelu(Lowering *lowering, const LoweredOp *op) {
    const OpsieveAttribute *form = opsieve_attribute(lowering->node, "approximate");
    return form && strcmp(form->text, "tanh") == 0
               ? refuse(lowering, "ggml has the tanh form only in float16")
               : lower_unary(lowering, op);
}

static Operand *expand(Lowering *lowering, Operand *operand) {
    const OpsieveTensor *output = &lowering->node->outputs[0];
    if (output->rank > GGML_MAX_DIMS)
        return refuse(lowering, "ggml has four axes");
    return ggml_repeat_4d(lowering->context, operand, extent_of(output, 0), extent_of(output, 1),
                          extent_of(output, 2), extent_of(output, 3));
}

static Operand *lower_repeat(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    return expand(lowering, input_of(lowering, 0));
}

/* Only the right operand broadcasts by itself. */
static Operand *lower_binary(Lowering *lowering, const LoweredOp *op) {
    Operand *left = expand(lowering, input_of(lowering, 0));
    return left ? op->binary(lowering->context, left, input_of(lowering, 1)) : NULL;
}

static float bound_of(const OpsieveNode *node, size_t position, const char *name, float fallback) {
    const OpsieveTensor *bound = opsieve_input(node, position);
    if (!bound)
        return opsieve_float(node, name, fallback);
    return bound->dtype == OPSIEVE_FLOAT16 ? ggml_fp16_to_fp32(*(const ggml_fp16_t *)bound->data)
                                           : *(const float *)bound->data;
}

static Operand *lower_clip(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    float low = bound_of(lowering->node, 1, "min", -INFINITY);
    float high = bound_of(lowering->node, 2, "max", INFINITY);
    /* With its min above its max, ONNX's gives the max. */
    return ggml_clamp(lowering->context, input_of(lowering, 0), low > high ? high : low, high);
}

static Operand *lower_softmax(Lowering *lowering, const LoweredOp *op) {
    bool flattens = lowering->node->opset < 13;
    int64_t axis = axis_of(lowering, flattens ? 1 : -1);
    return along_axes(lowering, op, axis, flattens ? lowering->node->inputs[0].rank : axis + 1);
}

static Operand *lower_reduction(Lowering *lowering, const LoweredOp *op) {
    const OpsieveNode *node = lowering->node;
    const OpsieveAttribute *attribute = opsieve_attribute(node, "axes");
    const OpsieveTensor *axes = attribute ? &attribute->tensor : opsieve_input(node, 1);
    int64_t count = axes ? opsieve_span(axes, 0, axes->rank) : 0;
    int64_t rank = node->inputs[0].rank;
    if (count == 0)
        return opsieve_int(node, "noop_with_empty_axes", 0) ? input_of(lowering, 0)
                                                            : along_axes(lowering, op, 0, rank);
    int64_t first = rank;
    int64_t last = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t axis = (((const int64_t *)axes->data)[i] + rank) % rank;
        first = axis < first ? axis : first;
        last = axis > last ? axis : last;
    }
    return last - first + 1 == count ? along_axes(lowering, op, first, last + 1)
                                     : refuse(lowering, "ggml reduces only adjacent axes");
}

static Operand *lower_global_mean(Lowering *lowering, const LoweredOp *op) {
    return along_axes(lowering, op, 2, lowering->node->inputs[0].rank);
}

/* ggml_group_norm takes the channels from ne[2], so [N,C,...] must become ne = [...,1,C,N]. */
static Operand *lower_group_norm(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const OpsieveNode *node = lowering->node;
    const OpsieveTensor *x = &node->inputs[0];
    struct ggml_context *context = lowering->context;
    int64_t inner = opsieve_span(x, 2, x->rank);
    int64_t scales = node->inputs[1].shape[0];
    Operand *operand =
        lowering->leaves_out_reshape && x->rank == 3 && strcmp(node->op, "GroupNormalization") == 0
            ? input_of(lowering, 0)
            : input_as(lowering, 0, inner, 1, x->shape[1], x->shape[0]);
    Operand *result =
        ggml_group_norm(context, operand, (int)opsieve_int(node, "num_groups", x->shape[1]),
                        opsieve_float(node, "epsilon", 1e-5F));
    result = ggml_reshape_3d(context, result, inner * x->shape[1] / scales, scales, x->shape[0]);
    return ggml_add(context, ggml_mul(context, result, input_as(lowering, 1, 1, scales, 1, 1)),
                    input_as(lowering, 2, 1, scales, 1, 1));
}

static Operand *lower_layer_norm(Lowering *lowering, const LoweredOp *op) {
    const OpsieveNode *node = lowering->node;
    const OpsieveTensor *x = &node->inputs[0];
    struct ggml_context *context = lowering->context;
    if (x->rank > GGML_MAX_DIMS)
        return refuse(lowering, "ggml has four axes");
    int64_t axis = axis_of(lowering, -1);
    Operand *rows =
        input_as(lowering, 0, opsieve_span(x, axis, x->rank), opsieve_span(x, 0, axis), 1, 1);
    float epsilon = opsieve_float(node, "epsilon", 1e-5F);
    Operand *result = strcmp(op->name, "RMSNormalization") == 0
                          ? ggml_rms_norm(context, rows, epsilon)
                          : ggml_norm(context, rows, epsilon);
    result = ggml_reshape_4d(context, result, extent_of(x, 0), extent_of(x, 1), extent_of(x, 2),
                             extent_of(x, 3));
    result = ggml_mul(context, result, input_of(lowering, 1));
    return opsieve_input(node, 2) ? ggml_add(context, result, input_of(lowering, 2)) : result;
}

static Operand *lower_transpose(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    int rank = lowering->node->inputs[0].rank;
    if (rank > GGML_MAX_DIMS)
        return refuse(lowering, "ggml has four axes");
    const OpsieveAttribute *order = opsieve_attribute(lowering->node, "perm");
    /* ggml asks where each axis goes, and ONNX where each comes from. */
    int goes_to[GGML_MAX_DIMS] = {0, 1, 2, 3};
    for (int axis = 0; axis < rank; axis++) {
        int64_t from =
            order ? (((const int64_t *)order->tensor.data)[axis] + rank) % rank : rank - 1 - axis;
        goes_to[rank - 1 - from] = rank - 1 - axis;
    }
    return ggml_cont(lowering->context,
                     ggml_permute(lowering->context, input_of(lowering, 0), goes_to[0], goes_to[1],
                                  goes_to[2], goes_to[3]));
}

static Operand *lower_concat(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    int64_t axis = axis_of(lowering, 0);
    Operand *result = input_around(lowering, 0, axis, axis + 1);
    for (size_t i = 1; i < lowering->node->input_count; i++)
        if (lowering->node->inputs[i].bytes > 0)
            result = ggml_concat(lowering->context, result,
                                 input_around(lowering, i, axis, axis + 1), 1);
    return result;
}

/* ggml_round is left out: it takes ties away from zero, which is not ONNX's Round. */
const LoweredOp lowered_ops[] = {
    {"Add", lower_binary, .binary = ggml_add},
    {"Sub", lower_binary, .binary = ggml_sub},
    {"Mul", lower_binary, .binary = ggml_mul},
    {"Div", lower_binary, .binary = ggml_div},
    {"Abs", lower_unary, ggml_abs},
    {"Neg", lower_unary, ggml_neg},
    {"Sign", lower_unary, ggml_sgn},
    {"Sqrt", lower_unary, ggml_sqrt},
    {"Exp", lower_unary, ggml_exp},
    {"Log", lower_unary, ggml_log},
    {"Sin", lower_unary, ggml_sin},
    {"Cos", lower_unary, ggml_cos},
    {"Floor", lower_unary, ggml_floor},
    {"Ceil", lower_unary, ggml_ceil},
    {"Relu", lower_unary, ggml_relu},
    {"Sigmoid", lower_unary, ggml_sigmoid},
    {"Tanh", lower_unary, ggml_tanh},
    {"HardSwish", lower_unary, ggml_hardswish},
    {"Softplus", lower_unary, ggml_softplus},
    {"Elu", lower_unit_alpha, ggml_elu},
    {"Swish", lower_unit_alpha, ggml_silu},
    {"Gelu", lower_gelu, ggml_gelu_erf},
    {"LeakyRelu", lower_leaky_relu},
    {"Clip", lower_clip},
    {"Softmax", lower_softmax, ggml_soft_max},
    {"ReduceSum", lower_reduction, ggml_sum_rows},
    {"ReduceMean", lower_reduction, ggml_mean},
    {"GlobalAveragePool", lower_global_mean, ggml_mean},
    {"GroupNormalization", lower_group_norm},
    {"InstanceNormalization", lower_group_norm},
    {"LayerNormalization", lower_layer_norm},
    {"RMSNormalization", lower_layer_norm},
    {"MatMul", lower_matmul},
    {"Gemm", lower_gemm},
    {"Conv", lower_conv},
    {"MaxPool", lower_pool},
    {"AveragePool", lower_pool},
    {"Resize", lower_resize},
    {"Cast", lower_same},
    {"Reshape", lower_same},
    {"Flatten", lower_same},
    {"Squeeze", lower_same},
    {"Unsqueeze", lower_same},
    {"Expand", lower_repeat},
    {"Tile", lower_repeat},
    {"Transpose", lower_transpose},
    {"Concat", lower_concat},
    {NULL},
};
