/* `cuda` and `sim`: our engine, on one device or the other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/settings.h"
#include "fuzz/targets/target.h"
#include "gpu/driver/driver.h"
#include "kernels/compiled/compiled.h"
#include "kernels/engine.h"

typedef struct {
    Device *device;
    Device *thorough_device;
    TargetIdentity *identity;
    FaultSet faults;
    Engine engine;
} KernelTarget;

static KernelTarget *open_on(Device *device, const TargetConfig *config, TargetIdentity *identity,
                             Status *status) {
    if (!device)
        return NULL;
    KernelTarget *target = calloc(1, sizeof *target);
    if (!target) {
        device->close(device);
        status_set(status, STATUS_IO, "out of memory");
        return NULL;
    }
    target->device = target->thorough_device = device;
    device->activity = config->activity;
    target->faults = target_faults(config);
    target->identity = identity;
    identity->traits.optimizes = true;
    identity->traits.has_one_attention = true;
    snprintf(identity->version, sizeof identity->version, "%s", OPSIEVE_VERSION);
    snprintf(identity->device, sizeof identity->device, "%s", device->name);
    identity->declares_ops = true;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        identity->dtypes[op] = kernel_dtypes(op);
    return target;
}

static void *open_sim(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    enum { SOME, ALL, OFF };
    int checks;
    if (!settings_check(config, "sim", "checks", status) ||
        !setting_choice(config, "checks", "some|all|off", &checks, status))
        return NULL;
    KernelTarget *target =
        open_on(checks == ALL ? sim_open_traced(traced_kernels) : sim_open(plain_kernels), config,
                identity, status);
    if (target && checks != OFF) {
        target->thorough_device = sim_open_traced(traced_kernels);
        target->thorough_device->activity = config->activity;
    }
    return target;
}

static void *open_cuda(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    int ordinal = 0;
    int is_fresh;
    if (!settings_check(config, "cuda", "device buffers", status) ||
        !setting_choice(config, "buffers", "pooled|fresh", &is_fresh, status) ||
        !setting_number(config, "device", &ordinal, status))
        return NULL;
    GpuCode code = {kernels_fatbin, kernel_names, KERNEL_COUNT};
    Device *device = driver_open(ordinal, &code, status);
    if (device)
        device->checks_bounds = is_fresh || (config->gpu_log && config->gpu_log->settings.checks);
    return open_on(device, config, identity, status);
}

/* Past the largest tensors that are generated, checking every access could take longer than the
 * time-out, which would be a false finding. */
static bool is_large(const Case *subject) {
    const int64_t most_elements = 1 << 18;
    for (size_t run = 0; run < case_run_count(subject); run++)
        LIST_EACH (input, *case_run(subject, run))
            if (tensor_count(input) > most_elements)
                return true;
    LIST_EACH (value, subject->model.values)
        if (value->initializer && tensor_count(value->initializer) > most_elements)
            return true;
    return false;
}

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    KernelTarget *target = state;
    Device *device =
        !options->quick && !is_large(subject) ? target->thorough_device : target->device;
    target->identity->stops_illegal_access = device == sim_open_traced(traced_kernels);
    return engine_build(&target->engine, device, subject, target->faults, !options->unoptimized,
                        arena, status);
}

static bool run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    return engine_run(&((KernelTarget *)state)->engine, inputs, arena, outputs, status);
}

static void release(void *state) {
    engine_release(&((KernelTarget *)state)->engine);
}

static void close_target(void *state) {
    KernelTarget *target = state;
    target->device->close(target->device);
    free(target);
}

const TargetKind cuda_target = {"cuda",
                                NULL,
                                "our CUDA kernels on a GPU",
                                TARGET_IS_DEFAULT | TARGET_IS_BUILT_IN | TARGET_TAKES_FAULTS |
                                    TARGET_HAS_DEVICES | TARGET_TAKES_ALL,
                                open_cuda,
                                build,
                                run,
                                release,
                                close_target};
const TargetKind sim_target = {"sim",
                               NULL,
                               "the same kernels' source on the CPU",
                               TARGET_IS_DEFAULT | TARGET_IS_BUILT_IN | TARGET_TAKES_FAULTS |
                                   TARGET_IS_INSTRUMENTED | TARGET_NEVER_CALLS_CUDA |
                                   TARGET_TAKES_ALL,
                               open_sim,
                               build,
                               run,
                               release,
                               close_target};
