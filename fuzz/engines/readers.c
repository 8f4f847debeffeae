/* A fuzz target for the readers: the same raw bytes as a model, a tensor and a case.json. */
#include <stdlib.h>

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/feed/feed.h"
#include "graph/formats/case_json.h"
#include "graph/formats/onnx.h"
#include "graph/ops.h"
#include "graph/ops/nodes.h"
#include "graph/profile.h"
#include "reference/evaluate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MEMORY_LIMIT = 4 << 20 };

/* Gives a checked model one run of zeros, at its declared shapes with 2 for a dynamic extent. */
static bool add_run(Case *subject, Arena *arena, Status *status) {
    TensorList run = {0};
    LIST_EACH (id, subject->model.graph.inputs) {
        const Value *value = model_value(&subject->model, *id);
        Shape shape = value->declared ? value->declared->shape : (Shape){1, {2}};
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = shape.dims[axis] == DYNAMIC_EXTENT ? 2 : shape.dims[axis];
        const size_t generous_size = 1024;
        if (!shape_check(&shape, status) ||
            !arena_admit(arena, (size_t)shape_count(&shape), generous_size, status))
            return false;
        LIST_PUSH(arena, run, tensor_new(arena, value->dtype, &shape));
    }
    for (size_t lane = 0; lane <= FIRST_RUN_LANE; lane++)
        LIST_PUSH(arena, subject->lanes, run);
    profile_span_runs(subject, arena);
    return true;
}

/* What was accepted must be accepted again once it is written. */
static void read_as_model(Bytes bytes, Arena *arena) {
    Status status;
    Case subject = {0};
    if (!onnx_read_model(bytes, arena, &subject.model, &status) ||
        !model_check(&subject.model, &status))
        return;
    Arena unlimited = {0};
    Model again;
    if (!onnx_read_model(onnx_write_model(&subject.model, &unlimited), &unlimited, &again,
                         &status) ||
        !model_check(&again, &status))
        abort();
    arena_free(&unlimited);
    Evaluation evaluation;
    if (add_run(&subject, arena, &status) && case_check(&subject, arena, &status))
        reference_evaluate(&subject.model, case_run(&subject, 0), (ReferenceOptions){0}, arena,
                           &evaluation, &status);
}

static void read_as_tensor(Bytes bytes, Arena *arena) {
    Status status;
    Tensor tensor;
    const char *name;
    if (onnx_read_tensor(bytes, arena, &tensor, &name, &status) && tensor.data &&
        tensor_count(&tensor) > 0)
        tensor_element_text(&tensor, tensor_count(&tensor) - 1);
}

static void read_as_arrays(Bytes bytes, Arena *arena) {
    Status status;
    Recordings recordings;
    arrays_decode(bytes, "", arena, &recordings, &status);
}

/* As --shapes takes them. */
static void read_as_lists(Bytes bytes, Arena *arena) {
    Status status;
    NumberLists lists = {0};
    number_lists_parse(arena_format(arena, "%.*s", (int)bytes.size,
                                    bytes.size > 0 ? (const char *)bytes.data : ""),
                       arena, &lists, &status);
}

/* Against y = Reshape(x, size), which has a data input and a shape input. */
static void read_as_profile(Bytes bytes, Arena *arena) {
    Status status;
    Case subject = {{NEWEST_OPSET}};
    Model *model = &subject.model;
    ValueId output = model_add_value(model, arena, "y", DTYPE_NONE);
    LIST_PUSH(arena, model->graph.inputs, model_add_value(model, arena, "x", DTYPE_FLOAT32));
    LIST_PUSH(arena, model->graph.inputs, model_add_value(model, arena, "size", DTYPE_INT64));
    LIST_PUSH(arena, model->graph.outputs, output);
    const ValueId *inputs = model->graph.inputs.items;
    LIST_PUSH(arena, model->graph.nodes, reshape_node(arena, inputs[0], inputs[1], output));
    if (!model_check(model, &status) || !add_run(&subject, arena, &status))
        return;
    *case_input(&subject, FIRST_RUN_LANE, 1) =
        tensor_of_integers(arena, (const int64_t[]){1, 2}, 2);
    profile_span_runs(&subject, arena);
    if (case_json_read(bytes, &subject, arena, &status) && case_check(&subject, arena, &status))
        json_decref(case_profile_json(&subject));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void (*const readers[])(Bytes, Arena *) = {read_as_model, read_as_tensor, read_as_profile,
                                               read_as_arrays, read_as_lists};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        Arena arena = {.limit = MEMORY_LIMIT};
        readers[i]((Bytes){(uint8_t *)data, size}, &arena);
        arena_free(&arena);
    }
    return 0;
}
