/* The cases that a job will come to. They are generated while the target is at work. */
#pragma once
#include "fuzz/campaign/job.h"

typedef struct {
    uint64_t number;
    Arena arena;
    Case subject;
    double seconds; /* that generating it took */
    size_t bytes;   /* that it had then */
    bool is_large;
    int threads; /* that it runs on; 0 for the usual */
    bool was_packed;
    TensorList *outputs; /* one list a run, if its pack ran; else NULL */
} Upcoming;

/* A queue. Starts zeroed but for its job, and must not move. */
typedef struct {
    Job *job;
    size_t first;
    size_t count;
    size_t bytes;
    uint64_t shunned; /* the case that the job before this one died of, ahead of its turn; or 0 */
    Upcoming ring[MOST_RESERVED];
} Lookahead;

/* Has the job's worker call back while it waits. */
void lookahead_start(Lookahead *ahead);

/* Frees the cases that still wait. */
void lookahead_end(Lookahead *ahead);

/* Generates until `wanted` cases wait, or as many as the job will come to. */
void lookahead_fill(Lookahead *ahead, size_t wanted);

/* The case at a place in the queue, from 0 for the next. */
static inline Upcoming *lookahead_at(Lookahead *ahead, size_t place) {
    return &ahead->ring[(ahead->first + place) % MOST_RESERVED];
}

/* Gives the case that the job has claimed. The caller frees its arena. */
bool lookahead_take(Lookahead *ahead, Upcoming *taken, Status *status);
