#include "fuzz/campaign/steering.h"

#include <string.h>
#include <xxhash.h>

#include "fuzz/triage/same.h"
#include "graph/node.h"

/* Seconds that are free, so that a short campaign shrinks every failure and skips no case. */
static const double head_start = 4;

/* Repeats of a finding are shrunk until shrinking has taken this share of the jobs' time, and then
 * only counted. The share is by how much of the failure is new. */
static const double share_for_new_modes = 0.3;
static const double share_for_unfamiliar = 0.15;
static const double share_for_familiar = 0.05;

/* Once failing cases take this share, those with a costly finding's operators are skipped. */
static const double share_for_failing = 0.2;
static const double share_for_one_failing = 0.02;

static bool is_over_budget(const CampaignState *state, double spent, double share) {
    return spent > head_start + share * state_seconds(state) * state->job_count;
}

static void list_ops(const Case *subject, Arena *arena, bool has[OP_COUNT]) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    memset(has, 0, OP_COUNT * sizeof *has);
    LIST_EACH (site, sites)
        has[site->node->op] = true;
}

/* How many operators a finding has, or -1 unless they are all among `has`. */
static int count_shared(const FindingSlot *finding, const bool has[OP_COUNT]) {
    int count = 0;
    for (OpKind op = 0; op < OP_COUNT; op++) {
        if (finding->ops[op] && !has[op])
            return -1;
        count += finding->ops[op];
    }
    return count;
}

FindingSlot *steering_lookalike(CampaignState *state, const Case *subject,
                                const Judgement *failure) {
    Arena arena = {0};
    bool has[OP_COUNT];
    list_ops(subject, &arena, has);
    arena_free(&arena);
    FindingSlot *likeliest = NULL;
    int most_shared = 0;
    state_lock(state);
    for (FindingSlot *finding = state->findings; finding < state->findings + state->finding_count;
         finding++) {
        /* Shrinking may show any disagreement to be a plain wrong answer. */
        bool is_alike = finding->verdict == failure->verdict ||
                        (finding->verdict == VERDICT_WRONG && failure->disagrees);
        if (!is_alike || strcmp(finding->site, failure->site) != 0)
            continue;
        int shared = failure_is_told_by_site(failure) ? 0 : count_shared(finding, has);
        shared = 2 * shared + (finding->verdict == failure->verdict);
        if (shared < 0 ||
            (likeliest && (shared < most_shared ||
                           (shared == most_shared && finding->count <= likeliest->count))))
            continue;
        likeliest = finding;
        most_shared = shared;
    }
    state_unlock(state);
    return likeliest;
}

/* What could set a failure apart from its lookalike, in the nodes that have that one's main
 * operator. */
typedef struct {
    size_t nodes;
    size_t modes;   /* the part that an id is made of */
    size_t details; /* with the symptom, the types and the ranks */
} Traits;

static Traits traits_of(const FindingSlot *lookalike, const Case *subject,
                        const Judgement *failure) {
    Arena arena = {0};
    Status ignored;
    Inference run;
    case_infer(subject, FIRST_RUN_LANE, &arena, &run, &ignored);
    Phrase symptom = phrase("%s %d %s", lookalike->id, failure->verdict,
                            failure->property ? failure->property : "");
    Traits traits = {.details = XXH3_64bits(symptom.text, strlen(symptom.text))};
    NodeSites sites = graph_all_nodes(&subject->model.graph, &arena);
    LIST_EACH (site, sites) {
        ValueId result = node_output(site->node, 0);
        if (site->node->op != lookalike->main_op || result == NO_VALUE)
            continue;
        const int form[] = {(int)model_value(&subject->model, result)->dtype,
                            run.facts[result].known ? run.facts[result].tensor.shape.rank : -1};
        uint64_t modes = id_hash_node(site->node);
        traits.nodes++;
        traits.modes =
            XXH3_64bits_withSeed(lookalike->id, strlen(lookalike->id), modes + failure->verdict);
        traits.details += XXH3_64bits_withSeed(form, sizeof form, modes);
    }
    arena_free(&arena);
    return traits;
}

bool steering_shrinks(CampaignState *state, const FindingSlot *lookalike, const Case *subject,
                      const Judgement *failure) {
    const uint8_t familiar_after = 2;
    const uint64_t common_after = 10;
    Traits traits = traits_of(lookalike, subject, failure);
    uint8_t *by_modes = &state->shrinks_by_trait[traits.modes % TRAITS];
    uint8_t *by_details = &state->shrinks_by_trait[traits.details % TRAITS];
    state_lock(state);
    /* An operator has few modes, and each could be another id, so these come first. */
    bool has_new_modes = traits.nodes == 1 && *by_modes < familiar_after;
    bool is_familiar = *by_details >= familiar_after;
    double share = has_new_modes ? share_for_new_modes
                   : is_familiar ? share_for_familiar
                                 : share_for_unfamiliar;
    bool is_worth_it = !is_over_budget(state, state->seconds_shrinking,
                                       lookalike->count > common_after ? share / 3 : share);
    *by_modes += is_worth_it && has_new_modes;
    *by_details += is_worth_it && !is_familiar;
    state_unlock(state);
    return is_worth_it;
}

bool steering_skips(CampaignState *state, const Case *subject, Arena *arena) {
    bool skips = false;
    state_lock(state);
    if (is_over_budget(state, state->seconds_failing, share_for_failing)) {
        bool has[OP_COUNT];
        list_ops(subject, arena, has);
        for (const FindingSlot *finding = state->findings;
             finding < state->findings + state->finding_count; finding++)
            skips |= is_over_budget(state, finding->seconds_failing, share_for_one_failing) &&
                     count_shared(finding, has) > 0;
    }
    state->steered += skips;
    state_unlock(state);
    return skips;
}
