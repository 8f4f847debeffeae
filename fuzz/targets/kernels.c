/* `cuda` and `sim`: our engine, on one device or the other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/target.h"
#include "kernels/driver/driver.h"
#include "kernels/engine.h"
#include "kernels/sim/sim.h"

typedef struct {
    Device *device;
    FaultSet faults;
    Engine engine;
} KernelTarget;

static void *open_on(Device *device, const TargetConfig *config, TargetIdentity *identity,
                     Status *status) {
    if (!device)
        return NULL;
    KernelTarget *target = calloc(1, sizeof *target);
    if (!target) {
        device->close(device);
        status_set(status, STATUS_IO, "out of memory");
        return NULL;
    }
    target->device = device;
    device->activity = config->activity;
    LIST_EACH (name, config->faults)
        target->faults |= FAULT_BIT(fault_named(*name));
    snprintf(identity->version, sizeof identity->version, "%s", OPSIEVE_VERSION);
    snprintf(identity->device, sizeof identity->device, "%s", device->name);
    return target;
}

static void *open_sim(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    if (config->settings.count > 0) {
        status_set(status, STATUS_INVALID, "--set %s: the target sim has no settings",
                   config->settings.items[0]);
        return NULL;
    }
    return open_on(sim_open(), config, identity, status);
}

static void *open_cuda(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    const char key[] = "device=";
    long ordinal = 0;
    LIST_EACH (setting, config->settings) {
        const char *digits = strncmp(*setting, key, strlen(key)) == 0 ? *setting + strlen(key) : "";
        char *end;
        ordinal = strtol(digits, &end, 10);
        if (end == digits || *end || ordinal < 0 || ordinal > INT16_MAX) {
            status_set(status, STATUS_INVALID,
                       "--set %s: the target cuda has one setting, device=NUMBER", *setting);
            return NULL;
        }
    }
    return open_on(driver_open((int)ordinal, status), config, identity, status);
}

static bool build(void *state, const Case *subject, Arena *arena, Status *status) {
    KernelTarget *target = state;
    return engine_build(&target->engine, target->device, subject, target->faults, arena, status);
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

const TargetKind cuda_target = {
    "cuda", "our CUDA kernels on a GPU", open_cuda, build, run, release, close_target};
const TargetKind sim_target = {
    "sim", "the same kernels' source on the CPU", open_sim, build, run, release, close_target};
