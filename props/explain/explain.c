#include "props/explain/explain.h"

#include <stdio.h>
#include <string.h>

Explanation explain(const Case *subject, const Judgement *failure, const Runner *runner,
                    size_t memory_limit) {
    Explanation explanation = {0};
    Arena arena = {.limit = memory_limit};
    if (failure->witness)
        subject = failure->witness;
    if (subject->model.has_foreign_ops || failure->is_within_whole)
        return explanation;
    /* Each variant of a hang could cost a whole time-out. */
    if (runner && failure->verdict != VERDICT_TIMEOUT && failure->verdict != VERDICT_OVERFLOW)
        try_variants(subject, failure, runner, &arena, &explanation);
    if (failure->disagrees) {
        explanation.equal = find_equal(subject, failure, runner, &arena);
        explanation.where = locate_errors(subject, failure, &arena);
        if (explanation.fails[VARIANT_EXPOSED] && !explanation.passes[VARIANT_UNOPTIMIZED])
            explanation.start = find_start(subject, failure, runner, &arena);
    }
    arena_free(&arena);
    return explanation;
}

static void add_part(char text[MESSAGE_BYTES], const char *separator, const char *lead,
                     const char *part) {
    size_t used = strlen(text);
    if (*part)
        snprintf(text + used, MESSAGE_BYTES - used, "%s%s%s", used > 0 ? separator : "", lead,
                 part);
}

void explanation_text(const Explanation *explanation, char text[MESSAGE_BYTES]) {
    text[0] = '\0';
    add_part(text, "", "equals ", explanation->equal.text.text);
    add_part(text, "; ", "", explanation->start.text.text);
    add_part(text, "; ", "", explanation->where.text);
    bool is_first = true;
    for (Variant variant = 0; variant < VARIANT_COUNT; variant++) {
        if (!explanation->passes[variant])
            continue;
        add_part(text, is_first ? "; " : ", or ", is_first ? "passes with " : "with ",
                 variant_name(variant));
        is_first = false;
    }
    add_part(text, is_first ? "; " : ", or ", is_first ? "passes without " : "without ",
             explanation->needs.text);
    add_part(text, "; ", "cured by disabling the optimizer ", explanation->optimizer);
    text_clean(text);
}
