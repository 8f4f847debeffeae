#include "fuzz/triage/history.h"

#include <glib.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/shrink/shrink.h"
#include "fuzz/targets/worker/case_log.h"
#include "graph/edit/edit.h"
#include "graph/formats/case_files.h"
#include "graph/ops.h"

void history_run(const Runner *target, Cases history) {
    if (history.count > 0)
        runner_restart(target);
    LIST_EACH (earlier, history) {
        Arena arena = {0};
        TensorList *outputs;
        Status ignored;
        runner_run(target, earlier, &arena, &outputs, &ignored);
        arena_free(&arena);
    }
}

static bool run_after(void *context, const Case *subject, const BuildOptions *options, Arena *arena,
                      TensorList *outputs, Status *status) {
    const Rerun *rerun = context;
    history_run(rerun->target, rerun->history);
    return rerun->target->run(rerun->target->context, subject, options, arena, outputs, status);
}

Runner runner_after(Rerun *rerun) {
    const Runner *target = rerun->target;
    return rerun->history.count == 0
               ? *target
               : (Runner){run_after, rerun, target->traits, target->options, target->progress};
}

Runner runner_as_stored(Rerun *rerun, const FindingEntry *stored) {
    const guint64 most_threads = 64;
    Runner runner = runner_after(rerun);
    guint64 threads;
    LIST_EACH (setting, stored->target.settings)
        if (runner.traits->takes_threads && g_str_has_prefix(*setting, THREADS_SETTING) &&
            g_ascii_string_to_unsigned(*setting + strlen(THREADS_SETTING), 10, 1, most_threads,
                                       &threads, NULL))
            runner.options.threads = (int)threads;
    return runner;
}

static bool has_time(const Lookback *lookback) {
    return clock_seconds() < lookback->deadline && !stop_requested();
}

bool find_spoiler(const Lookback *lookback, Case *spoiler, Judgement *crash) {
    const size_t most_suspects = 5;
    const size_t fewest_runs = 8;
    Cases earlier = case_log_before(lookback->runner->log, lookback->moment, lookback->arena);
    for (size_t i = 1; i <= most_suspects && i <= earlier.count && has_time(lookback); i++) {
        const Case *suspect = &earlier.items[earlier.count - i];
        *spoiler =
            case_repeat_runs(suspect, fewest_runs / case_run_count(suspect) + 1, lookback->arena);
        runner_restart(lookback->runner);
        judge_run(spoiler, lookback->runner, lookback->arena, crash);
        if (crash->verdict == VERDICT_CRASH)
            return true;
    }
    return false;
}

typedef struct {
    const Lookback *lookback;
    Failing failing;
} Bisection;

static bool fails_now(const Bisection *bisection) {
    const Lookback *lookback = bisection->lookback;
    return verdict_of(bisection->failing.subject, lookback->runner, lookback->arena->limit) ==
           bisection->failing.judgement->verdict;
}

static bool fails_after(const Bisection *bisection, Cases history) {
    if (!has_time(bisection->lookback))
        return false;
    history_run(bisection->lookback->runner, history);
    return fails_now(bisection);
}

/* The last one, two, four and so on, since what ran lately is likeliest and soonest tried. */
static Cases shortest_failing_end(const Bisection *bisection, Cases earlier) {
    for (size_t count = 1; count < 2 * earlier.count; count *= 2) {
        size_t taken = count < earlier.count ? count : earlier.count;
        Cases end = {earlier.items + earlier.count - taken, taken};
        if (fails_after(bisection, end))
            return end;
    }
    return (Cases){0};
}

/* Leaves out each half, then each quarter, down to single cases. */
static Cases bisect(const Bisection *bisection, Cases history) {
    for (size_t size = history.count / 2; size > 0; size /= 2) {
        for (size_t start = 0; start < history.count && size < history.count;) {
            Cases rest = {0};
            for (size_t i = 0; i < history.count; i++)
                if (i < start || i >= start + size)
                    LIST_PUSH(bisection->lookback->arena, rest, history.items[i]);
            if (fails_after(bisection, rest))
                history = rest;
            else
                start += size;
        }
    }
    return history;
}

static Cases with_shared_operators(Cases earlier, const Case *subject, Arena *arena) {
    bool has[OP_COUNT] = {0};
    NodeSites own = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, own)
        has[site->node->op] = !op_has(site->node->op, TRAITS_IDLE);
    Cases related = {0};
    LIST_EACH (other, earlier) {
        bool shares = false;
        NodeSites sites = graph_all_nodes(&other->model.graph, arena);
        LIST_EACH (site, sites)
            shares |= has[site->node->op];
        if (shares)
            LIST_PUSH(arena, related, *other);
    }
    return related;
}

/* To the shrinker, an earlier case fails when the later one then does. */
static bool run_before(void *context, const Case *earlier, const BuildOptions *options,
                       Arena *arena, TensorList *outputs, Status *status) {
    (void)options;
    (void)arena;
    (void)outputs;
    const Bisection *bisection = context;
    history_run(bisection->lookback->runner, (Cases){(Case *)earlier, 1});
    return FAIL(status, fails_now(bisection) ? STATUS_REJECTED : STATUS_UNSUPPORTED,
                "it is only run for what it leaves behind");
}

static Case shrink_earlier(Bisection *bisection, const Case *earlier) {
    const Lookback *lookback = bisection->lookback;
    Runner runner = {run_before, bisection, &(TargetTraits){0}};
    Judgement failure;
    judge_run(earlier, &runner, lookback->arena, &failure);
    if (failure.verdict != VERDICT_REJECTED)
        return *earlier;
    Shrunk shrunk;
    shrink_case(earlier, &failure, &runner, lookback->deadline, lookback->arena->limit, &shrunk);
    Case smallest = case_copy(&shrunk.subject, lookback->arena);
    shrunk_free(&shrunk);
    return smallest;
}

Cases find_history(const Lookback *lookback, Failing failing) {
    const size_t most_kept = 8;
    Bisection bisection = {lookback, failing};
    Cases earlier = case_log_before(lookback->runner->log, lookback->moment, lookback->arena);
    Cases related = with_shared_operators(earlier, failing.subject, lookback->arena);
    Cases history = shortest_failing_end(&bisection, related);
    if (history.count == 0 && related.count < earlier.count)
        history = shortest_failing_end(&bisection, earlier);
    history = bisect(&bisection, history);
    if (history.count == 1)
        history.items[0] = shrink_earlier(&bisection, history.items);
    return history.count <= most_kept ? history : (Cases){0};
}

bool history_read(const char *folder, const FindingEntry *stored, Arena *arena, Cases *history,
                  Status *status) {
    *history = (Cases){0};
    for (size_t i = 0; i < stored->history.count; i++) {
        Case earlier;
        if (!case_read(path_join(arena, folder, phrase(EARLIER_FOLDER, i).text), arena, &earlier,
                       status))
            return false;
        LIST_PUSH(arena, *history, earlier);
    }
    return true;
}
