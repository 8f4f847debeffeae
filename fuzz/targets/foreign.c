#include "fuzz/targets/foreign.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "graph/edit/edit.h"
#include "graph/formats/external.h"
#include "graph/formats/onnx.h"
#include "graph/ops/nodes.h"
#include "graph/profile.h"
#include "graph/types/packed.h"

bool foreign_add_output(int dtype, size_t rank, const int64_t *dims, const void *data, Arena *arena,
                        TensorList *outputs, Status *status) {
    if (dtype <= 0 || dtype >= DTYPE_LIMIT || rank > MAX_RANK)
        return FAIL(status, STATUS_UNSUPPORTED,
                    "output %zu has a type or a rank that opsieve lacks", outputs->count);
    Tensor tensor = {(DType)dtype, {(int)rank}};
    for (size_t axis = 0; axis < rank; axis++)
        tensor.shape.dims[axis] = dims[axis];
    if (!shape_check(&tensor.shape, status))
        return FAIL_IN(status, "output %zu", outputs->count);
    if (!dtype_in(tensor.dtype, DTYPES_ALL)) {
        LIST_PUSH(arena, *outputs, tensor);
        return true;
    }
    if (!data && tensor_bytes(&tensor) > 0)
        return FAIL(status, STATUS_REJECTED, "output %zu has no data", outputs->count);
    tensor_unpack(&tensor, arena_copy(arena, data, packed_size(&tensor)), arena);
    LIST_PUSH(arena, *outputs, tensor);
    return true;
}

Case foreign_plainest_case(Arena *arena) {
    const int opset = 13;
    Case plainest = {{opset, ir_version_for_opset(opset)}};
    Model *model = &plainest.model;
    ValueId input = model_add_value(model, arena, "x", DTYPE_FLOAT32);
    ValueId output = model_add_value(model, arena, "y", DTYPE_FLOAT32);
    LIST_PUSH(arena, model->graph.inputs, input);
    LIST_PUSH(arena, model->graph.outputs, output);
    LIST_PUSH(arena, model->graph.nodes, relu_node(arena, input, output));
    TensorList lane = {0};
    LIST_PUSH(arena, lane, tensor_new(arena, DTYPE_FLOAT32, &(Shape){1, {1}}));
    for (size_t i = 0; i <= FIRST_RUN_LANE; i++)
        LIST_PUSH(arena, plainest.lanes, lane);
    profile_span_runs(&plainest, arena);
    case_declare(&plainest, arena);
    return plainest;
}

static bool goes_by_path(const Model *model) {
    const ModelFile *file = model->file;
    return file && file->path && file->outputs == model->graph.outputs.count &&
           !file->has_linked_data;
}

bool handover_needs_folder(const Model *model) {
    return model->file && model->file->data_files.count > 0 && !goes_by_path(model);
}

ModelHandover handover_start(const Model *model) {
    const ModelFile *file = model->file;
    ModelHandover handover = {.former_folder = -1};
    if (goes_by_path(model)) {
        handover.path = file->path;
        return handover;
    }
    handover.bytes = onnx_write_model(model, &handover.arena);
    if (handover_needs_folder(model)) {
        const char *folder = path_folder(file->path, &handover.arena);
        /* Runtimes refuse a link that leads out, even within a Hugging Face cache. */
        if (file->has_linked_data)
            handover.bytes = external_follow_links(handover.bytes, folder, &handover.arena);
        handover.former_folder = open(".", O_PATH | O_CLOEXEC);
        /* If this fails, the runtime says what it cannot find. */
        (void)!chdir(file->has_linked_data ? "/" : folder);
    }
    return handover;
}

void handover_end(ModelHandover *handover) {
    if (handover->former_folder >= 0) {
        (void)!fchdir(handover->former_folder);
        close(handover->former_folder);
    }
    arena_free(&handover->arena);
}
