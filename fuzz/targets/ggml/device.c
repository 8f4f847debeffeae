#include "fuzz/targets/ggml/device.h"

#include "fuzz/targets/refusal.h"

/* Each tensor has a buffer of its own, with only the padding that the back end asks for. So a
 * checker of memory sees where it ends. */
static bool allocate(Lowering *lowering, Operand *tensor) {
    const GgmlFunctions *ggml = lowering->ggml;
    if (!tensor || tensor->buffer)
        return true;
    if (tensor->view_src)
        return allocate(lowering, tensor->view_src) && ggml->backend_view_init(tensor) == 0;
    ggml_backend_buffer_type_t kind = ggml->backend_get_default_buffer_type(lowering->backend);
    ggml_backend_buffer_t buffer =
        ggml->backend_buft_alloc_buffer(kind, ggml->backend_buft_get_alloc_size(kind, tensor));
    if (!buffer)
        return false;
    LIST_PUSH(lowering->inference.arena, lowering->buffers, buffer);
    return ggml->backend_tensor_alloc(buffer, tensor, ggml->backend_buffer_get_base(buffer)) == 0;
}

static bool compute(Lowering *lowering, struct ggml_cgraph *graph) {
    const GgmlFunctions *ggml = lowering->ggml;
    Status *status = lowering->inference.status;
    for (int i = 0; i < ggml->graph_n_nodes(graph); i++) {
        Operand *node = ggml->graph_node(graph, i);
        bool has_room = allocate(lowering, node);
        for (int source = 0; source < MOST_SOURCES; source++)
            has_room = has_room && allocate(lowering, node->src[source]);
        if (!has_room)
            return FAIL(status, STATUS_UNSUPPORTED, "the device has too little memory");
        if (!ggml->backend_supports_op(lowering->backend, node))
            return FAIL(status, STATUS_UNSUPPORTED, "the back end does not support this %s",
                        ggml->op_desc(node));
        /* ggml fuses no node whose result is wanted. */
        if (!lowering->fuses)
            ggml->set_output(node);
    }
    LIST_EACH (upload, lowering->uploads) {
        if (!upload->data || !upload->leaf->buffer)
            continue;
        ggml->backend_tensor_set(upload->leaf, upload->data, 0, ggml->nbytes(upload->leaf));
        upload->data = NULL;
    }
    int outcome = ggml->backend_graph_compute(lowering->backend, graph);
    if (outcome != 0)
        rejection_set(status, ggml->status_to_string(outcome));
    return outcome == 0;
}

bool device_fetch(Lowering *lowering, const ValueIds *ids) {
    const GgmlFunctions *ggml = lowering->ggml;
    Arena *arena = lowering->inference.arena;
    Fact *facts = lowering->inference.facts;
    size_t graph_bytes = ggml->graph_overhead_custom(lowering->most_tensors, false);
    struct ggml_context *own = ggml->init((ContextOptions){graph_bytes, NULL, true});
    struct ggml_cgraph *graph = ggml->new_graph_custom(own, lowering->most_tensors, false);
    Care care = lowering->care;
    lowering->care = CARE_NONE;
    Operand **results = ARENA_NEW(arena, Operand *, ids->count);
    for (size_t i = 0; i < ids->count; i++) {
        Operand *operand = lowering->operands[ids->items[i]];
        if (facts[ids->items[i]].tensor.data)
            continue;
        results[i] = operand->view_src
                         ? GGML(cont, fit(lowering, operand, TAKES_ANY_VIEW | TAKES_HALVES))
                         : operand;
        ggml->set_output(results[i]);
        ggml->build_forward_expand(graph, results[i]);
    }
    lowering->care = care;
    bool computed = true;
    for (size_t i = 0; computed && i < ids->count; i++)
        computed =
            allocate(lowering, results[i]) || FAIL(lowering->inference.status, STATUS_UNSUPPORTED,
                                                   "the device has too little memory");
    computed = computed && compute(lowering, graph);
    for (size_t i = 0; computed && i < ids->count; i++) {
        Tensor *tensor = &facts[ids->items[i]].tensor;
        if (!results[i])
            continue;
        *tensor = tensor_new(arena, tensor->dtype, &tensor->shape);
        ggml->backend_tensor_get(results[i], tensor->data, 0, tensor_bytes(tensor));
    }
    ggml->free(own);
    return computed;
}

const Tensor *host_input(Lowering *lowering, size_t position) {
    ValueId id = node_input(lowering->node, position);
    Tensor *tensor = &lowering->inference.facts[id].tensor;
    return tensor->data || device_fetch(lowering, &(ValueIds){&id, 1}) ? tensor : NULL;
}

void device_release(Lowering *lowering) {
    LIST_EACH (buffer, lowering->buffers)
        lowering->ggml->backend_buffer_free(*buffer);
}
