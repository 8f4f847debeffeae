/* "X:[4,1,19,31] Y:[2]" as Polygraphy writes it, or "X:4x1x19x31,Y:2" as trtexec does. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/feed/feed.h"

static const char separators[] = ", \t";

/* strtod would read "0x3" as hexadecimal. */
static const char *read_number(const char *text, Arena *arena, NamedNumbers *list) {
    Phrase digits = phrase("%.*s", (int)strspn(text, "0123456789+-.eE"), text);
    char *end;
    double number = strtod(digits.text, &end);
    if (end == digits.text || !isfinite(number))
        return NULL;
    LIST_PUSH(arena, list->numbers, number);
    return text + (end - digits.text);
}

/* Returns where the numbers end, or NULL unless an entry can end there. */
static const char *read_numbers(const char *text, Arena *arena, NamedNumbers *list) {
    list->numbers.count = 0;
    text += strspn(text, " ");
    if (*text == '[' || *text == '(') {
        for (text++; text && !strchr("])", *(text += strspn(text, separators)));)
            text = read_number(text, arena, list);
        text = text && *text ? text + 1 : NULL;
    } else if (strncasecmp(text, "scalar", strlen("scalar")) == 0) {
        text += strlen("scalar");
    } else {
        text = read_number(text, arena, list);
        while (text && tolower((unsigned char)*text) == 'x')
            text = read_number(text + 1, arena, list);
    }
    return text && strchr(separators, *text) ? text : NULL;
}

static const char *unquoted(const char *name, size_t length, Arena *arena) {
    while (length > 0 && name[length - 1] == ' ')
        length--;
    bool is_quoted = length >= 2 && strchr("'\"", *name) && name[length - 1] == *name;
    return arena_format(arena, "%.*s", (int)(length - 2 * (size_t)is_quoted), name + is_quoted);
}

/* A name may hold colons, so it ends at the first one that a whole list follows. */
bool number_lists_parse(const char *text, Arena *arena, NumberLists *lists, Status *status) {
    if (!text[strspn(text, separators)])
        return FAIL(status, STATUS_INVALID, "the list is empty");
    while (*(text += strspn(text, separators))) {
        NamedNumbers list = {""};
        const char *end = read_numbers(text, arena, &list);
        const char *closing = strchr("'\"", *text) ? strchr(text + 1, *text) : NULL;
        for (const char *colon = strchr(closing ? closing : text, ':'); colon && !end;
             colon = strchr(colon + 1, ':')) {
            end = read_numbers(colon + 1, arena, &list);
            list.name = unquoted(text, (size_t)(colon - text), arena);
        }
        if (!end)
            return FAIL(status, STATUS_INVALID, "expected NAME:[1,2,3] or NAME:1x2x3 at \"%s\"",
                        text);
        LIST_PUSH(arena, *lists, list);
        text = end;
    }
    return true;
}

static bool check_range(const NamedNumbers *range, const Model *model, Status *status) {
    if (range->numbers.count != 2)
        return FAIL(status, STATUS_INVALID, "expected [LOW,HIGH] or NAME:[LOW,HIGH]");
    if (range->numbers.items[0] > range->numbers.items[1])
        return FAIL(status, STATUS_INVALID, "the low end, %g, is above the high end, %g",
                    range->numbers.items[0], range->numbers.items[1]);
    size_t input;
    if (*range->name && !model)
        return FAIL(status, STATUS_INVALID,
                    "%s must be an input of a model, so name one with --like", range->name);
    return !*range->name || model_find_input(model, range->name, &input, status);
}

bool ranges_check(const NumberLists *ranges, const Model *model, Status *status) {
    LIST_EACH (range, *ranges)
        if (!check_range(range, model, status))
            return FAIL_IN(status, "--val-range");
    return true;
}

const NamedNumbers *range_for(const NumberLists *ranges, const char *name) {
    const NamedNumbers *found = NULL;
    LIST_EACH (range, *ranges)
        if (strcmp(range->name, name) == 0 || (!*range->name && (!found || !*found->name)))
            found = range;
    return found;
}
