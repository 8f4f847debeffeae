#include "kernels/call.h"

#include <string.h>

_Static_assert((int)LAYOUT_RANK == (int)MAX_RANK, "a layout holds any shape");

enum {
    USUAL_BLOCK_THREADS = 128,
    /* Few enough that tensors of a size worth fuzzing go round the grid-stride loops. */
    MOST_BLOCKS = 256,
};

Element element_of(DType dtype) {
    static const Element elements[DTYPE_LIMIT] = {
        [DTYPE_FLOAT32] = ELEMENT_FLOAT,   [DTYPE_FLOAT16] = ELEMENT_HALF,
        [DTYPE_BFLOAT16] = ELEMENT_BFLOAT, [DTYPE_INT8] = ELEMENT_INT8,
        [DTYPE_INT16] = ELEMENT_INT16,     [DTYPE_INT32] = ELEMENT_INT32,
        [DTYPE_INT64] = ELEMENT_INT64,     [DTYPE_UINT8] = ELEMENT_UINT8,
        [DTYPE_UINT16] = ELEMENT_UINT16,   [DTYPE_UINT32] = ELEMENT_UINT32,
        [DTYPE_BOOL] = ELEMENT_BOOL,       [DTYPE_FLOAT64] = ELEMENT_DOUBLE,
    };
    if (dtype_in(dtype, DTYPES_SMALL))
        return dtype_info(dtype)->lowest < 0 ? ELEMENT_INT8 : ELEMENT_UINT8;
    return elements[dtype];
}

SmallType small_type_of(DType dtype) {
    static const SmallType types[DTYPE_LIMIT] = {
        [DTYPE_FLOAT8_E4M3FN] = {8, 4, SPECIALS_NAN_ON_TOP},
        [DTYPE_FLOAT8_E4M3FNUZ] = {8, 4, SPECIALS_NAN_FOR_MINUS_ZERO},
        [DTYPE_FLOAT8_E5M2] = {8, 5, SPECIALS_IEEE},
        [DTYPE_FLOAT8_E5M2FNUZ] = {8, 5, SPECIALS_NAN_FOR_MINUS_ZERO},
        [DTYPE_FLOAT8_E8M0] = {8, 8, SPECIALS_NAN_ON_TOP},
        [DTYPE_FLOAT6_E2M3] = {6, 2},
        [DTYPE_FLOAT6_E3M2] = {6, 3},
        [DTYPE_FLOAT4_E2M1] = {4, 2},
        [DTYPE_INT4] = {4},
        [DTYPE_UINT4] = {4},
        [DTYPE_INT2] = {2},
        [DTYPE_UINT2] = {2},
    };
    return types[dtype];
}

Array array_of(const Buffer *buffer, DType dtype) {
    return (Array){buffer ? buffer->address : NULL, element_of(dtype)};
}

static Buffer *acquire(Call *call, size_t bytes) {
    if (bytes == 0 || call->failed)
        return NULL;
    Buffer *buffer = pool_acquire(call->pool, bytes, call->inference.status);
    call->failed = !buffer;
    return buffer;
}

static Buffer *acquire_to_write(Call *call, size_t bytes) {
    Buffer *buffer = acquire(call, bytes);
    if (buffer)
        LIST_PUSH(call->inference.arena, call->written, buffer);
    return buffer;
}

static Buffer *upload(Call *call, const Tensor *tensor) {
    Device *device = call->pool->device;
    Buffer *buffer = acquire(call, tensor_bytes(tensor));
    if (buffer && !device->upload(device, buffer->address, tensor->data, tensor_bytes(tensor),
                                  call->inference.status))
        call->failed = true;
    return buffer;
}

Array call_array(Call *call, ValueId id) {
    if (id == NO_VALUE)
        return (Array){NULL};
    const Tensor *tensor = call_tensor(call, id);
    if (!call->buffers[id])
        call->buffers[id] = upload(call, tensor);
    return array_of(call->buffers[id], tensor->dtype);
}

Array call_input(Call *call, const Node *node, size_t position) {
    return call_array(call, node_input(node, position));
}

Array call_output(Call *call, const Node *node, size_t position) {
    ValueId id = node_output(node, position);
    if (id == NO_VALUE)
        return (Array){NULL};
    call->buffers[id] = acquire_to_write(call, tensor_bytes(call_tensor(call, id)));
    return array_of(call->buffers[id], call_tensor(call, id)->dtype);
}

static Array keep_for_step(Call *call, Buffer *buffer, DType dtype) {
    if (buffer)
        LIST_PUSH(call->inference.arena, call->scratch, buffer);
    return array_of(buffer, dtype);
}

Array call_scratch(Call *call, DType dtype, int64_t count) {
    return keep_for_step(call, acquire_to_write(call, (size_t)count * dtype_info(dtype)->size),
                         dtype);
}

Array call_upload(Call *call, const Tensor *tensor) {
    return keep_for_step(call, upload(call, tensor), tensor->dtype);
}

Array call_scalar(Call *call, DType dtype, double value) {
    Tensor scalar = tensor_new(call->inference.arena, dtype, &(Shape){0});
    tensor_set_real(&scalar, 0, value);
    return call_upload(call, &scalar);
}

Array call_output_or_scratch(Call *call, const Node *node, size_t position, DType dtype,
                             int64_t count) {
    return node_output(node, position) != NO_VALUE ? call_output(call, node, position)
                                                   : call_scratch(call, dtype, count);
}

bool call_alias(Call *call, ValueId view, ValueId source) {
    call_array(call, source);
    call->buffers[view] = call->buffers[source];
    if (call->buffers[view])
        call->buffers[view]->users++;
    return !call->failed;
}

bool call_download(Call *call, ValueId id) {
    Tensor *tensor = &call->inference.facts[id].tensor;
    if (tensor->data)
        return true;
    Device *device = call->pool->device;
    tensor->data = arena_take(call->inference.arena, tensor_bytes(tensor));
    return tensor_bytes(tensor) == 0 ||
           device->download(device, tensor->data, call->buffers[id]->address, tensor_bytes(tensor),
                            call->inference.status);
}

const int64_t *call_fetch(Call *call, Array scratch, int64_t count) {
    Device *device = call->pool->device;
    int64_t *numbers = ARENA_NEW(call->inference.arena, int64_t, count);
    return !call->failed && (count == 0 || device->download(device, numbers, scratch.address,
                                                            (size_t)count * sizeof *numbers,
                                                            call->inference.status))
               ? numbers
               : NULL;
}

void call_release(Call *call, ValueId id) {
    if (call->buffers[id])
        call->buffers[id]->users--;
    call->buffers[id] = NULL;
}

void call_end_step(Call *call) {
    LIST_EACH (buffer, call->scratch)
        (*buffer)->users--;
    call->scratch.count = call->written.count = 0;
}

bool call_launch(Call *call, Launch launch) {
    Device *device = call->pool->device;
    launch.name = kernel_names[launch.kernel];
    if (device->activity)
        memcpy(device->activity, launch.name, strlen(launch.name) + 1);
    bool launched = !call->failed && device->launch(device, &launch, call->inference.status);
    if (device->activity)
        device->activity[0] = '\0';
    LIST_EACH (buffer, call->written)
        launched = launched &&
                   pool_check_guards(call->pool, *buffer, launch.kernel, call->inference.status);
    return launched;
}

bool call_blocks(Call *call, KernelId kernel, int64_t tasks, Dim3 block, const void *params) {
    if (tasks == 0)
        return !call->failed;
    Dim3 grid = {(unsigned)(tasks < MOST_BLOCKS ? tasks : MOST_BLOCKS), 1, 1};
    return call_launch(call, (Launch){kernel, grid, block, params});
}

bool call_each(Call *call, KernelId kernel, int64_t items, const void *params) {
    int64_t threads = items < USUAL_BLOCK_THREADS ? divide_up(items, WARP_THREADS) * WARP_THREADS
                                                  : USUAL_BLOCK_THREADS;
    return call_blocks(call, kernel, divide_up(items, USUAL_BLOCK_THREADS),
                       (Dim3){(unsigned)threads, 1, 1}, params);
}

int threads_for_row(int64_t length) {
    const int most_threads = 256;
    const int64_t elements_a_thread = 2;
    if (length < WARP_THREADS / 2)
        return 0;
    int threads = WARP_THREADS;
    while (threads < most_threads && threads * elements_a_thread < length)
        threads *= 2;
    return threads;
}

Dim3 block_for_row(int64_t length) {
    int threads = threads_for_row(length);
    return (Dim3){threads > 0 ? (unsigned)threads : WARP_THREADS, 1, 1};
}

bool call_one_block(Call *call, KernelId kernel, int64_t items, const void *params) {
    return call_blocks(call, kernel, 1, block_for_row(items), params);
}

Layout layout_of(const Shape *shape, const int64_t strides[MAX_RANK]) {
    Layout layout = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->dims[axis];
        if (extent == 1)
            continue;
        if (layout.rank > 0 && layout.strides[layout.rank - 1] == strides[axis] * extent)
            extent *= layout.extents[--layout.rank];
        layout.extents[layout.rank] = extent;
        layout.strides[layout.rank++] = strides[axis];
    }
    return layout.rank > 0 ? layout : (Layout){1, {1}, {0}};
}

Layout layout_broadcast(const Shape *operand, const Shape *full) {
    int64_t strides[MAX_RANK] = {0};
    shape_broadcast_strides(operand, full, strides);
    return layout_of(full, strides);
}
