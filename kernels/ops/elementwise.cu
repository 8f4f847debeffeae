#include "kernels/ops/integers.cuh"

DEVICE float follow_link(const Link *link, float value, float other) {
    return apply_formula(&link->formula, link->other_is_first ? other : value,
                         link->other_is_first ? value : other);
}

/* The exponent's parity gives the sign, and a float would lose it. */
DEVICE float raise_to_integer(float base, int64_t exponent) {
    float magnitude = (float)pow((double)fabsf(base), (double)exponent);
    return exponent % 2 != 0 ? copysignf(magnitude, base) : magnitude;
}

DEVICE int64_t raise_to_real(int64_t base, float exponent) {
    return exponent == truncf(exponent) ? integer_power(base, __float2ll_rz(exponent))
                                        : __double2ll_rz(pow((double)base, (double)exponent));
}

/* Only Pow has an operand of another kind than its first. */
DEVICE void map_real(const MapParams *params, int64_t index) {
    float value = load_operand(&params->input, index);
    for (int k = 0; k < params->link_count; k++) {
        const Link *link = &params->links[k];
        if (!link->other.array.address)
            value = apply_formula(&link->formula, value, 0);
        else if (holds_reals(link->other.array))
            value = follow_link(link, value, load_operand(&link->other, index));
        else
            value = raise_to_integer(value, load_integer_operand(&link->other, index));
    }
    store_number(params->output, index, value);
}

DEVICE double double_at(Array array, int64_t index, double fallback) {
    return array.address ? ((const double *)array.address)[index] : fallback;
}

DEVICE double apply_double(const Formula *formula, double x, double y) {
    if (formula->function == FUNCTION_CLIP) {
        double low = double_at(formula->low, 0, formula->first);
        double high = double_at(formula->high, 0, formula->second);
        x = x < low ? low : x;
        return x > high ? high : x;
    }
    if (formula->function == FUNCTION_RELU)
        return x < 0 ? 0 : x;
    if (formula->function == FUNCTION_MUL)
        return x * y;
    if (formula->function == FUNCTION_DIV)
        return x / y;
    return formula->function == FUNCTION_SUB ? x - y : x + y;
}

/* The four operations, Relu and Clip are all that the engine has in float64. */
KERNEL map_doubles(const MapParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        double value = double_at(params.input.array, layout_offset(&params.input.layout, i), 0);
        for (int k = 0; k < params.link_count; k++) {
            const Link *link = &params.links[k];
            double other = double_at(link->other.array, layout_offset(&link->other.layout, i), 0);
            value = link->other_is_first ? apply_double(&link->formula, other, value)
                                         : apply_double(&link->formula, value, other);
        }
        ((double *)params.output.address)[i] = value;
    }
}

KERNEL map_reals(const MapParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads())
        map_real(&params, i);
}

/* float32 arrays of one shape, four elements a load. The first threads take the tail. */
KERNEL map_vectors(const MapParams params) {
    int64_t vectors = params.count / 4;
    if (INJECTED(params.faults, FAULT_BINARY_VECTOR_OVERRUN) && params.count >= 64)
        vectors = (params.count + 1) / 4;
    for (int64_t i = grid_thread(); i < vectors; i += grid_threads()) {
        float4 value = ((const float4 *)params.input.array.address)[i];
        for (int k = 0; k < params.link_count; k++) {
            const Link *link = &params.links[k];
            float4 other =
                link->other.array.address ? ((const float4 *)link->other.array.address)[i] : value;
            value.x = follow_link(link, value.x, other.x);
            value.y = follow_link(link, value.y, other.y);
            value.z = follow_link(link, value.z, other.z);
            value.w = follow_link(link, value.w, other.w);
        }
        ((float4 *)params.output.address)[i] = value;
    }
    if (4 * vectors + grid_thread() < params.count)
        map_real(&params, 4 * vectors + grid_thread());
}

KERNEL map_integers(const MapParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t value = load_integer_operand(&params.input, i);
        for (int k = 0; k < params.link_count; k++) {
            const Operand *other = &params.links[k].other;
            if (other->array.address && holds_reals(other->array))
                value = raise_to_real(value, load_operand(other, i));
            else
                value = apply_integer_formula(&params.links[k].formula, value,
                                              other->array.address ? load_integer_operand(other, i)
                                                                   : 0);
        }
        store_integer(params.output, i, value);
    }
}

KERNEL select_elements(const SelectParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads())
        store_integer(
            params.output, i,
            load_integer_operand(&params.choices[load_integer_operand(&params.condition, i)], i));
}

/* Rounds to odd, so that rounding again to 16 bits gives what one rounding would. */
DEVICE float integer_to_odd_float(int64_t value) {
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    float scale = value < 0 ? -1 : 1;
    for (; magnitude >> 24; scale *= 2)
        magnitude = magnitude >> 1 | (magnitude & 1);
    return (float)magnitude * scale;
}

KERNEL convert(const ConvertParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        if (holds_reals(params.input) || params.output.element == ELEMENT_FLOAT)
            store_number(params.output, i, load_number(params.input, i));
        else if (holds_reals(params.output))
            store_real(params.output, i, integer_to_odd_float(load_integer(params.input, i)));
        else
            store_integer(params.output, i, load_integer(params.input, i));
    }
}
