#include "base/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const char *base64_encode(Bytes bytes, Arena *arena) {
    char *text = arena_zeroed(arena, (bytes.size + 2) / 3 * 4 + 1);
    char *next = text;
    for (size_t at = 0; at < bytes.size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < bytes.size ? bytes.data[i] : 0);
        for (size_t i = 0; i < 4; i++)
            *next++ = (char)(at + i <= bytes.size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    return text;
}

bool base64_decode(const char *text, Arena *arena, Bytes *bytes) {
    *bytes = (Bytes){arena_take(arena, strlen(text)), 0};
    uint32_t group = 0;
    for (int bits = 0; *text && *text != '='; text++) {
        if (*text == '\n' || *text == '\r')
            continue;
        const char *digit = strchr(digits, *text);
        if (!digit)
            return false;
        group = group << 6 | (uint32_t)(digit - digits);
        bits += 6;
        if (bits < 8)
            continue;
        bits -= 8;
        bytes->data[bytes->size++] = (uint8_t)(group >> bits);
    }
    return true;
}
