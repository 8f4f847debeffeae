#include "base/text.h"

#include <glib.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

Phrase phrase(const char *format, ...) {
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Phrase integers_text(const int64_t *integers, size_t count) {
    Phrase result = {"["};
    size_t length = 1;
    size_t shown = 0;
    const size_t longest_item = 28;
    for (; shown < count && length + longest_item < sizeof result.text; shown++)
        length += (size_t)snprintf(result.text + length, longest_item, "%s%" PRId64,
                                   shown > 0 ? "," : "", integers[shown]);
    snprintf(result.text + length, sizeof result.text - length, "%s]", shown < count ? ",..." : "");
    return result;
}

/* XML has no way to write U+FFFE and U+FFFF. Broken bytes come as numbers above them all. */
static bool is_printable(gunichar letter) {
    return g_unichar_validate(letter) && !g_unichar_iscntrl(letter) && letter != 0xfffe &&
           letter != 0xffff;
}

void text_clean(char *text) {
    while (*text) {
        if (g_ascii_isprint(*text) || is_printable(g_utf8_get_char_validated(text, -1)))
            text = g_utf8_next_char(text);
        else
            *text++ = '?';
    }
}

bool text_has_word(const char *text, const char *word) {
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[strlen(word)]))
            return true;
    return false;
}
