#include "graph/node.h"

#include <inttypes.h>
#include <string.h>

#include "graph/ops.h"

bool node_input_steers_shape(const Node *node, size_t position) {
    return node_input(node, position) != NO_VALUE &&
           op_operand(node->op, position)->flags & OPERAND_SHAPE;
}

const char *node_op_name(const Node *node) {
    return node->op == OP_UNKNOWN ? node->foreign_name : op_schema(node->op)->name;
}

Phrase node_label(const Model *model, const Node *node) {
    LIST_EACH (output, node->outputs)
        if (*output != NO_VALUE)
            return phrase("%.60s (%.120s)", node_op_name(node), model_value(model, *output)->name);
    return phrase("%s", node_op_name(node));
}

Attribute *node_attribute(const Node *node, const char *name) {
    LIST_EACH (attribute, node->attributes)
        if (strcmp(attribute->name, name) == 0)
            return attribute;
    return NULL;
}

int64_t node_int(const Node *node, const char *name, int64_t fallback) {
    const Attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->integer : fallback;
}

float node_float(const Node *node, const char *name, float fallback) {
    const Attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->real : fallback;
}

const Tensor *node_tensor(const Node *node, const char *name) {
    const Attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->tensor : NULL;
}

Strings node_texts(const Node *node, const char *name) {
    const Attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->texts : (Strings){0};
}

int node_choice(const Node *node, const char *name) {
    const Attribute *attribute = node_attribute(node, name);
    const AttributeSpec *spec = attribute ? op_attribute(node->op, name) : NULL;
    return spec && spec->choices ? attribute_choice(spec, attribute->text) : 0;
}

Graph *node_branch(const Node *node, bool condition) {
    return node_attribute(node, condition ? "then_branch" : "else_branch")->graph;
}

void node_set_int(Node *node, Arena *arena, const char *name, int64_t value) {
    LIST_PUSH(arena, node->attributes, ((Attribute){name, ATTRIBUTE_INT, .integer = value}));
}

void node_set_float(Node *node, Arena *arena, const char *name, float value) {
    LIST_PUSH(arena, node->attributes, ((Attribute){name, ATTRIBUTE_FLOAT, .real = value}));
}

void node_set_text(Node *node, Arena *arena, const char *name, const char *value) {
    LIST_PUSH(arena, node->attributes, ((Attribute){name, ATTRIBUTE_STRING, .text = value}));
}

void node_set_tensor(Node *node, Arena *arena, const char *name, AttributeType type, Tensor value) {
    const Tensor *kept = arena_copy(arena, &value, sizeof value);
    LIST_PUSH(arena, node->attributes, ((Attribute){name, type, .tensor = kept}));
}

void node_set_ints(Node *node, Arena *arena, const char *name, const int64_t *values, int count) {
    node_set_tensor(node, arena, name, ATTRIBUTE_INTS, tensor_of_integers(arena, values, count));
}

void node_set_texts(Node *node, Arena *arena, const char *name, Strings values) {
    LIST_PUSH(arena, node->attributes, ((Attribute){name, ATTRIBUTE_STRINGS, .texts = values}));
}

void node_set_graph(Node *node, Arena *arena, const char *name, Graph *value) {
    LIST_PUSH(arena, node->attributes, ((Attribute){name, ATTRIBUTE_GRAPH, .graph = value}));
}

Node node_new(Arena *arena, OpKind op, ValueId input, ValueId output) {
    Node node = {.op = op};
    if (input != NO_VALUE)
        LIST_PUSH(arena, node.inputs, input);
    LIST_PUSH(arena, node.outputs, output);
    return node;
}

Graph *node_body(const Node *node) {
    return node_attribute(node, "body")->graph;
}

DType node_input_dtype(const Model *model, const Node *node, size_t position) {
    ValueId id = node_input(node, position);
    return id == NO_VALUE ? DTYPE_NONE : model_value(model, id)->dtype;
}

void node_set_output_dtype(Model *model, const Node *node, size_t position, DType dtype) {
    if (node_output(node, position) != NO_VALUE)
        model_value(model, node_output(node, position))->dtype = dtype;
}

bool node_dtype(const Node *node, const char *name, DType fallback, DType *dtype, Status *status) {
    int64_t number = node_int(node, name, DTYPE_NONE);
    if (number == DTYPE_NONE)
        number = fallback;
    if (number <= DTYPE_NONE || number >= DTYPE_LIMIT)
        return FAIL(status, STATUS_INVALID, "%s=%" PRId64 " is not a type", name, number);
    *dtype = (DType)number;
    return true;
}

DType node_data_dtype(const Model *model, const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++)
        if (node_input(node, position) != NO_VALUE &&
            operand_has_own_type(op_operand(node->op, position)))
            return node_input_dtype(model, node, position);
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE)
            return model_value(model, *id)->dtype;
    return DTYPE_NONE;
}

Container node_input_container(const Model *model, const Node *node, size_t position) {
    ValueId id = node_input(node, position);
    return id == NO_VALUE ? CONTAINER_NONE : model_value(model, id)->container;
}

void node_set_output_container(Model *model, const Node *node, size_t position,
                               Container container) {
    if (node_output(node, position) != NO_VALUE)
        model_value(model, node_output(node, position))->container = container;
}

void node_become(Node *node, OpKind op) {
    for (size_t i = node->attributes.count; i-- > 0;)
        if (!op_attribute(op, node->attributes.items[i].name))
            LIST_REMOVE(node->attributes, i);
    node->op = op;
}

bool attribute_counts_one(const Node *node, const Attribute *attribute) {
    if (node->op == OP_UNKNOWN || attribute->type != ATTRIBUTE_INT || attribute->integer != 1)
        return false;
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    return spec->required && !spec->names_type && strcmp(spec->name, "axis") != 0;
}

bool signature_takes(const Signature *signature, const char *attribute) {
    return !signature->is_limited || strstr(signature->attributes, phrase(" %s ", attribute).text);
}
