#include "fuzz/campaign/state.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "graph/ops.h"

static size_t state_bytes(int job_count) {
    return sizeof(CampaignState) + (size_t)job_count * sizeof(JobSlot) + coverage_bytes();
}

CampaignState *state_new(int job_count, Status *status) {
    CampaignState *state = shared_memory_new(state_bytes(job_count), status);
    if (!state)
        return NULL;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&state->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    state->job_count = job_count;
    state->coverage = (Coverage *)&state->jobs[job_count];
    return state;
}

void state_free(CampaignState *state) {
    shared_memory_free(state, state ? state_bytes(state->job_count) : 0);
}

void state_lock(CampaignState *state) {
    if (pthread_mutex_lock(&state->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&state->lock);
}

void state_unlock(CampaignState *state) {
    pthread_mutex_unlock(&state->lock);
}

double state_seconds(const CampaignState *state) {
    return clock_seconds() - state->started;
}

bool state_has_enough_findings(const CampaignState *state) {
    return state->limits.findings > 0 && state->unlisted_count >= state->limits.findings;
}

static bool is_over(const CampaignState *state) {
    const CampaignLimits *limits = &state->limits;
    return state->phase == CAMPAIGN_STOPPING ||
           (limits->seconds > 0 && state_seconds(state) >= limits->seconds) ||
           state_has_enough_findings(state);
}

bool state_is_over(CampaignState *state) {
    state_lock(state);
    bool over = is_over(state);
    state_unlock(state);
    return over;
}

/* A case that was cut off may be why, or may outlast each start. It waits until others have run,
 * so that a campaign that is killed again and again still moves on. */
static bool is_time_for_pending(const CampaignState *state) {
    const double delay = 10;
    const CampaignLimits *limits = &state->limits;
    return state->pending_count > 0 &&
           (state->pending_count >= MOST_JOBS ||
            state_seconds(state) >=
                (limits->seconds > 0 ? fmin(delay, limits->seconds / 2) : delay) ||
            (limits->cases > 0 && limits->cases - state->claimed <= state->pending_count));
}

bool state_claim(CampaignState *state, JobSlot *slot) {
    state_lock(state);
    bool claims = !is_over(state) && (slot->reserved > 0 || state->limits.cases == 0 ||
                                      state->claimed < state->limits.cases);
    if (claims) {
        slot->is_busy = true;
        state->claimed += slot->reserved == 0;
        if (slot->reserved > 0) {
            slot->number = slot->next_reserved;
            slot->next_reserved += state->stride;
            slot->reserved--;
        } else if (is_time_for_pending(state)) {
            slot->number = state->pending[--state->pending_count];
        } else {
            slot->number = state->next_case;
            state->next_case += state->stride;
        }
    }
    state_unlock(state);
    return claims;
}

size_t state_foresee(CampaignState *state, JobSlot *slot, size_t wanted, uint64_t *first) {
    size_t jobs = (size_t)state->job_count;
    state_lock(state);
    if (state->limits.cases > 0 && slot->reserved == 0)
        wanted = MIN(wanted, (state->limits.cases - state->claimed) / jobs);
    if (jobs > 1 && slot->reserved == 0) {
        slot->reserved = MIN(wanted, MOST_PENDING / 2 / jobs);
        slot->next_reserved = state->next_case;
        state->next_case += slot->reserved * state->stride;
        /* They count at once, or other jobs would use up the limit with later cases. */
        state->claimed += slot->reserved;
    }
    *first = jobs > 1 ? slot->next_reserved : state->next_case;
    state_unlock(state);
    return jobs > 1 ? MIN(wanted, slot->reserved) : wanted;
}

void state_fail(CampaignState *state, const Status *failure) {
    state_lock(state);
    if (state->failure.code == STATUS_OK)
        state->failure = *failure;
    state->phase = CAMPAIGN_STOPPING;
    state_unlock(state);
}

void state_settle(CampaignState *state, JobSlot *slot, const Judgement *judgement) {
    if (slot->is_busy && judgement)
        tally_add(&slot->tally, judgement);
    else if (slot->is_busy)
        state->claimed--;
    slot->is_busy = false;
}

void state_settle_error(CampaignState *state, JobSlot *slot, const char *message) {
    state_settle(state, slot, &(Judgement){VERDICT_INVALID});
    if (state->error_count == MOST_ERRORS)
        return;
    CaseError *error = &state->errors[state->error_count++];
    error->number = slot->number;
    snprintf(error->message, sizeof error->message, "%s", message);
}

void state_settle_death(CampaignState *state, JobSlot *slot, const char *message) {
    if (!slot->number_ahead || state->pending_count == MOST_PENDING) {
        state_settle_error(state, slot, message);
        return;
    }
    if (slot->is_busy)
        state->pending[state->pending_count++] = slot->number;
    state_settle(state, slot, NULL);
}

FindingSlot *state_find(CampaignState *state, const char *id) {
    for (FindingSlot *finding = state->findings; finding < state->findings + state->finding_count;
         finding++)
        if (strcmp(finding->id, id) == 0)
            return finding;
    return NULL;
}

FindingSlot *state_match(CampaignState *state, FindingNames names, Phrase *id) {
    FindingSlot *same = NULL;
    for (int number = 1;; number++) {
        *id = id_numbered(names.id, number);
        FindingSlot *taken = state_find(state, id->text);
        if (!taken)
            break;
        FindingNames own = {taken->id, taken->bug, taken->rank.has_bug && taken->rank.is_sure};
        if (names_are_of_one_finding(own, names) && (!same || strcmp(own.bug, names.bug) == 0))
            same = taken;
    }
    if (same)
        *id = phrase("%s", same->id);
    return same;
}

bool state_knows_bug(const CampaignState *state, const char *bug) {
    for (size_t i = 0; *bug && i < state->finding_count; i++)
        if (state->findings[i].is_known && strcmp(state->findings[i].bug, bug) == 0)
            return true;
    return false;
}

/* A listed id accepts its whole bug, even where other findings of that came first. */
static void accept_bug(CampaignState *state, const FindingSlot *listed) {
    for (FindingSlot *other = state->findings; other < state->findings + state->finding_count;
         other++) {
        if (other->is_known ||
            (other != listed && (!*listed->bug || strcmp(other->bug, listed->bug) != 0)))
            continue;
        other->is_known = true;
        state->unlisted_count--;
    }
}

void slot_narrow(FindingSlot *finding, const FindingEntry *entry) {
    bool shared[OP_COUNT] = {0};
    LIST_EACH (name, entry->ops) {
        OpKind op = op_named(*name);
        shared[op] = finding->ops[op] && !op_has(op, TRAIT_PASSES_ON);
        finding->main_op = shared[op] ? op : finding->main_op;
    }
    if (shared[finding->main_op])
        memcpy(finding->ops, shared, sizeof shared);
    else if (finding->main_op == OP_UNKNOWN)
        memset(finding->ops, 0, sizeof finding->ops);
}

FindingSlot *state_put(CampaignState *state, const FindingEntry *entry, const Rank *rank,
                       bool is_known) {
    FindingSlot *finding = state_find(state, entry->id);
    if (!finding) {
        finding = &state->findings[state->finding_count];
        snprintf(finding->id, sizeof finding->id, "%s", entry->id);
        finding->first_case = entry->first_case;
        finding->found_after = entry->found_after;
        memset(finding->ops, true, sizeof finding->ops);
        state->unlisted_count++;
        state->finding_count++;
    }
    snprintf(finding->bug, sizeof finding->bug, "%s", entry->bug);
    if (is_known || state_knows_bug(state, finding->bug))
        accept_bug(state, finding);
    finding->verdict = verdict_named(entry->verdict);
    snprintf(finding->site, sizeof finding->site, "%s", entry->site);
    slot_narrow(finding, entry);
    finding->rank = *rank;
    finding->is_changed = true;
    return finding;
}
