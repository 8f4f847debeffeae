#include "graph/edit/pack.h"

#include "graph/edit/edit.h"

static bool has_open_extent(const Model *model, const ValueIds *ids) {
    LIST_EACH (id, *ids)
        if (declaration_is_dynamic(model_value(model, *id)->declared))
            return true;
    return false;
}

static bool is_dynamic(const Model *model) {
    return has_open_extent(model, &model->graph.inputs) ||
           has_open_extent(model, &model->graph.outputs);
}

/* One dynamic extent puts a whole model on a runtime's dynamic path. */
bool cases_can_pack(const Case *one, const Case *other) {
    return one->model.opset == other->model.opset &&
           one->model.imports.count + other->model.imports.count == 0 &&
           is_dynamic(&one->model) == is_dynamic(&other->model);
}

Phrase pack_prefix(size_t position) {
    return phrase("case%zu_", position);
}

static void shift_ids(const ValueIds *ids, ValueId offset) {
    LIST_EACH (id, *ids)
        *id += *id == NO_VALUE ? 0 : offset;
}

static void shift_graph(const Graph *graph, ValueId offset) {
    shift_ids(&graph->inputs, offset);
    shift_ids(&graph->outputs, offset);
    shift_ids(&graph->initializers, offset);
    LIST_EACH (node, graph->nodes) {
        shift_ids(&node->inputs, offset);
        shift_ids(&node->outputs, offset);
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                shift_graph(attribute->graph, offset);
    }
}

static Value renamed(Value value, const char *prefix, Arena *arena) {
    value.name = arena_format(arena, "%s%s", prefix, value.name);
    if (!value.declared)
        return value;
    Declaration *declared = arena_copy(arena, value.declared, sizeof *declared);
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (declared->symbols[axis])
            declared->symbols[axis] = arena_format(arena, "%s%s", prefix, declared->symbols[axis]);
    value.declared = declared;
    return value;
}

static void append_ids(ValueIds *ids, const ValueIds *more, Arena *arena) {
    LIST_EACH (id, *more)
        LIST_PUSH(arena, *ids, *id);
}

static void add_member(Case *pack, const Case *member, const char *prefix, Arena *arena) {
    Model *model = &pack->model;
    Model own = case_fork(member, arena).model;
    shift_graph(&own.graph, (ValueId)model->values.count);
    LIST_EACH (value, own.values)
        LIST_PUSH(arena, model->values, renamed(*value, prefix, arena));
    append_ids(&model->graph.inputs, &own.graph.inputs, arena);
    append_ids(&model->graph.outputs, &own.graph.outputs, arena);
    append_ids(&model->graph.initializers, &own.graph.initializers, arena);
    LIST_EACH (node, own.graph.nodes)
        LIST_PUSH(arena, model->graph.nodes, *node);
    for (size_t lane = 0; lane < pack->lanes.count; lane++)
        LIST_EACH (input,
                   member->lanes.items[lane < member->lanes.count ? lane : member->lanes.count - 1])
            LIST_PUSH(arena, pack->lanes.items[lane], *input);
    model->ir_version = own.ir_version > model->ir_version ? own.ir_version : model->ir_version;
    pack->states_profile |= member->states_profile;
}

Case case_pack(const Case *const *members, size_t count, Arena *arena) {
    Case pack = {{members[0]->model.opset}};
    for (size_t i = 0; i < count; i++)
        while (pack.lanes.count < members[i]->lanes.count)
            LIST_PUSH(arena, pack.lanes, (TensorList){0});
    for (size_t i = 0; i < count; i++)
        add_member(&pack, members[i], pack_prefix(i).text, arena);
    return pack;
}
