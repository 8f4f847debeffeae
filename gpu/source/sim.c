#include "gpu/source/sim.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/source/traced.h"

typedef struct {
    Device device; /* first, so that the one pointer is both */
    const SimKernel *kernels;
} Simulator;

static bool allocate(Device *device, size_t bytes, void **address, Status *status) {
    (void)device;
    *address = malloc(bytes);
    return *address || FAIL(status, STATUS_IO, "no memory for a buffer of %zu bytes", bytes);
}

static void release(Device *device, void *address) {
    (void)device;
    free(address);
}

static bool copy(Device *device, void *target, const void *source, size_t bytes, Status *status) {
    (void)device;
    (void)status;
    memcpy(target, source, bytes);
    return true;
}

static bool renew(Device *device, void **address, size_t bytes, Status *status) {
    (void)device;
    (void)status;
    memory_poison(*address, bytes);
    return true;
}

static bool launch(Device *device, const Launch *request, Status *status) {
    return sim_run_grid(((Simulator *)device)->kernels[request->kernel], request, status);
}

static void close_simulator(Device *device) {
    (void)device;
    sim_free_stacks();
}

Device *sim_open(const SimKernel *kernels) {
    static Simulator simulator = {{"CPU", allocate, release, copy, copy, renew, launch,
                                   close_simulator,
                                   .checks_bounds = __has_feature(address_sanitizer)}};
    simulator.kernels = kernels;
    return &simulator.device;
}

static bool allocate_traced(Device *device, size_t bytes, void **address, Status *status) {
    (void)device;
    return traced_allocate(bytes, address, status);
}

static void release_traced(Device *device, void *address) {
    (void)device;
    traced_release(address);
}

static bool upload_traced(Device *device, void *address, const void *source, size_t bytes,
                          Status *status) {
    traced_note_upload(address, bytes);
    return copy(device, address, source, bytes, status);
}

static bool renew_traced(Device *device, void **address, size_t bytes, Status *status) {
    traced_reuse(*address, bytes);
    return renew(device, address, bytes, status);
}

Device *sim_open_traced(const SimKernel *kernels) {
    static Simulator simulator = {{"CPU", allocate_traced, release_traced, upload_traced, copy,
                                   renew_traced, launch, close_simulator, .checks_bounds = true}};
    simulator.kernels = kernels;
    return &simulator.device;
}
