#include "fuzz/campaign/packing.h"

#include <string.h>

#include "graph/edit/pack.h"
#include "graph/ops.h"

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

void packer_run(Packer *packer, Upcoming *taken) {
    Lookahead *ahead = packer->ahead;
    const size_t first_window = 64;
    Job *job = ahead->job;
    size_t most = (size_t)job->state->pack_size;
    if (most < 2 || taken->was_packed || stays_alone(taken))
        return;
    /* Few cases share an opset, so a full pack takes hundreds. A short campaign needs fewer. */
    if (ahead->count == 0) {
        packer->window = CLAMP(4 * packer->window, first_window, MOST_RESERVED);
        lookahead_fill(ahead, packer->window);
    }
    Upcoming *members[LARGEST_PACK] = {taken};
    size_t count = 1;
    for (size_t i = 0; i < ahead->count && count < most; i++) {
        Upcoming *other = lookahead_at(ahead, i);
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

bool passes_in_pack(Upcoming *taken, const Runner *runner, Judgement *judgement) {
    if (!taken->outputs)
        return false;
    Runner recalling = {recall_outputs, &(Recall){runner, taken}, runner->traits, runner->options};
    judge_run(&taken->subject, &recalling, &taken->arena, judgement);
    return judgement->verdict == VERDICT_PASS;
}
