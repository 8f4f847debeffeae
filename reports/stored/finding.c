#include "reports/stored/finding.h"

#include <string.h>

#include "graph/formats/case_files.h"
#include "graph/ops.h"

Finding finding_describe(const Case *subject, const Judgement *judgement) {
    Finding finding = {
        .verdict = judgement->verdict,
        .property = judgement->property,
        .nodes = graph_node_count(&subject->model.graph),
        .input_elements = case_input_elements(subject),
    };
    memcpy(finding.message, judgement->message, sizeof finding.message);
    memcpy(finding.site, judgement->site, sizeof finding.site);
    memcpy(finding.stack, judgement->trace.stack, sizeof finding.stack);
    Arena arena = {0};
    NodeSites sites = graph_all_nodes(&subject->model.graph, &arena);
    bool listed[OP_COUNT] = {[OP_UNKNOWN] = true};
    LIST_EACH (site, sites) {
        if (!listed[site->node->op] && !op_has(site->node->op, TRAIT_LITERAL))
            finding.ops[finding.op_count++] = site->node->op;
        listed[site->node->op] = true;
    }
    arena_free(&arena);
    return finding;
}

bool finding_write_case(const char *folder, const Case *subject, const Judgement *judgement,
                        Status *status) {
    Arena arena = {0};
    bool written = case_write(folder, subject, status) &&
                   (!judgement->after.size || file_write(path_join(&arena, folder, "after.onnx"),
                                                         judgement->after, status)) &&
                   case_write_outputs(folder, subject, "output", judgement->expected, status) &&
                   case_write_outputs(folder, subject, "actual", judgement->actual, status);
    arena_free(&arena);
    return written;
}
