#include "reports/result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "graph/ops.h"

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

void result_print(FILE *stream, const char *path, const Judgement *judgement) {
    print_clean(stream, "%-11s ", verdict_name(judgement->verdict));
    /* A message about a file names the case already. */
    if (strncmp(judgement->message, path, strlen(path)) != 0)
        print_clean(stream, "%s: ", path);
    if (judgement->verdict == VERDICT_PASS)
        fprintf(stream, "%" PRId64 " of %" PRId64 " elements tight", judgement->tight,
                judgement->elements);
    if (judgement->property)
        fprintf(stream, "%s: ", judgement->property);
    fprintf(stream, "%s\n", judgement->message);
}

json_t *result_json(const char *path, const Judgement *judgement) {
    return json_pack("{s:o, s:s, s:s?, s:I, s:I, s:o, s:s}", "case", json_text(path), "verdict",
                     verdict_name(judgement->verdict), "property", judgement->property, "elements",
                     (json_int_t)judgement->elements, "tight", (json_int_t)judgement->tight,
                     "message", json_text(judgement->message), "explanation", "");
}

static void print_shell_word(FILE *stream, const char *word) {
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

void finding_print(FILE *stream, const Finding *finding, const char *folder,
                   const TargetRecord *target) {
    fprintf(stream, "%s:", finding->id);
    for (size_t i = 0; i < finding->op_count; i++)
        fprintf(stream, "%s %s", i > 0 ? "," : "", op_schema(finding->ops[i])->name);
    fprintf(stream, " (%zu node%s, %" PRId64 " input element%s", finding->nodes,
            finding->nodes == 1 ? "" : "s", finding->input_elements,
            finding->input_elements == 1 ? "" : "s");
    if (finding->count > 1)
        fprintf(stream, ", from %" PRIu64 " cases", finding->count);
    if (finding->reproduced < finding->attempts)
        fprintf(stream, ", failed again in %d of %d tries", finding->reproduced, finding->attempts);
    fprintf(stream, ")\n  %s%s%s\n  opsieve replay", finding->property ? finding->property : "",
            finding->property ? ": " : "", finding->message);
    print_shell_word(stream, folder);
    fprintf(stream, " --target %s", target->identity.name);
    print_flags(stream, "--set", &target->settings);
    print_flags(stream, "--inject", &target->faults);
    fputc('\n', stream);
}
