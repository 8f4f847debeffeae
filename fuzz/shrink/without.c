#include "fuzz/shrink/without.h"

#include "fuzz/shrink/passes/passes.h"
#include "graph/check/case_check.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "props/tidy.h"

/* How many nodes have the operator. `from_last` gets the place of one, as cut_node counts. */
static size_t count_nodes(const Case *subject, OpKind op, Arena *arena, size_t *from_last) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    size_t count = 0;
    for (size_t i = 0; i < sites.count; i++) {
        if (sites.items[i].node->op != op)
            continue;
        count++;
        *from_last = sites.count - 1 - i;
    }
    return count;
}

static void expose_operands(Case *subject, OpKind op, Arena *arena) {
    Graph *graph = &subject->model.graph;
    const Node **producers = model_producers(&subject->model, arena);
    LIST_EACH (node, graph->nodes)
        LIST_EACH (id, node->inputs)
            if (node->op == op && *id != NO_VALUE && producers[*id] && producers[*id]->op != op &&
                !op_has(producers[*id]->op, TRAIT_LITERAL) &&
                !value_ids_contain(&graph->outputs, *id))
                LIST_PUSH(arena, graph->outputs, *id);
}

/* cut_node has two ways to cut each node. */
static bool cut_one(Case *subject, OpKind op, Arena *arena) {
    size_t place = 0;
    size_t before = count_nodes(subject, op, arena, &place);
    Knowledge knowledge = {subject, arena};
    for (size_t index = 2 * place; index < 2 * place + 2; index++) {
        Case candidate = case_fork(subject, arena);
        size_t ignored;
        if (cut_node(&(Edit){&candidate, &knowledge, arena}, index) == PROPOSED &&
            tidy_case(&candidate, arena) && count_nodes(&candidate, op, arena, &ignored) < before) {
            *subject = candidate;
            return true;
        }
    }
    return false;
}

bool case_without_op(const Case *subject, OpKind op, Arena *arena, Case *rest) {
    size_t ignored;
    size_t count = count_nodes(subject, op, arena, &ignored);
    if (count == 0 || count >= graph_node_count(&subject->model.graph))
        return false;
    *rest = case_fork(subject, arena);
    expose_operands(rest, op, arena);
    bool is_whole = tidy_case(rest, arena);
    while (is_whole && count_nodes(rest, op, arena, &ignored) > 0)
        is_whole = cut_one(rest, op, arena);
    /* A target may rightly refuse a case that the cuts have made refusable. */
    return is_whole && case_count_refusable(rest, arena) <= case_count_refusable(subject, arena);
}
