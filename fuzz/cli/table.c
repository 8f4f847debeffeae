/* `opsieve replay` with several targets: a table of cases by target and version. */
#include <string.h>

#include "fuzz/cli/judging.h"

typedef struct {
    Phrase title;
    Phrase *cells; /* by case; empty where the target could not be used */
    int width;
} Column;

static Phrase cell_text(const Result *result) {
    const char *verdict = verdict_name(result->judgement.verdict);
    Repeats repeats = result->repeats;
    return repeats_are_sure(repeats)
               ? phrase("%s", verdict)
               : phrase("%s %d/%d", verdict, repeats.reproduced, repeats.attempts);
}

static int widest(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

/* One target at a time, so that they do not share a device's memory. */
static ExitCode fill_column(const Options *options, const TargetChoice *choice,
                            const Strings *cases, Column *column) {
    LazyTarget target = {options, choice};
    Tally tally = {0};
    for (size_t i = 0; i < cases->count; i++) {
        Result result;
        if (!replay_case(&target, cases->items[i], &result))
            break;
        tally_add(&tally, &result.judgement);
        column->cells[i] = cell_text(&result);
        column->width = widest(column->width, column->cells[i].text);
        if (result.judgement.verdict == VERDICT_INVALID && choice == options->targets.items)
            result_print(stderr, cases->items[i], &result);
        if (!options->json)
            continue;
        json_t *row = result_json(cases->items[i], &result);
        if (target.is_started)
            json_add_target(row, &target.worker.record);
        print_json_line(stdout, row);
    }
    column->title =
        target.is_started ? target_title(&target.worker.record) : phrase("%s", choice->kind->name);
    column->width = widest(column->width, column->title.text);
    lazy_target_close(&target);
    return exit_code_of_both(exit_code_for(&tally, options), target.trouble);
}

static void print_table(const Strings *cases, const Column *columns, size_t count) {
    int width = widest(0, "case");
    LIST_EACH (path, *cases)
        width = widest(width, *path);
    for (size_t row = 0; row <= cases->count; row++) {
        print_clean(stdout, "%-*s", width, row == 0 ? "case" : cases->items[row - 1]);
        for (const Column *column = columns; column < columns + count; column++) {
            const char *text = row == 0 ? column->title.text : column->cells[row - 1].text;
            print_clean(stdout, "  %-*s", column + 1 < columns + count ? column->width : 0,
                        *text ? text : "-");
        }
        putchar('\n');
    }
}

ExitCode replay_on_several_targets(const Options *options) {
    Arena arena = {0};
    ExitCode code = EXIT_CLEAN;
    Strings cases = find_cases(options, &arena, &code);
    Column *columns = ARENA_NEW(&arena, Column, options->targets.count);
    for (size_t i = 0; i < options->targets.count; i++) {
        columns[i].cells = ARENA_NEW(&arena, Phrase, cases.count);
        code = exit_code_of_both(
            code, fill_column(options, &options->targets.items[i], &cases, &columns[i]));
    }
    if (!options->json)
        print_table(&cases, columns, options->targets.count);
    arena_free(&arena);
    return code;
}
