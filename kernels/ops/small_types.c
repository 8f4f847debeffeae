#include "kernels/launchers.h"

Array widened_input(Call *call, const Node *node, size_t position) {
    DType dtype = call_input_dtype(call, node, position);
    Array input = call_input(call, node, position);
    if (!dtype_in(dtype, DTYPES_SMALL_FLOAT))
        return input;
    int64_t count = shape_count(call_input_shape(call, node, position));
    SmallParams params = {input, call_scratch(call, DTYPE_FLOAT32, count), count,
                          small_type_of(dtype)};
    call->failed |= !call_each(call, KERNEL_widen_small, count, &params);
    return params.output;
}

bool narrow_to_output(Call *call, const Node *node, Array input) {
    SmallParams params = {
        input,
        call_output(call, node, 0),
        call_output_count(call, node),
        small_type_of(call_output_dtype(call, node)),
        {node_int(node, "saturate", 1) != 0, (RoundMode)node_choice(node, "round_mode")}};
    return call_each(call, KERNEL_narrow_small, params.count, &params);
}
