#include "fuzz/campaign/state.h"

#include <errno.h>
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
    bool claims =
        !is_over(state) && (state->limits.cases == 0 || state->claimed < state->limits.cases);
    if (claims) {
        slot->is_busy = true;
        if (is_time_for_pending(state)) {
            slot->number = state->pending[--state->pending_count];
        } else {
            slot->number = state->next_case;
            state->next_case += state->stride;
        }
        state->claimed++;
    }
    state_unlock(state);
    return claims;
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

Cause *state_find(CampaignState *state, const char *id) {
    for (Cause *cause = state->causes; cause < state->causes + state->cause_count; cause++)
        if (strcmp(cause->id, id) == 0)
            return cause;
    return NULL;
}

void cause_narrow(Cause *cause, const FindingEntry *entry) {
    bool shared[OP_COUNT] = {0};
    LIST_EACH (name, entry->ops) {
        OpKind op = op_named(*name);
        shared[op] = cause->ops[op] && !op_has(op, TRAIT_PASSES_ON);
        cause->main_op = shared[op] ? op : cause->main_op;
    }
    if (shared[cause->main_op])
        memcpy(cause->ops, shared, sizeof shared);
    else if (cause->main_op == OP_UNKNOWN)
        memset(cause->ops, 0, sizeof cause->ops);
}

Cause *state_put(CampaignState *state, const FindingEntry *entry, const Rank *rank, bool is_known) {
    Cause *cause = state_find(state, entry->id);
    if (!cause) {
        cause = &state->causes[state->cause_count];
        snprintf(cause->id, sizeof cause->id, "%s", entry->id);
        cause->first_case = entry->first_case;
        cause->found_after = entry->found_after;
        cause->is_known = is_known;
        memset(cause->ops, true, sizeof cause->ops);
        state->unlisted_count += !is_known;
        state->cause_count++;
    }
    cause->verdict = verdict_named(entry->verdict);
    snprintf(cause->site, sizeof cause->site, "%s", entry->site);
    cause_narrow(cause, entry);
    cause->rank = *rank;
    cause->is_changed = true;
    return cause;
}
