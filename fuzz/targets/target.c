#include "fuzz/targets/target.h"

#include <string.h>

#include "graph/ops.h"

const TargetKind *const target_kinds[] = {
    &cuda_target,     &sim_target,   &ort_target,    &openvino_target, &ggml_target,
    &tensorrt_target, &torch_target, &plugin_target, &exec_target,     NULL};

bool target_parse(const char *text, const TargetKind **kind, const char **argument,
                  Status *status) {
    size_t length = strcspn(text, ":");
    *argument = text + length + (text[length] == ':');
    for (const TargetKind *const *next = target_kinds; *next; next++) {
        *kind = *next;
        const char *name = (*kind)->name;
        if (strlen(name) != length || strncasecmp(name, text, length) != 0)
            continue;
        if (**argument && !(*kind)->argument)
            return FAIL(status, STATUS_INVALID, "the target %s takes nothing after a colon", name);
        return **argument || !((*kind)->flags & TARGET_NEEDS_ARGUMENT) ||
               FAIL(status, STATUS_INVALID, "expected %s:%s", name, (*kind)->argument);
    }
    return FAIL(status, STATUS_INVALID, "there is no such target; see `opsieve list targets`");
}

FaultSet target_faults(const TargetConfig *config) {
    FaultSet faults = 0;
    LIST_EACH (name, config->faults)
        faults |= FAULT_BIT(fault_named(*name));
    return faults;
}

void target_declare_op(TargetIdentity *identity, const char *name, DTypeSet dtypes) {
    identity->declares_ops = true;
    identity->dtypes[op_named(name)] |= dtypes;
}

TargetRecord target_record(const TargetKind *kind, const TargetConfig *config) {
    return (TargetRecord){.kind = kind ? kind->name : NULL,
                          .argument = config->argument ? config->argument : "",
                          .settings = config->settings,
                          .faults = config->faults,
                          .is_told_precision = config->overrides_precision};
}
