#include "graph/formats/in_place.h"

#include <string.h>

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5, LENGTH_BYTES = 5 };

/* The fields that lead to the weights: Model.graph, Graph.initializer and Tensor.raw_data. */
static const uint64_t route[] = {7, 5, 9};
enum { RAW_OFFSET = 1000, RAW_SIZE = 1001 };

typedef struct {
    const uint8_t *file;
    Bytes copy; /* its data is NULL while only the size is counted */
} Copier;

static void put(Copier *copier, const void *bytes, size_t size) {
    if (copier->copy.data && size > 0)
        memcpy(copier->copy.data + copier->copy.size, bytes, size);
    copier->copy.size += size;
}

/* A varint may be padded, which lets a length be filled in later. */
static void put_varint(Copier *copier, uint64_t number, int width) {
    for (; width-- > 0; number >>= 7)
        put(copier, &(uint8_t){(uint8_t)((number & 0x7f) | (width > 0 ? 0x80 : 0))}, 1);
}

static void put_fixed(Copier *copier, uint64_t field, uint64_t number) {
    put_varint(copier, field << 3 | WIRE_FIXED64, 2);
    put(copier, &number, sizeof number);
}

static bool get_varint(const uint8_t **at, const uint8_t *end, uint64_t *number) {
    *number = 0;
    for (unsigned shift = 0; shift < 64 && *at < end; shift += 7) {
        *number |= (uint64_t)(**at & 0x7f) << shift;
        if (*(*at)++ < 0x80)
            return true;
    }
    return false;
}

/* Leaves `at` before the field's `size` bytes. */
static bool get_field(const uint8_t **at, const uint8_t *end, uint64_t *key, uint64_t *size) {
    /* No field has the number 0, so a file of zeros ends here. */
    if (!get_varint(at, end, key) || *key >> 3 == 0)
        return false;
    uint64_t type = *key & 7;
    uint64_t number;
    *size = type == WIRE_FIXED64 ? 8 : type == WIRE_FIXED32 ? 4 : 0;
    return (*size > 0 || (type == WIRE_VARINT && get_varint(at, end, &number)) ||
            (type == WIRE_BYTES && get_varint(at, end, size))) &&
           *size <= (uint64_t)(end - *at);
}

static void copy_message(Copier *copier, const uint8_t *at, const uint8_t *end, size_t depth) {
    const uint8_t *field = at;
    for (uint64_t key, size; get_field(&at, end, &key, &size); field = at += size) {
        if (key != (route[depth] << 3 | WIRE_BYTES) || size < LEAST_BYTES_IN_PLACE) {
            put(copier, field, (size_t)(at - field) + size);
        } else if (depth + 1 == COUNT_OF(route)) {
            put_fixed(copier, RAW_OFFSET, (uint64_t)(at - copier->file));
            put_fixed(copier, RAW_SIZE, size);
        } else {
            put_varint(copier, key, 1);
            Copier length = *copier;
            copier->copy.size += LENGTH_BYTES;
            copy_message(copier, at, at + size, depth + 1);
            put_varint(&length, copier->copy.size - length.copy.size - LENGTH_BYTES, LENGTH_BYTES);
        }
    }
    put(copier, field, (size_t)(end - field));
}

bool model_without_weights(Bytes model, Bytes more, Arena *arena, Bytes *rest, Status *status) {
    Copier copier = {model.data};
    copy_message(&copier, model.data, model.data + model.size, 0);
    if (!arena_admit(arena, copier.copy.size + more.size, 1, status))
        return false;
    copier.copy = (Bytes){arena_take(arena, copier.copy.size + more.size), 0};
    copy_message(&copier, model.data, model.data + model.size, 0);
    put(&copier, more.data, more.size);
    *rest = copier.copy;
    return true;
}
