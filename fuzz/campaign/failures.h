/* From failures to findings. */
#pragma once
#include "fuzz/campaign/job.h"

/* A case that failed, and how long that took. */
typedef struct {
    const Case *subject;
    const Judgement *judgement;
    uint64_t number;
    double seconds;
    int threads; /* that it needs, if they are not the target's usual ones; else 0 */
} Failure;

/* Counts a failure to the findings that it turns out to be, and stores each that is new or smaller.
 * This settles the job's case. */
bool job_take_failure(Job *job, const Failure *failure, Status *status);
