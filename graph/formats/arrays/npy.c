#include "graph/formats/arrays/npy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, VERSION_BYTES = 2, HEADER_ALIGNMENT = 64 };

static const char *const codes[DTYPE_LIMIT] = {
    [DTYPE_FLOAT16] = "f2", [DTYPE_FLOAT32] = "f4", [DTYPE_FLOAT64] = "f8", [DTYPE_BFLOAT16] = "V2",
    [DTYPE_BOOL] = "b1",    [DTYPE_INT8] = "i1",    [DTYPE_INT16] = "i2",   [DTYPE_INT32] = "i4",
    [DTYPE_INT64] = "i8",   [DTYPE_UINT8] = "u1",   [DTYPE_UINT16] = "u2",  [DTYPE_UINT32] = "u4",
    [DTYPE_UINT64] = "u8",
};

bool npy_is(Bytes bytes) {
    return bytes.size >= MAGIC_BYTES && memcmp(bytes.data, magic, MAGIC_BYTES) == 0;
}

/* The header is a Python dictionary. Returns where a key's value starts, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool read_type(const char *text, Tensor *tensor, bool *is_big_endian, Status *status) {
    *is_big_endian = *text == '>';
    const char *code = text + strspn(text, "<>|=");
    size_t length = strcspn(code, "'\"");
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        if (codes[dtype] && length == strlen(codes[dtype]) &&
            strncmp(code, codes[dtype], length) == 0)
            tensor->dtype = dtype;
    return tensor->dtype != DTYPE_NONE ||
           FAIL(status, STATUS_INVALID, "holds the NumPy type %.*s, which is not a plain number",
                (int)(length < 20 ? length : 20), code);
}

static bool read_shape(const char *text, Shape *shape, Status *status) {
    if (*text++ != '(')
        return FAIL(status, STATUS_INVALID, "its .npy header has no shape");
    while (*(text += strspn(text, ", L")) != ')') {
        char *end;
        int64_t extent = strtoll(text, &end, 10);
        if (end == text)
            return FAIL(status, STATUS_INVALID, "its .npy header has a broken shape");
        if (shape->rank == MAX_RANK)
            return FAIL(status, STATUS_INVALID, "its rank is past the limit of %d", MAX_RANK);
        shape->dims[shape->rank++] = extent;
        text = end;
    }
    return shape_check(shape, status);
}

static void unpack(const uint8_t *source, bool is_big_endian, bool is_fortran, Tensor *tensor) {
    size_t width = dtype_info(tensor->dtype)->size;
    Walk walk = {.shape = tensor->shape};
    shape_strides(&tensor->shape, walk.strides[0]);
    for (int axis = 0; is_fortran && axis < tensor->shape.rank; axis++)
        walk.strides[0][axis] = shape_span(&tensor->shape, 0, axis);
    uint8_t *next = tensor->data;
    for (int64_t left = tensor_count(tensor); left > 0; left--, walk_next(&walk))
        for (size_t byte = 0; byte < width; byte++) {
            uint8_t value =
                source[(size_t)walk.offset[0] * width + (is_big_endian ? width - 1 - byte : byte)];
            *next++ = tensor->dtype == DTYPE_BOOL ? value != 0 : value;
        }
}

bool npy_read(Bytes bytes, Arena *arena, Tensor *tensor, Status *status) {
    if (!npy_is(bytes))
        return FAIL(status, STATUS_INVALID, "is not an .npy array");
    size_t start = MAGIC_BYTES + VERSION_BYTES;
    size_t length_bytes =
        bytes.size > start && bytes.data[MAGIC_BYTES] > 1 ? sizeof(uint32_t) : sizeof(uint16_t);
    uint32_t length = 0;
    if (bytes.size >= start + length_bytes)
        memcpy(&length, bytes.data + start, length_bytes);
    start += length_bytes;
    if (bytes.size < start + length)
        return FAIL(status, STATUS_INVALID, "is truncated within its .npy header");
    const char *header =
        arena_format(arena, "%.*s", (int)(length < UINT16_MAX ? length : UINT16_MAX),
                     (const char *)bytes.data + start);
    bool is_big_endian;
    *tensor = (Tensor){0};
    if (!read_type(value_of(header, "descr"), tensor, &is_big_endian, status) ||
        !read_shape(value_of(header, "shape"), &tensor->shape, status))
        return false;
    start += length;
    if (bytes.size - start < tensor_bytes(tensor))
        return FAIL(status, STATUS_INVALID, "is truncated: %s needs %zu bytes, and it holds %zu",
                    tensor_type_text(tensor).text, tensor_bytes(tensor), bytes.size - start);
    if (!arena_admit(arena, tensor_bytes(tensor), 1, status))
        return false;
    *tensor = tensor_new(arena, tensor->dtype, &tensor->shape);
    unpack(bytes.data + start, is_big_endian, *value_of(header, "fortran_order") == 'T', tensor);
    return true;
}

Bytes npy_write(const Tensor *tensor, Arena *arena) {
    const char *extents = "";
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        extents = arena_format(arena, "%s%" PRId64 ",", extents, tensor->shape.dims[axis]);
    const char *header =
        arena_format(arena, "{'descr': '<%s', 'fortran_order': False, 'shape': (%s)}",
                     codes[tensor->dtype], extents);
    size_t start = MAGIC_BYTES + VERSION_BYTES + sizeof(uint16_t);
    size_t end = (start + strlen(header)) / HEADER_ALIGNMENT * HEADER_ALIGNMENT + HEADER_ALIGNMENT;
    uint16_t length = (uint16_t)(end - start);
    Bytes bytes = {arena_zeroed(arena, end + tensor_bytes(tensor)), end + tensor_bytes(tensor)};
    memcpy(bytes.data, magic, MAGIC_BYTES);
    bytes.data[MAGIC_BYTES] = 1;
    memcpy(bytes.data + start - sizeof length, &length, sizeof length);
    memcpy(bytes.data + start, arena_format(arena, "%-*s\n", length - 1, header), length);
    memcpy(bytes.data + end, tensor->data, tensor_bytes(tensor));
    return bytes;
}
