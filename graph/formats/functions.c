#include "graph/formats/functions.h"

#include <string.h>

typedef ProtobufCBinaryData Text;
typedef LIST(Wire__Node *) WireNodes;

/* One call, while its body is copied. */
typedef struct {
    Functions *functions;
    const Wire__Node *caller;
    const Wire__Function *function;
    size_t number;
} Call;

static bool text_equal(Text left, Text right) {
    return left.len == right.len && (left.len == 0 || memcmp(left.data, right.data, left.len) == 0);
}

#define TEXT(text) (int)(text).len, (text).len > 0 ? (const char *)(text).data : ""

static const char *key_of(Text domain, Text name, Text overload, Arena *arena) {
    return arena_format(arena, "%.*s\n%.*s\n%.*s", TEXT(domain), TEXT(name), TEXT(overload));
}

Functions functions_start(const Wire__Model *model, Arena *arena, Status *status) {
    Functions functions = {model, name_map_new(arena, model->n_functions), .arena = arena,
                           .status = status};
    for (size_t i = 0; i < model->n_functions; i++) {
        const Wire__Function *function = model->functions[i];
        name_map_add(&functions.by_name,
                     key_of(function->domain, function->name, function->overload, arena),
                     (ValueId)i);
    }
    return functions;
}

/* A parameter becomes the caller's value, and any other name one that no other call has. */
static Text rename_text(const Call *call, Text name) {
    const Wire__Function *function = call->function;
    const Wire__Node *caller = call->caller;
    if (name.len == 0)
        return name;
    for (size_t i = 0; i < function->n_input; i++)
        if (text_equal(function->input[i], name))
            return i < caller->n_input ? caller->input[i] : wire_text("");
    for (size_t i = 0; i < function->n_output && i < caller->n_output; i++)
        if (text_equal(function->output[i], name) && caller->output[i].len > 0)
            return caller->output[i];
    return wire_text(
        arena_format(call->functions->arena, "%.40s_call%zu/%.*s",
                     arena_format(call->functions->arena, "%.*s", TEXT(function->name)),
                     call->number, TEXT(name)));
}

static Text *rename_all(const Call *call, const Text *names, size_t count) {
    Text *renamed = ARENA_NEW(call->functions->arena, Text, count);
    for (size_t i = 0; i < count; i++)
        renamed[i] = rename_text(call, names[i]);
    return renamed;
}

static const Wire__Attribute *attribute_named(Wire__Attribute *const *attributes, size_t count,
                                              Text name) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(attributes[i]->name, name))
            return attributes[i];
    return NULL;
}

static bool copy_node(const Call *call, const Wire__Node *source, int depth, Wire__Node **copy);

static void rename_infos(const Call *call, Wire__ValueInfo **infos, size_t count) {
    for (size_t i = 0; i < count; i++)
        infos[i]->name = rename_text(call, infos[i]->name);
}

static bool copy_subgraph(const Call *call, Text *packed, int depth) {
    Arena *arena = call->functions->arena;
    if (depth == MAX_GRAPH_DEPTH)
        return FAIL(call->functions->status, STATUS_INVALID, "subgraphs nest past the limit of %d",
                    MAX_GRAPH_DEPTH);
    Wire__Graph *graph = wire_unpack(&wire__graph__descriptor, (Bytes){packed->data, packed->len},
                                     "an ONNX model", arena, call->functions->status);
    if (!graph)
        return false;
    for (size_t i = 0; i < graph->n_node; i++)
        if (!copy_node(call, graph->node[i], depth + 1, &graph->node[i]))
            return false;
    for (size_t i = 0; i < graph->n_initializer; i++)
        graph->initializer[i]->name = rename_text(call, graph->initializer[i]->name);
    rename_infos(call, graph->input, graph->n_input);
    rename_infos(call, graph->output, graph->n_output);
    rename_infos(call, graph->value_info, graph->n_value_info);
    Bytes bytes = wire_pack(&graph->base, arena);
    *packed = (Text){bytes.size, bytes.data};
    return true;
}

static bool copy_node(const Call *call, const Wire__Node *source, int depth, Wire__Node **copy) {
    Functions *functions = call->functions;
    if (++functions->nodes > MAX_INLINED_NODES)
        return FAIL(functions->status, STATUS_INVALID,
                    "its functions expand past the limit of %d nodes", MAX_INLINED_NODES);
    if (!arena_admit(functions->arena, 1, sizeof *source, functions->status))
        return false;
    Wire__Node *node = *copy = arena_copy(functions->arena, source, sizeof *source);
    node->name = (Text){0};
    node->input = rename_all(call, source->input, source->n_input);
    node->output = rename_all(call, source->output, source->n_output);
    node->attribute = ARENA_NEW(functions->arena, Wire__Attribute *, source->n_attribute);
    node->n_attribute = 0;
    for (size_t i = 0; i < source->n_attribute; i++) {
        const Wire__Attribute *own = source->attribute[i];
        bool refers = own->ref_attr_name.len > 0;
        const Wire__Attribute *value =
            refers ? attribute_named(call->caller->attribute, call->caller->n_attribute,
                                     own->ref_attr_name)
                   : own;
        if (!value)
            value = attribute_named(call->function->attribute_proto,
                                    call->function->n_attribute_proto, own->ref_attr_name);
        if (!value)
            continue;
        Wire__Attribute *attribute = node->attribute[node->n_attribute++] =
            arena_copy(functions->arena, value, sizeof *value);
        attribute->name = own->name;
        if (!refers && attribute->has_g && !copy_subgraph(call, &attribute->g, depth))
            return false;
    }
    return true;
}

/* An output that is one of the inputs has no node of its own to make it. */
static void pass_inputs_on(const Call *call, WireNodes *nodes) {
    for (size_t i = 0; i < call->function->n_output && i < call->caller->n_output; i++) {
        Text result = rename_text(call, call->function->output[i]);
        if (call->caller->output[i].len == 0 || text_equal(result, call->caller->output[i]))
            continue;
        Arena *arena = call->functions->arena;
        Wire__Node copy = WIRE__NODE__INIT;
        copy.op_type = wire_text("Identity");
        copy.n_input = copy.n_output = 1;
        copy.input = arena_copy(arena, &result, sizeof result);
        copy.output = &call->caller->output[i];
        LIST_PUSH(arena, *nodes, arena_copy(arena, &copy, sizeof copy));
    }
}

static bool expand(Functions *functions, Wire__Node *node, int depth, WireNodes *nodes) {
    ValueId position = name_map_find(
        &functions->by_name, key_of(node->domain, node->op_type, node->overload, functions->arena));
    if (position == NO_VALUE) {
        LIST_PUSH(functions->arena, *nodes, node);
        return true;
    }
    if (depth == MAX_CALL_DEPTH)
        return FAIL(functions->status, STATUS_INVALID,
                    "the function %.*s calls itself, or calls nest past the limit of %d",
                    TEXT(node->op_type), MAX_CALL_DEPTH);
    Call call = {functions, node, functions->model->functions[position], functions->calls++};
    for (size_t i = 0; i < call.function->n_node; i++) {
        Wire__Node *copy;
        if (!copy_node(&call, call.function->node[i], 0, &copy) ||
            !expand(functions, copy, depth + 1, nodes))
            return false;
    }
    pass_inputs_on(&call, nodes);
    return true;
}

bool functions_inline(Functions *functions, Wire__Graph *graph) {
    if (functions->model->n_functions == 0)
        return true;
    WireNodes nodes = {0};
    for (size_t i = 0; i < graph->n_node; i++)
        if (!expand(functions, graph->node[i], 0, &nodes))
            return false;
    graph->node = nodes.items;
    graph->n_node = nodes.count;
    return true;
}
