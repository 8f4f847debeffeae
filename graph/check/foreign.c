#include "graph/check/foreign.h"

#include <stdio.h>
#include <string.h>

#include "graph/ops.h"

static bool is_lacked(int64_t dtype) {
    return dtype > DTYPE_NONE && dtype < DTYPE_LIMIT && !dtype_in((DType)dtype, DTYPES_ALL);
}

static DType known_dtype(const Value *value) {
    return value->dtype || !value->declared ? value->dtype : value->declared->dtype;
}

static const char *lacked_value(const Model *model, const ValueIds *ids, Arena *arena) {
    LIST_EACH (id, *ids) {
        const Value *value = *id == NO_VALUE ? NULL : model_value(model, *id);
        if (value && is_lacked(known_dtype(value)))
            return arena_format(arena, "the type %s, of %s, is not implemented",
                                dtype_name(known_dtype(value)), value->name);
    }
    return NULL;
}

/* The type that an attribute gives a node's result, or DTYPE_NONE. */
static int64_t attribute_dtype(const Node *node, const Attribute *attribute) {
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    bool is_literal_text = op_has(node->op, TRAIT_LITERAL) &&
                           (attribute->text || attribute->type == ATTRIBUTE_STRINGS);
    return attribute->tensor          ? attribute->tensor->dtype
           : attribute->declared      ? attribute->declared->dtype
           : is_literal_text          ? DTYPE_STRING
           : spec && spec->names_type ? attribute->integer
                                      : DTYPE_NONE;
}

static const char *lacked_attribute(const Node *node, const Attribute *attribute, Arena *arena) {
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    int64_t dtype = attribute_dtype(node, attribute);
    if (is_lacked(dtype))
        return arena_format(arena, "the type %s, in %s, is not implemented",
                            dtype_name((DType)dtype), node_op_name(node));
    bool chooses = spec && spec->choices && attribute->text;
    int choice = chooses ? attribute_choice(spec, attribute->text) : -1;
    if ((spec && spec->only_zero && attribute->integer != 0) ||
        (choice >= 0 ? spec->choices[choice].is_lacked
                     : op_has(node->op, TRAIT_VENDOR) && (!spec || chooses)))
        return arena_format(arena, "%s is not implemented with this %s", node_op_name(node),
                            attribute->name);
    return NULL;
}

static const char *lacked_operand(const Model *model, const Node *node, Arena *arena) {
    const OpSchema *schema = op_schema(node->op);
    for (size_t position = 0; position < node->inputs.count; position++) {
        if (node_input(node, position) == NO_VALUE)
            continue;
        DType dtype = known_dtype(model_value(model, node_input(node, position)));
        if (!op_operand(node->op, position) || op_operand_has(node->op, position, OPERAND_LACKED) ||
            (dtype && !dtype_in(dtype, op_operand_dtypes(node->op, position, model->opset))))
            return arena_format(arena, "%s is not implemented with this input %zu", schema->name,
                                position);
    }
    for (size_t position = (size_t)schema->optional_outputs + 1; position < node->outputs.count;
         position++)
        if (node_output(node, position) != NO_VALUE)
            return arena_format(arena, "%s is not implemented with an output %zu", schema->name,
                                position);
    return NULL;
}

static const char *what_is_lacked(const Model *model, const Node *node, Arena *arena) {
    const OpSchema *schema = op_schema(node->op);
    if (model->opset > 0 && model->opset < schema->since)
        return arena_format(arena, "%s is implemented from opset %d, and the model has %d",
                            schema->name, schema->since, model->opset);
    if (imports_find(&model->imports, op_name_domain(schema->name).text) > 1)
        return arena_format(arena, "%s is implemented only at opset 1 of its domain", schema->name);
    const char *lacking = lacked_value(model, &node->inputs, arena);
    if (!lacking)
        lacking = lacked_value(model, &node->outputs, arena);
    LIST_EACH (attribute, node->attributes)
        if (!lacking)
            lacking = lacked_attribute(node, attribute, arena);
    return lacking || !op_has(node->op, TRAIT_VENDOR) ? lacking
                                                      : lacked_operand(model, node, arena);
}

/* Exporters fill a node up with empty names, as far as their runtime's schema goes. */
static void drop_empty_tail(ValueIds *ids) {
    while (ids->count > 0 && ids->items[ids->count - 1] == NO_VALUE)
        ids->count--;
}

void model_mark_foreign(Model *model, Arena *arena) {
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites) {
        Node *node = site->node;
        node->lacking = node->op == OP_UNKNOWN ? NULL : what_is_lacked(model, node, arena);
        if (node->lacking) {
            LIST_EACH (attribute, node->attributes)
                if (is_lacked(attribute_dtype(node, attribute)))
                    node_set_output_dtype(model, node, 0, (DType)attribute_dtype(node, attribute));
            node->foreign_name = node_op_name(node);
            node->op = OP_UNKNOWN;
        } else if (op_has(node->op, TRAIT_VENDOR)) {
            drop_empty_tail(&node->inputs);
            drop_empty_tail(&node->outputs);
        }
        model->has_foreign_ops |= node->op == OP_UNKNOWN;
    }
    LIST_EACH (value, model->values)
        model->has_foreign_ops |= is_lacked(value->dtype);
}

bool node_is_foreign(const Node *node) {
    LIST_EACH (attribute, node->attributes)
        for (size_t i = 0; attribute->graph && i < attribute->graph->nodes.count; i++)
            if (node_is_foreign(&attribute->graph->nodes.items[i]))
                return true;
    return node->op == OP_UNKNOWN;
}

enum { MOST_NAMED = 12 };

typedef struct {
    const char *names[MOST_NAMED];
    size_t count;
    const char *lacking; /* for the first node of an operator that we have */
} UnknownOps;

static void collect_unknown(const Graph *graph, UnknownOps *unknown) {
    LIST_EACH (node, graph->nodes) {
        if (!unknown->lacking)
            unknown->lacking = node->lacking;
        bool is_new = node->op == OP_UNKNOWN && !node->lacking && unknown->count < MOST_NAMED;
        for (size_t i = 0; is_new && i < unknown->count; i++)
            is_new = strcmp(unknown->names[i], node->foreign_name) != 0;
        if (is_new)
            unknown->names[unknown->count++] = node->foreign_name;
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                collect_unknown(attribute->graph, unknown);
    }
}

bool model_lacks_nothing(const Model *model, Status *status) {
    UnknownOps unknown = {0};
    collect_unknown(&model->graph, &unknown);
    if (unknown.count == 0)
        return !unknown.lacking || FAIL(status, STATUS_UNSUPPORTED, "%s", unknown.lacking);
    char names[MOST_NAMED * 64];
    size_t length = 0;
    for (size_t i = 0; i < unknown.count; i++)
        length +=
            (size_t)snprintf(names + length, 64, "%s%.60s", i > 0 ? ", " : "", unknown.names[i]);
    return FAIL(status, STATUS_UNSUPPORTED,
                unknown.count == 1 ? "the operator %s is not implemented"
                                   : "the operators %s are not implemented",
                names);
}
