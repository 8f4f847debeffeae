#include "reports/stored/summary.h"

#include <inttypes.h>
#include <math.h>

#include "graph/node.h"
#include "graph/ops.h"
#include "reports/stored/fields.h"

void tally_add(Tally *tally, const Judgement *judgement) {
    tally->cases++;
    tally->verdicts[judgement->verdict]++;
    tally->passed_in_part +=
        judgement->verdict == VERDICT_PASS && judgement->pieces.lacks_an_operator;
    if (judgement->verdict == VERDICT_UNSUPPORTED)
        return;
    tally->elements += judgement->elements;
    tally->tight += judgement->tight;
}

double tight_share(int64_t tight, int64_t elements) {
    return elements > 0 ? (double)tight / (double)elements : 1;
}

Phrase tally_text(const Tally *tally) {
    Phrase counts = {""};
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally->verdicts[verdict] > 0)
            counts = phrase("%s%s%" PRIu64 " %s", counts.text, *counts.text ? ", " : "",
                            tally->verdicts[verdict], verdict_name(verdict));
    if (tally->elements == 0)
        return *counts.text ? counts : phrase("none judged");
    return phrase("%s; %.1f%% of elements tight", counts.text, tight_percent(tally));
}

double tight_percent(const Tally *tally) {
    return floor(1000 * tight_share(tally->tight, tally->elements)) / 10;
}

void tally_merge(Tally *tally, const Tally *other) {
    tally->cases += other->cases;
    tally->elements += other->elements;
    tally->tight += other->tight;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        tally->verdicts[verdict] += other->verdicts[verdict];
}

void operator_counts_add(OperatorCounts *counts, const Case *subject, Arena *arena) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        counts->nodes[site->node->op][node_data_dtype(&subject->model, site->node)]++;
}

void operator_counts_put(const OperatorCounts *counts, json_t *operators) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
            if (counts->nodes[op][dtype] == 0)
                continue;
            if (!json_object_get(operators, op_schema(op)->name))
                json_object_set_new(operators, op_schema(op)->name, json_object());
            json_t *row = json_object_get(operators, op_schema(op)->name);
            field_set_count(row, dtype_name(dtype),
                            field_count(row, dtype_name(dtype)) + counts->nodes[op][dtype]);
        }
}

/* The points stay about evenly spread: each new one drops those that have come to lie too close. */
void progress_add(json_t *progress, double seconds, uint64_t cases) {
    const double most_points = 200;
    double earlier = 0;
    for (size_t i = 0; i < json_array_size(progress);) {
        double then = field_number(json_array_get(progress, i), "seconds");
        if (then - earlier <= seconds / most_points) {
            json_array_remove(progress, i);
            continue;
        }
        earlier = then;
        i++;
    }
    json_t *point = json_object();
    field_set_seconds(point, "seconds", seconds);
    field_set_count(point, "cases", cases);
    json_array_append_new(progress, point);
}

json_t *summary_new(void) {
    return json_pack("{s:i, s:s}", "format", REPORT_FORMAT, "opsieve", OPSIEVE_VERSION);
}

Tally summary_tally(const json_t *summary) {
    Tally tally = {field_count(summary, "cases"),
                   .elements = (int64_t)field_count(summary, "elements"),
                   .tight = (int64_t)field_count(summary, "tight")};
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        tally.verdicts[verdict] =
            field_count(json_object_get(summary, "verdicts"), verdict_name(verdict));
    return tally;
}

void summary_set_tally(json_t *summary, const Tally *tally) {
    json_t *verdicts = json_object();
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally->verdicts[verdict] > 0)
            field_set_count(verdicts, verdict_name(verdict), tally->verdicts[verdict]);
    field_set_count(summary, "cases", tally->cases);
    json_object_set_new(summary, "verdicts", verdicts);
    field_set_count(summary, "elements", (uint64_t)tally->elements);
    field_set_count(summary, "tight", (uint64_t)tally->tight);
}

size_t summary_new_findings(const json_t *summary) {
    size_t count = 0;
    FIELD_EACH (entry, summary, "findings")
        count += !field_flag(entry, "known");
    return count;
}

const char *summary_trouble(const json_t *summary) {
    if (*field_text(summary, "failure"))
        return field_text(summary, "failure");
    if (field_size(summary, "errors") > 0)
        return field_text(json_array_get(json_object_get(summary, "errors"), 0), "message");
    return summary_tally(summary).verdicts[VERDICT_PASS] == 0 &&
                   field_size(summary, "findings") == 0
               ? "no case passed"
               : NULL;
}

bool summary_exists(const char *folder) {
    Arena arena = {0};
    bool exists = path_exists(path_join(&arena, folder, "summary.json"));
    arena_free(&arena);
    return exists;
}

json_t *summary_read(const char *folder, Status *status) {
    Arena arena = {0};
    json_t *summary = report_file_read(path_join(&arena, folder, "summary.json"), status);
    arena_free(&arena);
    if (!summary || (json_is_array(json_object_get(summary, "findings")) &&
                     json_is_integer(json_object_get(summary, "cases"))))
        return summary;
    status_set(status, STATUS_INVALID, "%s: its summary.json lacks \"cases\" or \"findings\"",
               folder);
    json_decref(summary);
    return NULL;
}

bool summary_write(const char *folder, const json_t *summary, Status *status) {
    Arena arena = {0};
    bool written = json_write_file(path_join(&arena, folder, "summary.json"), summary, status);
    arena_free(&arena);
    return written;
}
