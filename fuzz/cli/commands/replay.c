/* `opsieve replay` and `opsieve check`, which differ only in where the outputs come from. */
#include <inttypes.h>

#include "fuzz/cli/gate.h"

typedef struct {
    Gate gate;
    bool has_own_failure;
} Replay;

static void take_result(const Batch *batch, size_t index, const Result *result, double seconds) {
    const Options *options = batch->options;
    const char *path = batch->cases->items[index];
    Replay *replay = batch->context;
    Acceptance acceptance = gate_add(&replay->gate, batch, index, result, seconds);
    replay->has_own_failure |= options->bisect && is_own_failure(path, &result->judgement);
    bool is_invalid = result->judgement.verdict == VERDICT_INVALID;
    if (options->json)
        row_print_result(stdout, path, result, options->known ? &acceptance : NULL, NULL);
    if (!options->json || is_invalid)
        result_print(is_invalid ? stderr : stdout, path, result);
    if (!options->json && acceptance.entry)
        print_clean_line(stdout, "%-12s%s%s%s", acceptance.is_fixed ? "fixed" : "known",
                         acceptance.entry->id, *acceptance.entry->comment ? ": " : "",
                         acceptance.entry->comment);
    fflush(stdout);
}

static ExitCode judge_all(const Options *options, bool runs_target) {
    Replay replay = {0};
    Gate *gate = &replay.gate;
    if (!gate_open(gate, options))
        return EXIT_ERROR;
    ExitCode trouble = EXIT_CLEAN;
    Strings cases = find_cases(options, &gate->arena, &trouble);
    Batch batch = {options, runs_target, options->targets.items, &cases, take_result,
                   &replay, &gate->known};
    trouble = exit_code_of_both(trouble, batch_run(&batch));
    Tally tally = gate->tally;
    if (!options->json && tally.cases > 1)
        printf(
            "%" PRIu64 " cases: %s%s\n", tally.cases, tally_text(&tally).text,
            options->known
                ? phrase("; %" PRIu64 " known, %" PRIu64 " fixed", gate->accepted, gate->fixed).text
                : "");
    gate_end_batch(gate, trouble);
    ExitCode code = gate_close(gate, runs_target ? "replay" : "check");
    if (!options->bisect)
        return code;
    if (replay.has_own_failure)
        return EXIT_FINDING;
    return code == EXIT_CLEAN && tally.verdicts[VERDICT_PASS] == tally.cases ? EXIT_CLEAN
                                                                             : EXIT_CANNOT_BISECT;
}

ExitCode command_replay(const Options *options) {
    return options->targets.count > 1 ? replay_on_several_targets(options)
                                      : judge_all(options, true);
}

ExitCode command_check(const Options *options) {
    return judge_all(options, false);
}
