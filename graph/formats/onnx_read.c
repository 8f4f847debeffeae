#include <inttypes.h>
#include <string.h>

#include "graph/check/foreign.h"
#include "graph/edit/order.h"
#include "graph/formats/external.h"
#include "graph/formats/functions.h"
#include "graph/formats/in_place.h"
#include "graph/formats/onnx_values.h"
#include "graph/names.h"
#include "graph/ops.h"

/* One graph while it is read. */
typedef struct Scope {
    Model *model;
    Arena *arena;
    Status *status;
    Graph *graph;
    NameMap names;
    const struct Scope *outer;
    int depth;
    WeightFiles *files;
    Functions *functions;
} Scope;

static bool read_graph(Wire__Graph *message, Scope *scope);

static bool read_text(const Scope *scope, ProtobufCBinaryData bytes, const char **text) {
    return wire_read_text(bytes, scope->arena, text, scope->status);
}

static bool define(Scope *scope, const char *name, ValueId *id) {
    if (!*name)
        return FAIL(scope->status, STATUS_INVALID, "an input or an initializer has no name");
    *id = model_add_value(scope->model, scope->arena, name, DTYPE_NONE);
    return name_map_add(&scope->names, name, *id) ||
           FAIL(scope->status, STATUS_INVALID, "%s is defined twice", name);
}

static bool resolve(const Scope *scope, const char *name, ValueId *id) {
    *id = name_map_find(&scope->names, name);
    for (const Scope *outer = scope->outer; outer && *id == NO_VALUE; outer = outer->outer)
        *id = name_map_find(&outer->names, name);
    return *id != NO_VALUE ||
           FAIL(scope->status, STATUS_INVALID, "\"%s\" is used, and nothing defines it", name);
}

static bool read_declaration(const Scope *scope, const Wire__Type *type, ValueId id) {
    Value *value = model_value(scope->model, id);
    /* A sparse initializer may be declared as such, and is read as a dense one. */
    if (value->declared || (value->initializer && type && type->has_sparse_tensor_type))
        return true;
    return wire_read_type(type, scope->arena, &value->declared, scope->status) ||
           FAIL_IN(scope->status, "%s", value->name);
}

static bool read_tensor(const Scope *scope, Wire__Tensor *message, Tensor *tensor) {
    return wire_find_data(message, scope->files, scope->arena, scope->status) &&
           wire_read_tensor(message, scope->arena, tensor, scope->status);
}

static bool read_sparse(const Scope *scope, const Wire__SparseTensor *message, Tensor *tensor) {
    Tensor values;
    Tensor indices = {0};
    if (!message || !message->values)
        return FAIL(scope->status, STATUS_INVALID, "holds no values");
    return read_tensor(scope, message->values, &values) &&
           (!message->indices || read_tensor(scope, message->indices, &indices)) &&
           tensor_densify(message, &values, &indices, scope->arena, tensor, scope->status);
}

/* For a sparse one, `message` holds its values. */
static bool read_initializer(Scope *scope, Wire__Tensor *message,
                             const Wire__SparseTensor *sparse) {
    if (!message)
        return FAIL(scope->status, STATUS_INVALID, "a sparse initializer holds no values");
    const char *name;
    ValueId id;
    if (!read_text(scope, message->name, &name) || !define(scope, name, &id))
        return false;
    Tensor *tensor = ARENA_NEW(scope->arena, Tensor, 1);
    if (sparse ? !read_sparse(scope, sparse, tensor) : !read_tensor(scope, message, tensor))
        return FAIL_IN(scope->status, "the initializer %s", name);
    *model_value(scope->model, id) = (Value){name, tensor->dtype, .initializer = tensor};
    LIST_PUSH(scope->arena, scope->graph->initializers, id);
    return true;
}

static bool read_input(Scope *scope, const Wire__ValueInfo *message) {
    const char *name;
    if (!read_text(scope, message->name, &name))
        return false;
    ValueId id = name_map_find(&scope->names, name);
    if (id != NO_VALUE && model_value(scope->model, id)->initializer)
        return true;
    if (!define(scope, name, &id) || !read_declaration(scope, message->type, id))
        return false;
    Value *value = model_value(scope->model, id);
    value->dtype = value->declared ? value->declared->dtype : DTYPE_NONE;
    value->container = value->declared ? value->declared->container : CONTAINER_NONE;
    LIST_PUSH(scope->arena, scope->graph->inputs, id);
    return true;
}

static bool read_subgraph(const Scope *scope, ProtobufCBinaryData bytes, Attribute *attribute) {
    if (scope->depth == MAX_GRAPH_DEPTH)
        return FAIL(scope->status, STATUS_INVALID, "subgraphs nest past the limit of %d",
                    MAX_GRAPH_DEPTH);
    Wire__Graph *message = wire_unpack(&wire__graph__descriptor, (Bytes){bytes.data, bytes.len},
                                       "an ONNX model", scope->arena, scope->status);
    attribute->graph = ARENA_NEW(scope->arena, Graph, 1);
    Scope inner = {scope->model,          scope->arena,
                   scope->status,         attribute->graph,
                   .outer = scope,        .depth = scope->depth + 1,
                   .files = scope->files, .functions = scope->functions};
    return message && read_graph(message, &inner);
}

static bool read_attribute(const Scope *scope, const Wire__Attribute *message,
                           Attribute *attribute) {
    *attribute = (Attribute){
        .type = (AttributeType)message->type, .real = message->f, .integer = message->i};
    if (!read_text(scope, message->name, &attribute->name))
        return false;
    Tensor tensor = {0};
    switch (attribute->type) {
    case ATTRIBUTE_STRING:
        return read_text(scope, message->s, &attribute->text);
    case ATTRIBUTE_STRINGS:
        attribute->texts = (Strings){ARENA_NEW(scope->arena, const char *, message->n_strings),
                                     message->n_strings, message->n_strings};
        /* A table of a foreign node may hold any bytes. */
        for (size_t i = 0; i < message->n_strings; i++)
            attribute->texts.items[i] =
                arena_format(scope->arena, "%.*s", (int)message->strings[i].len,
                             message->strings[i].len > 0 ? (char *)message->strings[i].data : "");
        return true;
    case ATTRIBUTE_TYPE:
        return wire_read_type(message->tp, scope->arena, &attribute->declared, scope->status);
    case ATTRIBUTE_SPARSE_TENSOR:
        if (!read_sparse(scope, message->sparse_tensor, &tensor))
            return FAIL_IN(scope->status, "the attribute %s", attribute->name);
        break;
    case ATTRIBUTE_GRAPH:
        return read_subgraph(scope, message->g, attribute);
    case ATTRIBUTE_TENSOR:
        if (!message->t)
            return FAIL(scope->status, STATUS_INVALID, "the attribute %s holds no tensor",
                        attribute->name);
        if (!read_tensor(scope, message->t, &tensor))
            return FAIL_IN(scope->status, "the attribute %s", attribute->name);
        break;
    case ATTRIBUTE_INTS:
        tensor = tensor_of_integers(scope->arena, message->ints, (int64_t)message->n_ints);
        break;
    case ATTRIBUTE_FLOATS:
        tensor =
            (Tensor){DTYPE_FLOAT32,
                     {1, {(int64_t)message->n_floats}},
                     arena_copy(scope->arena, message->floats, message->n_floats * sizeof(float))};
        break;
    default:
        return true;
    }
    attribute->tensor = arena_copy(scope->arena, &tensor, sizeof tensor);
    return true;
}

static bool is_default_domain(const char *domain) {
    return !*domain || strcmp(domain, "ai.onnx") == 0;
}

/* All outputs are defined before any input is resolved, so that nodes may come in any order. */
static bool define_node(Scope *scope, const Wire__Node *message) {
    const char *name;
    const char *domain;
    if (!read_text(scope, message->op_type, &name) || !read_text(scope, message->domain, &domain))
        return false;
    if (!*name)
        return FAIL(scope->status, STATUS_INVALID, "a node has no operator");
    bool has_dot = strchr(name, '.') != NULL;
    if (!is_default_domain(domain))
        name = arena_format(scope->arena, "%s.%s", domain, name);
    Node node = {.op = has_dot ? OP_UNKNOWN : op_named(name)};
    if (node.op == OP_UNKNOWN)
        node.foreign_name = name;
    if (message->name.len > 0)
        node.name = arena_format(scope->arena, "%.*s", (int)message->name.len, message->name.data);
    for (size_t i = 0; i < message->n_output; i++) {
        ValueId id = NO_VALUE;
        if (!read_text(scope, message->output[i], &name) || (*name && !define(scope, name, &id)))
            return false;
        LIST_PUSH(scope->arena, node.outputs, id);
    }
    LIST_PUSH(scope->arena, scope->graph->nodes, node);
    return true;
}

static bool is_held_whole(const Attribute *attribute) {
    if (attribute->type == ATTRIBUTE_TENSOR)
        return dtype_in(attribute->tensor->dtype, DTYPES_ALL);
    return attribute->type <= ATTRIBUTE_STRINGS ||
           (attribute->declared && attribute->declared->dtype != DTYPE_OPAQUE);
}

static bool connect_node(const Scope *scope, const Wire__Node *message, Node *node) {
    for (size_t i = 0; i < message->n_input; i++) {
        const char *name;
        ValueId id = NO_VALUE;
        if (!read_text(scope, message->input[i], &name) || (*name && !resolve(scope, name, &id)))
            return FAIL_IN(scope->status, "%s", node_label(scope->model, node).text);
        LIST_PUSH(scope->arena, node->inputs, id);
    }
    for (size_t i = 0; i < message->n_attribute; i++) {
        Attribute attribute;
        if (!read_attribute(scope, message->attribute[i], &attribute))
            return false;
        if (!attribute.graph && (node->op == OP_UNKNOWN || !is_held_whole(&attribute)))
            attribute.packed = wire_pack(&message->attribute[i]->base, scope->arena);
        if (op_has(node->op, TRAIT_LITERAL) && attribute.type == ATTRIBUTE_SPARSE_TENSOR &&
            attribute.tensor->data)
            attribute = (Attribute){"value", ATTRIBUTE_TENSOR, .tensor = attribute.tensor};
        LIST_PUSH(scope->arena, node->attributes, attribute);
    }
    return true;
}

static bool read_outputs(const Scope *scope, const Wire__Graph *message) {
    const char *name;
    for (size_t i = 0; i < message->n_output; i++) {
        ValueId id;
        if (!read_text(scope, message->output[i]->name, &name) || !resolve(scope, name, &id))
            return false;
        bool is_own = name_map_find(&scope->names, name) == id;
        if (is_own && !read_declaration(scope, message->output[i]->type, id))
            return false;
        LIST_PUSH(scope->arena, scope->graph->outputs, id);
    }
    for (size_t i = 0; i < message->n_value_info; i++) {
        if (!read_text(scope, message->value_info[i]->name, &name))
            return false;
        ValueId id = name_map_find(&scope->names, name);
        if (id != NO_VALUE && !read_declaration(scope, message->value_info[i]->type, id))
            return false;
    }
    return true;
}

static bool read_graph(Wire__Graph *message, Scope *scope) {

    if (!functions_inline(scope->functions, message))
        return false;
    size_t names = message->n_initializer + message->n_sparse_initializer + message->n_input;
    for (size_t i = 0; i < message->n_node; i++)
        names += message->node[i]->n_output;
    scope->names = name_map_new(scope->arena, names);
    for (size_t i = 0; i < message->n_initializer; i++)
        if (!read_initializer(scope, message->initializer[i], NULL))
            return false;
    for (size_t i = 0; i < message->n_sparse_initializer; i++)
        if (!read_initializer(scope, message->sparse_initializer[i]->values,
                              message->sparse_initializer[i]))
            return false;
    for (size_t i = 0; i < message->n_input; i++)
        if (!read_input(scope, message->input[i]))
            return false;
    ValueId first = (ValueId)scope->model->values.count;
    for (size_t i = 0; i < message->n_node; i++)
        if (!define_node(scope, message->node[i]))
            return false;
    ValueId end = (ValueId)scope->model->values.count;
    for (size_t i = 0; i < message->n_node; i++)
        if (!connect_node(scope, message->node[i], &scope->graph->nodes.items[i]))
            return false;
    return read_outputs(scope, message) &&
           graph_order(scope->model, scope->graph, first, end, scope->arena, scope->status);
}

/* A function may import a domain that the model itself does not. */
static bool read_imports(const Scope *scope, Wire__OperatorSet **imports, size_t count,
                         NameMap *seen) {
    for (size_t i = 0; i < count; i++) {
        const char *domain;
        int64_t version = imports[i]->version;
        if (!read_text(scope, imports[i]->domain, &domain))
            return false;
        if (!name_map_add(seen, is_default_domain(domain) ? "" : domain, 0))
            continue;
        if (!is_default_domain(domain))
            LIST_PUSH(scope->arena, scope->model->imports, ((Import){domain, version}));
        else if (version < 1 || version > INT16_MAX)
            return FAIL(scope->status, STATUS_INVALID, "%" PRId64 " is not an opset", version);
        else
            scope->model->opset = (int)version;
    }
    return true;
}

static bool read_opsets(const Scope *scope, const Wire__Model *message) {
    size_t count = message->n_opset_import;
    for (size_t i = 0; i < message->n_functions; i++)
        count += message->functions[i]->n_opset_import;
    NameMap seen = name_map_new(scope->arena, count);
    bool read = read_imports(scope, message->opset_import, message->n_opset_import, &seen);
    for (size_t i = 0; read && i < message->n_functions; i++)
        read = read_imports(scope, message->functions[i]->opset_import,
                            message->functions[i]->n_opset_import, &seen);

    return read;
}

static bool read_model(Bytes bytes, WeightFiles *files, Arena *arena, Model *model,
                       Status *status) {
    const Wire__Model *message =
        wire_unpack(&wire__model__descriptor, bytes, "an ONNX model", arena, status);
    if (!message)
        return false;
    /* The opsets come after the graph, so a file cut between fields lacks one or the other. */
    if (!message->graph || message->n_opset_import == 0)
        return FAIL(status, STATUS_INVALID, "truncated, or not an ONNX model: it has no %s",
                    message->graph ? "opset" : "graph");
    *model = (Model){.ir_version = message->ir_version};
    Functions functions = functions_start(message, arena, status);
    Scope scope = {model, arena, status, &model->graph, .files = files, .functions = &functions};
    bool read = read_opsets(&scope, message) && read_graph(message->graph, &scope);
    if (read)
        model_mark_foreign(model, arena);
    files->model.outputs = model->graph.outputs.count;
    files->model.has_calls = functions.calls > 0;
    return read;
}

static bool read_in_place(WeightFiles *files, Bytes more_outputs, Arena *arena, Model *model,
                          Status *status) {
    Arena scratch = {.limit = arena->limit};
    Bytes rest;
    bool read = model_without_weights(files->model.bytes, more_outputs, &scratch, &rest, status) &&
                read_model(rest, files, arena, model, status);
    arena_free(&scratch);
    return read;
}

bool onnx_read_model(Bytes bytes, Arena *arena, Model *model, Status *status) {
    if (bytes.size < LEAST_BYTES_IN_PLACE)
        return read_model(bytes, &(WeightFiles){0}, arena, model, status);
    return read_in_place(&(WeightFiles){{.bytes = bytes}}, (Bytes){0}, arena, model, status);
}

bool onnx_read_model_file(const char *path, Bytes more_outputs, Arena *arena, Model *model,
                          Status *status) {
    WeightFiles *files = ARENA_NEW(arena, WeightFiles, 1);
    files->model.path = path;
    if (!file_map_with_room(path, more_outputs.size, arena, &files->model.bytes, status))
        return false;
    files->model.appended = more_outputs.size;
    if (more_outputs.size > 0)
        memcpy(files->model.bytes.data + files->model.bytes.size, more_outputs.data,
               more_outputs.size);
    if (files->model.bytes.size > MAX_FILE_BYTES)
        return FAIL(status, STATUS_INVALID, "%s: past the limit of 2 GiB a file", path);
    bool read = read_in_place(files, more_outputs, arena, model, status);
    model->file = &files->model;
    return read || FAIL_IN(status, "%s", path);
}
