/* repro.py: a part that runs one kind of target, the case as a literal, and a part that compares.
 */
#include <stdlib.h>
#include <string.h>

#include "base/base64.h"
#include "graph/formats/case_json.h"
#include "graph/formats/onnx.h"
#include "reports/bug/bug_report.h"
#include "reports/embed.h"
#include "reports/out_folder.h"

EMBED_TEXT(repro_compare, "reports/bug/repro/compare.py");
EMBED_TEXT(repro_on_ort, "reports/bug/repro/on_ort.py");
EMBED_TEXT(repro_on_openvino, "reports/bug/repro/on_openvino.py");
EMBED_TEXT(repro_on_worker, "reports/bug/repro/on_worker.py");
EMBED_TEXT(repro_on_command, "reports/bug/repro/on_command.py");
EMBED_TEXT(repro_on_opsieve, "reports/bug/repro/on_opsieve.py");

typedef struct {
    const char *kind;
    const char *part;
    const char *modules[3]; /* of our workers, to be copied beside it */
} Flavour;

static const Flavour flavours[] = {
    {"ort", repro_on_ort},
    {"openvino", repro_on_openvino},
    {"tensorrt", repro_on_worker, {"protocol.py", "tensorrt_worker.py"}},
    {"torch", repro_on_worker, {"protocol.py", "torch_worker.py", "torch_ops.py"}},
    {"exec", repro_on_command},
    {NULL, repro_on_opsieve},
};

static json_t *tensors_json(const Model *model, const ValueIds *ids, const TensorList *tensors,
                            Arena *arena) {
    json_t *list = json_array();
    for (size_t i = 0; i < tensors->count; i++)
        json_array_append_new(list,
                              json_string(base64_encode(
                                  onnx_write_tensor(&tensors->items[i],
                                                    model_value(model, ids->items[i])->name, arena),
                                  arena)));
    return list;
}

/* Where a property broke within the radii, only the very same output shows that the bug lasts. */
static json_t *run_json(const BugReport *report, size_t run, Arena *arena) {
    const Model *model = &report->subject->model;
    const Judgement *judgement = report->judgement;
    const ValueIds *outputs = &model->graph.outputs;
    bool is_within_radii =
        !judgement->disagrees && judgement->verdict != VERDICT_OVERFLOW && run == judgement->run;
    return json_pack(
        "{s:o, s:o, s:o, s:o}", "inputs",
        tensors_json(model, &model->graph.inputs, case_run(report->subject, run), arena),
        "expected", tensors_json(model, outputs, &judgement->expected[run], arena), "allowed",
        tensors_json(model, outputs, &report->allowed[run], arena), "known_wrong",
        tensors_json(model, outputs,
                     is_within_radii || judgement->is_within_whole ? &judgement->actual[run]
                                                                   : &(TensorList){0},
                     arena));
}

/* It holds no true, false or null, so as ASCII it is a Python literal too. */
static json_t *case_json(const BugReport *report, Arena *arena) {
    const TargetRecord *target = report->target;
    json_t *root = json_object();
    json_add_target(root, target);
    json_t *runs = json_array();
    for (size_t run = 0; run < case_run_count(report->subject); run++)
        json_array_append_new(runs, run_json(report, run, arena));
    json_t *profile =
        report->subject->states_profile ? case_profile_json(report->subject) : json_object();
    char *profile_text = json_dumps(profile, JSON_ENSURE_ASCII);
    json_object_update_new(
        root, json_pack("{s:s, s:o, s:s, s:s, s:o}", "kind", target->kind, "argument",
                        json_text(target->argument), "profile", profile_text, "model",
                        base64_encode(onnx_write_model(&report->subject->model, arena), arena),
                        "runs", runs));
    free(profile_text);
    json_decref(profile);
    return root;
}

static const Flavour *flavour_of(const TargetRecord *target) {
    const Flavour *flavour = flavours;
    while (flavour->kind && strcmp(flavour->kind, target->kind) != 0)
        flavour++;
    return flavour;
}

bool repro_check_names(const char *folder, const TargetRecord *target, Status *status) {
    const Flavour *flavour = flavour_of(target);
    for (size_t i = 0; i < COUNT_OF(flavour->modules) && flavour->modules[i]; i++)
        if (!out_folder_check_name(folder, flavour->modules[i], status))
            return false;
    return out_folder_check_name(folder, "repro.py", status);
}

bool repro_write(const char *folder, const BugReport *report, Arena *arena, Status *status) {
    const Flavour *flavour = flavour_of(report->target);
    for (size_t i = 0; i < COUNT_OF(flavour->modules) && flavour->modules[i]; i++) {
        Bytes module;
        if (!file_read(path_join(arena, report->workers, flavour->modules[i]), arena, &module,
                       status) ||
            !file_write(path_join(arena, folder, flavour->modules[i]), module, status))
            return false;
    }
    Capture script;
    FILE *stream = capture_start(&script);
    fprintf(stream, "#!/usr/bin/env python3\n%s\n\n%s\n\nCASE = ", repro_compare, flavour->part);
    json_t *literal = case_json(report, arena);
    json_dumpf(literal, stream, JSON_INDENT(4) | JSON_ENSURE_ASCII);
    json_decref(literal);
    fputs("\n\nif __name__ == \"__main__\":\n    raise SystemExit(main(CASE, run))\n", stream);
    return capture_write(&script, path_join(arena, folder, "repro.py"), status);
}
