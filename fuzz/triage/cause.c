#include "fuzz/triage/cause.h"

#include <string.h>

#include "fuzz/triage/by_graph.h"
#include "fuzz/triage/id.h"
#include "fuzz/triage/title.h"
#include "graph/ops.h"

static bool has_operator(const Cause *cause, const char *type) {
    NodeSites sites = graph_all_nodes(&cause->inquest.subject.model.graph, cause->inquest.arena);
    LIST_EACH (site, sites)
        if (strcmp(op_name_type(node_op_name(site->node)), type) == 0)
            return true;
    return false;
}

/* Refusals go by their wording. One that names no line of source and no operator may come from any
 * optimizer that breaks a graph. The function that stands for an operator may stumble over an empty
 * tensor in any of its nodes. */
static void name_refusal(Cause *cause) {
    const Traceback *trace = &cause->inquest.failure->trace;
    const Cure *cure = &cause->inquest.cure;
    bool is_of_function = *trace->op && !has_operator(cause, trace->op) && cure->fails_unoptimized;
    if (name_repeated_function(cause))
        return;
    /* Whichever node reads a value that an optimizer broke is the one that ONNX then refuses. */
    if (trace->is_of_onnx && *cure->optimizer.text) {
        add_cure(cause);
        add_evidence(cause, "an invalid graph");
        return;
    }
    if (!*trace->op && !name_matches(trace->place, "+([! ]).@(h|hpp|cc|cpp|cu) *"))
        add_cure(cause);
    if (!is_of_function || cause->finding->corner != CORNER_EMPTY) {
        add_evidence(cause, cure->needs_optimizations ? trace->op : "");
        add_evidence(cause, trace->place);
        return;
    }
    NodePlaces core = find_core(&cause->inquest);
    if (core.count > 0)
        add_subject(cause, node_op_name(inquest_node(&cause->inquest, core.items[core.count - 1])));
    add_evidence(cause, "empty");
}

/* A kernel that overlooks empty tensors dies on one line or another, as the other extents have it.
 * Only symbols would tell that those lines are of one function. */
static bool name_crash_on_nothing(Cause *cause) {
    const Judgement *failure = cause->inquest.failure;
    const Graph *graph = &cause->inquest.subject.model.graph;
    if (failure->verdict != VERDICT_CRASH || crash_has_symbols(failure) ||
        cause->finding->corner != CORNER_EMPTY || !cause->inquest.cure.fails_unoptimized ||
        graph->nodes.count == 0)
        return false;
    add_subject(cause, node_op_name(&graph->nodes.items[graph->nodes.count - 1]));
    add_evidence(cause,
                 phrase("signal %.*s", (int)strcspn(failure->site, " "), failure->site).text);
    return true;
}

void cause_name_by_place(Finding *finding, const Judgement *failure) {
    Cause cause = {.finding = finding};
    add_evidence(&cause, *failure->trace.place ? failure->trace.place : failure->site);
    write_name(&cause, failure->verdict);
}

void cause_name(Finding *finding, Failing failing, const Runner *runner, Arena *arena) {
    const Judgement *failure = failing.judgement;
    const Explanation *explanation = &finding->explanation;
    Cure cure = {explanation->passes[VARIANT_UNOPTIMIZED], false,
                 phrase("%s", explanation->optimizer)};
    /* Each experiment on a hang could cost a whole time-out. */
    bool experiments = failure->verdict != VERDICT_TIMEOUT && !failure->is_within_whole &&
                       !failing.subject->model.has_foreign_ops;
    /* Without its optimizations, a target may lack an operator or fail in another way. */
    if (runner && experiments && !cure.needs_optimizations)
        cure = cure_find(failing, runner, arena->limit);
    Cause cause = {{*failing.subject, failure, experiments ? runner : NULL, cure, arena}, finding};
    finding->corner = case_corner(failing.subject, failure, arena);
    bool has_place = *failure->trace.place;
    if (name_crash_on_nothing(&cause)) {
        write_name(&cause, failure->verdict);
    } else if (failure_is_told_by_site(failure) ||
               (failure->verdict == VERDICT_CRASH && has_place)) {
        cause_name_by_place(finding, failure);
    } else {
        if (failure->verdict == VERDICT_REJECTED && has_place)
            name_refusal(&cause);
        else
            name_by_graph(&cause);
        if (finding->history.count > 0)
            add_evidence(&cause, "an earlier model");
        write_name(&cause, failure->verdict);
    }
    add_setting(&cause, "after", finding->history.count > 0 ? "an earlier model" : "");
    add_setting(&cause, "on", corner_name(finding->corner));
    title_write(finding, failing, cure.optimizer.text, cause.options.text, cause.setting.text);
}
