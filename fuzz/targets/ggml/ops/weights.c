#include "fuzz/targets/ggml/ops/weights.h"

#include <math.h>

/* Shorter rows would be mostly padding. */
enum { SHORTEST_ROW = 16 };

/* What ALLOWS_Q8_BLOCKS assumes of a quantizer: no weight moves by more than half its block's
 * largest. One that does has met weights that its float16 scales cannot hold. */
static bool is_near(const float *weights, const float *rounded, int64_t count, int64_t block) {
    for (int64_t first = 0; first < count; first += block) {
        float largest = 0;
        for (int64_t i = first; i < first + block; i++)
            largest = fmaxf(largest, fabsf(weights[i]));
        for (int64_t i = first; i < first + block; i++)
            if (!(fabsf(weights[i] - rounded[i]) <= largest / 2))
                return false;
    }
    return true;
}

Quantized weights_quantize(Lowering *lowering, const Tensor *weights) {
    const double largest_half = dtype_info(DTYPE_FLOAT16)->largest;
    Arena *arena = lowering->inference.arena;
    Extents extents = extents_of(&weights->shape);
    int64_t length = extents.ne[0];
    if (!weights->data || length < SHORTEST_ROW || tensor_holds_beyond(weights, largest_half))
        return (Quantized){0};
    lowering->features |= MET_WEIGHTS;
    unsigned type = form_in_use(lowering)->weights;
    const TypeTraits *traits = lowering->ggml->get_type_traits(type);
    if (!traits->is_quantized)
        return (Quantized){0};
    int64_t width = extents.ne[0] =
        (length + traits->blck_size - 1) / traits->blck_size * traits->blck_size;
    int64_t rows = tensor_count(weights) / length;
    float *padded = ARENA_NEW(arena, float, rows *width);
    float *rounded = ARENA_NEW(arena, float, rows *width);
    for (int64_t i = 0; i < rows * length; i++)
        padded[i / length * width + i % length] = (float)tensor_real(weights, i);
    void *blocks =
        arena_zeroed(arena, (size_t)(rows * width / traits->blck_size) * traits->type_size);
    lowering->ggml->quantize_chunk(type, padded, blocks, 0, rows, width, NULL);
    traits->to_float(blocks, rounded, rows * width);
    if (!is_near(padded, rounded, rows * width, traits->blck_size))
        return (Quantized){0};
    bool adds_up = true;
    for (int64_t i = 0; i < rows * width; i++) {
        float weight = padded[i];
        padded[i] -= rounded[i];
        float sum = rounded[i] + padded[i];
        adds_up &= sum == weight && !signbit(sum) == !signbit(weight) &&
                   fpclassify(padded[i]) != FP_SUBNORMAL;
    }
    return (Quantized){leaf_of_bytes(lowering, type, extents, blocks),
                       leaf_of_bytes(lowering, TYPE_F32, extents, padded), adds_up};
}

Tensor weights_transposed(const Tensor *weights, Arena *arena) {
    int last = weights->shape.rank - 1;
    int64_t rows = weights->shape.dims[last - 1];
    int64_t columns = weights->shape.dims[last];
    Tensor turned = tensor_new(arena, weights->dtype, &weights->shape);
    turned.shape.dims[last - 1] = columns;
    turned.shape.dims[last] = rows;
    for (int64_t i = 0, count = tensor_count(weights); i < count; i++)
        tensor_copy_element(&turned,
                            i - i % (rows * columns) + i % columns * rows + i / columns % rows,
                            weights, i);
    return turned;
}

Operand *row_numbers(Lowering *lowering, size_t position, int64_t length, int64_t copies) {
    const Tensor *given = inference_input(&lowering->inference, lowering->node, position);
    int64_t count = tensor_count(given);
    int32_t *numbers = ARENA_NEW(lowering->inference.arena, int32_t, count * copies);
    for (int64_t i = 0; i < count * copies; i++) {
        int64_t number = tensor_integer(given, i % count);
        if (number < -length || number >= length)
            return refuse(lowering, "an index is out of range");
        numbers[i] = (int32_t)(number < 0 ? number + length : number);
    }
    return leaf_of_bytes(lowering, TYPE_I32, (Extents){{count, copies, 1, 1}}, numbers);
}
