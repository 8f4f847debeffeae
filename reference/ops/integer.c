/* Products and convolutions of quantized levels. */
#include "graph/ops/integer.h"
#include "reference/ops.h"

static BallTensor centered_factor(Evaluation *evaluation, const Node *node, size_t factor) {
    const BallTensor *input = evaluation_input(evaluation, node, factor);
    const BallTensor *zero_point = evaluation_input(evaluation, node, factor + 2);
    if (!zero_point)
        return *input;
    BallTensor centered =
        ball_tensor_new(evaluation->inference.arena, DTYPE_INT32, input->format, &input->shape);
    Shape shape = parameter_shape(&evaluation->inference, node, factor, factor + 2);
    Walk walk = walk_broadcast(&input->shape, &shape, &shape);
    for (int64_t i = 0, count = shape_count(&input->shape); i < count; i++, walk_next(&walk))
        ball_tensor_set_integer(
            &centered, i, input->integers[i] - zero_point->integers[walk.offset[0]],
            ball_is_decided(input->balls[i]) && ball_is_decided(zero_point->balls[walk.offset[0]]));
    return centered;
}

bool evaluate_matmul_integer(Evaluation *evaluation, const Node *node) {
    if (!evaluation_admit(
            evaluation, (double)shape_count(inference_shape(&evaluation->inference, node, 0)) +
                            (double)shape_count(inference_shape(&evaluation->inference, node, 1))))
        return false;
    BallTensor left = centered_factor(evaluation, node, 0);
    BallTensor right = centered_factor(evaluation, node, 1);
    return multiply_matrices(evaluation, node, &left, &right, NULL);
}

/* An infinite scale gives one thing before the sum and another after it. */
static ValueId finite_input(Unfused *unfused, size_t position) {
    const BallTensor *given = evaluation_input(unfused->outer, unfused->fused, position);
    for (int64_t i = given ? shape_count(&given->shape) : 0; !unfused->failed && i-- > 0;)
        if (!isfinite(given->balls[i].value))
            unfused->failed =
                !INFER_OPEN(&unfused->outer->inference,
                            "the specification leaves open a scale that is not finite");
    return unfused_input(unfused, position);
}

static ValueId parameter(Unfused *unfused, size_t factor, size_t position, DType dtype) {
    return unfused_reshape(
        unfused, unfused_cast(unfused, finite_input(unfused, position), dtype),
        parameter_shape(&unfused->outer->inference, unfused->fused, factor, position));
}

/* A factor less its zero point, and times its scale if it has one. */
static ValueId real_factor(Unfused *unfused, size_t factor, DType dtype) {
    const Quantized *positions = &integer_operands(unfused->fused->op)->factors[factor];
    ValueId real = unfused_cast(unfused, unfused_input(unfused, positions->levels), dtype);
    ValueId zero_point = parameter(unfused, factor, positions->zero_point, dtype);
    ValueId scale = parameter(unfused, factor, positions->scale, dtype);
    if (zero_point != NO_VALUE)
        real = APPLY(unfused, OP_SUB, real, zero_point);
    return scale == NO_VALUE ? real : APPLY(unfused, OP_MUL, real, scale);
}

/* In float64 the error of any sum that fits int32 is far below a half. */
void define_conv_integer(Unfused *unfused) {
    ValueId input = real_factor(unfused, 0, DTYPE_FLOAT64);
    ValueId sums =
        APPLY_INHERITING(unfused, OP_CONV, input, real_factor(unfused, 1, DTYPE_FLOAT64));
    unfused_output(unfused, 0, APPLY(unfused, OP_ROUND, sums));
}

/* The bias joins the products in 32 bits, so one that could overflow there leaves them open. */
static ValueId summable_bias(Unfused *unfused, const IntegerOperands *operands) {
    const BallTensor *bias =
        evaluation_input(unfused->outer, unfused->fused, operands->result.levels);
    if (!bias)
        return NO_VALUE;
    const Shape *weights =
        inference_shape(&unfused->outer->inference, unfused->fused, operands->factors[1].levels);
    BallTensor summable = ball_tensor_new(unfused->arena, bias->dtype, bias->format, &bias->shape);
    for (int64_t i = 0; i < shape_count(&bias->shape); i++) {
        double products = 255.0 * 255 * (double)shape_count(weights) / (double)weights->dims[0];
        ball_tensor_set_integer(&summable, i, bias->integers[i],
                                ball_is_decided(bias->balls[i]) &&
                                    fabs(bias->balls[i].value) + products <= INT32_MAX);
    }
    return unfused_value(unfused, &summable);
}

void define_requantized(Unfused *unfused) {
    const IntegerOperands *operands = integer_operands(unfused->fused->op);
    DType dtype =
        node_input_dtype(unfused->outer->inference.model, unfused->fused, operands->result.scale);
    ValueId left = real_factor(unfused, 0, dtype);
    ValueId right = real_factor(unfused, 1, dtype);
    ValueId bias = unfused_cast(unfused, summable_bias(unfused, operands), dtype);
    if (bias != NO_VALUE) {
        ValueId scale = APPLY(unfused, OP_MUL, unfused_input(unfused, operands->factors[0].scale),
                              unfused_input(unfused, operands->factors[1].scale));
        bias = APPLY(unfused, OP_MUL, bias, scale);
    }
    ValueId result = APPLY_INHERITING(
        unfused, unfused->fused->op == OP_QLINEAR_CONV ? OP_CONV : OP_MATMUL, left, right, bias);
    unfused_output(unfused, 0,
                   APPLY(unfused, OP_QUANTIZE, result,
                         unfused_input(unfused, operands->result.scale),
                         unfused_input(unfused, operands->result.zero_point)));
}

void define_matmul_to_float(Unfused *unfused) {
    DType dtype =
        model_value(unfused->outer->inference.model, node_output(unfused->fused, 0))->dtype;
    ValueId left;
    if (unfused->fused->op == OP_DYNAMIC_MATMUL) {
        Node quantize = UNFUSED_DRAFT(unfused, OP_DYNAMIC_QUANTIZE, unfused_input(unfused, 0));
        ValueId scale = unfused_add_output(unfused, &quantize);
        ValueId zero_point = unfused_add_output(unfused, &quantize);
        left = APPLY(unfused, OP_DEQUANTIZE, unfused_emit(unfused, quantize), scale, zero_point);
    } else {
        left = real_factor(unfused, 0, dtype);
    }
    ValueId product = APPLY(unfused, OP_MATMUL, left, real_factor(unfused, 1, dtype));
    unfused_output(
        unfused, 0,
        unfused_add(unfused, product,
                    unfused_input(unfused, integer_operands(unfused->fused->op)->result.levels)));
}
