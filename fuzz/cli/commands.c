#include "fuzz/cli/commands.h"

#include "graph/formats/case_files.h"
#include "reports/text/result.h"
#include <inttypes.h>
#include <string.h>

#include "fuzz/targets/registry.h"
ExitCode report_failure(const Status *status) {
    fflush(stdout);
    fprintf(stderr, "opsieve: %s\n", status->message);
    bool is_error = status->code == STATUS_INVALID || status->code == STATUS_IO;
    return is_error ? EXIT_ERROR : EXIT_TOO_LITTLE_JUDGED;
}

ExitCode exit_code_for(const Tally *tally, const Options *options) {
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict_is_finding(verdict) && tally->verdicts[verdict] > 0)
            return EXIT_FINDING;
    if (tally->verdicts[VERDICT_INVALID] > 0)
        return EXIT_ERROR;
    uint64_t passed = tally->verdicts[VERDICT_PASS];
    if (passed == 0 || (options->strict && passed - tally->passed_in_part < tally->cases) ||
        tight_share(tally->tight, tally->elements) < options->min_tight)
        return EXIT_TOO_LITTLE_JUDGED;
    return EXIT_CLEAN;
}

FILE *text_stream(const Options *options) {
    return options->json ? stderr : stdout;
}

void print_target_line(const Options *options, const TargetRecord *target, const char *detail) {
    FILE *stream = text_stream(options);
    const TargetIdentity *identity = &target->identity;
    print_clean(stream, "target %s%s%s", target_title(target).text, *identity->device ? " on " : "",
                identity->device);
    if (precision_is_narrow(identity->traits.precision))
        fprintf(stream, " in %s", precision_name(identity->traits.precision));
    LIST_EACH (fault, target->faults)
        fprintf(stream, ", with the fault %s", *fault);
    fprintf(stream, "%s\n", detail);
    fflush(stream);
    if (*target->passed_over.text)
        print_clean_line(stderr, "opsieve: %s; so no GPU is tested", target->passed_over.text);
}

bool start_target(const Options *options, const TargetChoice *choice, const char *detail,
                  Worker *worker, Status *status) {
    TargetConfig config = options->target_config;
    config.argument = choice ? choice->argument : NULL;
    if (!worker_open(worker, choice ? choice->kind : NULL, &config, status))
        return false;
    if (!options->has_named_target)
        print_target_line(options, &worker->record, detail);
    return true;
}

bool find_one_case(const char *path, Arena *arena, const char **found, Status *status) {
    Strings cases = {0};
    if (!case_find(path, arena, &cases, status))
        return false;
    if (cases.count != 1)
        return FAIL(status, STATUS_INVALID, "%s: holds %zu cases, and this command takes one", path,
                    cases.count);
    *found = cases.items[0];
    return true;
}

ExitCode exit_code_of_both(ExitCode first, ExitCode second) {
    return second != EXIT_CLEAN && (first == EXIT_CLEAN || second < first) ? second : first;
}

void note_made_up_inputs(const Options *options, const char *path, const Case *subject) {
    if (!subject->has_made_up_values)
        return;
    FILE *stream = text_stream(options);
    print_clean(stream, "%-11s %s: inputs from --seed %" PRIu64, "note", path, options->feed.seed);
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++)
        print_clean(stream, ", %s %s",
                    model_value(&subject->model, subject->model.graph.inputs.items[i])->name,
                    tensor_type_text(case_input(subject, FIRST_RUN_LANE, i)).text);
    fputc('\n', stream);
    fflush(stream);
}

bool aim_generator(const Options *options, Arena *arena, GeneratorOptions *generator,
                   Status *status) {
    static const char *const of_the_graph[] = {"--ops", "--dtypes", "--opset", "--max-nodes"};
    for (size_t i = 0; options_have(options, "--like") && i < COUNT_OF(of_the_graph); i++)
        if (options_have(options, of_the_graph[i]))
            return FAIL(status, STATUS_INVALID, "%s cannot go with --like, which gives the graph",
                        of_the_graph[i]);
    *generator = options->generator;
    generator->aim = aim_load(&options->aim, arena, status);
    return generator->aim && generator_check(generator, status);
}

bool read_known_file(const Options *options, Arena *arena, KnownList *known, Status *status) {
    Strings kinds = {0};
    for (const TargetKind *const *kind = target_kinds; *kind; kind++)
        LIST_PUSH(arena, kinds, (*kind)->name);
    const char *accept = options->accept && path_exists(options->accept) ? options->accept : NULL;
    const char *other =
        accept && options->known && strcmp(accept, options->known) == 0 ? NULL : options->known;
    return (!other || known_read(other, options->corpus, &kinds, arena, known, status)) &&
           (!accept || known_read(accept, NULL, &kinds, arena, known, status));
}
