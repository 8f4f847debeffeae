/* The library's errors, as statuses. */
#include <stdio.h>
#include <string.h>

#include "fuzz/targets/ort/ort.h"
#include "fuzz/targets/refusal.h"
#include "graph/ops.h"

/* An operator with no kernel is replaced by its function, whose unnamed nodes may lack the type. */
static bool is_function_without_type(const char *message) {
    char op[64];
    const char *place = strstr(message, ") of operator (");
    return place && strstr(place, ") in node () is invalid") &&
           sscanf(place, ") of operator (%63[^)]", op) == 1 && op_named(op) != OP_UNKNOWN;
}

bool ort_succeeded(const OrtTarget *target, OrtStatus *result, Status *status) {
    if (!result)
        return true;
    refusal_set(status, target->api.GetErrorMessage(result));
    if (target->api.GetErrorCode(result) == ORT_CODE_NOT_IMPLEMENTED ||
        is_function_without_type(target->api.GetErrorMessage(result)))
        status->code = STATUS_UNSUPPORTED;
    target->api.ReleaseStatus(result);
    return false;
}
