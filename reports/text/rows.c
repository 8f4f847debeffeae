#include "reports/text/rows.h"

#include "graph/formats/case_files.h"
#include "graph/ops.h"
#include "reports/stored/format.h"
#include "reports/text/case_text.h"

static json_t *result_json(const char *path, const Result *result, Arena *arena) {
    const Judgement *judgement = &result->judgement;
    const Pieces *pieces = &judgement->pieces;
    json_t *row = json_pack("{s:o, s:s, s:s?, s:I, s:I, s:o}", "case", json_text(path), "verdict",
                            verdict_name(judgement->verdict), "property", judgement->property,
                            "elements", (json_int_t)judgement->elements, "tight",
                            (json_int_t)judgement->tight, "message", json_text(judgement->message));
    if (*result->runner.text)
        json_object_set_new(row, "runner", json_text(result->runner.text));
    if (*result->bug.text && verdict_is_finding(judgement->verdict))
        json_object_set_new(row, "bug", json_text(result->bug.text));
    Strings stack = stack_lines(judgement->trace.stack, arena);
    if (stack.count > 0)
        json_object_set_new(row, "stack", codec_write(&texts_codec, &stack));
    if (*judgement->nodes.text)
        json_object_set_new(row, "node_names", json_text(judgement->nodes.text));
    Diagnosis diagnosis = diagnosis_of(&result->explanation, result->repeats, arena);
    json_object_update_new(row, codec_write(diagnosis_codec, &diagnosis));
    if (judgement->whole.spread > 0)
        json_object_set_new(row, "scatter",
                            json_pack("{s:f, s:f}", "error", judgement->whole.error, "spread",
                                      judgement->whole.spread));
    if (pieces->nodes > 0 || *pieces->unjudged.text)
        json_object_set_new(
            row, "pieces",
            json_pack("{s:I, s:I, s:I, s:o, s:o*}", "nodes", (json_int_t)pieces->nodes, "judged",
                      (json_int_t)pieces->judged, "tight", (json_int_t)pieces->tight, "not_judged",
                      json_text(pieces->unjudged.text), "excused",
                      *pieces->excused.text ? json_text(pieces->excused.text) : NULL));
    return row;
}

static void add_acceptance(json_t *row, const Acceptance *acceptance) {
    const KnownEntry *entry = acceptance->entry;
    json_object_update_new(row, json_pack("{s:b, s:b}", "known", entry && !acceptance->is_fixed,
                                          "fixed", acceptance->is_fixed));
    if (entry)
        json_object_update_new(row, json_pack("{s:o, s:o}", "id", json_text(entry->id), "comment",
                                              json_text(entry->comment)));
}

void row_print_result(FILE *stream, const char *path, const Result *result,
                      const Acceptance *acceptance, const TargetRecord *target) {
    Arena arena = {0};
    json_t *row = result_json(path, result, &arena);
    if (acceptance)
        add_acceptance(row, acceptance);
    if (target) {
        TargetLabel label = target_label(target, &arena);
        json_object_update_new(row, codec_write(target_codec, &label));
    }
    json_print_line(stream, row);
    arena_free(&arena);
}

void row_print_comparison(FILE *stream, const char *path, const Result *result,
                          const LayerErrors *layers) {
    Arena arena = {0};
    json_t *row = result_json(path, result, &arena);
    if (layers->count > 0)
        json_object_set_new(row, "layers", json_array());
    LIST_EACH (layer, *layers)
        json_array_append_new(json_object_get(row, "layers"),
                              json_pack("{s:o, s:o, s:o?, s:b}", "name", json_text(layer->name),
                                        "op", json_text(layer->op), "error",
                                        json_real(layer->error), "jumps", layer->jumps));
    json_print_line(stream, row);
    arena_free(&arena);
}

void row_print_finding(FILE *stream, const FindingEntry *entry) {
    json_print_line(stream, format_write(finding_codec, entry));
}

void row_print_case(FILE *stream, const char *path, const Case *subject, Arena *arena) {
    Status ignored;
    const char *finding = path_join(arena, case_folder(path, arena), "finding.json");
    json_t *row = json_pack("{s:o, s:o?}", "case", json_text(path), "finding",
                            format_parse(finding, &ignored));
    json_object_update_new(row, case_description_json(subject, arena));
    json_print_line(stream, row);
}

void row_print_generated(FILE *stream, const char *folder, uint64_t seed, uint64_t cases) {
    json_print_line(stream, json_pack("{s:o, s:I, s:I}", "dir", json_text(folder), "seed",
                                      (json_int_t)seed, "cases", (json_int_t)cases));
}

/* Takes over `more`, which may be NULL. */
static void print_item(FILE *stream, const char *name, const char *description, json_t *more) {
    json_t *item = json_pack("{s:s, s:o}", "name", name, "description", json_text(description));
    json_object_update_new(item, more);
    json_print_line(stream, item);
}

static json_t *opsets_json(int since, int before) {
    return json_pack("[i, i]", since, before ? before - 1 : NEWEST_OPSET);
}

/* Each type and attribute has the first and the last opset that allow it. */
static json_t *op_json(OpKind op, DTypeSet in_kernels) {
    const OpSchema *schema = op_schema(op);
    json_t *dtypes = json_object();
    json_t *kernels = json_array();
    json_t *attributes = json_object();
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
        int since = schema->since;
        while (since <= NEWEST_OPSET && !dtype_in(dtype, op_dtypes(op, since)))
            since++;
        int before = since;
        while (before <= NEWEST_OPSET && dtype_in(dtype, op_dtypes(op, before)))
            before++;
        if (since == before)
            continue;
        json_object_set_new(dtypes, dtype_name(dtype), opsets_json(since, before));
        if (dtype_in(dtype, in_kernels))
            json_array_append_new(kernels, json_string(dtype_name(dtype)));
    }
    for (const AttributeSpec *spec = schema->attributes; spec && spec->name; spec++)
        json_object_set_new(
            attributes, spec->name,
            opsets_json(spec->since > schema->since ? spec->since : schema->since, spec->before));
    return json_pack("{s:i, s:o, s:o, s:o}", "since", schema->since, "dtypes", dtypes, "kernels",
                     kernels, "attributes", attributes);
}

void row_print_operator(FILE *stream, OpKind op, const char *description, DTypeSet in_kernels) {
    print_item(stream, op_schema(op)->name, description, op_json(op, in_kernels));
}

void row_print_property(FILE *stream, const char *name, const char *description) {
    print_item(stream, name, description, NULL);
}

void row_print_target(FILE *stream, const char *name, const char *description, bool is_available) {
    print_item(stream, name, description, json_pack("{s:b}", "available", is_available));
}

void row_print_fault(FILE *stream, const char *name, const char *description, const char *kind,
                     const char *report) {
    print_item(stream, name, description,
               json_pack("{s:s, s:s?}", "class", kind, "report", report));
}

void row_print_defect(FILE *stream, const DefectRow *row) {
    json_print_line(stream,
                    json_pack("{s:s, s:o, s:o, s:s*, s:s}", "verdict", verdict_name(row->verdict),
                              "kernel", json_text(row->kernel), "message", json_text(row->message),
                              "id", *row->id ? row->id : NULL, "device", "simulated GPU"));
}
