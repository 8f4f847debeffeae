#include "fuzz/shrink/shrink.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/shrink/hazards.h"
#include "fuzz/shrink/other_data.h"
#include "fuzz/shrink/passes/passes.h"
#include "fuzz/shrink/privacy.h"
#include "fuzz/shrink/required.h"
#include "fuzz/shrink/size.h"
#include "fuzz/shrink/tried.h"
#include "fuzz/targets/worker/case_log.h"
#include "fuzz/triage/same.h"
#include "graph/check/case_check.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "props/judge/deep.h"
#include "props/property.h"
#include "props/tidy.h"

/* Biggest cuts first. */
static const ShrinkPass passes[] = {
    keep_one_run,
    drop_run,
    narrow_symbol,
    keep_one_value,
    drop_output,
    inline_branch,
    inline_body,
    inline_step,
    drop_carried,
    cut_node,
    bypass_node,
    drop_operand,
    merge_inputs,
    drop_profile,
    simplify_attribute,
    narrow_extent,
    simplify_list_attribute,
    simplify_shape_operand,
    drop_axis,
    merge_constant,
    tighten_profile,
    make_input_static,
    make_input_constant,
    make_constant_input,
    simplify_type,
    simplify_tensor,
    simplify_elements,
};

/* Plain values hide a failure from smaller shapes, so these wait until nothing else helps. */
enum { VALUE_PASSES = 2, MOST_TRIES = 8, RERUNS_A_CANDIDATE = 32 };

/* An error of this many radii is plain to see. */
enum { CONVINCING_EXCESS = 16 };

typedef struct {
    const Runner *runner;
    double deadline;
    Shrunk *best;
    CaseSize size;
    size_t hazards;
    Knowledge knowledge;
    Cure cure;
    int tries; /* of each candidate: more than one if the failure is flaky */
    bool keeps_error_plain;
    bool in_pieces; /* whether the failure shows only node by node */

    bool seeks_cause; /* set once every node that is left is needed for the failure as it was */
    Tried passing;
} Search;

/* When nothing unrelated is left in the case, a wrong answer that is plainer, or has fewer nodes,
 * is taken too. */
static bool has_same_symptom(const Search *search, bool is_cut, const Judgement *after) {
    const Judgement *before = &search->best->judgement;
    bool is_loose = search->seeks_cause && (is_cut || after->property != reference_property);
    return (is_loose ? fails_alike : fails_the_same_way)(before, after);
}

/* A cut may leave a graph as the optimizer would have made it. The failure then needs no optimizer,
 * or only a later one. */
static bool keeps_cure(Search *search, Failing candidate, bool is_cut) {
    size_t limit = search->best->arena.limit;
    if (cure_holds(&search->cure, candidate, search->runner, limit))
        return true;
    if (!is_cut || !search->cure.needs_optimizations)
        return false;
    Cure cure = cure_find(candidate, search->runner, limit);
    if (!cure.fails_unoptimized &&
        !cure_holds(&cure, (Failing){&search->best->subject, &search->best->judgement},
                    search->runner, limit))
        return false;
    search->cure = cure;
    return true;
}

/* A hang under a short wait proves nothing. */
/* An edit may trade one hazard for another, or make what ONNX's checker takes for invalid. A target
 * may rightly refuse either. */
static void note_other(Shrunk *best, const Case *candidate, const Judgement *judgement,
                       Arena *arena) {
    if (judgement->verdict == VERDICT_REJECTED &&
        (judgement->trace.is_of_onnx || case_count_refusable(candidate, arena) > 0))
        return;
    for (size_t i = 0; i < best->other_count; i++)
        if (best->others[i].verdict == judgement->verdict &&
            strcmp(best->others[i].site, judgement->site) == 0)
            return;
    if (best->other_count == MOST_OTHER_FAILURES || judgement->verdict == VERDICT_TIMEOUT)
        return;
    OtherFailure *other = &best->others[best->other_count++];
    *other = (OtherFailure){.verdict = judgement->verdict};
    other->subject = case_copy(candidate, &other->arena);
    memcpy(other->site, judgement->site, sizeof other->site);
}

static TensorList *copy_outputs(const TensorList *lists, size_t runs, Arena *arena) {
    TensorList *copies = ARENA_NEW(arena, TensorList, runs);
    for (size_t run = 0; run < runs; run++)
        LIST_EACH (tensor, lists[run])
            LIST_PUSH(arena, copies[run], tensor_copy(arena, tensor));
    return copies;
}

static void keep(Search *search, const Case *subject, const Judgement *judgement) {
    Shrunk *best = search->best;
    Arena old = best->arena;
    Case piece;
    if (judgement->witness) {
        piece = case_fork(judgement->witness, &old);
        if (search->runner->required)
            case_inherit_symbols(&piece, subject, search->runner->required, &old);
        subject = &piece;
    }
    search->in_pieces = judgement->is_within_whole;
    best->arena = (Arena){.limit = old.limit};
    best->subject = case_copy(subject, &best->arena);
    best->judgement = *judgement;
    best->judgement.witness = NULL;
    best->moment = case_log_mark(search->runner->log);
    best->judgement.after.data =
        arena_copy(&best->arena, judgement->after.data, judgement->after.size);
    best->judgement.expected =
        copy_outputs(judgement->expected, case_run_count(subject), &best->arena);
    best->judgement.actual = copy_outputs(judgement->actual, case_run_count(subject), &best->arena);
    arena_free(&old);
    search->size = case_size(&best->subject, &best->arena);
    search->hazards = case_count_hazards(&best->subject, &best->arena);
    search->knowledge = (Knowledge){&best->subject, &best->arena};
}

static Judgement judge_candidate(const Search *search, const Case *candidate, Arena *arena) {
    Judgement judgement;
    int tries = 0;
    do {
        (search->in_pieces ? judge_run : judge_plainly)(candidate, search->runner, arena,
                                                        &judgement);
        search->best->candidates++;
    } while (judgement.verdict == VERDICT_PASS && ++tries < search->tries);
    return judgement;
}

/* Plainer or fewer values are not worth an error that only just shows, and may not elsewhere. */
static bool is_less_convincing(const Search *search, const Judgement *after) {
    return search->keeps_error_plain &&
           after->excess < fmin(search->best->judgement.excess, CONVINCING_EXCESS);
}

static bool try_candidate(Search *search, Case *candidate, Arena *arena) {
    if (!tidy_case(candidate, arena))
        return false;
    const Requirements *required = search->runner->required;
    if (required)
        case_inherit_symbols(candidate, &search->best->subject, required, arena);
    if (required && !edit_keeps_requirements(candidate, &search->best->subject, required, arena))
        return false;
    CaseSize size = case_size(candidate, arena);
    if (!size_is_less(&size, &search->size) ||
        case_count_hazards(candidate, arena) > search->hazards)
        return false;
    uint64_t hash = case_hash(candidate, search->in_pieces, arena);
    if (tried_holds(&search->passing, hash))
        return false;
    Judgement judgement = judge_candidate(search, candidate, arena);
    if (!verdict_is_finding(judgement.verdict)) {
        tried_add(&search->passing, hash);
        return false;
    }
    Shrunk *best = search->best;
    bool is_cut = size.of[SIZE_COMPUTING_NODES] < search->size.of[SIZE_COMPUTING_NODES];
    if (!has_same_symptom(search, is_cut, &judgement)) {
        if (!judgement.disagrees || !best->judgement.disagrees)
            note_other(best, candidate, &judgement, arena);
        return false;
    }
    if (is_less_convincing(search, &judgement))
        return false;
    if (is_another_matter((Failing){&best->subject, &best->judgement},
                          (Failing){candidate, &judgement}, is_cut, arena) ||
        !keeps_cure(search, (Failing){candidate, &judgement}, is_cut)) {
        note_other(best, candidate, &judgement, arena);
        tried_add(&search->passing, hash);
        return false;
    }
    /* The candidate before it may have spoiled the heap. Now the process is new. */
    if (judgement.verdict == VERDICT_CRASH &&
        judge_candidate(search, candidate, arena).verdict != VERDICT_CRASH)
        return false;
    keep(search, candidate, &judgement);
    return true;
}

static bool has_time(const Search *search) {
    return clock_seconds() < search->deadline && !stop_requested();
}

/* Whether the user's symbols and names are part of what is asked of a case. */
static bool keeps_names(const Runner *runner) {
    const Requirements *required = runner->required;
    if (!required)
        return false;
    LIST_EACH (range, required->ranges)
        if (*range->name)
            return true;
    return required->conditions.count > 0 || runner->traits->is_fused;
}

/* After an edit is kept, its index names the next thing to try. */
static bool run_pass(Search *search, ShrinkPass pass) {
    bool improved = false;
    Proposal proposal = PROPOSED;
    const Requirements *required = keeps_names(search->runner) ? search->runner->required : NULL;
    for (size_t index = 0; proposal != NO_MORE && has_time(search);) {
        Arena arena = {.limit = search->best->arena.limit};
        Case candidate = case_fork(&search->best->subject, &arena);
        proposal = pass(&(Edit){&candidate, &search->knowledge, &arena, required}, index);
        if (proposal == PROPOSED && try_candidate(search, &candidate, &arena))
            improved = true;
        else
            index++;
        arena_free(&arena);
    }
    return improved;
}

static bool run_passes(Search *search, size_t first, size_t end) {
    bool improved = false;
    for (size_t i = first; i < end; i++) {
        progress_report(search->runner->progress, "shrinking, pass", i, COUNT_OF(passes));
        search->keeps_error_plain = i >= COUNT_OF(passes) - VALUE_PASSES ||
                                    passes[i] == narrow_extent || passes[i] == narrow_symbol;
        improved |= run_pass(search, passes[i]);
    }
    return improved;
}

/* NaN or a large mean may only be what first showed a bug that any data shows. The wide bound of
 * a one-pass variance, too, holds other mistakes. */
static void try_ordinary_data(Search *search) {
    Arena arena = {.limit = search->best->arena.limit};
    Case candidate = case_fork(&search->best->subject, &arena);
    case_use_ordinary_data(&candidate, &arena);
    if (tidy_case(&candidate, &arena)) {
        Judgement judgement = judge_candidate(search, &candidate, &arena);
        if (judgement.verdict == VERDICT_WRONG && judgement.disagrees &&
            keeps_cure(search, (Failing){&candidate, &judgement}, false))
            keep(search, &candidate, &judgement);
    }
    arena_free(&arena);
}

/* An error that only just shows, such as that of a stray epsilon, is often plain at another scale.
 */
static void try_other_scales(Search *search) {
    static const double factors[] = {0x1p-10, 0x1p10, 0x1p-5, 0x1p5};
    const Judgement *best = &search->best->judgement;
    for (size_t i = 0; i < COUNT_OF(factors) && best->excess < CONVINCING_EXCESS; i++) {
        Arena arena = {.limit = search->best->arena.limit};
        Case candidate = case_fork(&search->best->subject, &arena);
        case_scale_data(&candidate, factors[i], &arena);
        Judgement judgement = judge_candidate(search, &candidate, &arena);
        if (fails_the_same_way(best, &judgement) && judgement.excess > 2 * best->excess)
            keep(search, &candidate, &judgement);
        arena_free(&arena);
    }
}

/* A runtime may go by names, so even this is tried before it is kept. */
static bool rename_plainly(Search *search) {
    Arena arena = {.limit = search->best->arena.limit};
    Case candidate = case_fork(&search->best->subject, &arena);
    case_rename_plainly(&candidate, &arena);
    case_drop_node_names(&candidate, &arena);
    Judgement judgement = judge_candidate(search, &candidate, &arena);
    bool still_fails = fails_the_same_way(&search->best->judgement, &judgement);
    if (still_fails)
        keep(search, &candidate, &judgement);
    arena_free(&arena);
    return still_fails;
}

static void run_all_passes(Search *search) {
    const size_t structural = COUNT_OF(passes) - VALUE_PASSES;
    const Shrunk *best = search->best;
    while (run_passes(search, 0, structural))
        continue;
    search->seeks_cause = true;
    if (best->judgement.verdict == VERDICT_UNSTABLE ||
        (best->judgement.disagrees && case_feeds_beyond(&best->subject, DBL_MAX)))
        try_ordinary_data(search);
    if (best->judgement.verdict == VERDICT_WRONG)
        try_other_scales(search);
    while (run_passes(search, 0, structural) || run_passes(search, structural, COUNT_OF(passes)))
        continue;
    /* Optimizers go by scalar constants. Were a node or an attribute cut after one has changed, the
     * case could turn into another bug's. */
    search->keeps_error_plain = true;
    while (run_pass(search, simplify_scalar_constant))
        continue;
}

/* A node that has no name is known by its result, as long as that has the user's name. */
static void note_nodes(Shrunk *result) {
    const Model *model = &result->subject.model;
    NodeSites sites = graph_all_nodes(&model->graph, &result->arena);
    Judgement listed = {0};
    LIST_EACH (site, sites) {
        Phrase label = node_label(model, site->node);
        if (!op_has(site->node->op, TRAITS_IDLE))
            judgement_note_node(&listed,
                                site->node->name ? site->node : &(Node){.name = label.text});
    }
    result->nodes = listed.nodes;
}

/* Returns false, with the case as it came, if there is nothing to shrink. `patience` is as in
 * BuildOptions. The result is confirmed with the full wait. */
static bool shrink_with_patience(const Case *subject, const Judgement *failure,
                                 const Runner *runner, int patience, double deadline,
                                 Shrunk *result) {
    size_t memory_limit = result->arena.limit;
    Runner hasty = *runner;
    hasty.options.patience = patience;
    /* A candidate that is kept shows its race in a few runs, and so all but surely in many. */
    hasty.options.most_reruns = RERUNS_A_CANDIDATE;
    Search search = {&hasty, deadline, result};
    keep(&search, subject, failure);
    Repeats *repeats = &result->repeats;
    *repeats = failure_repeat(&result->subject, failure, patience ? &hasty : runner, memory_limit);
    result->is_renamed = false;
    if (repeats->reproduced == 0 || result->subject.model.has_foreign_ops)
        return false;
    if (repeats->reproduced < repeats->attempts)
        search.tries = (int)fmin(MOST_TRIES, 2.0 * repeats->attempts / repeats->reproduced);
    if (repeats_are_sure(*repeats) && failure->verdict != VERDICT_TIMEOUT && !search.in_pieces)
        search.cure =
            cure_find((Failing){&result->subject, &result->judgement}, runner, memory_limit);
    run_all_passes(&search);
    result->is_cut_short = !has_time(&search);
    note_nodes(result);
    result->is_renamed = !keeps_names(runner) && rename_plainly(&search);
    runner_restart(runner);
    *repeats = failure_repeat(&result->subject, &result->judgement, runner, memory_limit);
    return true;
}

/* Every candidate that is kept costs a whole wait, so the first wait is short. If what that leaves
 * was only slow, the search starts over with a longer one. */
static void shrink_hang(const Case *subject, const Judgement *failure, const Runner *runner,
                        double deadline, Shrunk *result) {
    static const int patiences[] = {8, 64};
    for (size_t i = 0; i < COUNT_OF(patiences) && (i == 0 || clock_seconds() < deadline); i++) {
        if (!shrink_with_patience(subject, failure, runner, patiences[i], deadline, result))
            return;
        if (result->repeats.reproduced > 0) {
            /* The message is of the wait that was confirmed. */
            memcpy(result->judgement.message, failure->message, sizeof failure->message);
            return;
        }
    }
    keep(&(Search){runner, deadline, result}, subject, failure);
    result->is_renamed = false;
    result->repeats = failure_repeat(subject, failure, runner, result->arena.limit);
}

void shrink_case(const Case *subject, const Judgement *failure, const Runner *runner,
                 double deadline, size_t memory_limit, Shrunk *result) {
    *result = (Shrunk){{.limit = memory_limit}};
    if (failure->verdict == VERDICT_TIMEOUT)
        shrink_hang(subject, failure, runner, deadline, result);
    else
        shrink_with_patience(subject, failure, runner, 0, deadline, result);
    judge_locate(&result->subject, runner, &result->arena, &result->judgement);
    if (!*result->nodes.text)
        result->nodes = failure->nodes;
    case_drop_node_names(&result->subject, &result->arena);
}

void shrunk_free(Shrunk *shrunk) {
    arena_free(&shrunk->arena);
    while (shrunk->other_count > 0)
        arena_free(&shrunk->others[--shrunk->other_count].arena);
}

/* A hang gets time for some candidates, and a target that builds for seconds enough to finish. */
double shrink_budget(double failing, double usual) {
    const double least_time = 20;
    const double failing_candidates = 30;
    const double usual_candidates = 300;
    return fmax(least_time, fmax(failing_candidates * failing, usual_candidates * usual));
}
