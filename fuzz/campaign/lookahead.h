/* The cases that a job will come to. The next is generated while the target is at work. On a target
 * that takes long to build, several run ahead of their turn, packed into one model. */
#pragma once
#include "fuzz/campaign/job.h"

typedef struct {
    uint64_t number;
    Arena arena;
    Case subject;
    double seconds; /* that generating it took */
    bool is_large;
    int threads; /* that it runs on; 0 for the usual */
    bool was_packed;
    TensorList *outputs; /* one list a run, if its pack ran; else NULL */
} Upcoming;

/* Starts zeroed but for its job, and must not move. */
typedef struct {
    Job *job;
    size_t count;
    size_t next;
    size_t window; /* how many were last generated at once */
    Upcoming cases[MOST_RESERVED];
} Lookahead;

/* Has the job's worker call back while it waits. */
void lookahead_start(Lookahead *ahead);

void lookahead_end(Lookahead *ahead);

/* Gives the case that the job has claimed. The caller frees its arena, even on failure. */
bool lookahead_take(Lookahead *ahead, Upcoming *taken, Status *status);

/* Runs the taken case in a pack with later ones, unless it has been in one. */
void lookahead_pack(Lookahead *ahead, Upcoming *taken);

/* Judges a case on its pack's outputs. Unless those pass, it is run and judged alone. */
void judge_upcoming(Upcoming *taken, const Runner *runner, Judgement *judgement);
