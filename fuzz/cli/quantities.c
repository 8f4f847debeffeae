#include "fuzz/cli/quantities.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "base/text.h"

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

/* M:S, H:M:S, or D-H:M:S and D-H:M, as Slurm reads them. */
static double clock_time(const char *text) {
    char *next = (char *)text;
    bool has_days = strchr(text, '-');
    double days = has_days ? strtod(text, &next) : 0;
    next += has_days;
    double seconds = 0;
    int fields = 0;
    for (; *next; next += *next == ':', fields++)
        seconds = 60 * seconds + strtod(next, &next);
    return 86400 * days + seconds * (has_days && fields == 2 ? 60 : 1);
}

/* Such as "1h30m" or "2 min 10 s". Only a number that stands alone may lack its unit. */
static double summed_time(const char *text) {
    static const Unit units[] = {{"ms", 1e-3},   {"s", 1},        {"sec", 1},      {"secs", 1},
                                 {"second", 1},  {"seconds", 1},  {"m", 60},       {"min", 60},
                                 {"mins", 60},   {"minute", 60},  {"minutes", 60}, {"h", 3600},
                                 {"hr", 3600},   {"hour", 3600},  {"hours", 3600}, {"d", 86400},
                                 {"day", 86400}, {"days", 86400}, {NULL}};
    double seconds = measure(text, (const Unit[]){{"", 1}, {NULL}});
    if (!isnan(seconds))
        return seconds;
    for (seconds = 0; *text && !isnan(seconds); text += strspn(text, " ")) {
        char *end;
        bool is_positive = strtod(text, &end) >= 0;
        for (end += strspn(end, " "); isalpha((unsigned char)*end);)
            end++;
        seconds += is_positive ? measure(phrase("%.*s", (int)(end - text), text).text, units) : NAN;
        text = end;
    }
    return seconds;
}

bool parse_duration(const char *text, double *seconds, Status *status) {
    bool is_clock = name_matches(text, "?(+([0-9])-)+([0-9])?(:+([0-9])):+([0-9])");
    *seconds = is_clock ? clock_time(text) : summed_time(text);
    return *seconds > 0 ||
           FAIL(status, STATUS_INVALID, "expected a time such as 30s, 10m, 1h30m or 08:00:00");
}

bool parse_bytes(const char *text, size_t *bytes, Status *status) {
    static const Unit units[] = {{"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10},
                                 {"KiB", 0x1p10}, {"M", 0x1p20},  {"MB", 0x1p20},  {"MiB", 0x1p20},
                                 {"G", 0x1p30},   {"GB", 0x1p30}, {"GiB", 0x1p30}, {"Mi", 0x1p20},
                                 {"Gi", 0x1p30},  {"T", 0x1p40},  {NULL}};
    double amount = measure(text, units);
    if (!(amount >= 1 && amount < 0x1p60))
        return FAIL(status, STATUS_INVALID, "expected a size such as 512M or 4G");
    if (amount < 0x1p20 && !text[strspn(text, "0123456789.")])
        return FAIL(status, STATUS_INVALID,
                    "a number with no unit is in bytes, and that is too few; write %sM or %sG",
                    text, text);
    *bytes = (size_t)amount;
    return true;
}

bool parse_share(const char *text, double *share, Status *status) {
    static const Unit units[] = {{"", 1}, {"%", 0.01}, {NULL}};
    *share = measure(text, units);
    return (*share >= 0 && *share <= 1) ||
           FAIL(status, STATUS_INVALID, "expected a share from 0 to 1");
}
