/* A small inference runtime on our kernels: built once for a profile, then run at many shapes. */
#pragma once

#include "graph/case.h"
#include "kernels/plan.h"

typedef struct {
    const Case *subject; /* only its model and its profile are used */
    FaultSet faults;
    Inference opt;
    const Node **producers;
    Plan plan;
    BufferPool pool;
    size_t runs;
    bool *last_branch;
    Buffer **weights; /* by ValueId: the initializers, uploaded once */
} Engine;

/* Builds for a checked case, which must outlive the engine. Call engine_release even on failure. */
bool engine_build(Engine *engine, Device *device, const Case *subject, FaultSet faults, bool fuses,
                  Arena *arena, Status *status);

/* Runs inputs that lie within the profile. The outputs are put in `arena`. */
bool engine_run(Engine *engine, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status);

/* Gives the engine's device memory back. */
void engine_release(Engine *engine);
