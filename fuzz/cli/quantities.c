#include "fuzz/cli/quantities.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *suffix;
    double factor;
} Unit;

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count, Status *status) {
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno != 0 || *count < least || *count > most)
        return FAIL(status, STATUS_INVALID, "expected a whole number from %" PRIu64 " to %" PRIu64,
                    least, most);
    return true;
}

/* NAN unless it is a number with one of the units, which end with a NULL suffix. */
static double measure(const char *text, const Unit *units) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || !isfinite(number))
        return NAN;
    while (*end == ' ')
        end++;
    for (; units->suffix; units++)
        if (strcasecmp(end, units->suffix) == 0)
            return number * units->factor;
    return NAN;
}

bool parse_duration(const char *text, double *seconds, Status *status) {
    static const Unit units[] = {{"", 1},     {"s", 1},    {"ms", 1e-3}, {"m", 60},
                                 {"min", 60}, {"h", 3600}, {NULL}};
    *seconds = measure(text, units);
    return *seconds > 0 || FAIL(status, STATUS_INVALID, "expected a time such as 30s, 10m or 8h");
}

bool parse_bytes(const char *text, size_t *bytes, Status *status) {
    static const Unit units[] = {{"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10},
                                 {"KiB", 0x1p10}, {"M", 0x1p20},  {"MB", 0x1p20},  {"MiB", 0x1p20},
                                 {"G", 0x1p30},   {"GB", 0x1p30}, {"GiB", 0x1p30}, {NULL}};
    double amount = measure(text, units);
    if (!(amount >= 1 && amount < 0x1p60))
        return FAIL(status, STATUS_INVALID, "expected a size such as 512M or 4G");
    *bytes = (size_t)amount;
    return true;
}

bool parse_share(const char *text, double *share, Status *status) {
    static const Unit units[] = {{"", 1}, {"%", 0.01}, {NULL}};
    *share = measure(text, units);
    return (*share >= 0 && *share <= 1) ||
           FAIL(status, STATUS_INVALID, "expected a share from 0 to 1");
}
