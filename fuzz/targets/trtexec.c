#include "fuzz/targets/trtexec.h"

#include <inttypes.h>
#include <string.h>

#include "graph/formats/arrays/polygraphy.h"
#include "graph/profile.h"
#include "reports/text/result.h"

#define INPUTS_FILE "inputs.json"

static const char *input_name(const Case *subject, size_t input) {
    return model_value(&subject->model, subject->model.graph.inputs.items[input])->name;
}

static Phrase raw_file(size_t run, size_t input) {
    return phrase("test_data_set_%zu/input_%zu.bin", run, input);
}

/* Both tools take a shape input's values in the place of its shape. */
static const char *numbers_text(const Case *subject, size_t lane, size_t input,
                                const char *separator, Arena *arena) {
    const Tensor *tensor = case_input(subject, lane, input);
    bool by_values = case_input(subject, LANE_MIN, input)->data && !dtype_is_float(tensor->dtype);
    const char *text = "";
    for (int64_t i = 0; i < (by_values ? tensor_count(tensor) : tensor->shape.rank); i++)
        text = arena_format(arena, "%s%s%" PRId64, text, i > 0 ? separator : "",
                            by_values ? tensor_integer(tensor, i) : tensor->shape.dims[i]);
    return text;
}

static bool is_dynamic(const Case *subject, size_t input) {
    const Declaration *declared =
        model_value(&subject->model, subject->model.graph.inputs.items[input])->declared;
    if (declaration_is_dynamic(declared))
        return true;
    return profile_is_informative(subject, input) &&
           !(case_input(subject, LANE_MIN, input)->data &&
             dtype_is_float(case_input(subject, LANE_MIN, input)->dtype));
}

static void print_polygraphy(FILE *stream, const Case *subject, Precision precision, Arena *arena) {
    fputs("polygraphy run model.onnx --trt --onnxrt --load-inputs " INPUTS_FILE, stream);
    if (precision_is_narrow(precision))
        fprintf(stream, " --%s",
                precision_name(precision == PRECISION_FP16_SUMS ? PRECISION_FP16 : precision));
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++) {
        for (size_t input = 0, listed = 0; input < subject->model.graph.inputs.count; input++) {
            if (!is_dynamic(subject, input))
                continue;
            if (listed++ == 0)
                fprintf(stream, " --trt-%s-shapes", profile_lane_names[lane]);
            print_shell_word(stream, arena_format(arena, "%s:[%s]", input_name(subject, input),
                                                  numbers_text(subject, lane, input, ",", arena)));
        }
    }
    fputc('\n', stream);
}

/* trtexec wants a name that holds a colon in single quotes. `lane` is a run's for --loadInputs. */
static void print_trtexec_list(FILE *stream, const Case *subject, const char *flag, size_t lane,
                               bool lists_files, Arena *arena) {
    const char *list = "";
    for (size_t input = 0; input < subject->model.graph.inputs.count; input++) {
        const char *name = input_name(subject, input);
        const char *quote = strchr(name, ':') ? "'" : "";
        const char *value =
            lists_files ? arena_format(arena, "%s", raw_file(lane - FIRST_RUN_LANE, input).text)
                        : numbers_text(subject, lane, input, "x", arena);
        if (lists_files || is_dynamic(subject, input))
            list = arena_format(arena, "%s%s%s%s%s:%s", list, *list ? "," : "", quote, name, quote,
                                *value ? value : "scalar");
    }
    if (*list)
        print_shell_word(stream, arena_format(arena, "%s=%s", flag, list));
}

static void print_commands(FILE *stream, const BugReport *report, Arena *arena) {
    static const char *const precision_flags[PRECISION_KINDS] = {
        [PRECISION_FULL] = " --noTF32", [PRECISION_INT8_ACTIVATIONS] = " --noTF32",
        [PRECISION_TF32] = "",          [PRECISION_FP16] = " --fp16",
        [PRECISION_BF16] = " --bf16",   [PRECISION_FP16_SUMS] = " --fp16"};
    const Case *subject = report->subject;
    Precision precision = precision_kind(report->target->identity.traits.precision);
    size_t failing = FIRST_RUN_LANE + report->judgement->run;
    print_polygraphy(stream, subject, precision, arena);
    fprintf(stream, "trtexec --onnx=model.onnx --dumpOutput%s", precision_flags[precision]);
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++)
        print_trtexec_list(stream, subject, phrase("--%sShapes", profile_lane_names[lane]).text,
                           lane, false, arena);
    print_trtexec_list(stream, subject, "--shapes", failing, false, arena);
    print_trtexec_list(stream, subject, "--loadInputs", failing, true, arena);
    fputc('\n', stream);
}

static bool write_inputs(const char *folder, const Case *subject, Arena *arena, Status *status) {
    Recording inputs = {0};
    for (size_t run = 0; run < case_run_count(subject); run++) {
        NamedTensors feed = {0};
        for (size_t input = 0; input < subject->model.graph.inputs.count; input++) {
            const Tensor *tensor = case_input(subject, FIRST_RUN_LANE + run, input);
            LIST_PUSH(arena, feed, ((NamedTensor){input_name(subject, input), .tensor = *tensor}));
            if (!file_write(path_join(arena, folder, raw_file(run, input).text),
                            (Bytes){tensor->data, tensor_bytes(tensor)}, status))
                return false;
        }
        LIST_PUSH(arena, inputs.runs, feed);
    }
    return polygraphy_write_inputs(path_join(arena, folder, INPUTS_FILE), &inputs, status);
}

const VendorTools tensorrt_tools = {INPUTS_FILE, print_commands, write_inputs};
