#include "fuzz/campaign/lookahead.h"

#include "base/clock.h"
#include "graph/edit/edit.h"

/* A runtime shares out only large tensors, and starting threads costs as much as a small case. */
static int threads_for(const Case *subject, uint64_t number) {
    const int64_t least_shared = 1024;
    const uint64_t one_small_case_in = 16;
    uint64_t draw = random_next(&(uint64_t){~number});
    uint64_t one_in = case_input_elements(subject) >= least_shared ? 2 : one_small_case_in;
    return draw % one_in == 0 ? 2 + (int)(draw / one_in % 3) : 0;
}

static bool generate(const Job *job, uint64_t number, Upcoming *upcoming, Status *status) {
    Tape tape = tape_from_seed(job->campaign->seed, number);
    double start = clock_seconds();
    *upcoming = (Upcoming){number};
    Arena scratch = {0};
    Case made;
    bool is_made = generate_case(&job->state->generator, &tape, &scratch, &made, status);
    /* The copy leaves the generator's own values behind. */
    if (is_made)
        upcoming->subject = case_copy(&made, &upcoming->arena);
    arena_free(&scratch);
    if (!is_made)
        return false;
    upcoming->bytes = upcoming->arena.used;
    upcoming->seconds = clock_seconds() - start;
    for (size_t run = 0; run < case_run_count(&upcoming->subject); run++)
        LIST_EACH (input, *case_run(&upcoming->subject, run))
            upcoming->is_large |= tensor_count(input) > USUAL_MOST_ELEMENTS;
    upcoming->threads =
        job->runner.traits->takes_threads ? threads_for(&upcoming->subject, number) : 0;
    return true;
}

static Upcoming pop(Lookahead *ahead) {
    Upcoming *next = lookahead_at(ahead, 0);
    ahead->first++;
    ahead->count--;
    ahead->bytes -= next->bytes;
    return *next;
}

static void drop_before(Lookahead *ahead, uint64_t number) {
    while (ahead->count > 0 && lookahead_at(ahead, 0)->number < number) {
        Upcoming passed = pop(ahead);
        arena_free(&passed.arena);
    }
}

/* Returns false if enough cases wait already, or the job will come to no more. */
static bool add_one(Lookahead *ahead, size_t wanted) {
    const size_t most_bytes = 64 << 20;
    Job *job = ahead->job;
    uint64_t first;
    Status ignored;
    if (ahead->bytes >= most_bytes || stop_requested() ||
        ahead->count >= state_foresee(job->state, job->slot, wanted, &first))
        return false;
    Upcoming *last = lookahead_at(ahead, ahead->count);
    uint64_t number = first + ahead->count * job->state->stride;
    job->slot->number_ahead = number;
    bool is_made = number != ahead->shunned && generate(job, number, last, &ignored);
    job->slot->number_ahead = 0;
    if (!is_made)
        return false;
    ahead->count++;
    ahead->bytes += last->bytes;
    return true;
}

void lookahead_fill(Lookahead *ahead, size_t wanted) {
    while (add_one(ahead, wanted))
        continue;
}

/* Generating may outlast a quick case and keep the target idle, so room is left for slow ones. */
static bool add_while_waiting(void *ahead, bool is_slow) {
    return add_one(ahead, is_slow ? MOST_RESERVED : 1);
}

void lookahead_start(Lookahead *ahead) {
    ahead->shunned = ahead->job->slot->number_ahead;
    ahead->job->slot->number_ahead = 0;
    if (ahead->job->state->pack_size < 2 && ahead->job->state->job_count == 1)
        ahead->job->worker.meanwhile = (Meanwhile){add_while_waiting, ahead};
}

void lookahead_end(Lookahead *ahead) {
    ahead->job->worker.meanwhile = (Meanwhile){0};
    drop_before(ahead, UINT64_MAX);
}

bool lookahead_take(Lookahead *ahead, Upcoming *taken, Status *status) {
    uint64_t number = ahead->job->slot->number;
    drop_before(ahead, number);
    if (ahead->count == 0 || lookahead_at(ahead, 0)->number != number)
        return generate(ahead->job, number, taken, status);
    *taken = pop(ahead);
    return true;
}
