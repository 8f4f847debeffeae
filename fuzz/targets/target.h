/* Something that runs cases. All of these functions are called in the worker process. */
#pragma once

#include "graph/case.h"
#include "kernels/faults.h"
#include "reports/target_identity.h"

enum { ACTIVITY_BYTES = 64 };

typedef struct {
    Strings settings; /* each KEY=VALUE */
    Strings faults;
    double run_timeout;   /* seconds */
    double build_timeout; /* for start-up too */
    /* Set by the worker: ACTIVITY_BYTES that outlive a crash, to note what is running. */
    char *activity;
} TargetConfig;

typedef struct {
    const char *name;
    const char *description;

    /* Returns the target's state and fills in its version and device. Returns NULL as
     * STATUS_MISSING if it cannot run here, or as STATUS_INVALID for a bad setting. */
    void *(*open)(const TargetConfig *config, TargetIdentity *identity, Status *status);

    /* Builds for the case's model and profile. `release` follows, whatever comes of it. Unless
     * `thorough`, the target may leave out costly checks of its own. */
    bool (*build)(void *target, const Case *subject, bool thorough, Arena *arena, Status *status);
    bool (*run)(void *target, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status);
    void (*release)(void *target);
    void (*close)(void *target);
} TargetKind;

/* In the order in which they are tried when none is named. NULL comes last. */
extern const TargetKind *const target_kinds[];

extern const TargetKind cuda_target;
extern const TargetKind sim_target;

/* The target of that name, or NULL. */
const TargetKind *target_named(const char *name);

/* The faults that a configuration names. */
FaultSet target_faults(const TargetConfig *config);
