/* An installed ggml, and its devices. */
#pragma once
#include "fuzz/targets/ggml/api.h"
#include "fuzz/targets/target.h"

/* Both fail as STATUS_MISSING. */

/* Loads the library that the target names, if its version fits. */
bool ggml_load(const TargetConfig *config, GgmlFunctions *ggml, Status *status);

/* Finds the device that the settings name, and writes its name into the identity. */
ggml_backend_dev_t ggml_find_device(const TargetConfig *config, const GgmlFunctions *ggml,
                                    TargetIdentity *identity, Status *status);
