#include "reports/stored/format.h"

#include <string.h>

#include "reports/stored/summary.h"

/* Each KEY=VALUE is a field. Of two with one key, the later holds. */
static json_t *settings_write(const Codec *codec, const void *value) {
    (void)codec;
    json_t *object = json_object();
    LIST_EACH (setting, *(const Strings *)value) {
        size_t key_length = strcspn(*setting, "=");
        json_object_setn_new(object, *setting, key_length, json_text(*setting + key_length + 1));
    }
    return object;
}

static void settings_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    (void)codec;
    Strings settings = {0};
    const char *key;
    json_t *text;
    json_object_foreach ((json_t *)json, key, text)
        LIST_PUSH(
            arena, settings,
            arena_format(arena, "%s=%s", key, json_is_string(text) ? json_string_value(text) : ""));
    *(Strings *)value = settings;
}

static json_t *verdicts_write(const Codec *codec, const void *value) {
    (void)codec;
    const uint64_t *counts = value;
    json_t *object = json_object();
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (counts[verdict] > 0)
            json_object_set_new(object, verdict_name(verdict),
                                codec_write(&count_codec, &counts[verdict]));
    return object;
}

static void verdicts_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    (void)codec;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        codec_read(&count_codec, json_object_get(json, verdict_name(verdict)), arena,
                   (uint64_t *)value + verdict);
}

static const Codec settings_codec = {sizeof(Strings), settings_write, settings_read};
static const Codec verdicts_codec = {sizeof(uint64_t[VERDICT_COUNT]), verdicts_write,
                                     verdicts_read};

/* clang-format off */
#define TARGET_NAME_CODEC OBJECT_OF(TargetLabel,                                                   \
    FIELD("target", TargetLabel, name, &text_codec),                                               \
    FIELD("kind", TargetLabel, kind, &text_codec),                                                 \
    FIELD("version", TargetLabel, version, &text_codec))

#define SHARD_CODEC OBJECT_OF(Shard,                                                               \
    FIELD("index", Shard, index, &count_codec),                                                    \
    FIELD("count", Shard, count, &count_codec))

const Codec *const target_codec = OBJECT_OF(TargetLabel,
    {NULL, TARGET_NAME_CODEC},
    FIELD("device", TargetLabel, device, &text_codec),
    FIELD("gpu", TargetLabel, gpu, &text_codec, OMIT_IF_EMPTY),
    FIELD("precision", TargetLabel, precision, &text_codec),
    FIELD("settings", TargetLabel, settings, &settings_codec),
    FIELD("inject", TargetLabel, faults, &texts_codec),
    FIELD("target_flags", TargetLabel, flags, &text_codec));

const Codec *const diagnosis_codec = OBJECT_OF(Diagnosis,
    FIELD("explanation", Diagnosis, explanation, &text_codec),
    FIELD("variants", Diagnosis, variants, OPTIONAL(MAP_OF(OBJECT_OF(VariantOutcome,
        FIELD(NULL, VariantOutcome, name, &text_codec),
        FIELD(NULL, VariantOutcome, outcome, &text_codec))))),
    FIELD("optimizer", Diagnosis, optimizer, &text_codec, OMIT_IF_EMPTY),
    FIELD("reproduced", Diagnosis, repeats, OBJECT_OF(Repeats,
        FIELD("times", Repeats, reproduced, &int_codec),
        FIELD("of", Repeats, attempts, &int_codec)), OMIT_IF_EMPTY));

const Codec *const finding_codec = OBJECT_OF(FindingEntry,
    FIELD("id", FindingEntry, id, &text_codec),
    FIELD("bug", FindingEntry, bug, &text_codec, OMIT_IF_EMPTY),
    FIELD("title", FindingEntry, title, &text_codec, OMIT_IF_EMPTY),
    FIELD("dir", FindingEntry, dir, &text_codec),
    FIELD("verdict", FindingEntry, verdict, &text_codec),
    FIELD("property", FindingEntry, property, &text_codec, NULL_IF_EMPTY),
    FIELD("ops", FindingEntry, ops, &texts_codec),
    FIELD("nodes", FindingEntry, nodes, &count_codec),
    FIELD("input_elements", FindingEntry, input_elements, &count_codec),
    FIELD("count", FindingEntry, count, &count_codec),
    FIELD("first_case", FindingEntry, first_case, &count_codec),
    FIELD("found_after", FindingEntry, found_after, &seconds_codec),
    FIELD("message", FindingEntry, message, &text_codec),
    FIELD("site", FindingEntry, site, &text_codec),
    FIELD("corner", FindingEntry, corner, &text_codec, OMIT_IF_EMPTY),
    FIELD("stack", FindingEntry, stack, &texts_codec, OMIT_IF_EMPTY),
    FIELD("history", FindingEntry, history, &texts_codec, OMIT_IF_EMPTY),
    FIELD(NULL, FindingEntry, diagnosis, diagnosis_codec),
    FIELD("original", FindingEntry, original, OPTIONAL(OBJECT_OF(Original,
        FIELD("names", Original, has_names, &flag_codec),
        FIELD("values", Original, has_values, &flag_codec),
        FIELD("tensors", Original, tensors, &text_codec)))),
    FIELD(NULL, FindingEntry, target, target_codec),
    FIELD("also_on", FindingEntry, also_on, LIST_OF(TARGET_NAME_CODEC), OMIT_IF_EMPTY),
    FIELD("known", FindingEntry, is_known, &flag_codec),
    FIELD("comment", FindingEntry, comment, &text_codec, OMIT_IF_EMPTY),
    FIELD(NULL, FindingEntry, other_fields, &other_fields_codec));

const Codec *const setup_codec = OBJECT_OF(CampaignSetup,
    FIELD(NULL, CampaignSetup, target, target_codec),
    FIELD("engine", CampaignSetup, engine, &text_codec),
    FIELD("seed", CampaignSetup, seed, &count_codec),
    FIELD("shard", CampaignSetup, shard, SHARD_CODEC, OMIT_IF_EMPTY),
    FIELD("generator", CampaignSetup, generator, OBJECT_OF(GeneratorFlags,
        FIELD("ops", GeneratorFlags, ops, &texts_codec, NULL_IF_EMPTY),
        FIELD("dtypes", GeneratorFlags, dtypes, &texts_codec, NULL_IF_EMPTY),
        FIELD("opset", GeneratorFlags, opset, &int_codec, NULL_IF_EMPTY),
        FIELD("max_nodes", GeneratorFlags, max_nodes, &int_codec),
        FIELD("large_cases", GeneratorFlags, large_cases, &int_codec),
        FIELD("like", GeneratorFlags, like, &text_codec, OMIT_IF_EMPTY),
        FIELD("require", GeneratorFlags, requirements, &texts_codec, OMIT_IF_EMPTY),
        FIELD("val_range", GeneratorFlags, ranges, &texts_codec, OMIT_IF_EMPTY))));

static const Codec *const position_codec = OBJECT_OF(ResumePosition,
    FIELD("next_case", ResumePosition, next_case, &count_codec),
    FIELD("pending", ResumePosition, pending, &counts_codec),
    FIELD("most_cases", ResumePosition, limits.cases, &count_codec),
    FIELD("most_findings", ResumePosition, limits.findings, &count_codec),
    FIELD("time", ResumePosition, limits.seconds, &number_codec),
    FIELD("stop_at", ResumePosition, stop_at, &number_codec));

static const Codec *const unsupported_codec = OBJECT_OF(UnsupportedReport,
    FIELD("operators", UnsupportedReport, operators, LIST_OF(OBJECT_OF(UnsupportedOperator,
        FIELD("op", UnsupportedOperator, op, &text_codec),
        FIELD("dtype", UnsupportedOperator, dtype, &text_codec),
        FIELD("opsets", UnsupportedOperator, opsets, &counts_codec)))),
    FIELD("opsets", UnsupportedReport, opsets, &counts_codec),
    FIELD("ir_versions", UnsupportedReport, ir_versions, &counts_codec),
    FIELD("cases_skipped", UnsupportedReport, cases_skipped, &count_codec),
    FIELD("preconditions", UnsupportedReport, preconditions, &texts_codec, OMIT_IF_EMPTY));

static const Codec *const part_codec = OBJECT_OF(MergedPart,
    FIELD("campaign", MergedPart, name, &text_codec),
    FIELD(NULL, MergedPart, setup.target, TARGET_NAME_CODEC),
    FIELD("device", MergedPart, setup.target.device, &text_codec),
    FIELD("engine", MergedPart, setup.engine, &text_codec),
    FIELD("seed", MergedPart, setup.seed, &count_codec),
    FIELD("shard", MergedPart, setup.shard, SHARD_CODEC),
    FIELD("started", MergedPart, started, &text_codec),
    FIELD("state", MergedPart, state, &text_codec),
    FIELD("seconds", MergedPart, seconds, &seconds_codec),
    FIELD("cases", MergedPart, cases, &count_codec),
    FIELD("dir", MergedPart, dir, &text_codec));

const Codec *const summary_codec = OBJECT_OF(Summary,
    FIELD("opsieve", Summary, opsieve, &text_codec),
    FIELD(NULL, Summary, setup, setup_codec),
    FIELD("jobs", Summary, jobs, &int_codec, OMIT_IF_EMPTY),
    FIELD("campaign", Summary, name, &text_codec, OMIT_IF_EMPTY),
    FIELD("started", Summary, started, &text_codec),
    FIELD("state", Summary, state, &text_codec),
    FIELD("seconds", Summary, seconds, &seconds_codec),
    FIELD("cases", Summary, tally.cases, &count_codec),
    FIELD("verdicts", Summary, tally.verdicts, &verdicts_codec),
    FIELD("elements", Summary, tally.elements, &count_codec),
    FIELD("tight", Summary, tally.tight, &count_codec),
    FIELD("cases_steered_from", Summary, cases_steered_from, &count_codec),
    FIELD("seconds_on_large_cases", Summary, spent.on_large_cases, &seconds_codec),
    FIELD("seconds_on_failures", Summary, spent.on_failures, &seconds_codec),
    FIELD("failure", Summary, failure, &text_codec, OMIT_IF_EMPTY),
    FIELD("errors", Summary, errors, LIST_OF(OBJECT_OF(ReportedError,
        FIELD("case", ReportedError, number, OPTIONAL(&count_codec)),
        FIELD("message", ReportedError, message, &text_codec)))),
    FIELD("notes", Summary, notes, &texts_codec),
    FIELD("resume", Summary, resume, OPTIONAL(position_codec)),
    FIELD("findings", Summary, findings, LIST_OF(finding_codec)),
    FIELD("bugs", Summary, bugs, LIST_OF(OBJECT_OF(BugEntry,
        FIELD("bug", BugEntry, name, &text_codec),
        FIELD("title", BugEntry, title, &text_codec),
        FIELD("findings", BugEntry, findings, &texts_codec),
        FIELD("count", BugEntry, count, &count_codec),
        FIELD("known", BugEntry, is_known, &flag_codec)))),
    FIELD("known_notes", Summary, known_notes, &texts_codec, OMIT_IF_EMPTY),
    FIELD("known", Summary, known, LIST_OF(OBJECT_OF(KnownRow,
        FIELD("id", KnownRow, id, &text_codec),
        FIELD("bug", KnownRow, bug, &text_codec, OMIT_IF_EMPTY),
        FIELD("target", KnownRow, target, &text_codec),
        FIELD("comment", KnownRow, comment, &text_codec),
        FIELD("state", KnownRow, state, &text_codec),
        FIELD("case", KnownRow, folder, &text_codec, NULL_IF_EMPTY)))),
    FIELD("fixed", Summary, fixed, &texts_codec),
    FIELD("operators", Summary, operators, MAP_OF(OBJECT_OF(OperatorRow,
        FIELD(NULL, OperatorRow, op, &text_codec),
        FIELD(NULL, OperatorRow, dtypes, MAP_OF(OBJECT_OF(NodeCount,
            FIELD(NULL, NodeCount, dtype, &text_codec),
            FIELD(NULL, NodeCount, count, &count_codec))))))),
    FIELD("kernels", Summary, kernels, MAP_OF(OBJECT_OF(KernelRow,
        FIELD(NULL, KernelRow, name, &text_codec),
        FIELD(NULL, KernelRow, launches, &count_codec))), OMIT_IF_EMPTY),
    FIELD("lacks", Summary, unsupported, unsupported_codec),
    FIELD("stand_ins", Summary, stand_ins, &texts_codec, OMIT_IF_EMPTY),
    FIELD("never_reached", Summary, never_reached, OBJECT_OF(NeverReached,
        FIELD("operators", NeverReached, operators, &texts_codec),
        FIELD("pairs", NeverReached, pairs, &texts_codec),
        FIELD("fusions", NeverReached, fusions, &texts_codec),
        FIELD("kernels", NeverReached, kernels, &texts_codec, OMIT_IF_EMPTY),
        FIELD("lines", NeverReached, lines, &texts_codec, OMIT_IF_EMPTY))),
    FIELD("progress", Summary, progress, LIST_OF(OBJECT_OF(ProgressPoint,
        FIELD("seconds", ProgressPoint, seconds, &seconds_codec),
        FIELD("cases", ProgressPoint, cases, &count_codec)))),
    FIELD("campaigns", Summary, parts, LIST_OF(part_codec), OMIT_IF_EMPTY),
    FIELD(NULL, Summary, other_fields, &other_fields_codec));
/* clang-format on */

json_t *format_write(const Codec *codec, const void *value) {
    json_t *root = json_pack("{s:i}", "format", REPORT_FORMAT);
    json_object_update_new(root, codec_write(codec, value));
    return root;
}

json_t *format_parse(const char *path, Status *status) {
    Arena arena = {0};
    Bytes text;
    bool is_read = file_read(path, &arena, &text, status);
    json_t *root = is_read ? json_parse(text, status) : NULL;
    arena_free(&arena);
    if (is_read && !root)
        status_prefix(status, "%s", path);
    return root;
}

json_t *format_read(const char *path, Status *status) {
    json_t *root = format_parse(path, status);
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    json_object_del(root, "format");
    if (!root || (format >= 1 && format <= REPORT_FORMAT))
        return root;
    if (format > REPORT_FORMAT)
        status_set(status, STATUS_INVALID,
                   "%s: has format %lld, and opsieve " OPSIEVE_VERSION
                   " reads up to format %d; use a newer opsieve",
                   path, format, REPORT_FORMAT);
    else
        status_set(status, STATUS_INVALID, "%s: has no \"format\", so opsieve did not write it",
                   path);
    json_decref(root);
    return NULL;
}
