/* What CUDA host code needs of a machine: the simulator and the CUDA driver each fill this table.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "base/unwritten.h"
#include "gpu/limits.h"

typedef struct {
    unsigned x;
    unsigned y;
    unsigned z;
} Dim3;

static inline uint64_t dim3_count(Dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

typedef struct {
    unsigned kernel; /* its place among those that the device was opened with */
    Dim3 grid;
    Dim3 block;
    const void *params;
    const char *name;
    size_t shared_bytes; /* dynamic */
} Launch;

typedef struct Device Device;

/* Addresses are the device's own. Calls take effect in order. */
struct Device {
    char name[128];
    bool (*allocate)(Device *device, size_t bytes, void **address, Status *status);
    void (*release)(Device *device, void *address);
    bool (*upload)(Device *device, void *address, const void *source, size_t bytes, Status *status);
    bool (*download)(Device *device, void *target, const void *address, size_t bytes,
                     Status *status);
    /* Makes an allocation like a new one of an even number of bytes, each pair UNWRITTEN_PATTERN.
     * It has room for them. One that `checks_bounds` may move it. */
    bool (*renew)(Device *device, void **address, size_t bytes, Status *status);
    bool (*launch)(Device *device, const Launch *launch, Status *status);
    void (*close)(Device *device);
    /* Optional. Holds the name of the kernel that is running, for whoever outlives a crash. */
    char *activity;
    bool checks_bounds; /* by itself, so that guard bands would only hide an overrun */
};
