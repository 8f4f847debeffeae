#include "fuzz/campaign/state.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "graph/ops.h"
#include "reports/stored/fields.h"

static size_t board_bytes(int job_count) {
    return sizeof(Board) + (size_t)job_count * sizeof(JobSlot);
}

Board *board_new(int job_count, Status *status) {
    Board *board = shared_memory_new(board_bytes(job_count), status);
    if (!board)
        return NULL;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&board->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    board->job_count = job_count;
    return board;
}

void board_free(Board *board) {
    shared_memory_free(board, board ? board_bytes(board->job_count) : 0);
}

void board_lock(Board *board) {
    if (pthread_mutex_lock(&board->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&board->lock);
}

void board_unlock(Board *board) {
    pthread_mutex_unlock(&board->lock);
}

double board_seconds(const Board *board) {
    return clock_seconds() - board->started;
}

bool board_has_enough_findings(const Board *board) {
    return board->limits.findings > 0 && board->unlisted_count >= board->limits.findings;
}

static bool is_over(const Board *board) {
    const CampaignLimits *limits = &board->limits;
    return board->phase == BOARD_STOPPING ||
           (limits->seconds > 0 && board_seconds(board) >= limits->seconds) ||
           board_has_enough_findings(board);
}

bool board_is_over(Board *board) {
    board_lock(board);
    bool over = is_over(board);
    board_unlock(board);
    return over;
}

/* A case that was cut off may be why, or may outlast each start. It waits until others have run,
 * so that a campaign that is killed again and again still moves on. */
static bool is_time_for_pending(const Board *board) {
    const double delay = 10;
    const CampaignLimits *limits = &board->limits;
    return board->pending_count > 0 &&
           (board->pending_count >= MOST_JOBS ||
            board_seconds(board) >=
                (limits->seconds > 0 ? fmin(delay, limits->seconds / 2) : delay) ||
            (limits->cases > 0 && limits->cases - board->claimed <= board->pending_count));
}

bool board_claim(Board *board, JobSlot *slot) {
    board_lock(board);
    bool claims =
        !is_over(board) && (board->limits.cases == 0 || board->claimed < board->limits.cases);
    if (claims) {
        slot->is_busy = true;
        if (is_time_for_pending(board)) {
            slot->number = board->pending[--board->pending_count];
        } else {
            slot->number = board->next_case;
            board->next_case += board->stride;
        }
        board->claimed++;
    }
    board_unlock(board);
    return claims;
}

void board_fail(Board *board, const Status *cause) {
    board_lock(board);
    if (board->failure.code == STATUS_OK)
        board->failure = *cause;
    board->phase = BOARD_STOPPING;
    board_unlock(board);
}

void board_settle(Board *board, JobSlot *slot, const Judgement *judgement) {
    if (slot->is_busy && judgement)
        tally_add(&slot->tally, judgement);
    else if (slot->is_busy)
        board->claimed--;
    slot->is_busy = false;
}

void board_settle_error(Board *board, JobSlot *slot, const char *message) {
    board_settle(board, slot, &(Judgement){VERDICT_INVALID});
    if (board->error_count == MOST_ERRORS)
        return;
    CaseError *error = &board->errors[board->error_count++];
    error->number = slot->number;
    snprintf(error->message, sizeof error->message, "%s", message);
}

Defect *board_find(Board *board, const char *id) {
    for (Defect *defect = board->defects; defect < board->defects + board->defect_count; defect++)
        if (strcmp(defect->id, id) == 0)
            return defect;
    return NULL;
}

void defect_narrow(Defect *defect, const json_t *entry) {
    bool shared[OP_COUNT] = {0};
    FIELD_EACH (name, entry, "ops") {
        OpKind op = op_named(text_of(name));
        shared[op] = defect->ops[op] && op != OP_IDENTITY;
        defect->main_op = shared[op] ? op : defect->main_op;
    }
    if (shared[defect->main_op])
        memcpy(defect->ops, shared, sizeof shared);
    else if (defect->main_op == OP_UNKNOWN)
        memset(defect->ops, 0, sizeof defect->ops);
}

Defect *board_put(Board *board, const json_t *entry, const Rank *rank, bool is_known) {
    Defect *defect = board_find(board, field_text(entry, "id"));
    if (!defect) {
        defect = &board->defects[board->defect_count];
        snprintf(defect->id, sizeof defect->id, "%s", field_text(entry, "id"));
        defect->first_case = field_count(entry, "first_case");
        defect->found_after = field_number(entry, "found_after");
        defect->is_known = is_known;
        memset(defect->ops, true, sizeof defect->ops);
        board->unlisted_count += !is_known;
        board->defect_count++;
    }
    defect->verdict = verdict_named(field_text(entry, "verdict"));
    snprintf(defect->site, sizeof defect->site, "%s", field_text(entry, "site"));
    defect_narrow(defect, entry);
    defect->rank = *rank;
    defect->is_changed = true;
    return defect;
}
