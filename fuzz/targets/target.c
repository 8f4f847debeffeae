#include "fuzz/targets/target.h"

#include <strings.h>

const TargetKind *const target_kinds[] = {&cuda_target, &sim_target, NULL};

const TargetKind *target_named(const char *name) {
    const TargetKind *const *kind = target_kinds;
    while (*kind && strcasecmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

FaultSet target_faults(const TargetConfig *config) {
    FaultSet faults = 0;
    LIST_EACH (name, config->faults)
        faults |= FAULT_BIT(fault_named(*name));
    return faults;
}
