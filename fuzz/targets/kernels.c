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
    Device *thorough_device;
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
    snprintf(identity->version, sizeof identity->version, "%s", OPSIEVE_VERSION);
    snprintf(identity->device, sizeof identity->device, "%s", device->name);
    return target;
}

static void *open_sim(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    const char *checks = "checks=some";
    LIST_EACH (setting, config->settings) {
        checks = *setting;
        if (strcmp(checks, "checks=some") != 0 && strcmp(checks, "checks=all") != 0 &&
            strcmp(checks, "checks=off") != 0) {
            status_set(status, STATUS_INVALID,
                       "--set %s: the target sim has one setting, checks=some|all|off", checks);
            return NULL;
        }
    }
    KernelTarget *target =
        open_on(strcmp(checks, "checks=all") == 0 ? sim_open_traced() : sim_open(), config,
                identity, status);
    if (target && strcmp(checks, "checks=off") != 0) {
        target->thorough_device = sim_open_traced();
        target->thorough_device->activity = config->activity;
    }
    return target;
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

static bool build(void *state, const Case *subject, bool thorough, Arena *arena, Status *status) {
    KernelTarget *target = state;
    Device *device = thorough && !is_large(subject) ? target->thorough_device : target->device;
    return engine_build(&target->engine, device, subject, target->faults, true, arena, status);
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
