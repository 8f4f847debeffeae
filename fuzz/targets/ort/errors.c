/* The library's errors, as statuses. */
#include <stdio.h>
#include <string.h>

#include "fuzz/targets/ort/ort.h"
#include "fuzz/targets/refusal.h"
#include "graph/ops.h"

/* An operator with no kernel is replaced by its function, whose unnamed nodes may lack the type,
 * or the opset. */
static bool is_function_without_type(const char *message) {
    if (strstr(message, "_inlfunc_") && strstr(message, "No Op registered for"))
        return true;
    char op[64];
    const char *place = strstr(message, ") of operator (");
    return place && strstr(place, ") in node () is invalid") &&
           sscanf(place, ") of operator (%63[^)]", op) == 1 && op_named(op) != OP_UNKNOWN;
}

/* With a second provider, a node that none has a kernel for trips an assertion before it can be
 * called not implemented. */
static bool is_without_provider(const char *message) {
    return strstr(message, "Provider type for") && strstr(message, "is not set");
}

/* The Python package takes this as its cue to run the model on the next provider. */
static bool is_left_to_fallback(const char *message) {
    return strstr(message, "TensorRT EP failed to create engine") ||
           strstr(message, "TensorRT EP could not build engine");
}

/* The library defines its own operators, so what one of them refuses by name is no valid model. One
 * that a fusion made is another matter. */
static bool is_refused_by_own_operator(const Model *model, const char *message) {
    Arena arena = {0};
    NodeSites sites = model ? graph_all_nodes(&model->graph, &arena) : (NodeSites){0};
    bool is_refused = false;
    LIST_EACH (site, sites) {
        if (!op_has(site->node->op, TRAIT_VENDOR))
            continue;
        const char *name = op_name_type(node_op_name(site->node));
        is_refused |= strstr(message, phrase("while running %s node", name).text) ||
                      strstr(message, phrase("%s PrePack", name).text) ||
                      strstr(message, phrase("Op (%s)", name).text) ||
                      strstr(message, phrase("of operator (%s)", name).text);
    }
    arena_free(&arena);
    return is_refused;
}

bool ort_succeeded(const OrtTarget *target, OrtStatus *result, Status *status) {
    if (!result)
        return true;
    const char *message = target->api.GetErrorMessage(result);
    refusal_set(status, message);
    if (status->code == STATUS_REJECTED &&
        (target->api.GetErrorCode(result) == ORT_CODE_NOT_IMPLEMENTED ||
         is_function_without_type(message) || is_without_provider(message) ||
         is_left_to_fallback(message) || is_refused_by_own_operator(target->model, message)))
        status->code = STATUS_UNSUPPORTED;
    target->api.ReleaseStatus(result);
    return false;
}
