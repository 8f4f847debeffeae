/* Small strings for messages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returned by value, so that `shape_text(&shape).text` can stand among printf's arguments. */
typedef struct {
    char text[200];
} Phrase;

/* Formats a phrase, cut short if it does not fit. */
Phrase phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The ending of a noun that is counted. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* Writes integers as "[1,2,3]". */
Phrase integers_text(const int64_t *integers, size_t count);

/* Replaces control characters and broken UTF-8 with '?', so that text from a file is one line
 * that cannot drive a terminal or break a JSON writer. */
void text_clean(char *text);

/* Whether a word stands in a text with no letter or digit beside it. */
bool text_has_word(const char *text, const char *word);
