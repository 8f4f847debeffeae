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
    if (!generate_case(&job->state->generator, &tape, &upcoming->arena, &upcoming->subject, status))
        return false;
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
    return *next;
}

static void drop_before(Lookahead *ahead, uint64_t number) {
    while (ahead->count > 0 && lookahead_at(ahead, 0)->number < number) {
        Upcoming passed = pop(ahead);
        arena_free(&passed.arena);
    }
}

/* Returns false if `wanted` cases wait already, or the job will come to no more. */
static bool add_one(Lookahead *ahead, size_t wanted) {
    Job *job = ahead->job;
    uint64_t first;
    Status ignored;
    if (ahead->count >= state_foresee(job->state, job->slot, wanted, &first) || stop_requested())
        return false;
    Upcoming *upcoming = lookahead_at(ahead, ahead->count);
    bool is_made = generate(job, first + ahead->count * job->state->stride, upcoming, &ignored);
    ahead->count += is_made;
    if (!is_made)
        arena_free(&upcoming->arena);
    return is_made;
}

/* So many cases are copied, which leaves the generator's own values behind. */
void lookahead_fill(Lookahead *ahead, size_t wanted) {
    while (add_one(ahead, wanted)) {
        Upcoming *last = lookahead_at(ahead, ahead->count - 1);
        Arena whole = last->arena;
        last->arena = (Arena){0};
        last->subject = case_copy(&last->subject, &last->arena);
        arena_free(&whole);
    }
}

/* One slow case on the target gives time for many, and one slow to generate takes that of many. */
static bool add_while_waiting(void *ahead) {
    const size_t enough = 32;
    return add_one(ahead, enough);
}

void lookahead_start(Lookahead *ahead) {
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
