/* A case that spoils its target's heap may pass, and a later, innocent one dies of it. */
#pragma once
#include "fuzz/campaign/triage.h"

enum { MOST_SUSPECTS = 5 };

/* The numbers of a job's last cases, the latest first. None is from before an earlier failure. */
typedef struct {
    uint64_t numbers[MOST_SUSPECTS];
    size_t count;
} Suspects;

/* Adds the latest, and forgets the oldest if there is no room. */
void suspects_add(Suspects *suspects, uint64_t number);

/* If a crash does not come again, but a suspect crashes a new process when its runs are repeated,
 * that one takes the failure's place. It lies in `arena`. */
void blame_spoiler(const Job *job, const Suspects *suspects, Arena *arena, Failure *failure);
