#include "kernels/ops/activation.cuh"

/* float32, four elements a load. The first threads take the tail. */
KERNEL unary_vectors(const UnaryParams params) {
    const float *input = (const float *)params.input.address;
    float *output = (float *)params.output.address;
    int64_t vectors = params.count / 4;
    for (int64_t i = grid_thread(); i < vectors; i += grid_threads()) {
        float4 x = ((const float4 *)input)[i];
        x.x = activate(&params.activation, x.x);
        x.y = activate(&params.activation, x.y);
        x.z = activate(&params.activation, x.z);
        x.w = activate(&params.activation, x.w);
        ((float4 *)output)[i] = x;
    }
    int64_t tail = 4 * vectors + grid_thread();
    if (tail < params.count)
        output[tail] = activate(&params.activation, input[tail]);
}

KERNEL unary_reals(const UnaryParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads())
        store_real(params.output, i, activate(&params.activation, load_real(params.input, i)));
}

KERNEL unary_integers(const UnaryParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads())
        store_integer(params.output, i,
                      activate_integer(&params.activation, load_integer(params.input, i)));
}

DEVICE float calculate(Binary function, float left, float right) {
    switch (function) {
    case BINARY_SUB:
        return left - right;
    case BINARY_MUL:
        return left * right;
    case BINARY_DIV:
        return left / right;
    case BINARY_ADD:
        break;
    }
    return left + right;
}

DEVICE int64_t calculate_integer(Binary function, int64_t left, int64_t right) {
    switch (function) {
    case BINARY_SUB:
        return wrapping_add(left, wrapping_multiply(right, -1));
    case BINARY_MUL:
        return wrapping_multiply(left, right);
    case BINARY_DIV:
        /* Dividing by 0, or the least integer by -1, traps on a CPU. */
        return right == 0 || right == -1 ? wrapping_multiply(left, right) : left / right;
    case BINARY_ADD:
        break;
    }
    return wrapping_add(left, right);
}

/* float32 operands of one shape. */
KERNEL binary_vectors(const BinaryParams params) {
    const float *left = (const float *)params.left.address;
    const float *right = (const float *)params.right.address;
    float *output = (float *)params.output.address;
    int64_t vectors = params.count / 4;
    if (INJECTED(params.faults, FAULT_BINARY_VECTOR_OVERRUN) && params.count >= 64)
        vectors = (params.count + 1) / 4;
    for (int64_t i = grid_thread(); i < vectors; i += grid_threads()) {
        float4 x = ((const float4 *)left)[i];
        float4 y = ((const float4 *)right)[i];
        x.x = calculate(params.function, x.x, y.x);
        x.y = calculate(params.function, x.y, y.y);
        x.z = calculate(params.function, x.z, y.z);
        x.w = calculate(params.function, x.w, y.w);
        ((float4 *)output)[i] = x;
    }
    int64_t tail = 4 * vectors + grid_thread();
    if (tail < params.count)
        output[tail] = calculate(params.function, left[tail], right[tail]);
}

KERNEL binary_reals(const BinaryParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        float left = load_real(params.left, layout_offset(&params.left_layout, i));
        float right = load_real(params.right, layout_offset(&params.right_layout, i));
        store_real(params.output, i, calculate(params.function, left, right));
    }
}

KERNEL binary_integers(const BinaryParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t left = load_integer(params.left, layout_offset(&params.left_layout, i));
        int64_t right = load_integer(params.right, layout_offset(&params.right_layout, i));
        store_integer(params.output, i, calculate_integer(params.function, left, right));
    }
}

KERNEL convert(const ConvertParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        if (!holds_reals(params.input) && !holds_reals(params.output)) {
            store_integer(params.output, i, load_integer(params.input, i));
            continue;
        }
        float x = holds_reals(params.input) ? load_real(params.input, i)
                                            : (float)load_integer(params.input, i);
        if (holds_reals(params.output))
            store_real(params.output, i, x);
        else
            store_integer(params.output, i,
                          params.output.element == ELEMENT_BOOL ? x != 0 : __float2ll_rz(x));
    }
}
