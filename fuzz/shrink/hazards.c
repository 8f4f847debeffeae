#include "fuzz/shrink/hazards.h"

#include <string.h>

#include "graph/check/case_check.h"
#include "graph/ops.h"

/* Runtimes have paths of their own for one group, or a block of one. */
static bool is_count_of_one(const Node *node, const Attribute *attribute) {
    if (node->op == OP_UNKNOWN || attribute->type != ATTRIBUTE_INT || attribute->integer != 1)
        return false;
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    return spec->required && !spec->names_type && strcmp(spec->name, "axis") != 0;
}

size_t case_count_hazards(const Case *subject, Arena *arena) {
    size_t count = case_count_refusable(subject, arena);
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        LIST_EACH (attribute, site->node->attributes)
            count += is_count_of_one(site->node, attribute);
    return count;
}
