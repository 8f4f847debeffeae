#include "graph/formats/onnx_values.h"
#include "graph/ops.h"
#include <string.h>

static Wire__Graph *write_graph(const Model *model, const Graph *graph, const char *name,
                                Arena *arena);

/* We packed these bytes ourselves, so only the arena's limit could refuse them. */
static void *unpack_own(const ProtobufCMessageDescriptor *descriptor, Bytes bytes, Arena *arena) {
    Status ignored;
    size_t limit = arena->limit;
    arena->limit = 0;
    void *message = wire_unpack(descriptor, bytes, "", arena, &ignored);
    arena->limit = limit;
    return message;
}

static Wire__ValueInfo *write_value_info(const Value *value, Arena *arena) {
    Declaration declared = value->declared ? *value->declared : (Declaration){0};
    if (value->dtype != DTYPE_NONE) {
        declared.dtype = value->dtype;
        declared.container = value->container;
    }
    Wire__ValueInfo info = WIRE__VALUE_INFO__INIT;
    info.has_name = true;
    info.name = wire_text(value->name);
    info.type = wire_type(&declared, arena);
    return KEEP(arena, info);
}

static Wire__ValueInfo **write_value_infos(const Model *model, const ValueIds *ids, Arena *arena) {
    Wire__ValueInfo **infos = ARENA_NEW(arena, Wire__ValueInfo *, ids->count);
    for (size_t i = 0; i < ids->count; i++)
        infos[i] = write_value_info(model_value(model, ids->items[i]), arena);
    return infos;
}

static Wire__Attribute *write_attribute(const Model *model, const Attribute *attribute,
                                        Arena *arena) {
    if (attribute->packed.data)
        return unpack_own(&wire__attribute__descriptor, attribute->packed, arena);
    Wire__Attribute message = WIRE__ATTRIBUTE__INIT;
    message.has_name = true;
    message.name = wire_text(attribute->name);
    message.has_type = true;
    message.type = (int32_t)attribute->type;
    message.has_f = attribute->type == ATTRIBUTE_FLOAT;
    message.f = attribute->real;
    message.has_i = attribute->type == ATTRIBUTE_INT;
    message.i = attribute->integer;
    if (attribute->type == ATTRIBUTE_STRING) {
        message.has_s = true;
        message.s = wire_text(attribute->text);
    } else if (attribute->type == ATTRIBUTE_TENSOR) {
        message.t = wire_tensor(attribute->tensor, NULL, arena);
    } else if (attribute->type == ATTRIBUTE_INTS) {
        message.n_ints = (size_t)tensor_count(attribute->tensor);
        message.ints = attribute->tensor->data;
    } else if (attribute->type == ATTRIBUTE_FLOATS) {
        message.n_floats = (size_t)tensor_count(attribute->tensor);
        message.floats = attribute->tensor->data;
    } else if (attribute->type == ATTRIBUTE_STRINGS) {
        message.strings = ARENA_NEW(arena, ProtobufCBinaryData, attribute->texts.count);
        LIST_EACH (text, attribute->texts)
            message.strings[message.n_strings++] = wire_text(*text);
    } else if (attribute->declared) {
        message.tp = wire_type(attribute->declared, arena);
    } else if (attribute->type == ATTRIBUTE_GRAPH) {
        Bytes packed =
            wire_pack(&write_graph(model, attribute->graph, attribute->name, arena)->base, arena);
        message.has_g = true;
        message.g = (ProtobufCBinaryData){packed.size, packed.data};
    }
    return KEEP(arena, message);
}

static ProtobufCBinaryData *write_names(const Model *model, const ValueIds *ids, Arena *arena) {
    ProtobufCBinaryData *names = ARENA_NEW(arena, ProtobufCBinaryData, ids->count);
    for (size_t i = 0; i < ids->count; i++)
        names[i] =
            wire_text(ids->items[i] == NO_VALUE ? "" : model_value(model, ids->items[i])->name);
    return names;
}

static Wire__Node *write_node(const Model *model, const Node *node, Arena *arena) {
    Wire__Node message = WIRE__NODE__INIT;
    message.has_name = node->name != NULL;
    message.name = wire_text(node->name ? node->name : "");
    message.has_op_type = true;
    const char *name = node_op_name(node);
    const char *dot = strrchr(name, '.');
    message.op_type = wire_text(dot ? dot + 1 : name);
    message.has_domain = dot != NULL;
    message.domain = (ProtobufCBinaryData){dot ? (size_t)(dot - name) : 0, (uint8_t *)name};
    message.n_input = node->inputs.count;
    message.input = write_names(model, &node->inputs, arena);
    message.n_output = node->outputs.count;
    message.output = write_names(model, &node->outputs, arena);
    message.attribute = ARENA_NEW(arena, Wire__Attribute *, node->attributes.count);
    LIST_EACH (attribute, node->attributes)
        message.attribute[message.n_attribute++] = write_attribute(model, attribute, arena);
    return KEEP(arena, message);
}

/* Declared intermediates are kept, since runtimes choose their fusions by them. */
static ValueIds declared_intermediates(const Model *model, const Graph *graph, Arena *arena) {
    ValueIds ids = {0};
    bool *is_output = ARENA_NEW(arena, bool, model->values.count);
    LIST_EACH (id, graph->outputs)
        is_output[*id] = true;
    LIST_EACH (node, graph->nodes)
        LIST_EACH (output, node->outputs)
            if (*output != NO_VALUE && model_value(model, *output)->declared && !is_output[*output])
                LIST_PUSH(arena, ids, *output);
    return ids;
}

static Wire__Graph *write_graph(const Model *model, const Graph *graph, const char *name,
                                Arena *arena) {
    Wire__Graph message = WIRE__GRAPH__INIT;
    message.has_name = true;
    message.name = wire_text(name);
    message.node = ARENA_NEW(arena, Wire__Node *, graph->nodes.count);
    LIST_EACH (node, graph->nodes)
        message.node[message.n_node++] = write_node(model, node, arena);
    message.initializer = ARENA_NEW(arena, Wire__Tensor *, graph->initializers.count);
    LIST_EACH (id, graph->initializers) {
        const Value *value = model_value(model, *id);
        message.initializer[message.n_initializer++] =
            wire_tensor(value->initializer, value->name, arena);
    }
    message.n_input = graph->inputs.count;
    message.input = write_value_infos(model, &graph->inputs, arena);
    message.n_output = graph->outputs.count;
    message.output = write_value_infos(model, &graph->outputs, arena);
    ValueIds intermediates = declared_intermediates(model, graph, arena);
    message.n_value_info = intermediates.count;
    message.value_info = write_value_infos(model, &intermediates, arena);
    return KEEP(arena, message);
}

Bytes onnx_write_more_outputs(const Model *model, Arena *arena) {
    const ValueIds *outputs = &model->graph.outputs;
    ValueIds more = {outputs->items + model->file->outputs, outputs->count - model->file->outputs};
    Wire__Graph graph = WIRE__GRAPH__INIT;
    graph.n_output = more.count;
    graph.output = write_value_infos(model, &more, arena);
    Wire__Model message = WIRE__MODEL__INIT;
    message.graph = more.count > 0 ? &graph : NULL;
    return wire_pack(&message.base, arena);
}

bool onnx_can_write(const Model *model, Status *status) {
    size_t bytes = 0;
    LIST_EACH (value, model->values)
        bytes += value->initializer ? tensor_bytes(value->initializer) : 0;
    return model->file || bytes < MAX_FILE_BYTES ||
           FAIL(status, STATUS_UNSUPPORTED,
                "a changed model with over 2 GiB of weights cannot be written");
}

static Bytes write_as_filed(const Model *model, Arena *arena) {
    Bytes own = model->file->bytes;
    Bytes more = onnx_write_more_outputs(model, arena);
    if (more.size == 0 || (more.size == model->file->appended &&
                           memcmp(own.data + own.size, more.data, more.size) == 0))
        return (Bytes){own.data, own.size + more.size};
    uint8_t *both = arena_take(arena, own.size + more.size);
    memcpy(both, own.data, own.size);
    memcpy(both + own.size, more.data, more.size);
    return (Bytes){both, own.size + more.size};
}

static void write_imports(const Model *model, Wire__Model *message, Arena *arena) {
    Imports imports = {0};
    if (model->opset > 0)
        LIST_PUSH(arena, imports, ((Import){"", model->opset}));
    LIST_EACH (import, model->imports)
        LIST_PUSH(arena, imports, *import);
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites) {
        if (!op_has(site->node->op, TRAIT_VENDOR))
            continue;
        Phrase domain = op_name_domain(node_op_name(site->node));
        if (imports_find(&imports, domain.text) == 0)
            LIST_PUSH(arena, imports, ((Import){arena_format(arena, "%s", domain.text), 1}));
    }
    message->opset_import = ARENA_NEW(arena, Wire__OperatorSet *, imports.count);
    LIST_EACH (import, imports) {
        Wire__OperatorSet opset = WIRE__OPERATOR_SET__INIT;
        opset.has_domain = opset.has_version = true;
        opset.domain = wire_text(import->domain);
        opset.version = import->opset;
        message->opset_import[message->n_opset_import++] = KEEP(arena, opset);
    }
}

Bytes onnx_write_model(const Model *model, Arena *arena) {
    if (model->file)
        return write_as_filed(model, arena);
    Wire__Model message = WIRE__MODEL__INIT;
    int64_t oldest = ir_version_for_opset(0);
    message.has_ir_version = true;
    message.ir_version = model->ir_version < oldest ? oldest : model->ir_version;
    message.has_producer_name = true;
    message.producer_name = wire_text("opsieve");
    message.graph = write_graph(model, &model->graph, "main", arena);
    write_imports(model, &message, arena);
    return wire_pack(&message.base, arena);
}
