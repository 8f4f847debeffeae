#include "props/judge/verdict.h"

#include "graph/check/model_check.h"
#include <stdio.h>
#include <string.h>

const char *verdict_name(Verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_PASS] = "pass",
        [VERDICT_WRONG] = "wrong",
        [VERDICT_UNSTABLE] = "unstable",
        [VERDICT_OVERFLOW] = "overflow",
        [VERDICT_UNSAFE] = "unsafe",
        [VERDICT_CRASH] = "crash",
        [VERDICT_TIMEOUT] = "timeout",
        [VERDICT_REJECTED] = "rejected",
        [VERDICT_UNSUPPORTED] = "unsupported",
        [VERDICT_UNDECIDED] = "undecided",
        [VERDICT_INVALID] = "invalid",
    };
    return names[verdict];
}

bool verdict_is_finding(Verdict verdict) {
    return verdict >= VERDICT_WRONG && verdict <= VERDICT_REJECTED;
}

void judgement_set_failure(Judgement *judgement, const Status *status) {
    static const Verdict verdicts[STATUS_CODES] = {
        [STATUS_OK] = VERDICT_INVALID,          [STATUS_INVALID] = VERDICT_INVALID,
        [STATUS_IO] = VERDICT_INVALID,          [STATUS_UNSUPPORTED] = VERDICT_UNSUPPORTED,
        [STATUS_MISSING] = VERDICT_UNSUPPORTED, [STATUS_UNDECIDED] = VERDICT_UNDECIDED,
        [STATUS_REJECTED] = VERDICT_REJECTED,   [STATUS_UNSAFE] = VERDICT_UNSAFE,
        [STATUS_CRASH] = VERDICT_CRASH,         [STATUS_TIMEOUT] = VERDICT_TIMEOUT,
        [STATUS_WRONG] = VERDICT_WRONG,
    };
    judgement->verdict = verdicts[status->code];
    judgement->tight = 0;
    memcpy(judgement->message, status->message, sizeof judgement->message);
    memcpy(judgement->site, status->site, sizeof judgement->site);
    judgement->trace = status->trace;
}

bool judgement_kept_target(const Judgement *judgement, Status *status) {
    return judgement->target_loss == STATUS_OK ||
           FAIL(status, judgement->target_loss, "%s", judgement->message);
}

Verdict verdict_named(const char *name) {
    Verdict verdict = 0;
    while (verdict < VERDICT_INVALID && strcmp(verdict_name(verdict), name) != 0)
        verdict++;
    return verdict;
}

void judgement_set_target_failure(Judgement *judgement, const Case *subject, const Status *status) {
    judgement_set_failure(judgement, status);
    while (judgement->actual && judgement->run + 1 < case_run_count(subject) &&
           judgement->actual[judgement->run].count > 0)
        judgement->run++;
    if (status->code == STATUS_MISSING || status->code == STATUS_IO)
        judgement->target_loss = status->code;
}

void judgement_add_to_message(Judgement *judgement, const char *text) {
    size_t length = strlen(judgement->message);
    snprintf(judgement->message + length, sizeof judgement->message - length, "%s", text);
    text_clean(judgement->message);
}

static void add_once(Phrase *list, const char *name) {
    if (!strstr(phrase(", %s,", list->text).text, phrase(", %s,", name).text))
        *list = phrase("%s%s%s", list->text, *list->text ? ", " : "", name);
    text_clean(list->text);
}

void judgement_note_node(Judgement *judgement, const Node *node) {
    if (node->name)
        add_once(&judgement->nodes, node->name);
}

void pieces_note_excused(Pieces *pieces, const Node *node) {
    add_once(&pieces->excused, node_op_name(node));
}

void pieces_note_unjudged(Pieces *pieces, const Node *node) {
    pieces->lacks_an_operator |= node_is_foreign(node);
    add_once(&pieces->unjudged, node_op_name(node));
}
