/* `opsieve replay` and `opsieve check`, which differ only in where the outputs come from. */
#include <inttypes.h>
#include <string.h>

#include "fuzz/cli/judging.h"
#include "graph/case_files.h"
#include "props/property.h"

/* Whether a failure is the one that the case's finding.json records; any is, if it has none. The
 * least specific property stands for all, since versions may show one defect in two ways. */
static bool is_own_failure(const char *path, const Judgement *judgement) {
    Arena arena = {0};
    json_t *finding = finding_read_json(case_folder(path, &arena));
    const char *verdict = json_string_value(json_object_get(finding, "verdict"));
    const char *property = json_string_value(json_object_get(finding, "property"));
    bool is_own =
        verdict_is_finding(judgement->verdict) &&
        (!verdict || strcmp(verdict, verdict_name(judgement->verdict)) == 0) &&
        (!property || !judgement->property || strcmp(property, judgement->property) == 0 ||
         strcmp(property, reference_property) == 0 || judgement->property == reference_property);
    json_decref(finding);
    arena_free(&arena);
    return is_own;
}

static void print_result(const Options *options, const char *path, const Result *result) {
    bool is_invalid = result->judgement.verdict == VERDICT_INVALID;
    if (options->json)
        print_json_line(stdout, result_json(path, result));
    if (!options->json || is_invalid)
        result_print(is_invalid ? stderr : stdout, path, result);
    fflush(stdout);
}

static ExitCode judge_all(const Options *options, bool runs_target) {
    Arena arena = {0};
    ExitCode trouble = EXIT_CLEAN;
    Strings cases = find_cases(options, &arena, &trouble);
    LazyTarget target = {options, options->targets.items};
    Tally tally = {0};
    bool has_own_failure = false;
    LIST_EACH (path, cases) {
        Result result;
        if (!runs_target)
            check_case(options, *path, &result);
        else if (!replay_case(&target, *path, &result))
            break;
        tally_add(&tally, &result.judgement);
        print_result(options, *path, &result);
        has_own_failure |= options->bisect && is_own_failure(*path, &result.judgement);
    }
    lazy_target_close(&target);
    arena_free(&arena);
    if (!options->json && tally.cases > 1)
        printf("%" PRIu64 " cases: %s\n", tally.cases, tally_text(&tally).text);
    if (tight_share(tally.tight, tally.elements) < options->min_tight)
        fprintf(stderr,
                "opsieve: %" PRId64 " of %" PRId64 " elements are tight, under --min-tight %g\n",
                tally.tight, tally.elements, options->min_tight);
    ExitCode code = exit_code_of_both(exit_code_for(&tally, options),
                                      exit_code_of_both(trouble, target.trouble));
    if (!options->bisect)
        return code;
    if (has_own_failure)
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
