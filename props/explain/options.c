#include "props/explain/options.h"

#include <string.h>

#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "props/tidy.h"

static bool is_option(const Node *node, const Attribute *attribute) {
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    return !spec->required && !spec->names_type && !attribute->graph &&
           !name_matches(spec->name, "@(*axis|*axes|perm|kernel_shape|hidden_size)");
}

NodeOptions case_options(const Case *subject, Arena *arena) {
    NodeOptions options = {0};
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    for (size_t i = 0; i < sites.count; i++) {
        const Node *node = sites.items[i].node;
        if (node->op == OP_UNKNOWN || op_has(node->op, TRAIT_LITERAL | TRAITS_CONTROL))
            continue;
        LIST_EACH (attribute, node->attributes)
            if (is_option(node, attribute))
                LIST_PUSH(arena, options, ((NodeOption){i, attribute->name}));
        for (size_t position = 0; position < node->inputs.count; position++)
            if (node_input(node, position) != NO_VALUE &&
                op_operand_has(node->op, position, OPERAND_OPTIONAL) &&
                !op_operand_has(node->op, position, OPERAND_SHAPE))
                LIST_PUSH(arena, options,
                          ((NodeOption){i, op_operand(node->op, position)->name, true}));
    }
    return options;
}

bool case_without_option(const Case *subject, NodeOption option, Arena *arena, Case *edited) {
    *edited = case_fork(subject, arena);
    Node *node = graph_all_nodes(&edited->model.graph, arena).items[option.node].node;
    if (option.is_input) {
        node->inputs.items[op_operand_named(node->op, option.name)] = NO_VALUE;
        while (node->inputs.count > 0 && node->inputs.items[node->inputs.count - 1] == NO_VALUE)
            node->inputs.count--;
    } else {
        size_t place = (size_t)(node_attribute(node, option.name) - node->attributes.items);
        LIST_REMOVE(node->attributes, place);
    }
    return tidy_variant(edited, subject, arena);
}
