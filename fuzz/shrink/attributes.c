/* Moves attributes to their defaults, or else to plainer values. */
#include "fuzz/shrink/passes.h"
#include "graph/ops.h"

enum { REMOVE, TO_ZERO, TO_ONE, TO_TWO, HALVE, CHANGES };

static Proposal change(Node *node, size_t position, size_t how) {
    Attribute *attribute = &node->attributes.items[position];
    if (node->op == OP_CONSTANT || attribute->graph)
        return NOT_APPLICABLE;
    if (how == REMOVE) {
        LIST_REMOVE(node->attributes, position);
        return PROPOSED;
    }
    /* A type's number is a name, not a size. */
    if (node->op == OP_CAST)
        return NOT_APPLICABLE;
    if (attribute->type == ATTRIBUTE_INT)
        attribute->integer = how == HALVE ? attribute->integer / 2 : (int64_t)how - TO_ZERO;
    else if (attribute->type == ATTRIBUTE_FLOAT)
        attribute->real = how == HALVE ? roundf(attribute->real) : (float)(how - TO_ZERO);
    else
        return NOT_APPLICABLE;
    return PROPOSED;
}

Proposal simplify_attribute(const Edit *edit, size_t index) {
    size_t how = take_digit(&index, CHANGES);
    NodeSites sites = graph_all_nodes(&edit->candidate->model.graph, edit->arena);
    LIST_EACH (site, sites) {
        if (index < site->node->attributes.count)
            return change(site->node, index, how);
        index -= site->node->attributes.count;
    }
    return NO_MORE;
}
