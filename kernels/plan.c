#include "kernels/plan.h"
#include "graph/ops.h"

typedef struct {
    const Inference *opt;
    Arena *arena;
    const bool *shape_values;
    bool fuses;
    int *readers;        /* by ValueId: node inputs and graph outputs that name it */
    const Node **reader; /* by ValueId: the last of them, if it is a node of the value's graph */
    const Graph **home;  /* by ValueId: the graph whose node defines it or whose input it is */
    bool *released;      /* by ValueId: a later step frees it, or its graph returns it */
} Planner;

static void survey(const Planner *planner, const Graph *graph) {
    LIST_EACH (id, graph->inputs)
        planner->home[*id] = graph;
    LIST_EACH (node, graph->nodes) {
        LIST_EACH (id, node->inputs) {
            if (*id == NO_VALUE)
                continue;
            planner->readers[*id]++;
            planner->reader[*id] = planner->home[*id] == graph ? node : NULL;
        }
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                survey(planner, attribute->graph);
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE)
                planner->home[*id] = graph;
    }
    LIST_EACH (id, graph->outputs)
        planner->readers[*id]++;
}

/* The one node that takes this node's result, as its data and not as a bound or a size. */
static const Node *sole_reader(const Planner *planner, const Node *node) {
    ValueId id = node_output(node, 0);
    const Node *reader = planner->readers[id] == 1 ? planner->reader[id] : NULL;
    for (size_t position = 0; reader && position < reader->inputs.count; position++)
        if (node_input(reader, position) == id && fusion_enters_at(reader, position))
            return reader;
    return NULL;
}

/* `taken` marks, by position in the graph, the nodes that an earlier chain holds. */
static bool match(const Planner *planner, const Fusion *fusion, const Graph *graph,
                  const Node *first, const bool *taken, Chain *chain) {
    const Node *node = first;
    for (chain->length = 0; chain->length < LONGEST_CHAIN && fusion->accepts[chain->length];
         chain->length++) {
        if (chain->length > 0)
            node = sole_reader(planner, node);
        if (!node || taken[node - graph->nodes.items] ||
            !fusion->accepts[chain->length](planner->opt->model, node) ||
            planner->shape_values[node_output(node, 0)])
            return false;
        chain->nodes[chain->length] = node;
    }
    return true;
}

static Plan plan_graph(const Planner *planner, const Graph *graph);

static Step plan_step(const Planner *planner, const Chain *chain, const Fusion *fusion) {
    const Node *node = chain->nodes[0];
    Step step = {*chain, fusion};
    if (op_has(node->op, TRAIT_BRANCHES)) {
        step.branches[true] = plan_graph(planner, node_branch(node, true));
        step.branches[false] = plan_graph(planner, node_branch(node, false));
    } else if (op_has(node->op, TRAIT_ITERATES | TRAIT_MAPS)) {
        step.branches[true] = plan_graph(planner, node_body(node));
    } else if (node_output(node, 0) != NO_VALUE) {
        ValueId output = node_output(node, 0);
        step.on_host = planner->shape_values[output];
        if (kernel_op(node->op)->tune && planner->opt->facts[output].known)
            step.tactic = kernel_op(node->op)->tune(planner->opt, node);
    }
    return step;
}

static void release_in(const Planner *planner, const Graph *graph, Step *step,
                       const ValueIds *ids) {
    LIST_EACH (id, *ids) {
        if (*id == NO_VALUE || planner->home[*id] != graph || planner->released[*id])
            continue;
        planner->released[*id] = true;
        LIST_PUSH(planner->arena, step->last_uses, *id);
    }
}

static void find_last_uses(const Planner *planner, const Graph *graph, Plan *plan) {
    LIST_EACH (id, graph->outputs)
        planner->released[*id] |= planner->home[*id] == graph;
    for (size_t i = plan->count; i-- > 0;) {
        Step *step = &plan->items[i];
        for (int k = 0; k < step->chain.length; k++) {
            ValueIds reads = node_reads(step->chain.nodes[k], planner->arena);
            release_in(planner, graph, step, &reads);
            release_in(planner, graph, step, &step->chain.nodes[k]->outputs);
        }
    }
}

/* A fused step stands where its last node stood, by when all its operands are ready. */
static Plan plan_graph(const Planner *planner, const Graph *graph) {
    Step *by_last_node = ARENA_NEW(planner->arena, Step, graph->nodes.count);
    bool *taken = ARENA_NEW(planner->arena, bool, graph->nodes.count);
    for (size_t i = 0; planner->fuses && i < fusion_count; i++) {
        LIST_EACH (node, graph->nodes) {
            Chain chain = {{node}, 1};
            if (!match(planner, &fusions[i], graph, node, taken, &chain))
                continue;
            for (int k = 0; k < chain.length; k++)
                taken[chain.nodes[k] - graph->nodes.items] = true;
            by_last_node[chain.nodes[chain.length - 1] - graph->nodes.items] =
                plan_step(planner, &chain, &fusions[i]);
        }
    }
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!taken[i])
            by_last_node[i] = plan_step(planner, &(Chain){{&graph->nodes.items[i]}, 1}, NULL);
    Plan plan = {by_last_node, 0, graph->nodes.count};
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (by_last_node[i].chain.length > 0)
            plan.items[plan.count++] = by_last_node[i];
    find_last_uses(planner, graph, &plan);
    return plan;
}

Plan plan_model(const Inference *opt, bool fuses, Arena *arena) {
    size_t values = opt->model->values.count;
    Planner planner = {
        .opt = opt,
        .arena = arena,
        .fuses = fuses,
        .shape_values = model_shape_values(opt->model, arena),
        .readers = ARENA_NEW(arena, int, values),
        .reader = ARENA_NEW(arena, const Node *, values),
        .home = ARENA_NEW(arena, const Graph *, values),
        .released = ARENA_NEW(arena, bool, values),
    };
    survey(&planner, &opt->model->graph);
    return plan_graph(&planner, &opt->model->graph);
}
