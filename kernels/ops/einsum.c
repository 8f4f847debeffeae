#include "graph/ops/einsum.h"
#include "kernels/launchers.h"

_Static_assert((int)MOST_FACTORS == (int)MAX_EINSUM_OPERANDS, "the kernel takes any equation");

bool launch_einsum(Call *call, const Node *node) {
    EinsumForm form;
    if (!einsum_form(&call->inference, node, &form))
        return false;
    EinsumParams params = {form.operands, .output = call_output(call, node, 0),
                           .count = shape_count(&form.output), .terms = shape_count(&form.summed)};
    for (int k = 0; k < form.operands; k++) {
        params.factors[k] = (Operand){call_input(call, node, (size_t)k),
                                      layout_of(&form.output, form.output_strides[k])};
        params.summed[k] = layout_of(&form.summed, form.summed_strides[k]);
    }
    return call_each(call, KERNEL_sum_products, params.count, &params);
}
