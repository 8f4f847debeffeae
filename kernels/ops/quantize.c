#include "graph/ops/quantize.h"
#include "kernels/launchers.h"

static QuantizeParams params_of(Call *call, const Node *node, const QuantizeForm *form,
                                Array output, Array scale, Array zero_point) {
    const DTypeInfo *levels = dtype_info(call_output_dtype(call, node));
    return (QuantizeParams){widened_input(call, node, 0),
                            output,
                            scale,
                            zero_point,
                            call_output_count(call, node),
                            form->lines.length,
                            form->lines.inner,
                            form->block,
                            form->outer_stride,
                            form->block_stride,
                            form->inner_stride,
                            ELEMENT_FLOAT,
                            (float)levels->lowest,
                            (float)levels->highest};
}

bool launch_quantize(Call *call, const Node *node) {
    QuantizeForm form;
    DType precision;
    if (!quantize_form(&call->inference, node, &form) ||
        !node_dtype(node, "precision", call_input_dtype(call, node, 1), &precision,
                    call->inference.status))
        return false;
    bool narrows = dtype_in(call_output_dtype(call, node), DTYPES_SMALL_FLOAT);
    Array output = narrows ? call_scratch(call, DTYPE_FLOAT32, call_output_count(call, node))
                           : call_output(call, node, 0);
    QuantizeParams params = params_of(call, node, &form, output, widened_input(call, node, 1),
                                      widened_input(call, node, 2));
    if (dtype_in(precision, DTYPES_HALF))
        params.precision = element_of(precision);
    return call_each(call,
                     node->op == OP_QUANTIZE ? KERNEL_quantize_elements
                                             : KERNEL_dequantize_elements,
                     params.count, &params) &&
           (!narrows || narrow_to_output(call, node, output));
}

bool choose_levels(Call *call, const QuantizeParams *params) {
    return call_one_block(call, KERNEL_choose_quantization, params->count, params) &&
           call_each(call, KERNEL_quantize_elements, params->count, params);
}

bool launch_dynamic_quantize(Call *call, const Node *node) {
    QuantizeForm whole = {{1, 1, 1}, 1};
    QuantizeParams params = params_of(call, node, &whole, call_output(call, node, 0),
                                      call_output(call, node, 1), call_output(call, node, 2));
    return choose_levels(call, &params);
}
