#include "tests/unit/draft.h"

#include <stdlib.h>

#include "graph/check/model_check.h"

int random_below(uint64_t *random, int bound) {
    return (int)(random_next(random) % (uint64_t)bound);
}

double random_signed(uint64_t *random) {
    return (double)(random_next(random) >> 11) * 0x1p-52 - 1;
}

int seed_count(int usual) {
    const char *asked = getenv("OPSIEVE_MORE_SEEDS");
    return asked ? usual * (int)strtol(asked, NULL, 10) : usual;
}

Draft draft_new(Arena *arena, uint64_t seed) {
    enum { OPSET = 26 };
    return (Draft){arena, random_next(&seed), {OPSET, ir_version_for_opset(OPSET)}};
}

ValueId draft_value(Draft *draft, DType dtype) {
    return model_add_value(&draft->model, draft->arena, "value", dtype);
}

ValueId draft_source(Draft *draft, Tensor tensor, bool is_constant) {
    Graph *graph = &draft->model.graph;
    if (is_constant)
        return model_add_initializer(&draft->model, graph, draft->arena, "constant", tensor);
    ValueId id = draft_value(draft, tensor.dtype);
    LIST_PUSH(draft->arena, graph->inputs, id);
    LIST_PUSH(draft->arena, draft->inputs, tensor);
    return id;
}

ValueId draft_numbers(Draft *draft, DType dtype, Shape shape, const float *numbers,
                      bool is_constant) {
    Tensor tensor = tensor_new(draft->arena, dtype, &shape);
    for (int64_t i = shape_count(&shape); i-- > 0;)
        tensor_set_real(&tensor, i, numbers[i]);
    return draft_source(draft, tensor, is_constant);
}

ValueId draft_filled(Draft *draft, DType dtype, Shape shape, double number) {
    Tensor tensor = tensor_new(draft->arena, dtype, &shape);
    for (int64_t i = shape_count(&shape); i-- > 0;)
        tensor_set_real(&tensor, i, number);
    return draft_source(draft, tensor, true);
}

ValueId draft_node(Draft *draft, OpKind op, const ValueId *inputs, size_t count) {
    ValueId output = draft_value(draft, DTYPE_NONE);
    Node node = node_new(draft->arena, op, NO_VALUE, output);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(draft->arena, node.inputs, inputs[i]);
    LIST_PUSH(draft->arena, draft->model.graph.nodes, node);
    return output;
}

ValueId draft_reshape(Draft *draft, ValueId value, Shape shape) {
    Tensor extents = tensor_of_integers(draft->arena, shape.dims, shape.rank);
    return NODE(draft, OP_RESHAPE, value, draft_source(draft, extents, true));
}

Node *draft_last(const Draft *draft) {
    return &draft->model.graph.nodes.items[draft->model.graph.nodes.count - 1];
}

void draft_int(Draft *draft, const char *name, int64_t value) {
    node_set_int(draft_last(draft), draft->arena, name, value);
}

void draft_text(Draft *draft, const char *name, const char *value) {
    node_set_text(draft_last(draft), draft->arena, name, value);
}

Evaluation draft_start(Draft *draft, ReferenceOptions options) {
    Model *model = &draft->model;
    Status *status = ARENA_NEW(draft->arena, Status, 1);
    if (model->graph.outputs.count == 0)
        LIST_PUSH(draft->arena, model->graph.outputs, node_output(draft_last(draft), 0));
    assert_succeeds(model_check(model, status), *status);
    return (Evaluation){inference_start(model, &draft->inputs, draft->arena, status),
                        ARENA_NEW(draft->arena, BallTensor, model->values.count), options};
}

BallTensor draft_finish(Draft *draft, Evaluation *evaluation, ValueId result) {
    assert_succeeds(evaluate_graph(evaluation, &draft->model.graph), *evaluation->inference.status);
    return *evaluation_value(evaluation, result);
}

BallTensor draft_evaluate(Draft *draft, ReferenceOptions options, ValueId result) {
    Evaluation evaluation = draft_start(draft, options);
    return draft_finish(draft, &evaluation, result);
}
