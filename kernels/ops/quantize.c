#include "graph/ops/quantize.h"
#include "kernels/launchers.h"

static QuantizeParams params_of(Call *call, const Node *node, const QuantizeForm *form, Array scale,
                                Array zero_point) {
    const DTypeInfo *levels = dtype_info(call_tensor(call, node_output(node, 0))->dtype);
    return (QuantizeParams){call_input(call, node, 0),
                            call_output(call, node, 0),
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
        !node_dtype(node, "precision", call_tensor(call, node_input(node, 1))->dtype, &precision,
                    call->inference.status))
        return false;
    QuantizeParams params =
        params_of(call, node, &form, call_input(call, node, 1), call_input(call, node, 2));
    if (dtype_in(precision, DTYPES_HALF))
        params.precision = element_of(precision);
    return call_each(
        call, node->op == OP_QUANTIZE ? KERNEL_quantize_elements : KERNEL_dequantize_elements,
        params.count, &params);
}

bool launch_dynamic_quantize(Call *call, const Node *node) {
    QuantizeForm whole = {{1, 1, 1}, 1};
    QuantizeParams params =
        params_of(call, node, &whole, call_output(call, node, 1), call_output(call, node, 2));
    int threads = threads_for_row(params.count);
    return call_blocks(call, KERNEL_choose_quantization, 1,
                       (Dim3){threads > 0 ? (unsigned)threads : WARP_THREADS, 1, 1}, &params) &&
           call_each(call, KERNEL_quantize_elements, params.count, &params);
}
