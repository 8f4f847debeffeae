#include "base/encoding.h"

#include <iconv.h>
#include <string.h>

/* Without a mark, the zero bytes of a first character that is ASCII tell the width and the order.
 */
static const char *guess_encoding(Bytes bytes) {
    uint8_t start[4] = {1, 1, 1, 1};
    if (bytes.size > 0)
        memcpy(start, bytes.data, bytes.size < sizeof start ? bytes.size : sizeof start);
    bool is_little = (start[0] == 0xff && start[1] == 0xfe) || (start[0] != 0 && start[1] == 0);
    if (is_little)
        return start[2] == 0 && start[3] == 0 ? "UTF-32LE" : "UTF-16LE";
    if (start[0] == 0)
        return start[1] == 0 ? "UTF-32BE" : "UTF-16BE";
    return start[0] == 0xfe && start[1] == 0xff ? "UTF-16BE" : "UTF-8";
}

static char *convert(Bytes bytes, const char *encoding, Arena *arena) {
    const size_t most_growth = 3;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = most_growth * bytes.size;
    char *text = arena_zeroed(arena, room + 1);
    char *from = (char *)bytes.data;
    char *to = text;
    bool is_whole = iconv(converter, &from, &bytes.size, &to, &room) != (size_t)-1;
    iconv_close(converter);
    return is_whole && strlen(text) == (size_t)(to - text) ? text : NULL;
}

static void normalize(char *text) {
    /* A mark may stand at any line's start, in files that were joined. */
    static const char *const swaps[][2] = {{"\r\n", "\n"},       {"\r", "\n"},
                                           {"\xef\xbb\xbf", ""}, {"\xe2\x80\x8b", ""},
                                           {"\xc2\xa0", " "},    {"\x1a", ""}};
    char *to = text;
    while (*text) {
        size_t swap = 0;
        while (swap < COUNT_OF(swaps) && strncmp(text, swaps[swap][0], strlen(swaps[swap][0])) != 0)
            swap++;
        if (swap == COUNT_OF(swaps)) {
            *to++ = *text++;
            continue;
        }
        text += strlen(swaps[swap][0]);
        if (*swaps[swap][1])
            *to++ = *swaps[swap][1];
    }
    *to = '\0';
}

bool text_decode(Bytes bytes, Arena *arena, char **text, Status *status) {
    *text = convert(bytes, guess_encoding(bytes), arena);
    if (!*text)
        *text = convert(bytes, "WINDOWS-1252", arena);
    if (!*text)
        return FAIL(status, STATUS_INVALID, "is not a text file");
    normalize(*text);
    return true;
}
