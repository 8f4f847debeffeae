#include "kernels/sim/sim.h"

#include <stdlib.h>
#include <string.h>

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

static bool poison(Device *device, void *address, size_t bytes, Status *status) {
    (void)device;
    (void)status;
    sim_poison(address, bytes);
    return true;
}

static bool launch(Device *device, const Launch *request, Status *status) {
    (void)device;
    return sim_run_grid(sim_kernels[request->kernel], request, status);
}

static void close_simulator(Device *device) {
    (void)device;
    sim_free_stacks();
}

Device *sim_open(void) {
    static Device simulator = {"CPU", allocate, release, copy,
                               copy,  poison,   launch,  close_simulator};
    return &simulator;
}
