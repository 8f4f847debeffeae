#include "graph/ops/integer.h"
#include "kernels/launchers.h"

/* A scale or a zero point, read for each element of `full`. */
static Operand parameter_of(Call *call, const Node *node, size_t factor, size_t position,
                            const Shape *full) {
    Shape shape = parameter_shape(&call->inference, node, factor, position);
    return (Operand){widened_input(call, node, position), layout_broadcast(&shape, full)};
}

static bool requantize(Call *call, const Node *node, RescaleParams params) {
    const Quantized *result = &integer_operands(node->op)->result;
    DType dtype = call_output_dtype(call, node);
    bool narrows = dtype_in(dtype, DTYPES_SMALL_FLOAT);
    params.count = call_output_count(call, node);
    params.output =
        narrows ? call_scratch(call, DTYPE_FLOAT32, params.count) : call_output(call, node, 0);
    params.step = call_input(call, node, result->scale);
    params.zero_point = call_input(call, node, result->zero_point);
    params.lowest = (float)dtype_info(dtype)->lowest;
    params.highest = (float)dtype_info(dtype)->highest;
    return call_each(call, KERNEL_rescale_sums, params.count, &params) &&
           (!narrows || narrow_to_output(call, node, params.output));
}

static Operand zero_point_of(Call *call, const Node *node, size_t factor) {
    const Quantized *positions = &integer_operands(node->op)->factors[factor];
    return parameter_of(call, node, factor, positions->zero_point,
                        call_input_shape(call, node, positions->levels));
}

/* A factor with a small float on either side is centered in float32 first. */
static Array centered_reals(Call *call, const Node *node, size_t factor) {
    size_t position = integer_operands(node->op)->factors[factor].levels;
    const Shape *shape = call_input_shape(call, node, position);
    int64_t count = shape_count(shape);
    Operand zero_point = zero_point_of(call, node, factor);
    int64_t points = shape_count(call_input_shape(call, node, position + 2));
    Array reals = call_scratch(call, DTYPE_FLOAT32, count);
    Array real_points = call_scratch(call, DTYPE_FLOAT32, points);
    MapParams centering = {{reals, layout_dense(count)},
                           reals,
                           .link_count = 1,
                           .links = {{{FUNCTION_SUB}, {real_points, zero_point.layout}}}};
    call->failed |= !convert_array(call, widened_input(call, node, position), reals, count) ||
                    !convert_array(call, zero_point.array, real_points, points) ||
                    (count > 0 && !map_links(call, &centering, shape));
    return reals;
}

static bool quantize_left(Call *call, const Node *node, Matrices *left, Operand *scale) {
    int64_t count = shape_count(call_input_shape(call, node, 0));
    QuantizeParams params = {left->array,
                             call_scratch(call, DTYPE_UINT8, count),
                             call_scratch(call, DTYPE_FLOAT32, 1),
                             call_scratch(call, DTYPE_UINT8, 1),
                             count,
                             1,
                             1,
                             1,
                             .highest = UINT8_MAX};
    left->array = params.output;
    left->zero_point = operand_repeating(params.zero_point);
    *scale = operand_repeating(params.scale);
    return choose_levels(call, &params);
}

bool launch_integer_matmul(Call *call, const Node *node) {
    const IntegerOperands *operands = integer_operands(node->op);
    MatMulForm form;
    if (!integer_matmul_form(&call->inference, node, &form))
        return false;
    size_t right = operands->factors[1].levels;
    bool is_scaled = operands->factors[1].scale != NO_OPERAND;
    bool in_reals = dtype_in(call_input_dtype(call, node, 0), DTYPES_SMALL_FLOAT) ||
                    dtype_in(call_input_dtype(call, node, right), DTYPES_SMALL_FLOAT);
    Array sums = is_scaled ? call_scratch(call, in_reals ? DTYPE_FLOAT32 : DTYPE_INT64,
                                          shape_count(&form.output))
                           : call_output(call, node, 0);
    MatMulParams params = product_params(
        &form, in_reals ? centered_reals(call, node, 0) : call_input(call, node, 0),
        in_reals ? centered_reals(call, node, 1) : call_input(call, node, right), sums);
    params.left.zero_point = zero_point_of(call, node, 0);
    params.right.zero_point = zero_point_of(call, node, 1);
    RescaleParams rescale = {
        sums, .bias = operand_of(call, node_input(node, operands->result.levels), &form.output)};
    if ((node->op == OP_DYNAMIC_MATMUL &&
         !quantize_left(call, node, &params.left, &rescale.scales[0])) ||
        !run_product(call, &params))
        return false;
    if (!is_scaled)
        return true;
    Shape full = form.batch;
    full.dims[full.rank++] = form.rows;
    full.dims[full.rank++] = form.columns;
    for (size_t factor = node->op == OP_DYNAMIC_MATMUL; factor < 2; factor++)
        rescale.scales[factor] =
            parameter_of(call, node, factor, operands->factors[factor].scale, &full);
    return requantize(call, node, rescale);
}

bool launch_integer_conv(Call *call, const Node *node) {
    const IntegerOperands *operands = integer_operands(node->op);
    const Quantized *filters = &operands->factors[1];
    WindowForm form;
    if (!window_form(&call->inference, node, &form))
        return false;
    bool is_scaled = filters->scale != NO_OPERAND;
    Array sums = is_scaled ? call_scratch(call, DTYPE_INT64, shape_count(&form.output))
                           : call_output(call, node, 0);
    IntegerConvolutionParams params = {
        {windows_of(call, node, sums, &form), false, call_input(call, node, filters->levels),
         call_input(call, node, operands->result.levels), form.features, form.groups,
         form.channels / form.groups},
        call_input(call, node, operands->factors[0].zero_point),
        operand_of(call, node_input(node, filters->zero_point), &(Shape){1, {form.features}})};
    if (!call_each(call, KERNEL_convolve_integers, params.convolution.windows.count, &params))
        return false;
    if (!is_scaled)
        return true;
    Shape planes = {3, {form.batch, form.features, params.convolution.windows.output_plane}};
    Shape by_feature = {2, {shape_count(call_input_shape(call, node, filters->scale)), 1}};
    return requantize(call, node,
                      (RescaleParams){sums, .scales = {operand_repeating(call_input(
                                                           call, node, operands->factors[0].scale)),
                                                       {call_input(call, node, filters->scale),
                                                        layout_broadcast(&by_feature, &planes)}}});
}
