#include "graph/edit/order.h"

#include "graph/node.h"

typedef enum { UNSEEN, WAITING, PLACED } Progress;

typedef struct {
    Progress progress;
    ValueIds reads;
    size_t next_read;
} Visit;

/* The search keeps its own stack, since a chain of nodes may be longer than the C stack allows. */
bool graph_order(const Model *model, Graph *graph, ValueId first, ValueId end, Arena *arena,
                 Status *status) {
    size_t count = graph->nodes.count;
    size_t *producers = ARENA_NEW(arena, size_t, end - first);
    Visit *visits = ARENA_NEW(arena, Visit, count);
    for (size_t i = 0; i < count; i++) {
        visits[i].reads = node_reads(&graph->nodes.items[i], arena);
        LIST_EACH (output, graph->nodes.items[i].outputs)
            if (*output != NO_VALUE)
                producers[*output - first] = i;
    }
    Node *ordered = ARENA_NEW(arena, Node, count);
    size_t *stack = ARENA_NEW(arena, size_t, count);
    size_t placed = 0;
    for (size_t root = 0; root < count; root++) {
        size_t depth = 0;
        if (visits[root].progress == UNSEEN)
            stack[depth++] = root;
        while (depth > 0) {
            Visit *visit = &visits[stack[depth - 1]];
            visit->progress = WAITING;
            if (visit->next_read == visit->reads.count) {
                visit->progress = PLACED;
                ordered[placed++] = graph->nodes.items[stack[--depth]];
                continue;
            }
            ValueId read = visit->reads.items[visit->next_read++];
            if (read < first || read >= end)
                continue;
            size_t producer = producers[read - first];
            if (visits[producer].progress == WAITING)
                return FAIL(status, STATUS_INVALID, "the graph is cyclic: a cycle runs through %s",
                            node_label(model, &graph->nodes.items[producer]).text);
            if (visits[producer].progress == UNSEEN)
                stack[depth++] = producer;
        }
    }
    graph->nodes.items = ordered;
    graph->nodes.capacity = count;
    return true;
}
