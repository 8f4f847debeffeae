/* repro.py: a part that runs one kind of target, the case as a literal, and a part that compares.
 */
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "graph/formats/case_json.h"
#include "graph/formats/onnx.h"
#include "graph/types/sequence.h"
#include "reports/bug/bug_report.h"
#include "reports/out_folder.h"
#include "reports/stored/format.h"
#include "reports/text/tensor_text.h"

EMBED_TEXT(repro_compare, "reports/bug/compare.py");
EMBED_TEXT(repro_on_opsieve, "reports/bug/on_opsieve.py");

static json_t *tensors_json(const Model *model, const ValueIds *ids, const TensorList *tensors,
                            Arena *arena) {
    json_t *list = json_array();
    for (size_t i = 0; i < tensors->count; i++) {
        const Value *value = model_value(model, ids->items[i]);
        /* An output that is a sequence is compared as its elements, end to end. */
        json_array_append_new(
            list, json_base64(ids == &model->graph.inputs
                                  ? onnx_write_value(&tensors->items[i], value, arena)
                                  : onnx_write_tensor(&tensors->items[i], value->name, arena)));
    }
    return list;
}

static json_t *part_shapes_json(const TensorList *outputs, Arena *arena) {
    json_t *root = json_object();
    for (size_t i = 0; i < outputs->count; i++) {
        if (!outputs->items[i].shape.parts || shape_is_absent(&outputs->items[i].shape))
            continue;
        json_t *shapes = json_array();
        TensorList parts = sequence_parts(&outputs->items[i], arena);
        LIST_EACH (part, parts)
            json_array_append_new(shapes, shape_json(&part->shape));
        json_object_set_new(root, phrase("%zu", i).text, shapes);
    }
    return root;
}

/* Where a property broke within the radii, only the very same output shows that the bug lasts. */
static json_t *run_json(const BugReport *report, size_t run, Arena *arena) {
    const Model *model = &report->subject->model;
    const Judgement *judgement = report->judgement;
    const ValueIds *outputs = &model->graph.outputs;
    bool is_within_radii =
        !judgement->disagrees && judgement->verdict != VERDICT_OVERFLOW && run == judgement->run;
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o}", "part_shapes",
        part_shapes_json(&judgement->expected[run], arena), "inputs",
        tensors_json(model, &model->graph.inputs, case_run(report->subject, run), arena),
        "expected", tensors_json(model, outputs, &judgement->expected[run], arena), "allowed",
        tensors_json(model, outputs, &report->allowed[run], arena), "known_wrong",
        tensors_json(model, outputs,
                     is_within_radii || judgement->is_within_whole ? &judgement->actual[run]
                                                                   : &(TensorList){0},
                     arena));
}

static json_t *history_json(const Cases *history, Arena *arena) {
    json_t *list = json_array();
    LIST_EACH (earlier, *history) {
        const Model *model = &earlier->model;
        json_t *runs = json_array();
        for (size_t run = 0; run < case_run_count(earlier); run++)
            json_array_append_new(
                runs, tensors_json(model, &model->graph.inputs, case_run(earlier, run), arena));
        json_array_append_new(list,
                              json_pack("{s:o, s:o}", "model",
                                        json_base64(onnx_write_model(model, arena)), "runs", runs));
    }
    return list;
}

/* It holds no true, false or null, so as ASCII it is a Python literal too. */
static json_t *case_json(const BugReport *report, Arena *arena) {
    const TargetRecord *target = report->target;
    TargetLabel label = target_label(target, arena);
    json_t *root = codec_write(target_codec, &label);
    json_t *runs = json_array();
    for (size_t run = 0; run < case_run_count(report->subject); run++)
        json_array_append_new(runs, run_json(report, run, arena));
    json_t *profile =
        report->subject->states_profile ? case_profile_json(report->subject) : json_object();
    char *profile_text = json_dumps(profile, JSON_ENSURE_ASCII);
    json_object_update_new(root,
                           json_pack("{s:s, s:o, s:s, s:o, s:o}", "kind", target->kind, "argument",
                                     json_text(target->argument), "profile", profile_text, "model",
                                     json_base64(onnx_write_model(&report->subject->model, arena)),
                                     "runs", runs));
    json_object_set_new(root, "flags", json_text(label.flags));
    json_object_set_new(root, "after", json_base64(report->judgement->after));
    const char *property = report->judgement->property;
    json_object_update_new(
        root,
        json_pack("{s:o, s:i, s:i}", "history", history_json(&report->finding->history, arena),
                  "reads_fresh_memory", property && strcmp(property, "all-written") == 0, "rounds",
                  report->judgement->reruns > 0 ? (int)report->judgement->reruns : 1));
    free(profile_text);
    json_decref(profile);
    return root;
}

static const ReproRecipe *recipe_of(const TargetRecord *target) {
    static const ReproRecipe through_opsieve = {repro_on_opsieve};
    return target->repro ? target->repro : &through_opsieve;
}

bool repro_check_names(const char *folder, const TargetRecord *target, Status *status) {
    const ReproRecipe *recipe = recipe_of(target);
    for (size_t i = 0; i < COUNT_OF(recipe->modules) && recipe->modules[i]; i++)
        if (!out_folder_check_name(folder, recipe->modules[i], status))
            return false;
    return out_folder_check_name(folder, "repro.py", status);
}

bool repro_write(const char *folder, const BugReport *report, Arena *arena, Status *status) {
    const ReproRecipe *recipe = recipe_of(report->target);
    for (size_t i = 0; i < COUNT_OF(recipe->modules) && recipe->modules[i]; i++) {
        Bytes module;
        if (!file_read(path_join(arena, report->workers, recipe->modules[i]), arena, &module,
                       status) ||
            !file_write(path_join(arena, folder, recipe->modules[i]), module, status))
            return false;
    }
    Capture script;
    FILE *stream = capture_start(&script);
    fprintf(stream, "#!/usr/bin/env python3\n%s\n\n%s\n\nCASE = ", repro_compare, recipe->runner);
    json_t *literal = case_json(report, arena);
    json_dumpf(literal, stream, JSON_INDENT(4) | JSON_ENSURE_ASCII);
    json_decref(literal);
    fputs("\n\nif __name__ == \"__main__\":\n    raise SystemExit(main(CASE, run))\n", stream);
    return capture_write(&script, path_join(arena, folder, "repro.py"), status);
}
