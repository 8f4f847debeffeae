/* Spreading jobs over a machine's GPUs. */
#pragma once
#include "fuzz/targets/worker/worker.h"

/* How many devices, up to `most`, the jobs of a target that answers can be spread over. It is 1
 * unless the target is `cuda` and no device was named. */
int devices_count(const TargetKind *kind, const TargetConfig *config, int most);

/* The configuration that runs on one of those. */
TargetConfig config_on_device(const TargetConfig *config, int device, Arena *arena);
