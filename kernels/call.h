/* One run of an engine, as a launcher sees it: shapes, device memory and launches. */
#pragma once

#include "graph/infer.h"
#include "kernels/buffers.h"

typedef struct {
    Inference inference; /* this run's shapes, and the contents that the host has */
    const Inference *opt;
    const Node **producers;
    FaultSet faults;
    size_t run;        /* how many the engine has made before */
    bool *last_branch; /* by the ValueId of an If's condition; lasts from run to run */
    int tactic;        /* what the operator's `tune` chose at the profile's opt */
    BufferPool *pool;
    Buffer **buffers; /* by ValueId; NULL for a value that is not on the device */
    LIST(Buffer *) scratch;
    LIST(Buffer *) written; /* the outputs and scratch of the step, whose guard bands are checked */

    /* Set, with the inference's status, when memory fails. Launchers need not look: the next
     * launch fails instead. */
    bool failed;
} Call;

/* A value's type and shape in this run. */
static inline const Tensor *call_tensor(const Call *call, ValueId id) {
    return &call->inference.facts[id].tensor;
}

static inline const Shape *call_input_shape(const Call *call, const Node *node, size_t position) {
    return inference_shape(&call->inference, node, position);
}

/* The shape of a node's first output. */
static inline const Shape *call_output_shape(const Call *call, const Node *node) {
    return &call_tensor(call, node_output(node, 0))->shape;
}

/* Whether that output has a float type. */
static inline bool call_gives_reals(const Call *call, const Node *node) {
    return dtype_is_float(call_tensor(call, node_output(node, 0))->dtype);
}

static inline DType call_input_dtype(const Call *call, const Node *node, size_t position) {
    return node_input_dtype(call->inference.model, node, position);
}

static inline DType call_output_dtype(const Call *call, const Node *node) {
    return call_tensor(call, node_output(node, 0))->dtype;
}

/* The elements of a node's first output. */
static inline int64_t call_output_count(const Call *call, const Node *node) {
    return tensor_count(call_tensor(call, node_output(node, 0)));
}

/* The kernels' name for a type that they have. */
Element element_of(DType dtype);

SmallType small_type_of(DType dtype);

/* A buffer, which may be NULL, as the kernels see it. */
Array array_of(const Buffer *buffer, DType dtype);

/* A value on the device, uploaded if only the host has it. NO_VALUE and empty tensors have no
 * address. */
Array call_array(Call *call, ValueId id);

/* The same for a node's input. */
Array call_input(Call *call, const Node *node, size_t position);

/* Memory for a node's output, if it has that one. */
Array call_output(Call *call, const Node *node, size_t position);

/* Memory that lasts until call_end_step. */
Array call_scratch(Call *call, DType dtype, int64_t count);

/* The same, filled with a tensor of the host's. */
Array call_upload(Call *call, const Tensor *tensor);

/* The same for one number. */
Array call_scalar(Call *call, DType dtype, double value);

/* An output, or scratch of its type in its place if the node leaves it out. */
Array call_output_or_scratch(Call *call, const Node *node, size_t position, DType dtype,
                             int64_t count);

/* Makes `view` share the memory of `source`. */
bool call_alias(Call *call, ValueId view, ValueId source);

/* Brings a value's contents to the host, if they are not there. */
bool call_download(Call *call, ValueId id);

/* Brings `count` elements of int64 scratch to the host. NULL on failure. */
const int64_t *call_fetch(Call *call, Array scratch, int64_t count);

/* Lets go of a value's memory. */
void call_release(Call *call, ValueId id);

/* Lets go of the scratch memory. */
void call_end_step(Call *call);

/* Launches a grid-stride kernel over `items`. Nothing is launched for 0. */
bool call_each(Call *call, KernelId kernel, int64_t items, const void *params);

/* Launches with any grid. */
bool call_launch(Call *call, Launch launch);

/* Launches a kernel whose blocks stride over `tasks`. */
bool call_blocks(Call *call, KernelId kernel, int64_t tasks, Dim3 block, const void *params);

/* Launches one block of whole warps, to share `items`. */
bool call_one_block(Call *call, KernelId kernel, int64_t items, const void *params);

/* A block of whole warps, to share a row of `length`. */
Dim3 block_for_row(int64_t length);

/* The threads of a block that shares a row of `length`, or 0 to give each thread a row. */
int threads_for_row(int64_t length);

/* A layout with axes of extent 1 dropped, and neighbours merged where their strides allow. */
Layout layout_of(const Shape *shape, const int64_t strides[MAX_RANK]);

/* The layout that reads `operand` as if it had the shape `full`. */
Layout layout_broadcast(const Shape *operand, const Shape *full);

/* The layout of `count` adjacent elements. */
static inline Layout layout_dense(int64_t count) {
    return (Layout){1, {count}, {1}};
}

static inline int64_t divide_up(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}
