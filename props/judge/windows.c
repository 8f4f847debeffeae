/* In windows: a few connected nodes run as a case, with fusion on and real values as inputs. The
 * seen values have been judged already, so the reference is spent only where a window strays. */
#include <math.h>

#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "props/deviation.h"
#include "props/judge/pieces.h"

/* Windows overlap, so that a pattern of up to 16 nodes lies whole within one. */
enum { WINDOW_NODES = 24, WINDOW_STEP = 8, FURTHEST_REACH = 512 };

/* Of what counts as tight: another order of summing stays below it. */
static const double least_deviation = 1.0 / 64;

/* Infinite if the target fails on the window, and 0 if that cannot be run. */
static double window_deviation(const Observation *observation, NodeIndices nodes,
                               const Runner *runner, size_t memory_limit) {
    Arena arena = {.limit = memory_limit};
    Piece piece;
    Status status;
    TensorList *outputs;
    double deviation = 0;
    if (case_cut(observation, nodes, &arena, &piece, &status)) {
        if (runner_run(runner, &piece.subject, &arena, &outputs, &status))
            deviation = outputs_deviation(outputs, piece.seen, case_run_count(&piece.subject),
                                          runner->traits->precision);
        else if (status.code != STATUS_UNSUPPORTED)
            deviation = INFINITY;
    }
    arena_free(&arena);
    return deviation;
}

static bool can_be_in_window(const Observation *observation, size_t index) {
    const Node *node = &observation->subject->model.graph.nodes.items[index];
    ValueId result = node_output(node, 0);
    return !node_is_foreign(node) && !op_has(node->op, TRAIT_RANDOM) && result != NO_VALUE &&
           !observation->constant[result];
}

/* Siblings belong too: a pattern such as x * sigmoid(x) or attention starts at a value. */
static bool touches(const Observation *observation, size_t index, const NodeIndices *window) {
    LIST_EACH (id, observation->reads[index]) {
        if (observation->constant[*id])
            continue;
        if (value_ids_contain(&observation->reads[window->items[0]], *id))
            return true;
        LIST_EACH (member, *window)
            if (observation->producer[*id] == (int64_t)*member)
                return true;
    }
    return false;
}

static NodeIndices window_from(const Observation *observation, size_t first, size_t end,
                               Arena *arena) {
    NodeIndices window = {0};
    LIST_PUSH(arena, window, first);
    for (size_t index = first + 1;
         index < end && index < first + FURTHEST_REACH && window.count < WINDOW_NODES; index++)
        if (can_be_in_window(observation, index) && touches(observation, index, &window))
            LIST_PUSH(arena, window, index);
    return window;
}

/* The shortest stretch of a window that keeps most of its deviation. Its bounds are the tightest.
 */
static NodeIndices narrow_window(const Observation *observation, NodeIndices window,
                                 double deviation, const Runner *runner, size_t memory_limit) {
    const double kept_share = 1.0 / 8;
    double least = fmax(least_deviation, fmin(deviation, 1 / least_deviation) * kept_share);
    NodeIndices part = {window.items, 2};
    while (part.count < window.count &&
           window_deviation(observation, part, runner, memory_limit) < least)
        part.count++;
    for (size_t length = 2; length < part.count; length++) {
        NodeIndices tail = {part.items + part.count - length, length};
        if (window_deviation(observation, tail, runner, memory_limit) >= least)
            return tail;
    }
    return part;
}

bool judge_windows(Piecewise *piecewise, NodeRange starts, size_t end, Judgement *judgement) {
    const Observation *observation = &piecewise->observation;
    const Runner *runner = piecewise->runner;
    Arena *arena = piecewise->arena;
    size_t count = observation->subject->model.graph.nodes.count;
    bool *covered = ARENA_NEW(arena, bool, end);
    for (size_t first = starts.first; first < starts.end; first++) {
        if (covered[first] || !can_be_in_window(observation, first))
            continue;
        progress_report(runner->progress, "window at node", first, count);
        NodeIndices window = window_from(observation, first, end, arena);
        for (size_t i = 0; i < window.count && (i < WINDOW_STEP || window.count < WINDOW_NODES);
             i++)
            covered[window.items[i]] = true;
        double deviation =
            window.count > 1 ? window_deviation(observation, window, runner, arena->limit) : 0;
        piecewise->window_deviation = fmax(piecewise->window_deviation, deviation);
        if (deviation < least_deviation)
            continue;
        NodeIndices part = narrow_window(observation, window, deviation, runner, arena->limit);
        Arena scratch = {.limit = arena->limit};
        bool fails = piece_fails_alone(piecewise, part, &scratch, &(Judgement){0});
        arena_free(&scratch);
        if (fails && piece_fails_alone(piecewise, part, arena, judgement))
            return false;
    }
    return true;
}
