#include "fuzz/targets/target.h"

#include "graph/ops.h"

FaultSet target_faults(const TargetConfig *config) {
    FaultSet faults = 0;
    LIST_EACH (name, config->faults)
        faults |= FAULT_BIT(fault_named(*name));
    return faults;
}

void target_declare_op(TargetIdentity *identity, const char *name, DTypeSet dtypes) {
    identity->declares_ops = true;
    identity->dtypes[op_named(name)] |= dtypes & DTYPES_ORDINARY;
}

TargetRecord target_record(const TargetKind *kind, const TargetConfig *config) {
    return (TargetRecord){.kind = kind->name,
                          .argument = config->argument ? config->argument : "",
                          .settings = config->settings,
                          .faults = config->faults,
                          .is_told_precision = config->overrides_precision,
                          .is_built_in = kind->flags & TARGET_IS_BUILT_IN,
                          .is_gpu_simulated = config->gpu.is_simulated,
                          .repro = kind->repro,
                          .tools = kind->vendor_tools ? kind->vendor_tools(config) : NULL};
}
