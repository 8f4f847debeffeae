#include "fuzz/campaign/lookahead.h"

#include <string.h>

#include "base/clock.h"
#include "graph/edit/edit.h"
#include "graph/edit/pack.h"
#include "graph/ops.h"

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

static void clear(Lookahead *ahead) {
    for (; ahead->next < ahead->count; ahead->next++)
        arena_free(&ahead->cases[ahead->next].arena);
    ahead->next = ahead->count = 0;
}

/* Cases that wait are copied, which leaves the generator's own values behind. */
static void refill(Lookahead *ahead, size_t wanted) {
    Job *job = ahead->job;
    uint64_t number;
    Status ignored;
    clear(ahead);
    size_t count = state_foresee(job->state, job->slot, wanted, &number);
    for (; ahead->count < count && !stop_requested(); number += job->state->stride) {
        Upcoming *upcoming = &ahead->cases[ahead->count];
        if (!generate(job, number, upcoming, &ignored)) {
            arena_free(&upcoming->arena);
            return;
        }
        ahead->count++;
        if (wanted == 1)
            continue;
        Arena whole = upcoming->arena;
        upcoming->arena = (Arena){0};
        upcoming->subject = case_copy(&upcoming->subject, &upcoming->arena);
        arena_free(&whole);
    }
}

static void generate_next(void *context) {
    Lookahead *ahead = context;
    if (ahead->next == ahead->count)
        refill(ahead, 1);
}

void lookahead_start(Lookahead *ahead) {
    if (ahead->job->state->pack_size < 2 && ahead->job->state->job_count == 1)
        ahead->job->worker.meanwhile = (Meanwhile){generate_next, ahead};
}

void lookahead_end(Lookahead *ahead) {
    ahead->job->worker.meanwhile = (Meanwhile){0};
    clear(ahead);
}

bool lookahead_take(Lookahead *ahead, Upcoming *taken, Status *status) {
    uint64_t number = ahead->job->slot->number;
    while (ahead->next < ahead->count && ahead->cases[ahead->next].number < number)
        arena_free(&ahead->cases[ahead->next++].arena);
    if (ahead->next == ahead->count || ahead->cases[ahead->next].number != number)
        return generate(ahead->job, number, taken, status);
    *taken = ahead->cases[ahead->next++];
    return true;
}

/* Drops the members that a failure names: by a value, or else by an operator. Returns how many are
 * left. */
static size_t drop_suspects(Upcoming **members, size_t count, const Status *failure, Arena *arena) {
    bool is_suspect[LARGEST_PACK] = {0};
    size_t suspects = 0;
    for (size_t i = 0; i < count; i++)
        suspects += is_suspect[i] = strstr(failure->message, pack_prefix(i).text) != NULL;
    for (size_t i = 0; suspects == 0 && i < count; i++) {
        NodeSites sites = graph_all_nodes(&members[i]->subject.model.graph, arena);
        LIST_EACH (site, sites)
            is_suspect[i] |=
                text_has_word(failure->message, op_name_type(node_op_name(site->node)));
    }
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_suspect[i])
            members[others++] = members[i];
    return others;
}

static void share_outputs(Upcoming *const *members, size_t count, const TensorList *outputs) {
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        Upcoming *member = members[i];
        size_t own = member->subject.model.graph.outputs.count;
        member->outputs = ARENA_NEW(&member->arena, TensorList, case_run_count(&member->subject));
        for (size_t run = 0; run < case_run_count(&member->subject); run++)
            for (size_t k = first; k < first + own; k++)
                LIST_PUSH(&member->arena, member->outputs[run],
                          tensor_copy(&member->arena, &outputs[run].items[k]));
        first += own;
    }
}

/* A member that is left with no outputs runs alone in its turn. */
static void run_pack(Job *job, Upcoming **members, size_t count) {
    if (count < 2 || state_is_over(job->state))
        return;
    Arena arena = {0};
    const Case *subjects[LARGEST_PACK];
    for (size_t i = 0; i < count; i++)
        subjects[i] = &members[i]->subject;
    Case pack = case_pack(subjects, count, &arena);
    TensorList *outputs;
    Status failure;
    Runner runner = job->runner;
    runner.options.threads = members[0]->threads;
    bool has_run = runner_run(&runner, &pack, &arena, &outputs, &failure);
    if (has_run)
        share_outputs(members, count, outputs);
    Upcoming *others[LARGEST_PACK];
    memcpy(others, members, count * sizeof(Upcoming *));
    size_t other_count = has_run ? 0 : drop_suspects(others, count, &failure, &arena);
    arena_free(&arena);
    if (has_run || failure.code == STATUS_MISSING || failure.code == STATUS_IO)
        return;
    if (other_count > 0 && other_count < count) {
        run_pack(job, others, other_count);
    } else {
        run_pack(job, members, count / 2);
        run_pack(job, members + count / 2, count - count / 2);
    }
}

/* A large case on threads is run again and again, to show a race. Others take their pack's. */
static bool stays_alone(const Upcoming *upcoming) {
    return upcoming->threads && upcoming->is_large;
}

void lookahead_pack(Lookahead *ahead, Upcoming *taken) {
    const size_t first_window = 64;
    Job *job = ahead->job;
    size_t most = (size_t)job->state->pack_size;
    if (most < 2 || taken->was_packed || stays_alone(taken))
        return;
    /* Few cases share an opset, so a full pack takes hundreds. A short campaign needs fewer. */
    if (ahead->next == ahead->count) {
        ahead->window = CLAMP(4 * ahead->window, first_window, MOST_RESERVED);
        refill(ahead, ahead->window);
    }
    Upcoming *members[LARGEST_PACK] = {taken};
    size_t count = 1;
    for (size_t i = ahead->next; i < ahead->count && count < most; i++) {
        Upcoming *other = &ahead->cases[i];
        Arena arena = {0};
        if (!other->was_packed && cases_can_pack(&taken->subject, &other->subject) &&
            !stays_alone(other) &&
            !unsupported_holds(&job->slot->unsupported, &other->subject, &arena)) {
            other->was_packed = true;
            other->threads = taken->threads;
            members[count++] = other;
        }
        arena_free(&arena);
    }
    run_pack(job, members, count);
}

typedef struct {
    const Runner *runner;
    Upcoming *taken;
} Recall;

/* The judge's first build is of the case as it is. Any other goes to the target. */
static bool recall_outputs(void *context, const Case *subject, const BuildOptions *options,
                           Arena *arena, TensorList *outputs, Status *status) {
    const Recall *recall = context;
    Upcoming *taken = recall->taken;
    if (subject != &taken->subject || !taken->outputs)
        return recall->runner->run(recall->runner->context, subject, options, arena, outputs,
                                   status);
    memcpy(outputs, taken->outputs, case_run_count(subject) * sizeof *outputs);
    taken->outputs = NULL;
    return true;
}

void judge_upcoming(Upcoming *taken, const Runner *runner, Judgement *judgement) {
    if (taken->outputs) {
        Runner recalling = {recall_outputs, &(Recall){runner, taken}, runner->traits,
                            runner->options};
        judge_run(&taken->subject, &recalling, &taken->arena, judgement);
        if (judgement->verdict == VERDICT_PASS)
            return;
    }
    judge_run(&taken->subject, runner, &taken->arena, judgement);
}
