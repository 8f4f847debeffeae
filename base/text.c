#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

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

/* The length of the printable UTF-8 character at `bytes`, or 0. */
static int printable_length(const unsigned char *bytes) {
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    int length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (point < least[length] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
        return 0;
    return length;
}

void text_clean(char *text) {
    while (*text) {
        int length = printable_length((const unsigned char *)text);
        if (length == 0)
            *text++ = '?';
        text += length;
    }
}
