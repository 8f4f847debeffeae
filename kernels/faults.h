/* Named defects that --inject switches on. Each is one marked branch where it belongs, as narrow as
 * the public report that it is modelled on. Device code includes this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_GROUP_NORM_ONE_GROUP,
    FAULT_GROUP_NORM_CHANNEL_AXIS,
    FAULT_CLIP_AFTER_MATMUL_ADD,
    FAULT_IF_TRANSPOSE_RESIZE,
    FAULT_INSTANCE_NORM_BATCH,
    FAULT_COUNT,
} Fault;

typedef uint64_t FaultSet;

#define FAULT_BIT(fault) ((FaultSet)1 << (fault))
#define INJECTED(faults, fault) (((faults)&FAULT_BIT(fault)) != 0)

typedef struct {
    const char *name;
    const char *description;
    const char *report;
} FaultInfo;

extern const FaultInfo fault_infos[FAULT_COUNT];

/* The fault of that name, or FAULT_COUNT. */
Fault fault_named(const char *name);
