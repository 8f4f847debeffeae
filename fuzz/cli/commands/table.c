/* `opsieve replay` with several targets: a table of cases by target and version. */
#include <string.h>

#include "fuzz/cli/gate.h"

typedef struct {
    Phrase title;
    Phrase *cells; /* by case; empty where the target could not be used */
    int width;
    Gate *gate;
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

static void take_cell(const Batch *batch, size_t index, const Result *result, double seconds) {
    Column *column = batch->context;
    const char *path = batch->cases->items[index];
    Acceptance acceptance = gate_add(column->gate, batch, index, result, seconds);
    column->cells[index] = phrase("%s%s", cell_text(result).text,
                                  !acceptance.entry     ? ""
                                  : acceptance.is_fixed ? " (fixed)"
                                                        : " (known)");
    column->width = widest(column->width, column->cells[index].text);
    if (result->judgement.verdict == VERDICT_INVALID &&
        batch->choice == batch->options->targets.items)
        result_print(stderr, path, result);
    if (batch->options->json)
        row_print_result(stdout, path, result, batch->options->known ? &acceptance : NULL,
                         batch->has_target ? &batch->target : NULL);
}

/* One target at a time, so that they do not share a device's memory. */
static ExitCode fill_column(const Options *options, const TargetChoice *choice,
                            const Strings *cases, Column *column) {
    Batch batch = {options, true, choice, cases, take_cell, column, &column->gate->known};
    ExitCode trouble = batch_run(&batch);
    column->title =
        batch.has_target ? target_title(&batch.target) : phrase("%s", choice->kind->name);
    column->width = widest(column->width, column->title.text);
    return trouble;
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
    Gate gate;
    if (!gate_open(&gate, options))
        return EXIT_ERROR;
    ExitCode trouble = EXIT_CLEAN;
    Strings cases = find_cases(options, &gate.arena, &trouble);
    Column *columns = ARENA_NEW(&gate.arena, Column, options->targets.count);
    for (size_t i = 0; i < options->targets.count; i++) {
        columns[i] = (Column){.cells = ARENA_NEW(&gate.arena, Phrase, cases.count), .gate = &gate};
        gate_end_batch(&gate,
                       exit_code_of_both(trouble, fill_column(options, &options->targets.items[i],
                                                              &cases, &columns[i])));
    }
    if (!options->json)
        print_table(&cases, columns, options->targets.count);
    return gate_close(&gate, "replay");
}
