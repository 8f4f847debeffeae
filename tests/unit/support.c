#include "tests/unit/support.h"

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "graph/profile.h"
#include <string.h>

Tensor random_tensor(Arena *arena, Shape shape, uint64_t seed) {
    Tensor tensor = tensor_new(arena, DTYPE_FLOAT32, &shape);
    uint64_t state = seed << 32;
    for (int64_t i = 0; i < tensor_count(&tensor); i++)
        tensor_set_real(&tensor, i, (double)(random_next(&state) >> 11) * 0x1p-52 - 1);
    return tensor;
}

Case case_with_input(Arena *arena, Tensor input) {
    Case subject = {{21, ir_version_for_opset(21)}};
    ValueId id = model_add_value(&subject.model, arena, "x", input.dtype);
    LIST_PUSH(arena, subject.model.graph.inputs, id);
    LIST_PUSH(arena, subject.model.graph.outputs, id);
    TensorList run = {0};
    LIST_PUSH(arena, run, input);
    for (size_t lane = 0; lane <= FIRST_RUN_LANE; lane++)
        LIST_PUSH(arena, subject.lanes, run);
    return subject;
}

Node *append_node(Case *subject, Arena *arena, OpKind op, const Tensor *constant) {
    Model *model = &subject->model;
    Graph *graph = &model->graph;
    ValueId output =
        model_add_value(model, arena, arena_format(arena, "v%zu", graph->nodes.count), DTYPE_NONE);
    Node node = node_new(arena, op, graph->outputs.items[0], output);
    if (constant)
        LIST_PUSH(arena, node.inputs,
                  model_add_initializer(model, graph, arena,
                                        arena_format(arena, "w%zu", graph->nodes.count),
                                        *constant));
    graph->outputs.items[0] = output;
    LIST_PUSH(arena, graph->nodes, node);
    return &graph->nodes.items[graph->nodes.count - 1];
}

void finish_case(Case *subject, Arena *arena) {
    Status status;
    assert_succeeds(model_check(&subject->model, &status), status);
    profile_span_runs(subject, arena);
    assert_succeeds(case_check(subject, arena, &status), status);
}

int fewest_nodes_with(OpKind op) {
    const char *name = op_schema(op)->name;
    bool has_container =
        strstr(name, "Optional") || (strstr(name, "Sequence") && op != OP_REVERSE_SEQUENCE);
    bool edits = op == OP_SEQUENCE_EMPTY || op == OP_SEQUENCE_ERASE || op == OP_SEQUENCE_INSERT ||
                 op == OP_SEQUENCE_MAP;
    return 1 + has_container + edits +
           (op_has(op, TRAIT_MAPS)       ? 1
            : op_has(op, TRAITS_CONTROL) ? 2
                                         : 0);
}
