#include "fuzz/shrink/hazards.h"

#include <string.h>

#include "graph/check/case_check.h"
#include "graph/ops.h"

static bool holds_zero(const Tensor *tensor) {
    for (int64_t i = 0; i < tensor_count(tensor); i++)
        if (tensor_real(tensor, i) == 0)
            return true;
    return false;
}

static bool is_stored_with_zero(const Case *subject, ValueId id) {
    const Tensor *constant = model_value(&subject->model, id)->initializer;
    bool has_zero = constant && holds_zero(constant);
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++)
        for (size_t run = 0;
             subject->model.graph.inputs.items[i] == id && run < case_run_count(subject); run++)
            has_zero |= holds_zero(&case_run(subject, run)->items[i]);
    return has_zero;
}

/* A fused kernel divides by any of its scales. */
static size_t count_zero_scales(const Case *subject, const Node *node) {
    size_t count = 0;
    for (size_t i = 0; op_has(node->op, TRAIT_QUANTIZED) && i < node->inputs.count; i++)
        count += node_input(node, i) != NO_VALUE &&
                 strstr(op_operand(node->op, i)->name, "scale") &&
                 is_stored_with_zero(subject, node_input(node, i));
    return count;
}

/* Runtimes have paths of their own for one group, or a block of one. */
size_t case_count_hazards(const Case *subject, Arena *arena) {
    size_t count = case_count_refusable(subject, arena);
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites) {
        count += count_zero_scales(subject, site->node);
        LIST_EACH (attribute, site->node->attributes)
            count += attribute_counts_one(site->node, attribute);
    }
    return count;
}
