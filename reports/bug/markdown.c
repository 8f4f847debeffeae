/* report.md. All that comes from a model or a runtime stands in indented blocks, which no text can
 * break out of, since it holds no line break. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/ops.h"
#include "reports/bug/bug_report.h"
#include "reports/text/case_text.h"
#include "reports/text/result.h"

enum { MOST_ROWS = 8 };

static void print_indented(FILE *stream, Capture *block) {
    Arena arena = {0};
    char *rest = arena_format(&arena, "%s", capture_end(block, &arena));
    for (char *line; (line = strsep(&rest, "\n")) && rest;)
        print_clean_line(stream, "    %s", line);
    fputc('\n', stream);
    arena_free(&arena);
}

static void print_title(FILE *stream, const Finding *finding) {
    static const char *const symptoms[VERDICT_COUNT] = {
        [VERDICT_WRONG] = "Wrong result",
        [VERDICT_UNSTABLE] = "Loss of precision",
        [VERDICT_OVERFLOW] = "Overflow",
        [VERDICT_UNSAFE] = "Illegal memory access or launch",
        [VERDICT_CRASH] = "Crash",
        [VERDICT_TIMEOUT] = "Hang",
        [VERDICT_REJECTED] = "Failure on a valid model",
    };
    fprintf(stream, "# %s:", symptoms[finding->verdict]);
    for (size_t i = 0; i < finding->op_count; i++)
        fprintf(stream, "%s %s", i > 0 ? "," : "", op_schema(finding->ops[i])->name);
    fputs("\n\n", stream);
}

static void print_symptom(FILE *stream, const Finding *finding) {
    Capture block;
    char explanation[MESSAGE_BYTES];
    explanation_text(&finding->explanation, explanation);
    fprintf(capture_start(&block), "%s\n\n%s%s%s\n", finding->title,
            finding->property ? finding->property : "", finding->property ? ": " : "",
            finding->message);
    if (*explanation)
        fprintf(block.stream, "%s\n", explanation);
    for (Variant variant = 0; variant < VARIANT_COUNT; variant++)
        if (finding->explanation.fails[variant])
            fprintf(block.stream, "fails as well with %s\n", variant_name(variant));
    fprintf(block.stream, "failed again in %d of %d tries\n", finding->repeats.reproduced,
            finding->repeats.attempts);
    if (finding->history.count > 0)
        fputs("fails only after the model in earlier_0 has run in the same process\n",
              block.stream);
    if (*finding->stack)
        fprintf(block.stream, "\nthe stack, the innermost frame first:\n%s", finding->stack);
    print_indented(stream, &block);
}

static void print_versions(FILE *stream, const BugReport *report) {
    const TargetIdentity *identity = &report->target->identity;
    Capture block;
    fputs("## Versions\n\n", stream);
    print_clean(capture_start(&block), "%s %s%s%s, computing in %s", identity->name,
                identity->version, *identity->device ? " on " : "", identity->device,
                precision_is_narrow(identity->traits.precision)
                    ? precision_name(identity->traits.precision)
                    : "fp32");
    LIST_EACH (setting, report->target->settings) {
        fputc('\n', block.stream);
        print_clean(block.stream, "with %s", *setting);
    }
    LIST_EACH (fault, report->target->faults)
        fprintf(block.stream, "\nwith the injected fault %s", *fault);
    fprintf(block.stream,
            "\nONNX opset %d, IR version %" PRId64 "\nfound by opsieve " OPSIEVE_VERSION
            " as %s, of %s\n",
            report->subject->model.opset, report->subject->model.ir_version, report->finding->id,
            report->finding->bug);
    print_indented(stream, &block);
}

static bool is_outside(const Tensor *expected, const Tensor *actual, const Tensor *allowed,
                       int64_t element) {
    double wanted = tensor_real(expected, element);
    double got = tensor_real(actual, element);
    if (isinf(tensor_real(allowed, element)))
        return false;
    if (!dtype_is_float(expected->dtype))
        return tensor_integer(expected, element) != tensor_integer(actual, element);
    return !(got == wanted || (isnan(got) && isnan(wanted)) ||
             fabs(got - wanted) <= tensor_real(allowed, element));
}

static void print_differences(FILE *lines, const char *name, const Tensor *expected,
                              const Tensor *actual, const Tensor *allowed) {
    if (!tensor_matches(expected, actual)) {
        print_clean_line(lines, "%s is %s; expected %s", name, tensor_type_text(actual).text,
                         tensor_type_text(expected).text);
        return;
    }
    int64_t count = tensor_count(actual);
    int64_t listed = 0;
    for (int64_t i = 0; i < count; i++) {
        bool outside = is_outside(expected, actual, allowed, i);
        if ((!outside && count > MOST_ROWS) || listed++ >= MOST_ROWS)
            continue;
        print_clean_line(
            lines, "%-20s %-16s %-16s %-10.2g%s",
            phrase("%.80s%s", name,
                   actual->shape.rank > 0 ? shape_index_text(&actual->shape, i).text : "")
                .text,
            tensor_element_text(expected, i).text, tensor_element_text(actual, i).text,
            tensor_real(allowed, i), outside ? " wrong" : "");
    }
    if (listed > MOST_ROWS)
        fprintf(lines, "and %" PRId64 " more wrong elements\n", listed - MOST_ROWS);
}

static void print_values(FILE *stream, const BugReport *report) {
    const Model *model = &report->subject->model;
    size_t run = report->judgement->run;
    const TensorList *actual = &report->judgement->actual[run];
    if (actual->count == 0 || report->allowed[run].count == 0)
        return;
    fprintf(stream,
            "## Expected and actual%s\n\nThe expected values are computed from the specification "
            "in double precision. The allowed error\n%s.\n\n",
            case_run_count(report->subject) > 1 ? phrase(", in run %zu", run).text : "",
            report->judgement->is_within_whole
                ? "is several times as far as random roundings in every node moved them"
                : "covers every order of summation, fused multiply-adds, and flushing to zero");
    Capture block;
    fprintf(capture_start(&block), "%-20s %-16s %-16s %s\n", "element", "expected", "actual",
            "allowed error");
    for (size_t i = 0; i < actual->count; i++)
        print_differences(block.stream, model_value(model, model->graph.outputs.items[i])->name,
                          &report->judgement->expected[run].items[i], &actual->items[i],
                          &report->allowed[run].items[i]);
    print_indented(stream, &block);
}

static const char *sanitizer_tool(const char *site) {
    return strstr(site, "shared-memory race")                        ? "racecheck"
           : strstr(site, "unwritten")                               ? "initcheck"
           : strstr(site, "barrier") || strstr(site, "shuffle mask") ? "synccheck"
                                                                     : "memcheck";
}

static void print_script_line(FILE *stream, const TargetRecord *target) {
    fputs("python3 repro.py", stream);
    const char *mark = target->repro ? target->repro->mark_of_command : NULL;
    if (mark && strstr(target->argument, mark))
        print_shell_word(stream, target->argument);
    fputc('\n', stream);
}

static void print_commands(FILE *stream, const BugReport *report, Arena *arena) {
    Capture block;
    fputs("## To reproduce\n\nIn this folder. `repro.py` holds the model and its data, and exits "
          "non-zero while the bug lasts.\n\n",
          stream);
    bool is_simulated = report->target->is_gpu_simulated;
    if (is_simulated)
        fputs("This was found on a simulated GPU, and is **not confirmed on a real one**. "
              "`repro.py` uses a real\nGPU where there is one. A race or a stray access may leave "
              "the outputs right there, and then only\nNVIDIA's checker shows it.\n\n",
              stream);
    print_script_line(capture_start(&block), report->target);
    if (is_simulated && report->finding->verdict == VERDICT_UNSAFE) {
        fprintf(block.stream, "compute-sanitizer --target-processes all --tool %s ",
                sanitizer_tool(report->finding->site));
        print_script_line(block.stream, report->target);
    }
    fputs("opsieve replay .", block.stream);
    print_target_flags(block.stream, report->target);
    fputc('\n', block.stream);
    if (report->target->tools)
        report->target->tools->print_commands(block.stream, report, arena);
    print_indented(stream, &block);
}

void bug_report_print(FILE *stream, const BugReport *report, Arena *arena) {
    const Finding *finding = report->finding;
    Capture block;
    print_title(stream, finding);
    print_symptom(stream, finding);
    print_versions(stream, report);
    fputs("## Model\n\n", stream);
    case_print(capture_start(&block), report->subject, arena);
    print_indented(stream, &block);
    print_values(stream, report);
    print_commands(stream, report, arena);
    fputs("## Specification\n\n", stream);
    for (size_t i = 0; i < finding->op_count; i++) {
        const char *name = op_schema(finding->ops[i])->name;
        if (op_has(finding->ops[i], TRAIT_VENDOR))
            fprintf(stream,
                    "- [%s](https://github.com/microsoft/onnxruntime/blob/main/docs/"
                    "ContribOperators.md#%s)\n",
                    name, name);
        else
            fprintf(stream, "- [%s](https://onnx.ai/onnx/operators/onnx__%s.html)\n", name, name);
    }
}
