#include "gpu/ptx/lanes/operation.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "gpu/ptx/lanes/rows.h"

enum { MOST_WORDS = 12 };

static int compare_words(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

/* The name, then the modifiers in alphabetical order, then the types. */
static Phrase standard_spelling(const char *spelling) {
    Phrase copy = phrase("%s", spelling);
    char *rest = copy.text;
    Phrase result = phrase("%s", strsep(&rest, "."));
    Phrase types = {""};
    char *modifiers[MOST_WORDS];
    size_t count = 0;
    for (char *word; count < MOST_WORDS && (word = strsep(&rest, "."));) {
        Type type = type_named(word, (unsigned)strlen(word));
        if (type)
            types = phrase("%s.%s", types.text, type_name(type));
        else
            modifiers[count++] = word;
    }
    qsort(modifiers, count, sizeof *modifiers, compare_words);
    for (size_t i = 0; i < count; i++)
        result = phrase("%s.%s", result.text, modifiers[i]);
    return phrase("%s%s", result.text, types.text);
}

const Operation *operation_named(const char *spelling) {
    static const Family *const FAMILIES[] = {&integer_family,    &bits_family,
                                             &float_family,      &half_family,
                                             &comparison_family, &conversion_family};
    static GHashTable *by_spelling;
    if (!by_spelling) {
        by_spelling = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t family = 0; family < COUNT_OF(FAMILIES); family++)
            for (size_t i = 0; i < FAMILIES[family]->count; i++) {
                const Operation *operation = &FAMILIES[family]->operations[i];
                g_hash_table_insert(by_spelling,
                                    g_strdup(standard_spelling(operation->spelling).text),
                                    (void *)operation);
            }
    }
    const Operation *operation = g_hash_table_lookup(by_spelling, spelling);
    return operation ? operation
                     : g_hash_table_lookup(by_spelling, standard_spelling(spelling).text);
}

LaneFunction operation_function(const Operation *operation) {
#ifdef __x86_64__
    static int is_fast = -1;
    if (is_fast < 0)
        is_fast = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                  __builtin_cpu_supports("bmi2") && !getenv("OPSIEVE_NO_AVX2");
    if (is_fast)
        return operation->fast;
#endif
    return operation->plain;
}
