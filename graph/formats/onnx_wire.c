#include "graph/formats/onnx_wire.h"
#include "graph/types/packed.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "raw_data is used as it lies");

typedef struct {
    Arena *arena;
    Status *status;
    bool refused;
} Allocation;

/* A few bytes on the wire can stand for a large struct, so each piece is held to the limit. */
static void *allocate(void *context, size_t size) {
    Allocation *allocation = context;
    if (arena_admit(allocation->arena, size, 1, allocation->status))
        return arena_take(allocation->arena, size);
    allocation->refused = true;
    return NULL;
}

static void leave_to_arena(void *context, void *pointer) {
    (void)context;
    (void)pointer;
}

void *wire_unpack(const ProtobufCMessageDescriptor *descriptor, Bytes bytes, const char *what,
                  Arena *arena, Status *status) {
    Allocation allocation = {arena, status, false};
    ProtobufCAllocator allocator = {allocate, leave_to_arena, &allocation};
    void *message = protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
    if (!message && !allocation.refused)
        status_set(status, STATUS_INVALID, "truncated, or not %s: the protobuf encoding is broken",
                   what);
    return message;
}

Bytes wire_pack(const ProtobufCMessage *message, Arena *arena) {
    uint8_t *data = arena_take(arena, protobuf_c_message_get_packed_size(message));
    return (Bytes){data, protobuf_c_message_pack(message, data)};
}

bool wire_read_text(ProtobufCBinaryData bytes, Arena *arena, const char **text, Status *status) {
    char *copy = arena_zeroed(arena, bytes.len + 1);
    if (bytes.len > 0)
        memcpy(copy, bytes.data, bytes.len);
    *text = copy;
    return strlen(copy) == bytes.len ||
           FAIL(status, STATUS_INVALID, "the name that starts \"%s\" holds a NUL", copy);
}

ProtobufCBinaryData wire_text(const char *text) {
    return (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
}

bool wire_read_dtype(int32_t number, DType *dtype, Status *status) {
    if (number < 0 || number >= DTYPE_LIMIT)
        return FAIL(status, STATUS_INVALID, "%d is not an element type", number);
    *dtype = (DType)number;
    return true;
}

/* A repeated field of elements, each at least as wide as the tensor's own. */
typedef struct {
    const void *items;
    size_t count;
    size_t item_size;
} TypedData;

static TypedData typed_data(const Wire__Tensor *message, DType dtype) {
    if (dtype == DTYPE_FLOAT32)
        return (TypedData){message->float_data, message->n_float_data, sizeof(float)};
    if (dtype == DTYPE_FLOAT64)
        return (TypedData){message->double_data, message->n_double_data, sizeof(double)};
    if (dtype == DTYPE_INT64)
        return (TypedData){message->int64_data, message->n_int64_data, sizeof(int64_t)};
    if (dtype == DTYPE_UINT32 || dtype == DTYPE_UINT64)
        return (TypedData){message->uint64_data, message->n_uint64_data, sizeof(uint64_t)};
    return (TypedData){message->int32_data, message->n_int32_data, sizeof(int32_t)};
}

static bool read_typed_data(const Wire__Tensor *message, Arena *arena, Tensor *tensor,
                            Status *status) {
    TypedData typed = typed_data(message, tensor->dtype);
    size_t count = typed.count;
    /* An entry holds a byte of 4-bit or 2-bit elements, but only one of 6 bits. */
    bool is_packed = dtype_bits(tensor->dtype) <= 4;
    size_t needed = is_packed ? packed_size(tensor) : (size_t)tensor_count(tensor);
    if (count != needed)
        return FAIL(status, STATUS_INVALID,
                    "has the wrong size: %s needs %zu elements, and it holds %zu",
                    tensor_type_text(tensor).text, needed, count);
    *tensor = tensor_new(arena, tensor->dtype, &tensor->shape);
    size_t size = dtype_info(tensor->dtype)->size;
    for (size_t i = 0; i < count; i++) {
        if (tensor->dtype == DTYPE_BOOL)
            tensor_set_integer(tensor, (int64_t)i, message->int32_data[i]);
        else
            memcpy((char *)tensor->data + i * size, (const char *)typed.items + i * typed.item_size,
                   size);
    }
    if (is_packed)
        tensor_unpack(tensor, tensor->data, arena);
    return true;
}

bool wire_read_tensor_type(const Wire__Tensor *message, Tensor *tensor, Status *status) {
    *tensor = (Tensor){0};
    if (!wire_read_dtype(message->data_type, &tensor->dtype, status))
        return false;
    if (tensor->dtype == DTYPE_NONE)
        return FAIL(status, STATUS_INVALID, "has no element type");
    if (message->n_dims > MAX_RANK)
        return FAIL(status, STATUS_INVALID, "rank %zu is past the limit of %d", message->n_dims,
                    MAX_RANK);
    for (size_t axis = 0; axis < message->n_dims; axis++)
        tensor->shape.dims[tensor->shape.rank++] = message->dims[axis];
    return shape_check(&tensor->shape, status);
}

bool wire_read_tensor(const Wire__Tensor *message, Arena *arena, Tensor *tensor, Status *status) {
    if (!wire_read_tensor_type(message, tensor, status))
        return false;
    if (message->data_location != 0)
        return FAIL(status, STATUS_UNSUPPORTED,
                    "only a model's own tensors may have external data");
    if (!dtype_in(tensor->dtype, DTYPES_ALL))
        return true;
    if (message->raw_data.len == 0)
        return read_typed_data(message, arena, tensor, status);
    if (message->raw_data.len != packed_size(tensor))
        return FAIL(status, STATUS_INVALID,
                    "has the wrong size: %s needs %zu bytes, and it holds %zu",
                    tensor_type_text(tensor).text, packed_size(tensor), message->raw_data.len);
    if (dtype_info(tensor->dtype)->packed_bits &&
        !arena_admit(arena, tensor_bytes(tensor), 1, status))
        return false;
    tensor_unpack(tensor, message->raw_data.data, arena);
    return true;
}

Wire__Tensor *wire_tensor(const Tensor *tensor, const char *name, Arena *arena) {
    Wire__Tensor message = WIRE__TENSOR__INIT;
    message.n_dims = (size_t)tensor->shape.rank;
    message.dims = arena_copy(arena, tensor->shape.dims, message.n_dims * sizeof *message.dims);
    message.has_data_type = true;
    message.data_type = (int32_t)tensor->dtype;
    message.has_name = name != NULL;
    message.name = wire_text(name ? name : "");
    message.has_raw_data = true;
    message.raw_data = (ProtobufCBinaryData){packed_size(tensor), packed_data(tensor, arena)};
    return arena_copy(arena, &message, sizeof message);
}

bool onnx_read_tensor(Bytes bytes, Arena *arena, Tensor *tensor, const char **name,
                      Status *status) {
    const Wire__Tensor *message =
        wire_unpack(&wire__tensor__descriptor, bytes, "an ONNX tensor", arena, status);
    return message && wire_read_text(message->name, arena, name, status) &&
           wire_read_tensor(message, arena, tensor, status);
}

Bytes onnx_write_tensor(const Tensor *tensor, const char *name, Arena *arena) {
    return wire_pack(&wire_tensor(tensor, name, arena)->base, arena);
}
