#include "fuzz/shrink/tried.h"

#include <xxhash.h>

#include "graph/formats/onnx.h"

uint64_t case_hash(const Case *subject, uint64_t seed, Arena *arena) {
    Bytes model = onnx_write_model(&subject->model, arena);
    uint64_t hash =
        XXH3_64bits_withSeed(model.data, model.size, 2 * seed + subject->states_profile);
    LIST_EACH (lane, subject->lanes) {
        LIST_EACH (input, *lane) {
            size_t shape_bytes = (size_t)input->shape.rank * sizeof *input->shape.dims;
            hash = XXH3_64bits_withSeed(input->shape.dims, shape_bytes, hash);
            if (input->data)
                hash = XXH3_64bits_withSeed(input->data, tensor_bytes(input), hash);
        }
    }
    return hash;
}
