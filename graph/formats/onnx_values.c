#include "graph/formats/onnx_values.h"

#include "graph/types/sequence.h"

/* What a SequenceProto or an OptionalProto holds. */
enum { HOLDS_TENSOR = 1, HOLDS_SEQUENCE = 3 };

static bool read_declared_shape(const Wire__Shape *message, Arena *arena, Status *status,
                                Declaration *declared) {
    if (message->n_dim > MAX_RANK)
        return FAIL(status, STATUS_INVALID, "rank %zu is past the limit of %d", message->n_dim,
                    MAX_RANK);
    declared->has_shape = true;
    declared->shape.rank = (int)message->n_dim;
    for (size_t axis = 0; axis < message->n_dim; axis++) {
        const Wire__Dimension *dimension = message->dim[axis];
        bool fixed = dimension->has_dim_value && dimension->dim_value >= 0;
        declared->shape.dims[axis] = fixed ? dimension->dim_value : DYNAMIC_EXTENT;
        declared->is_minus_one[axis] = dimension->has_dim_value && !fixed;
        if (!fixed && dimension->dim_param.len > 0 &&
            !wire_read_text(dimension->dim_param, arena, &declared->symbols[axis], status))
            return false;
    }
    return true;
}

/* Goes into a container of a type, if it is one. */
static bool enter(const Wire__ContainerType *container, Container kind, Arena *arena,
                  const Wire__Type **type, Declaration *declared, Status *status) {
    if (!container)
        return true;
    declared->container |= kind;
    *type = wire_unpack(&wire__type__descriptor,
                        (Bytes){container->elem_type.data, container->elem_type.len},
                        "an ONNX model", arena, status);
    return *type != NULL;
}

bool wire_read_type(const Wire__Type *type, Arena *arena, const Declaration **declared,
                    Status *status) {
    *declared = NULL;
    Declaration read = {0};
    if (!type)
        return true;
    if (!enter(type->optional_type, CONTAINER_OPTIONAL, arena, &type, &read, status) ||
        !enter(type->sequence_type, CONTAINER_SEQUENCE, arena, &type, &read, status))
        return false;
    const Wire__TensorType *tensor = type->tensor_type;
    if (type->sequence_type || type->optional_type || type->has_map_type || type->has_opaque_type ||
        type->has_sparse_tensor_type)
        read = (Declaration){DTYPE_OPAQUE};
    else if (!tensor)
        return true;
    else if (!wire_read_dtype(tensor->elem_type, &read.dtype, status) ||
             (tensor->shape && !read_declared_shape(tensor->shape, arena, status, &read)))
        return false;
    *declared = KEEP(arena, read);
    return true;
}

static Wire__Shape *write_shape(const Declaration *declared, Arena *arena) {
    Wire__Shape shape = WIRE__SHAPE__INIT;
    shape.n_dim = (size_t)declared->shape.rank;
    shape.dim = ARENA_NEW(arena, Wire__Dimension *, shape.n_dim);
    for (size_t axis = 0; axis < shape.n_dim; axis++) {
        Wire__Dimension dimension = WIRE__DIMENSION__INIT;
        dimension.dim_value = declared->shape.dims[axis];
        dimension.has_dim_value =
            dimension.dim_value != DYNAMIC_EXTENT || declared->is_minus_one[axis];
        dimension.has_dim_param = !dimension.has_dim_value && declared->symbols[axis];
        if (dimension.has_dim_param)
            dimension.dim_param = wire_text(declared->symbols[axis]);
        shape.dim[axis] = KEEP(arena, dimension);
    }
    return KEEP(arena, shape);
}

static Wire__ContainerType *containing(const Wire__Type *type, Arena *arena) {
    Bytes packed = wire_pack(&type->base, arena);
    Wire__ContainerType container = WIRE__CONTAINER_TYPE__INIT;
    container.has_elem_type = true;
    container.elem_type = (ProtobufCBinaryData){packed.size, packed.data};
    return KEEP(arena, container);
}

Wire__Type *wire_type(const Declaration *declared, Arena *arena) {
    if (declared->dtype == DTYPE_NONE || declared->dtype == DTYPE_OPAQUE)
        return NULL;
    Wire__TensorType tensor = WIRE__TENSOR_TYPE__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = (int32_t)declared->dtype;
    tensor.shape = declared->has_shape ? write_shape(declared, arena) : NULL;
    Wire__Type type = WIRE__TYPE__INIT;
    type.tensor_type = KEEP(arena, tensor);
    if (declared->container & CONTAINER_SEQUENCE)
        type = (Wire__Type){type.base, .sequence_type = containing(&type, arena)};
    if (declared->container & CONTAINER_OPTIONAL)
        type = (Wire__Type){type.base, .optional_type = containing(&type, arena)};
    return KEEP(arena, type);
}

/* An index is a row-major offset, or one coordinate an axis. Gives -1 outside the shape. */
static int64_t sparse_place(const Tensor *indices, int64_t entry, const Shape *shape) {
    Shape bounds = indices->shape.rank == 1 ? (Shape){1, {shape_count(shape)}} : *shape;
    int64_t place = 0;
    for (int axis = 0; axis < bounds.rank; axis++) {
        int64_t index = tensor_integer(indices, entry * bounds.rank + axis);
        if (index < 0 || index >= bounds.dims[axis])
            return -1;
        place = place * bounds.dims[axis] + index;
    }
    return place;
}

bool tensor_densify(const Wire__SparseTensor *message, const Tensor *values, const Tensor *indices,
                    Arena *arena, Tensor *dense, Status *status) {
    Wire__Tensor type = {
        .n_dims = message->n_dims, .dims = message->dims, .data_type = (int32_t)values->dtype};
    if (!wire_read_tensor_type(&type, dense, status) ||
        !arena_admit(arena, tensor_bytes(dense), 1, status))
        return false;
    if (!dtype_in(dense->dtype, DTYPES_ALL))
        return true;
    int64_t count = tensor_count(values);
    Shape listed = {indices->shape.rank == 1 ? 1 : 2, {count, dense->shape.rank}};
    if (count > 0 &&
        (!dtype_in(indices->dtype, DTYPES_INTEGER) || !shape_equal(&indices->shape, &listed)))
        return FAIL(status, STATUS_INVALID, "its indices, %s, do not fit its values, %s",
                    tensor_type_text(indices).text, tensor_type_text(values).text);
    *dense = tensor_new(arena, dense->dtype, &dense->shape);
    for (int64_t entry = 0; entry < count; entry++) {
        int64_t place = sparse_place(indices, entry, &dense->shape);
        if (place < 0)
            return FAIL(status, STATUS_INVALID, "one of its indices lies outside %s",
                        shape_text(&dense->shape).text);
        tensor_copy_element(dense, place, values, entry);
    }
    return true;
}

static bool read_sequence(const Wire__Sequence *message, DType declared, Arena *arena,
                          Tensor *sequence, Status *status) {
    TensorList parts = {ARENA_NEW(arena, Tensor, message->n_tensor_values),
                        message->n_tensor_values};
    for (size_t i = 0; i < parts.count; i++)
        if (!wire_read_tensor(message->tensor_values[i], arena, &parts.items[i], status))
            return false;
    return sequence_join(parts.count > 0 ? parts.items[0].dtype : declared, &parts, arena, sequence,
                         status);
}

bool onnx_read_value(Bytes bytes, const Value *value, Arena *arena, Tensor *tensor,
                     const char **name, Status *status) {
    const Declaration *declared = value->declared;
    DType dtype = value->dtype || !declared ? value->dtype : declared->dtype;
    Container container = value->container || !declared ? value->container : declared->container;
    *name = "";
    *tensor = (Tensor){dtype};
    if (dtype == DTYPE_OPAQUE)
        return true;
    if (container == CONTAINER_NONE)
        return onnx_read_tensor(bytes, arena, tensor, name, status);
    if (container == CONTAINER_SEQUENCE) {
        const Wire__Sequence *sequence =
            wire_unpack(&wire__sequence__descriptor, bytes, "an ONNX sequence", arena, status);
        return sequence && read_sequence(sequence, dtype, arena, tensor, status);
    }
    const Wire__Optional *optional =
        wire_unpack(&wire__optional__descriptor, bytes, "an ONNX optional", arena, status);
    if (!optional)
        return false;
    *tensor = tensor_new(arena, dtype, (Shape[]){shape_absent()});
    if (optional->tensor_value)
        return wire_read_tensor(optional->tensor_value, arena, tensor, status);
    return !optional->sequence_value ||
           read_sequence(optional->sequence_value, dtype, arena, tensor, status);
}

static Wire__Sequence *write_sequence(const Tensor *sequence, const char *name, Arena *arena) {
    TensorList parts = sequence_parts(sequence, arena);
    Wire__Sequence message = WIRE__SEQUENCE__INIT;
    message.has_name = message.has_elem_type = true;
    message.name = wire_text(name);
    message.elem_type = HOLDS_TENSOR;
    message.tensor_values = ARENA_NEW(arena, Wire__Tensor *, parts.count);
    LIST_EACH (part, parts)
        message.tensor_values[message.n_tensor_values++] = wire_tensor(part, NULL, arena);
    return KEEP(arena, message);
}

Bytes onnx_write_value(const Tensor *tensor, const Value *value, Arena *arena) {
    bool is_absent = shape_is_absent(&tensor->shape);
    Wire__Sequence *sequence =
        tensor->shape.parts && !is_absent ? write_sequence(tensor, value->name, arena) : NULL;
    if (!is_absent && !(value->container & CONTAINER_OPTIONAL))
        return sequence ? wire_pack(&sequence->base, arena)
                        : onnx_write_tensor(tensor, value->name, arena);
    Wire__Optional message = WIRE__OPTIONAL__INIT;
    message.has_name = true;
    message.name = wire_text(value->name);
    message.has_elem_type = !is_absent;
    message.elem_type = sequence ? HOLDS_SEQUENCE : HOLDS_TENSOR;
    message.sequence_value = sequence;
    message.tensor_value = tensor->shape.parts ? NULL : wire_tensor(tensor, NULL, arena);
    return wire_pack(&message.base, arena);
}
