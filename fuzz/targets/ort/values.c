/* Passing values to a session and back. */
#include "fuzz/targets/foreign.h"
#include "fuzz/targets/ort/ort.h"
#include "graph/types/packed.h"
#include "graph/types/sequence.h"

/* The C API numbers types as ONNX does, but for these three, which it has in this order. */
static const DType renumbered[] = {DTYPE_UINT2, DTYPE_INT2, DTYPE_FLOAT8_E8M0};

static ONNXTensorElementDataType number_of(DType dtype) {
    for (unsigned i = 0; i < COUNT_OF(renumbered); i++)
        if (renumbered[i] == dtype)
            return DTYPE_FLOAT8_E8M0 + i;
    return dtype;
}

static int dtype_of(ONNXTensorElementDataType number) {
    unsigned place = number - DTYPE_FLOAT8_E8M0;
    return (int)(place < COUNT_OF(renumbered) ? renumbered[place] : number);
}

typedef struct {
    const OrtTarget *target;
    LIST(OrtValue *) made; /* all are released after the run */
    Arena *arena;
    Status *status;
} Exchange;

#define CALL(exchange, ...) ORT_CALL((exchange)->target, (exchange)->status, __VA_ARGS__)

static bool give(Exchange *exchange, const Tensor *tensor, OrtValue **value) {
    bool given = true;
    if (tensor->shape.parts) {
        TensorList parts = sequence_parts(tensor, exchange->arena);
        OrtValue **items = ARENA_NEW(exchange->arena, OrtValue *, parts.count);
        if (parts.count == 0)
            return FAIL(exchange->status, STATUS_UNSUPPORTED,
                        "ONNX Runtime's C API cannot be given an empty sequence");
        for (size_t i = 0; given && i < parts.count; i++)
            given = give(exchange, &parts.items[i], &items[i]);
        given = given && CALL(exchange, CreateValue, (const OrtValue *const *)items, parts.count,
                              ORT_KIND_SEQUENCE, value);
    } else {
        given = CALL(exchange, CreateTensorWithDataAsOrtValue, exchange->target->memory,
                     packed_data(tensor, exchange->arena), packed_size(tensor), tensor->shape.dims,
                     (size_t)tensor->shape.rank, number_of(tensor->dtype), value);
    }
    LIST_PUSH(exchange->arena, exchange->made, *value);
    return given;
}

static bool take_tensor(Exchange *exchange, OrtValue *value, TensorList *outputs) {
    OrtTensorTypeAndShapeInfo *info = NULL;
    ONNXTensorElementDataType number;
    size_t rank;
    int64_t dims[MAX_RANK];
    void *data = NULL;
    bool taken = CALL(exchange, GetTensorTypeAndShape, value, &info) &&
                 CALL(exchange, GetTensorElementType, info, &number) &&
                 CALL(exchange, GetDimensionsCount, info, &rank) &&
                 CALL(exchange, GetDimensions, info, dims, rank < MAX_RANK ? rank : MAX_RANK) &&
                 (number == DTYPE_STRING || CALL(exchange, GetTensorMutableData, value, &data)) &&
                 foreign_add_output(dtype_of(number), rank, dims, data, exchange->arena, outputs,
                                    exchange->status);
    exchange->target->api.ReleaseTensorTypeAndShapeInfo(info);
    return taken;
}

/* It is left as it is unless it holds tensors of a type that we have. */
static bool take_sequence(Exchange *exchange, OrtValue *value, DType declared, Tensor *sequence) {
    OrtAllocator *allocator;
    size_t count;
    TensorList parts = {0};
    if (!CALL(exchange, GetAllocatorWithDefaultOptions, &allocator) ||
        !CALL(exchange, GetValueCount, value, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        OrtValue *part;
        ONNXType kind;
        if (!CALL(exchange, GetValue, value, (int)i, allocator, &part))
            return false;
        LIST_PUSH(exchange->arena, exchange->made, part);
        if (!CALL(exchange, GetValueType, part, &kind) ||
            (kind == ORT_KIND_TENSOR && !take_tensor(exchange, part, &parts)))
            return false;
    }
    DType dtype = parts.count > 0 ? parts.items[0].dtype : declared;
    return parts.count < count || !dtype_in(dtype, DTYPES_ALL) ||
           sequence_join(dtype, &parts, exchange->arena, sequence, exchange->status);
}

static bool take(Exchange *exchange, OrtValue *value, const Value *declared, TensorList *outputs) {
    int is_present = false;
    ONNXType kind = 0;
    if (!value)
        return FAIL(exchange->status, STATUS_REJECTED, "an output is missing");
    if (!CALL(exchange, HasValue, value, &is_present) ||
        (is_present && !CALL(exchange, GetValueType, value, &kind)))
        return false;
    if (kind == ORT_KIND_TENSOR)
        return take_tensor(exchange, value, outputs);
    Tensor taken = {DTYPE_OPAQUE};
    if (!is_present && declared->dtype)
        taken = tensor_new(exchange->arena, declared->dtype, (Shape[]){shape_absent()});
    if (kind == ORT_KIND_SEQUENCE && !take_sequence(exchange, value, declared->dtype, &taken))
        return false;
    LIST_PUSH(exchange->arena, *outputs, taken);
    return true;
}

bool ort_run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
             Status *status) {
    Exchange exchange = {state, .arena = arena, .status = status};
    const Model *model = exchange.target->model;
    const Graph *graph = &model->graph;
    OrtValue **values = ARENA_NEW(arena, OrtValue *, inputs->count + graph->outputs.count);
    const char **names = ARENA_NEW(arena, const char *, inputs->count + graph->outputs.count);
    size_t fed = 0;
    bool done = true;
    for (size_t i = 0; done && i < inputs->count; i++) {
        if (shape_is_absent(&inputs->items[i].shape))
            continue;
        names[fed] = model_value(model, graph->inputs.items[i])->name;
        done = give(&exchange, &inputs->items[i], &values[fed++]);
    }
    for (size_t i = 0; i < graph->outputs.count; i++)
        names[fed + i] = model_value(model, graph->outputs.items[i])->name;
    done = done && CALL(&exchange, Run, exchange.target->session, NULL, names,
                        (const OrtValue *const *)values, fed, names + fed, graph->outputs.count,
                        values + fed);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        LIST_PUSH(arena, exchange.made, values[fed + i]);
        done = done && take(&exchange, values[fed + i], model_value(model, graph->outputs.items[i]),
                            outputs);
    }
    for (size_t i = exchange.made.count; i-- > 0;)
        exchange.target->api.ReleaseValue(exchange.made.items[i]);
    return done;
}
