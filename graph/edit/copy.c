#include <string.h>

#include "graph/edit/edit.h"

typedef struct {
    Arena *arena;
    bool deep;
} Copier;

static const char *copy_text(Copier copier, const char *text) {
    return copier.deep && text ? arena_copy(copier.arena, text, strlen(text) + 1) : text;
}

static Bytes copy_bytes(Copier copier, Bytes bytes) {
    return copier.deep && bytes.data
               ? (Bytes){arena_copy(copier.arena, bytes.data, bytes.size), bytes.size}
               : bytes;
}

static const Tensor *copy_tensor(Copier copier, const Tensor *tensor) {
    if (!copier.deep || !tensor)
        return tensor;
    Tensor copy = tensor_copy(copier.arena, tensor);
    return arena_copy(copier.arena, &copy, sizeof copy);
}

static const Declaration *copy_declaration(Copier copier, const Declaration *source) {
    if (!copier.deep || !source)
        return source;
    Declaration *declared = arena_copy(copier.arena, source, sizeof *declared);
    for (int axis = 0; axis < MAX_RANK; axis++)
        declared->symbols[axis] = copy_text(copier, declared->symbols[axis]);
    return declared;
}

static void detach_value(Copier copier, Value *value) {
    value->name = copy_text(copier, value->name);
    value->initializer = copy_tensor(copier, value->initializer);
    value->declared = copy_declaration(copier, value->declared);
}

static void detach_graph(Copier copier, Graph *graph) {
    LIST_DETACH(copier.arena, graph->inputs);
    LIST_DETACH(copier.arena, graph->outputs);
    LIST_DETACH(copier.arena, graph->initializers);
    LIST_DETACH(copier.arena, graph->nodes);
    LIST_EACH (node, graph->nodes) {
        node->name = copy_text(copier, node->name);
        node->foreign_name = copy_text(copier, node->foreign_name);
        node->lacking = copy_text(copier, node->lacking);
        LIST_DETACH(copier.arena, node->inputs);
        LIST_DETACH(copier.arena, node->outputs);
        LIST_DETACH(copier.arena, node->attributes);
        LIST_EACH (attribute, node->attributes) {
            attribute->name = copy_text(copier, attribute->name);
            attribute->text = copy_text(copier, attribute->text);
            attribute->declared = copy_declaration(copier, attribute->declared);
            LIST_DETACH(copier.arena, attribute->texts);
            LIST_EACH (text, attribute->texts)
                *text = copy_text(copier, *text);
            attribute->packed = copy_bytes(copier, attribute->packed);
            attribute->tensor = copy_tensor(copier, attribute->tensor);
            if (attribute->graph) {
                attribute->graph = arena_copy(copier.arena, attribute->graph, sizeof(Graph));
                detach_graph(copier, attribute->graph);
            }
        }
    }
}

static Case copy_case(Copier copier, const Case *source) {
    Case copy = *source;
    copy.model.file = NULL;
    LIST_DETACH(copier.arena, copy.model.imports);
    LIST_EACH (import, copy.model.imports)
        import->domain = copy_text(copier, import->domain);
    LIST_DETACH(copier.arena, copy.model.values);
    LIST_EACH (value, copy.model.values)
        detach_value(copier, value);
    detach_graph(copier, &copy.model.graph);
    LIST_DETACH(copier.arena, copy.lanes);
    LIST_EACH (lane, copy.lanes) {
        LIST_DETACH(copier.arena, *lane);
        for (size_t i = 0; copier.deep && i < lane->count; i++)
            lane->items[i] = tensor_copy(copier.arena, &lane->items[i]);
    }
    return copy;
}

Case case_fork(const Case *source, Arena *arena) {
    return copy_case((Copier){arena, false}, source);
}

Case case_copy(const Case *source, Arena *arena) {
    return copy_case((Copier){arena, true}, source);
}

Case case_with_one_run(const Case *subject, size_t run, Arena *arena) {
    Case single = case_fork(subject, arena);
    *case_run(&single, 0) = *case_run(&single, run);
    single.lanes.count = FIRST_RUN_LANE + 1;
    return single;
}

Case case_repeat_runs(const Case *source, size_t times, Arena *arena) {
    Case repeated = case_fork(source, arena);
    for (size_t run = 0; run < (times - 1) * case_run_count(source); run++) {
        TensorList again = *case_run(&repeated, run);
        LIST_PUSH(arena, repeated.lanes, again);
    }
    return repeated;
}
