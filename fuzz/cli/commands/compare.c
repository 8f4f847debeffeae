/* `opsieve compare`. */
#include "props/compare/compare.h"

#include "fuzz/cli/commands.h"
#include "fuzz/cli/progress.h"
#include "fuzz/shrink/privacy.h"
#include "fuzz/triage/triage.h"
#include "graph/check/model_check.h"
#include "graph/edit/edit.h"
#include "graph/formats/case_files.h"
#include "graph/formats/onnx.h"
#include "props/trial.h"
#include "reports/out_folder.h"
#include "reports/text/rows.h"

static bool write_pair(const char *folder, const Case *before, const Judgement *judgement,
                       const char *dir, Arena *arena, Status *status) {
    Finding finding = triage_as_it_stands(before, judgement, arena);
    TargetRecord comparer = {{"compare", OPSIEVE_VERSION, .traits.precision = judgement->precision},
                             "compare",
                             "",
                             .is_built_in = true};
    FindingEntry entry = entry_of(&finding, dir, &comparer, arena);
    entry.target.flags = "";
    return finding_write_case(folder, before, judgement, status) &&
           entry_write(folder, &entry, status);
}

/* Returns the case to store, and leaves in `judgement` what that came to. */
static Case smallest_difference(const Case *before, const Model *after,
                                const Comparison *comparison, Arena *arena, Judgement *judgement) {
    if (comparison->pieces) {
        ModelPair pair = {case_fork(&comparison->pieces->before, arena),
                          case_fork(&comparison->pieces->after, arena),
                          comparison->pieces->precision};
        case_rename_plainly(&pair.before, arena);
        case_rename_plainly(&pair.after, arena);
        case_drop_node_names(&pair.before, arena);
        case_drop_node_names(&pair.after, arena);
        compare_outputs(&pair, NULL, arena, judgement);
        judgement->after = onnx_write_model(&pair.after.model, arena);
        return pair.before;
    }
    *judgement = comparison->judgement;
    judgement->after = after->file ? after->file->bytes : (Bytes){0};
    Status ignored;
    if (after->file && after->file->data_files.count > 0 &&
        judgement->verdict != VERDICT_REJECTED) {
        Model whole = *after;
        whole.file = NULL;
        judgement->after =
            onnx_can_write(&whole, &ignored) ? onnx_write_model(&whole, arena) : judgement->after;
    }
    TensorList *none = ARENA_NEW(arena, TensorList, case_run_count(before));
    judgement->actual = judgement->actual ? judgement->actual : none;
    if (!judgement->expected && !reference_outputs(before, arena, &judgement->expected, &ignored))
        judgement->expected = none;
    return *before;
}

static bool store_difference(const Options *options, const Case *before, const Model *after,
                             const Comparison *comparison, Arena *arena, Status *status) {
    Judgement judgement;
    Case stored = smallest_difference(before, after, comparison, arena, &judgement);
    const char *draft = out_folder_start_draft(options->out, arena, status);
    bool written = draft && write_pair(draft, &stored, &judgement, options->out, arena, status);
    if (!out_folder_end_draft(options->out, draft, written, status))
        return false;
    FILE *stream = text_stream(options);
    size_t nodes = graph_node_count(&stored.model.graph);
    print_clean_line(stream, "%-12s%s: %s, %zu node%s", "stored", options->out,
                     comparison->pieces ? "cut down and renamed, with the weights that it needs"
                                        : "the whole models",
                     nodes, plural(nodes));
    return true;
}

/* A file that cannot be opened is the user's mistake, and one that is no model is the tool's. */
static void compare_files(const Options *options, const Case *before, Model *after, Arena *arena,
                          Comparison *comparison) {
    Status status;
    Model original = before->model;
    ModelPair pair;
    *after = (Model){0};
    if (original.has_foreign_ops && !model_check(&original, &status)) {
        judgement_set_failure(&comparison->judgement, &status);
        return;
    }
    bool is_read =
        case_read_model(options->arguments.items[1], arena, after, &status) || blame_after(&status);
    if (!is_read ||
        !pair_make(before, after, options->target_config.precision, arena, &pair, &status)) {
        judgement_set_failure(&comparison->judgement, &status);
        return;
    }
    ProgressLine line;
    *comparison = compare_models(&pair, progress_line_start(&line), arena);
    progress_line_end(&line);
}

static ExitCode compare_paths(const Options *options, Arena *arena) {
    const char *path = options->arguments.items[0];
    Status status;
    Case before;
    Model after = {0};
    Comparison comparison = {0};
    if (options->out && !(out_folder_make(options->out, &status) &&
                          out_folder_check_name(options->out, "after.onnx", &status)))
        return report_failure(&status);
    if (case_load(path, &options->feed, arena, &before, &status)) {
        note_made_up_inputs(options, path, &before);
        compare_files(options, &before, &after, arena, &comparison);
    } else {
        judgement_set_failure(&comparison.judgement, &status);
    }
    Result result = {comparison.judgement};
    bool is_invalid = result.judgement.verdict == VERDICT_INVALID;
    if (options->json)
        row_print_comparison(stdout, path, &result, &comparison.layers);
    if (!options->json || is_invalid) {
        result_print(is_invalid ? stderr : stdout, path, &result);
        layers_print(stdout, &comparison.layers);
    }
    if (options->out && verdict_is_finding(result.judgement.verdict) &&
        !store_difference(options, &before, &after, &comparison, arena, &status))
        report_failure(&status);
    Tally tally = {0};
    tally_add(&tally, &result.judgement);
    return exit_code_for(&tally, options);
}

ExitCode command_compare(const Options *options) {
    Arena arena = {.limit = options->memory};
    ExitCode code = compare_paths(options, &arena);
    arena_free(&arena);
    return code;
}
