#include "reports/text/result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "reports/stored/fields.h"

void print_clean(FILE *stream, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    text_clean(text);
    fputs(text, stream);
    free(text);
}

void print_json_line(FILE *stream, json_t *object) {
    json_dumpf(object, stream, JSON_REAL_PRECISION(9));
    fputc('\n', stream);
    json_decref(object);
}

static void print_explanation(FILE *stream, int indent, const Explanation *explanation) {
    char text[MESSAGE_BYTES];
    explanation_text(explanation, text);
    if (*text)
        fprintf(stream, "%*s%s\n", indent, "", text);
}

static Phrase repeats_text(Repeats repeats) {
    return repeats_are_sure(repeats) ? phrase("%s", "")
                                     : phrase(", flaky: failed again in %d of %d tries",
                                              repeats.reproduced, repeats.attempts);
}

void result_print(FILE *stream, const char *path, const Result *result) {
    const Judgement *judgement = &result->judgement;
    const Pieces *pieces = &judgement->pieces;
    const int verdict_width = 12;
    print_clean(stream, "%-*s", verdict_width, verdict_name(judgement->verdict));
    /* A message about a file names the case already. */
    if (strncmp(judgement->message, path, strlen(path)) != 0)
        print_clean(stream, "%s: ", path);
    if (*result->runner.text)
        print_clean(stream, "%s: ", result->runner.text);
    if (judgement->verdict == VERDICT_PASS)
        fprintf(stream, "%" PRId64 " of %" PRId64 " elements tight", judgement->tight,
                judgement->elements);
    if (judgement->verdict == VERDICT_PASS && pieces->nodes > 0)
        fprintf(stream, "; %zu of %zu nodes judged, %zu of them tight", pieces->judged,
                pieces->nodes, pieces->tight);
    if (judgement->property)
        fprintf(stream, "%s: ", judgement->property);
    fprintf(stream, "%s%s\n", judgement->message, repeats_text(result->repeats).text);
    if (*pieces->unjudged.text)
        fprintf(stream, "%*snot judged: %s\n", verdict_width, "", pieces->unjudged.text);
    print_explanation(stream, verdict_width, &result->explanation);
}

json_t *result_json(const char *path, const Result *result) {
    const Judgement *judgement = &result->judgement;
    const Pieces *pieces = &judgement->pieces;
    json_t *row = json_pack("{s:o, s:s, s:s?, s:I, s:I, s:o}", "case", json_text(path), "verdict",
                            verdict_name(judgement->verdict), "property", judgement->property,
                            "elements", (json_int_t)judgement->elements, "tight",
                            (json_int_t)judgement->tight, "message", json_text(judgement->message));
    if (*result->runner.text)
        json_object_set_new(row, "runner", json_text(result->runner.text));
    json_add_diagnosis(row, &result->explanation, result->repeats);
    if (pieces->nodes > 0 || *pieces->unjudged.text)
        json_object_set_new(row, "pieces",
                            json_pack("{s:I, s:I, s:I, s:o}", "nodes", (json_int_t)pieces->nodes,
                                      "judged", (json_int_t)pieces->judged, "tight",
                                      (json_int_t)pieces->tight, "not_judged",
                                      json_text(pieces->unjudged.text)));
    return row;
}

void print_shell_word(FILE *stream, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@";
    if (word[strspn(word, plain)] == '\0') {
        fprintf(stream, " %s", word);
        return;
    }
    fputs(" '", stream);
    while (*word) {
        int length = (int)strcspn(word, "'");
        print_clean(stream, "%.*s%s", length, word, word[length] ? "'\\''" : "");
        word += length + (word[length] != '\0');
    }
    fputc('\'', stream);
}

static void print_flags(FILE *stream, const char *flag, const Strings *values) {
    LIST_EACH (value, *values) {
        fprintf(stream, " %s", flag);
        print_shell_word(stream, *value);
    }
}

void print_target_flags(FILE *stream, const TargetRecord *target) {
    Arena arena = {0};
    fputs(" --target", stream);
    print_shell_word(stream, arena_format(&arena, "%s%s%s", target->kind,
                                          *target->argument ? ":" : "", target->argument));
    arena_free(&arena);
    print_flags(stream, "--set", &target->settings);
    print_flags(stream, "--inject", &target->faults);
    if (target->is_told_precision)
        fprintf(stream, " --precision %s", precision_name(target->identity.traits.precision));
}

Phrase target_title(const TargetRecord *target) {
    const TargetIdentity *identity = &target->identity;
    bool is_ours = strcmp(target->kind, "sim") == 0 || strcmp(target->kind, "cuda") == 0;
    return is_ours || !*identity->version ? phrase("%s", identity->name)
                                          : phrase("%s %s", identity->name, identity->version);
}

void finding_print_command(FILE *stream, const json_t *entry, const char *folder) {
    fputs("opsieve replay", stream);
    print_shell_word(stream, folder);
    print_clean(stream, " %s", field_text(entry, "target_flags"));
}

void finding_print_entry(FILE *stream, const json_t *entry, const char *folder) {
    uint64_t nodes = field_count(entry, "nodes");
    uint64_t elements = field_count(entry, "input_elements");
    const char *separator = "";
    print_clean(stream, "%s:", field_text(entry, "id"));
    FIELD_EACH (op, entry, "ops") {
        print_clean(stream, "%s %s", separator, text_of(op));
        separator = ",";
    }
    fprintf(stream, " (%" PRIu64 " node%s, %" PRIu64 " input element%s", nodes,
            nodes == 1 ? "" : "s", elements, elements == 1 ? "" : "s");
    if (field_count(entry, "count") > 1)
        fprintf(stream, ", from %" PRIu64 " cases", field_count(entry, "count"));
    fprintf(stream, "%s)\n", repeats_text(finding_repeats(entry)).text);
    print_clean(stream, "  %s%s%s", field_text(entry, "property"),
                *field_text(entry, "property") ? ": " : "", field_text(entry, "message"));
    fputs(*field_text(entry, "explanation") ? "\n  " : "", stream);
    print_clean(stream, "%s", field_text(entry, "explanation"));
    const json_t *original = json_object_get(entry, "original");
    if (original) {
        fprintf(stream, "\n  %s original names remain; ",
                field_flag(original, "names") ? "the" : "no");
        print_clean(stream, "%s%s",
                    field_flag(original, "values")
                        ? "original values, or values computed from them, may remain in "
                        : "no original values remain",
                    field_text(original, "tensors"));
    }
    fputs("\n  ", stream);
    finding_print_command(stream, entry, folder);
    fputc('\n', stream);
}

void result_drop_tensors(Result *result) {
    result->judgement.witness = NULL;
    result->judgement.expected = result->judgement.actual = NULL;
}

void finding_print(FILE *stream, const Finding *finding, const char *folder,
                   const TargetRecord *target) {
    json_t *entry = finding_file_json(finding, folder, target);
    finding_print_entry(stream, entry, folder);
    json_decref(entry);
}
