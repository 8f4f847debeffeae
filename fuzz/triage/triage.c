#include "fuzz/triage/triage.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/resources.h"
#include "fuzz/shrink/other_data.h"
#include "fuzz/shrink/passes/passes.h"
#include "fuzz/triage/cause.h"
#include "fuzz/triage/history.h"
#include "fuzz/triage/id.h"
#include "graph/edit/edit.h"
#include "graph/formats/case_files.h"
#include "props/tidy.h"
#include "reports/bug/bug_report.h"

static void shrink_again(const Case *subject, const Judgement *failure, const Runner *runner,
                         double deadline, Shrunk *shrunk) {
    Shrunk next;
    shrink_case(subject, failure, runner, deadline, shrunk->arena.limit, &next);
    shrunk_free(shrunk);
    *shrunk = next;
}

/* For a failure that does not come again in a new process. Each try starts one, so the search gets
 * time of its own. */
static void look_back(const Runner *runner, double seconds, Triaged *result, Rerun *rerun) {
    Shrunk *shrunk = &result->shrunk;
    Lookback lookback = {runner, shrunk->moment, clock_seconds() + seconds, &result->arena};
    Case spoiler;
    Judgement failure;
    if (shrunk->judgement.verdict == VERDICT_CRASH && find_spoiler(&lookback, &spoiler, &failure)) {
        shrink_again(&spoiler, &failure, runner, lookback.deadline, shrunk);
        return;
    }
    rerun->history = find_history(&lookback, (Failing){&shrunk->subject, &shrunk->judgement});
    if (rerun->history.count == 0)
        return;
    Runner after = runner_after(rerun);
    judge_run(&shrunk->subject, &after, &result->arena, &failure);
    if (verdict_is_finding(failure.verdict))
        shrink_again(&shrunk->subject, &failure, &after, lookback.deadline, shrunk);
    else
        rerun->history = (Cases){0};
}

/* Shrinks the first of a case's values that fails by itself, if the rest only follows from that. */
static bool shrink_start(const Shrunk *shrunk, const Runner *runner, double deadline,
                         Shrunk *start) {
    const size_t most_nodes = 16;
    size_t nodes = graph_node_count(&shrunk->subject.model.graph);
    bool is_found = false;
    Proposal proposal = nodes > 1 && nodes <= most_nodes ? PROPOSED : NO_MORE;
    for (size_t index = 0; proposal != NO_MORE && !is_found; index++) {
        Arena arena = {.limit = shrunk->arena.limit};
        Case part = case_fork(&shrunk->subject, &arena);
        proposal = keep_one_value(&(Edit){&part, NULL, &arena}, index);
        Judgement own = {VERDICT_PASS};
        if (proposal == PROPOSED && tidy_variant(&part, &shrunk->subject, &arena) &&
            graph_node_count(&part.model.graph) < nodes)
            judge_run(&part, runner, &arena, &own);
        is_found = failure_follows_from(&own, &shrunk->judgement);
        if (is_found)
            shrink_case(&part, &own, runner, deadline, arena.limit, start);
        arena_free(&arena);
    }
    return is_found;
}

/* Shrinks the case with its corner values replaced, if it fails so too: they were then only what
 * first showed the bug. An infinity may stand for any large number. */
static bool shrink_ordinary(const Shrunk *shrunk, const Runner *runner, double deadline,
                            Shrunk *ordinary) {
    static const double sizes[] = {1, 1e4, 1e9};
    Arena arena = {.limit = shrunk->arena.limit};
    Corner corner = case_corner(&shrunk->subject, &shrunk->judgement, &arena);
    size_t tries = corner == CORNER_EMPTY ? 1 : corner == CORNER_NOT_FINITE ? COUNT_OF(sizes) : 0;
    bool is_found = false;
    for (size_t i = 0; !is_found && shrunk->judgement.disagrees && i < tries; i++) {
        Case edited = case_fork(&shrunk->subject, &arena);
        case_fill_empty(&edited, &arena);
        case_make_finite(&edited, sizes[i], &arena);
        if (!tidy_variant(&edited, &shrunk->subject, &arena))
            break;
        Judgement own;
        judge_plainly(&edited, runner, &arena, &own);
        if (!fails_alike(&shrunk->judgement, &own) || case_corner(&edited, &own, &arena) == corner)
            continue;
        Cure cure = cure_find((Failing){&shrunk->subject, &shrunk->judgement}, runner, arena.limit);
        is_found = cure_holds(&cure, (Failing){&edited, &own}, runner, arena.limit);
        if (is_found)
            shrink_case(&edited, &own, runner, deadline, arena.limit, ordinary);
    }
    arena_free(&arena);
    return is_found;
}

/* A kernel that reads what an earlier one of the same node left unwritten passes that on, once the
 * target's checks no longer stop it. */
static bool shrink_unchecked(const Shrunk *shrunk, const Runner *unchecked, double deadline,
                             Shrunk *plainer) {
    Arena arena = {.limit = shrunk->arena.limit};
    Judgement own = {VERDICT_PASS};
    if (shrunk->judgement.verdict == VERDICT_UNSAFE && strstr(shrunk->judgement.site, "unwritten"))
        judge_plainly(&shrunk->subject, unchecked, &arena, &own);
    bool is_found = failure_breaks(&own, "all-written");
    if (is_found)
        shrink_case(&shrunk->subject, &own, unchecked, deadline, arena.limit, plainer);
    arena_free(&arena);
    return is_found;
}

static Finding describe(const Shrunk *shrunk, Cases history, const Runner *runner) {
    Arena arena = {.limit = shrunk->arena.limit};
    Finding finding = finding_describe(&shrunk->subject, &shrunk->judgement);
    /* An experiment could pass by luck, or for want of the earlier case that fits it. */
    runner = repeats_are_sure(shrunk->repeats) && history.count == 0 ? runner : NULL;
    finding.repeats = shrunk->repeats;
    finding.history = history;
    finding.explanation = explain(&shrunk->subject, &shrunk->judgement, runner, arena.limit);
    id_from_case(&finding, &shrunk->subject, &shrunk->judgement, &arena);
    cause_name(&finding, (Failing){&shrunk->subject, &shrunk->judgement}, runner, &arena);
    arena_free(&arena);
    return finding;
}

/* A wrong shape, or a wrong value under a reader's own property, has the id of where it starts. Any
 * other failure keeps the id that it had in 0.1, and takes only the bug's name. */
static bool gives_way_to(const Judgement *failure, const Judgement *start) {
    return start->verdict == VERDICT_WRONG &&
           (failure_breaks(start, "shape-type") ||
            (failure->verdict == VERDICT_WRONG && !failure->disagrees && start->disagrees));
}

void triage(const Case *subject, const Judgement *failure, const Runner *runner, double deadline,
            size_t memory_limit, Triaged *result) {
    const double most_looking_back = 600;
    double seconds = fmin(deadline - clock_seconds(), most_looking_back);
    Shrunk *shrunk = &result->shrunk;
    Rerun rerun = {runner};
    result->arena = (Arena){.limit = memory_limit};
    shrink_case(subject, failure, runner, deadline, memory_limit, shrunk);
    if (shrunk->repeats.reproduced == 0 && runner->log && failure->verdict != VERDICT_TIMEOUT)
        look_back(runner, seconds, result, &rerun);
    bool can_trace = rerun.history.count == 0 && repeats_are_sure(shrunk->repeats) &&
                     shrunk->judgement.verdict != VERDICT_TIMEOUT && !shrunk->is_cut_short &&
                     !shrunk->subject.model.has_foreign_ops && !shrunk->judgement.is_within_whole;
    Shrunk plainer;
    bool has_plainer = can_trace && shrink_start(shrunk, runner, deadline, &plainer);
    if (has_plainer && gives_way_to(&shrunk->judgement, &plainer.judgement)) {
        shrunk_free(shrunk);
        *shrunk = plainer;
        has_plainer = false;
    }
    Runner naming = *runner;
    if (can_trace && !has_plainer) {
        naming.options.quick = true;
        naming.options.quick = has_plainer = shrink_unchecked(shrunk, &naming, deadline, &plainer);
    }
    Shrunk ordinary;
    if (can_trace &&
        shrink_ordinary(has_plainer ? &plainer : shrunk, runner, deadline, &ordinary)) {
        if (has_plainer)
            shrunk_free(&plainer);
        plainer = ordinary;
        has_plainer = true;
    }
    result->finding = describe(shrunk, rerun.history, runner);
    if (!has_plainer)
        return;
    Finding named = describe(&plainer, rerun.history, &naming);
    memcpy(result->finding.bug, named.bug, sizeof named.bug);
    memcpy(result->finding.title, named.title, sizeof named.title);
    result->finding.corner = named.corner;
    shrunk_free(&plainer);
}

Phrase triage_bug(const Case *subject, const Judgement *failure, const Runner *runner,
                  double seconds, size_t memory_limit) {
    Triaged triaged;
    triage(subject, failure, runner, clock_seconds() + seconds, memory_limit, &triaged);
    Phrase bug = phrase("%s", triaged.finding.bug);
    triaged_free(&triaged);
    return bug;
}

Finding triage_as_it_stands(const Case *subject, const Judgement *failure, Arena *arena) {
    Finding finding = finding_describe(subject, failure);
    finding.repeats = (Repeats){1, 1};
    id_from_case(&finding, subject, failure, arena);
    cause_name(&finding, (Failing){subject, failure}, NULL, arena);
    return finding;
}

bool triaged_write(const Triaged *triaged, const TargetRecord *target, const char *folder,
                   const char *dir, Status *status) {
    const Shrunk *shrunk = &triaged->shrunk;
    const Finding *finding = &triaged->finding;
    Arena arena = {0};
    BugReport report = {finding, &shrunk->subject, &shrunk->judgement, target,
                        resource_path("workers", &arena)};
    FindingEntry entry = entry_of(finding, dir, target, &arena);
    bool written = finding_write_case(folder, &shrunk->subject, &shrunk->judgement, status);
    for (size_t i = 0; written && i < finding->history.count; i++)
        written = case_write(path_join(&arena, folder, entry.history.items[i]),
                             &finding->history.items[i], status);
    written =
        written && bug_report_write(folder, report, status) && entry_write(folder, &entry, status);
    arena_free(&arena);
    return written;
}

void triaged_free(Triaged *triaged) {
    shrunk_free(&triaged->shrunk);
    arena_free(&triaged->arena);
}
