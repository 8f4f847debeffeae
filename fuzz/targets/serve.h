/* The worker process's side. */
#pragma once

#include "fuzz/targets/target.h"

/* Opens the target and serves cases until the socket closes. Each answer is a StatusCode, then a
 * whole Status if that is not STATUS_OK, else the payload: a TargetIdentity at start-up, nothing
 * for a build, and the outputs for each run. */
void serve_cases(const TargetKind *kind, const TargetConfig *config, int socket);
