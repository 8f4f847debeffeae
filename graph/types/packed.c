#include "graph/types/packed.h"

size_t packed_size(const Tensor *tensor) {
    return ((size_t)tensor_count(tensor) * dtype_bits(tensor->dtype) + 7) / 8;
}

void *packed_data(const Tensor *tensor, Arena *arena) {
    unsigned bits = dtype_info(tensor->dtype)->packed_bits;
    if (bits == 0)
        return tensor->data;
    const uint8_t *elements = tensor->data;
    uint8_t *packed = arena_zeroed(arena, packed_size(tensor) + 1);
    for (int64_t i = tensor_count(tensor); i-- > 0;) {
        unsigned window = (elements[i] & ((1U << bits) - 1)) << (i * bits % 8);
        packed[i * bits / 8] |= (uint8_t)window;
        packed[i * bits / 8 + 1] |= (uint8_t)(window >> 8);
    }
    return packed;
}

void tensor_unpack(Tensor *tensor, void *packed, Arena *arena) {
    unsigned bits = dtype_info(tensor->dtype)->packed_bits;
    tensor->data = bits == 0 ? packed : arena_take(arena, tensor_bytes(tensor));
    for (int64_t i = bits == 0 ? 0 : tensor_count(tensor); i-- > 0;)
        ((uint8_t *)tensor->data)[i] =
            (uint8_t)dtype_wrap(tensor->dtype, packed_field(packed, bits, i));
}
