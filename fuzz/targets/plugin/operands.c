#include "fuzz/targets/plugin/operands.h"

enum { GUARD_BYTES = 256, ROW_PADDING = 3 };

static OpsieveTensor describe(const Tensor *tensor, int layout) {
    OpsieveTensor operand = {tensor->data, 0, (int32_t)tensor->dtype, tensor->shape.rank};
    int64_t stride = 1;
    int64_t last = 0;
    for (int step = 0; step < operand.rank; step++) {
        int axis = layout == LAYOUT_REVERSED ? step : operand.rank - 1 - step;
        operand.shape[axis] = tensor->shape.dims[axis];
        operand.strides[axis] = stride;
        last += (operand.shape[axis] - 1) * stride;
        stride =
            stride * operand.shape[axis] + (layout == LAYOUT_PADDED && step == 0 ? ROW_PADDING : 0);
    }
    operand.bytes =
        tensor_count(tensor) > 0 ? (size_t)(last + 1) * dtype_info(tensor->dtype)->size : 0;
    return operand;
}

OpsieveTensor operand_view(const Tensor *tensor) {
    return describe(tensor, LAYOUT_DENSE);
}

static uint8_t pattern_at(size_t offset) {
    return (uint8_t)(UNWRITTEN_PATTERN >> (offset % 2 * 8));
}

/* The simulator sees a stray access itself. */
static size_t guard_bytes(const Placement *placement) {
    return placement->simulator ? 0 : GUARD_BYTES;
}

static Walk walk_over(const OpsieveTensor *operand, const Tensor *tensor) {
    Walk walk = {.shape = tensor->shape};
    memcpy(walk.strides[0], operand->strides, sizeof operand->strides);
    return walk;
}

OpsieveTensor operand_place(const Placement *placement, const Tensor *tensor) {
    OpsieveTensor operand = describe(tensor, placement->layout);
    size_t size = operand.bytes + 2 * guard_bytes(placement);
    uint8_t *memory = placement->simulator
                          ? placement->simulator->allocate(size, tensor->data != NULL)
                          : arena_take(placement->arena, size);
    for (size_t offset = 0; offset < size; offset++)
        memory[offset] = pattern_at(offset);
    operand.data = memory + guard_bytes(placement);
    Tensor placed = {tensor->dtype, .data = operand.data};
    Walk walk = walk_over(&operand, tensor);
    int64_t count = tensor->data ? tensor_count(tensor) : 0;
    for (int64_t i = 0; i < count; i++, walk_next(&walk))
        tensor_copy_element(&placed, walk.offset[0], tensor, i);
    return operand;
}

bool operand_collect(const Placement *placement, const OpsieveTensor *operand, Tensor *tensor) {
    *tensor = tensor_new(placement->arena, tensor->dtype, &tensor->shape);
    Tensor placed = {tensor->dtype, .data = operand->data};
    uint8_t *bytes = operand->data;
    size_t width = dtype_info(tensor->dtype)->size;
    Walk walk = walk_over(operand, tensor);
    int64_t count = tensor_count(tensor);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        tensor_copy_element(tensor, i, &placed, walk.offset[0]);
        for (size_t at = (size_t)walk.offset[0] * width; at < (size_t)(walk.offset[0] + 1) * width;
             at++)
            bytes[at] = pattern_at(at);
    }
    bytes -= guard_bytes(placement);
    for (size_t offset = 0; offset < operand->bytes + 2 * guard_bytes(placement); offset++)
        if (bytes[offset] != pattern_at(offset))
            return false;
    return true;
}
