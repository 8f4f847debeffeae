#include "fuzz/cli/gate.h"

#include <inttypes.h>
#include <string.h>

#include "fuzz/triage/same.h"
#include "graph/formats/case_files.h"

bool is_own_failure(const char *path, const Judgement *judgement) {
    Arena arena = {0};
    FindingEntry finding;
    entry_peek(case_folder(path, &arena), &arena, &finding);
    bool is_own = failure_is_recorded(&finding, judgement);
    arena_free(&arena);
    return is_own;
}

bool gate_open(Gate *gate, const Options *options) {
    Status status;
    *gate = (Gate){options};
    if (read_known_file(options, &gate->arena, &gate->known, &status)) {
        junit_start(&gate->junit);
        return true;
    }
    report_failure(&status);
    arena_free(&gate->arena);
    return false;
}

static void check_finding_file(Gate *gate, const char *path) {
    const char *folder = case_folder(path, &gate->arena);
    Status status;
    FindingEntry finding;
    if (path_exists(path_join(&gate->arena, folder, "finding.json")) &&
        !entry_read(folder, &gate->arena, &finding, &status))
        gate->code = exit_code_of_both(gate->code, report_failure(&status));
}

static void print_note(Gate *gate, const KnownEntry *entry, const TargetLabel *target,
                       bool is_met) {
    const char *note = known_note(entry, target, is_met, &gate->arena);
    if (!note || strings_contain(&gate->notes, note))
        return;
    LIST_PUSH(&gate->arena, gate->notes, note);
    print_clean_line(stderr, "opsieve: %s", note);
}

static Acceptance accept(Gate *gate, const Batch *batch, const char *path, const Result *result) {
    if (gate->known.entries.count == 0 || !batch->has_target)
        return (Acceptance){0};
    if (!gate->is_named)
        gate->is_named = ARENA_NEW(&gate->arena, bool, gate->known.entries.count);
    check_finding_file(gate, path);
    TargetLabel target = target_label(&batch->target, &gate->arena);
    const char *id = case_id(path, &gate->arena);
    const KnownEntry *entry = known_find(&gate->known, id, result->bug.text, &target);
    gate->last_target = target;
    KnownMatches matches = known_matches(&gate->known, id, result->bug.text, &gate->arena);
    LIST_EACH (match, matches) {
        const KnownEntry *other = *match;
        gate->is_named[other - gate->known.entries.items] = true;
        if (!entry && verdict_is_finding(result->judgement.verdict))
            print_note(gate, other, &target, true);
    }
    /* A listed case that now fails in another way is news. */
    bool passes = result->judgement.verdict == VERDICT_PASS;
    return entry && (passes || is_own_failure(path, &result->judgement))
               ? (Acceptance){entry, passes}
               : (Acceptance){0};
}

static JunitOutcome outcome_of(const Gate *gate, Verdict verdict, Acceptance acceptance) {
    if (verdict == VERDICT_PASS)
        return JUNIT_PASSED;
    if (verdict_is_finding(verdict))
        return acceptance.entry ? JUNIT_SKIPPED : JUNIT_FAILURE;
    return verdict == VERDICT_INVALID || gate->options->strict ? JUNIT_ERROR : JUNIT_SKIPPED;
}

Acceptance gate_add(Gate *gate, const Batch *batch, size_t index, const Result *result,
                    double seconds) {
    const char *path = batch->cases->items[index];
    Judgement judgement = result->judgement;
    Acceptance acceptance = accept(gate, batch, path, result);
    bool is_accepted = acceptance.entry && !acceptance.is_fixed;
    gate->accepted += is_accepted;
    gate->fixed += acceptance.is_fixed;

    Arena arena = {0};
    Capture details;
    result_print(capture_start(&details), path, result);
    const char *group = batch->choice && !batch->has_target ? batch->choice->kind->name
                        : batch->runs_target                ? "replay"
                                                            : "check";
    junit_add(&gate->junit,
              &(JunitTest){
                  batch->has_target ? target_title(&batch->target).text : group, path,
                  outcome_of(gate, judgement.verdict, acceptance), verdict_name(judgement.verdict),
                  is_accepted ? arena_format(&arena, "known: %s", acceptance.entry->comment)
                              : judgement.message,
                  capture_end(&details, &arena), seconds});
    arena_free(&arena);

    tally_add(&gate->tally, &judgement);
    if (is_accepted)
        judgement.verdict = VERDICT_PASS;
    tally_add(&gate->unlisted, &judgement);
    return acceptance;
}

/* A gate that fails for no one case must still show red to a reader of the JUnit file. */
void gate_end_batch(Gate *gate, ExitCode trouble) {
    const Tally *tally = &gate->tally;
    Phrase cause = phrase(
        "%s", trouble != EXIT_CLEAN
                  ? "the target or a path could not be used; see the standard error"
              : tally->cases == 0 || gate->unlisted.verdicts[VERDICT_PASS] == 0 ? "no case passed"
                                                                                : "");
    if (tight_share(tally->tight, tally->elements) < gate->options->min_tight) {
        cause = phrase("%" PRId64 " of %" PRId64 " elements are tight, under --min-tight %g",
                       tally->tight, tally->elements, gate->options->min_tight);
        fprintf(stderr, "opsieve: %s\n", cause.text);
    }
    ExitCode code = exit_code_of_both(exit_code_for(&gate->unlisted, gate->options), trouble);
    bool is_red = gate->junit.counts[JUNIT_FAILURE] + gate->junit.counts[JUNIT_ERROR] > 0;
    if (code != EXIT_CLEAN && (!is_red || trouble != EXIT_CLEAN))
        junit_add(&gate->junit, &(JunitTest){"opsieve", "gate", JUNIT_ERROR, "gate", cause.text});
    gate->code = exit_code_of_both(gate->code, code);
    gate->tally = gate->unlisted = (Tally){0};
}

ExitCode gate_close(Gate *gate, const char *command) {
    Status status;
    /* Here a line may name a case's folder, which can be called anything. */
    LIST_EACH (entry, gate->known.entries)
        if (gate->last_target.name && gate->code == EXIT_FINDING &&
            !gate->is_named[entry - gate->known.entries.items])
            print_note(gate, entry, &gate->last_target, false);
    bool written = junit_write(&gate->junit, phrase("opsieve %s", command).text,
                               gate->options->junit, &status);
    arena_free(&gate->arena);
    return written ? gate->code : exit_code_of_both(gate->code, report_failure(&status));
}
