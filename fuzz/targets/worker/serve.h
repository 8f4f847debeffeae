/* The worker process's side. */
#pragma once
#include "fuzz/targets/target.h"
#include "fuzz/targets/worker/crash.h"

/* Begins each answer. Then come a TargetIdentity if it has changed, and a whole Status unless the
 * code is STATUS_OK. A run's answer ends with its outputs. */
typedef struct {
    StatusCode code;
    bool has_identity;
} AnswerHead;

/* Opens the target and serves cases until the lifeline closes. It answers once at start-up, once
 * for each build, and once for each run. If its first answer says that it may be copied, its copies
 * serve the cases. */
void serve_cases(const TargetKind *kind, TargetConfig *config, CrashRecord *crash);
