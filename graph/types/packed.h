/* Files and runtimes pack elements of less than a byte, the first in the lowest bits. */
#pragma once

#include "graph/tensor.h"

/* The size of a tensor's data there. */
size_t packed_size(const Tensor *tensor);

/* That data. It is the tensor's own where no packing is needed. */
void *packed_data(const Tensor *tensor, Arena *arena);

/* Gives a tensor its data from such bytes, which it shares where no unpacking is needed. */
void tensor_unpack(Tensor *tensor, void *packed, Arena *arena);

/* Field number `index` of a stream of fields of up to 8 bits. */
static inline unsigned packed_field(const uint8_t *bytes, unsigned bits, int64_t index) {
    const uint8_t *first = bytes + index * bits / 8;
    unsigned shift = (unsigned)(index * bits % 8);
    unsigned window = first[0] | (shift + bits > 8 ? (unsigned)first[1] << 8 : 0);
    return window >> shift & ((1U << bits) - 1);
}
