#include "graph/edit/cut.h"

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/ops/layout.h"
#include "graph/profile.h"

static void see_in_all_runs(const Observation *observation, ValueId id, Tensor tensor) {
    for (size_t run = 0; run < case_run_count(observation->subject); run++)
        observation->seen[run][id] = tensor;
    observation->constant[id] = true;
}

/* `in_scope` marks the main graph's values, which tells them from a subgraph's own. */
static void survey_node(const Observation *observation, size_t index, bool *in_scope,
                        Arena *arena) {
    const Node *node = &observation->subject->model.graph.nodes.items[index];
    ValueIds all = node_reads(node, arena);
    bool constant = !node_is_foreign(node) && !op_has(node->op, TRAIT_RANDOM);
    LIST_EACH (id, all) {
        if (!in_scope[*id])
            continue;
        in_scope[*id] = false;
        LIST_PUSH(arena, observation->reads[index], *id);
        observation->readers[*id]++;
        constant &= observation->constant[*id];
    }
    LIST_EACH (id, observation->reads[index])
        in_scope[*id] = true;
    LIST_EACH (id, node->outputs) {
        if (*id == NO_VALUE)
            continue;
        in_scope[*id] = true;
        observation->producer[*id] = (int64_t)index;
        observation->constant[*id] = constant;
    }
    if (op_has(node->op, TRAIT_LITERAL))
        see_in_all_runs(observation, node_output(node, 0), constant_value(node));
}

Observation observation_start(const Case *subject, Arena *arena) {
    const Model *model = &subject->model;
    size_t values = model->values.count;
    Observation observation = {
        .subject = subject,
        .seen = ARENA_NEW(arena, Tensor *, case_run_count(subject)),
        .reads = ARENA_NEW(arena, ValueIds, model->graph.nodes.count),
        .producer = ARENA_NEW(arena, int64_t, values),
        .readers = ARENA_NEW(arena, int, values),
        .constant = ARENA_NEW(arena, bool, values),
        .renamed = ARENA_NEW(arena, ValueId, values),
    };
    for (size_t id = 0; id < values; id++) {
        observation.producer[id] = NO_NODE;
        observation.renamed[id] = NO_VALUE;
    }
    for (size_t run = 0; run < case_run_count(subject); run++)
        observation.seen[run] = ARENA_NEW(arena, Tensor, values);
    observation_add(&observation, &model->graph.inputs, case_run(subject, 0));
    bool *in_scope = ARENA_NEW(arena, bool, values);
    LIST_EACH (id, model->graph.inputs)
        in_scope[*id] = true;
    LIST_EACH (id, model->graph.initializers) {
        in_scope[*id] = true;
        see_in_all_runs(&observation, *id, *model_value(model, *id)->initializer);
    }
    for (size_t index = 0; index < model->graph.nodes.count; index++)
        survey_node(&observation, index, in_scope, arena);
    LIST_EACH (id, model->graph.outputs)
        observation.readers[*id]++;
    return observation;
}

void observation_add(const Observation *observation, const ValueIds *ids, const TensorList *runs) {
    for (size_t run = 0; run < case_run_count(observation->subject); run++)
        for (size_t i = 0; i < ids->count; i++)
            observation->seen[run][ids->items[i]] = runs[run].items[i];
}

void observation_forget(const Observation *observation, const ValueIds *ids) {
    for (size_t run = 0; run < case_run_count(observation->subject); run++)
        LIST_EACH (id, *ids)
            observation->seen[run][*id] = (Tensor){0};
}

bool observation_reads_weights(const Observation *observation, size_t index) {
    LIST_EACH (id, observation->reads[index])
        if (observation->constant[*id] && observation->seen[0][*id].shape.rank > 1)
            return true;
    return false;
}

bool observation_has(const Observation *observation, ValueId id) {
    for (size_t run = 0; run < case_run_count(observation->subject); run++)
        if (id == NO_VALUE || !observation->seen[run][id].data)
            return false;
    return true;
}

Case case_expose_values(const Case *subject, const ValueIds *ids, Arena *arena) {
    Case exposed = case_fork(subject, arena);
    Graph *graph = &exposed.model.graph;
    bool *returned = ARENA_NEW(arena, bool, exposed.model.values.count);
    LIST_EACH (id, graph->outputs)
        returned[*id] = true;
    LIST_EACH (id, *ids) {
        /* Few runtimes can return a container, so its readers are judged together with its maker.
         * Those of a type that we lack are not judged at all. */
        const Value *value = model_value(&exposed.model, *id);
        if (!returned[*id] && !value->container &&
            (!value->dtype || dtype_in(value->dtype, DTYPES_ALL)))
            LIST_PUSH(arena, graph->outputs, *id);
        returned[*id] = true;
    }
    if (!subject->model.has_foreign_ops)
        case_declare_missing(&exposed, arena);
    const ModelFile *file = subject->model.file;
    exposed.model.file = file && !file->has_calls ? file : NULL;
    return exposed;
}

ValueIds graph_computed_values(const Graph *graph, Arena *arena) {
    ValueIds ids = {0};
    LIST_EACH (node, graph->nodes)
        LIST_EACH (id, node->outputs)
            if (!op_has(node->op, TRAIT_LITERAL) && *id != NO_VALUE)
                LIST_PUSH(arena, ids, *id);
    return ids;
}

Case case_expose(const Case *subject, Arena *arena) {
    ValueIds ids = graph_computed_values(&subject->model.graph, arena);
    return case_expose_values(subject, &ids, arena);
}

/* A piece has a table of values of its own, so that its cost does not grow with the model's. */
typedef struct {
    const Observation *observation;
    Model *model;
    Arena *arena;
    ValueIds originals; /* by the piece's ValueIds */
} Cutter;

static ValueId rename_value(Cutter *cutter, ValueId id) {
    if (id == NO_VALUE)
        return id;
    ValueId *renamed = &cutter->observation->renamed[id];
    if (*renamed == NO_VALUE) {
        *renamed = (ValueId)cutter->model->values.count;
        LIST_PUSH(cutter->arena, cutter->model->values,
                  *model_value(&cutter->observation->subject->model, id));
        LIST_PUSH(cutter->arena, cutter->originals, id);
    }
    return *renamed;
}

static void rename_all(Cutter *cutter, ValueIds *ids) {
    LIST_DETACH(cutter->arena, *ids);
    LIST_EACH (id, *ids)
        *id = rename_value(cutter, *id);
}

static Node rename_node(Cutter *cutter, Node node) {
    rename_all(cutter, &node.inputs);
    rename_all(cutter, &node.outputs);
    LIST_DETACH(cutter->arena, node.attributes);
    LIST_EACH (attribute, node.attributes) {
        if (!attribute->graph)
            continue;
        Graph *graph = attribute->graph =
            arena_copy(cutter->arena, attribute->graph, sizeof *graph);
        rename_all(cutter, &graph->inputs);
        rename_all(cutter, &graph->outputs);
        rename_all(cutter, &graph->initializers);
        LIST_DETACH(cutter->arena, graph->nodes);
        LIST_EACH (inner, graph->nodes)
            *inner = rename_node(cutter, *inner);
    }
    return node;
}

static bool is_same_in_all_runs(const Observation *observation, ValueId id) {
    for (size_t run = 1; run < case_run_count(observation->subject); run++)
        if (!tensor_identical(&observation->seen[run][id], &observation->seen[0][id]))
            return false;
    return true;
}

/* An exporter may have left a stale shape, which runtimes only warn of. */
static void drop_stale_declarations(const Cutter *cutter) {
    const Observation *observation = cutter->observation;
    for (size_t id = 0; id < cutter->originals.count; id++) {
        Value *value = &cutter->model->values.items[id];
        for (size_t run = 0; value->declared && run < case_run_count(observation->subject); run++) {
            const Tensor *seen = &observation->seen[run][cutter->originals.items[id]];
            Status ignored;
            if (seen->data && (!value->declared->has_shape ||
                               !tensor_fits_declaration(
                                   seen,
                                   &(Value){value->name, value->declared->dtype, value->declared,
                                            .container = value->declared->container},
                                   &ignored)))
                value->declared = NULL;
        }
    }
}

/* Weights and fixed shapes stay constants, as runtimes need them to be to fuse. */
static bool feed_operands(const Cutter *cutter, const ValueIds *operands, Piece *piece,
                          Status *status) {
    const Observation *observation = cutter->observation;
    Model *model = cutter->model;
    Arena *arena = cutter->arena;
    size_t runs = case_run_count(observation->subject);
    piece->subject.lanes.items = ARENA_NEW(arena, TensorList, FIRST_RUN_LANE + runs);
    piece->subject.lanes.count = piece->subject.lanes.capacity = FIRST_RUN_LANE + runs;
    piece->computed = ARENA_NEW(arena, bool, model->values.count);
    const bool *shape_values = model_shape_values(model, arena);
    LIST_EACH (id, *operands) {
        ValueId original = cutter->originals.items[*id];
        const Tensor *first = &observation->seen[0][original];
        int64_t producer = observation->producer[original];
        piece->computed[*id] =
            producer != NO_NODE &&
            !op_has(observation->subject->model.graph.nodes.items[producer].op, TRAIT_LITERAL);
        if (!model_value(model, *id)->container &&
            (observation->constant[original] ||
             (shape_values[*id] && is_same_in_all_runs(observation, original)))) {
            model_value(model, *id)->initializer = first;
            LIST_PUSH(arena, model->graph.initializers, *id);
            continue;
        }
        LIST_PUSH(arena, model->graph.inputs, *id);
        for (size_t run = 0; run < runs; run++) {
            if (observation->seen[run][original].shape.rank != first->shape.rank)
                return FAIL(status, STATUS_UNSUPPORTED, "the rank of %s changes between runs",
                            model_value(model, *id)->name);
            LIST_PUSH(arena, *case_run(&piece->subject, run), observation->seen[run][original]);
        }
    }
    return true;
}

/* Counts, by the piece's ValueIds, how many of its nodes read each value. */
static int *count_readers(const Cutter *cutter, NodeIndices nodes) {
    int *readers = ARENA_NEW(cutter->arena, int, cutter->originals.count);
    LIST_EACH (index, nodes)
        LIST_EACH (id, cutter->observation->reads[*index])
            readers[cutter->observation->renamed[*id]]++;
    return readers;
}

static void choose_outputs(const Cutter *cutter, const int *readers, Piece *piece) {
    const Observation *observation = cutter->observation;
    size_t runs = case_run_count(observation->subject);
    piece->seen = ARENA_NEW(cutter->arena, TensorList, runs);
    LIST_EACH (node, cutter->model->graph.nodes) {
        LIST_EACH (id, node->outputs) {
            if (*id == NO_VALUE)
                continue;
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each value has its original */
            ValueId original = cutter->originals.items[*id];
            if (!observation_has(observation, original) ||
                (readers[*id] > 0 && readers[*id] == observation->readers[original]))
                continue;
            LIST_PUSH(cutter->arena, cutter->model->graph.outputs, *id);
            for (size_t run = 0; run < runs; run++)
                LIST_PUSH(cutter->arena, piece->seen[run], observation->seen[run][original]);
        }
    }
}

/* Past a foreign node, only the value tells. */
static Container container_seen(const Observation *observation, ValueId id) {
    Container container = model_value(&observation->subject->model, id)->container;
    return container || !observation->seen[0][id].shape.parts ? container : CONTAINER_SEQUENCE;
}

bool case_cut(const Observation *observation, NodeIndices nodes, Arena *arena, Piece *piece,
              Status *status) {
    const Model *whole = &observation->subject->model;
    *piece = (Piece){.subject.model = {.opset = whole->opset,
                                       .ir_version = whole->ir_version,
                                       .imports = whole->imports}};
    Model *model = &piece->subject.model;
    Cutter cutter = {observation, model, arena};
    ValueIds operands = {0};
    LIST_EACH (index, nodes) {
        LIST_EACH (id, observation->reads[*index]) {
            if (observation->renamed[*id] != NO_VALUE)
                continue;
            ValueId operand = rename_value(&cutter, *id);
            *model_value(model, operand) = (Value){
                model_value(whole, *id)->name, observation->seen[0][*id].dtype,
                model_value(whole, *id)->declared, .container = container_seen(observation, *id)};
            LIST_PUSH(arena, operands, operand);
        }
        Node node = rename_node(&cutter, whole->graph.nodes.items[*index]);
        LIST_PUSH(arena, model->graph.nodes, node);
    }
    choose_outputs(&cutter, count_readers(&cutter, nodes), piece);
    LIST_EACH (id, cutter.originals)
        observation->renamed[*id] = NO_VALUE;
    drop_stale_declarations(&cutter);
    model->graph.inputs = operands;
    if (!model_check(model, status))
        return false;
    model->graph.inputs = (ValueIds){0};
    if (!feed_operands(&cutter, &operands, piece, status))
        return false;
    profile_span_runs(&piece->subject, arena);
    case_declare_missing(&piece->subject, arena);
    return case_check(&piece->subject, arena, status);
}
