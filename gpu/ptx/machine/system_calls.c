#include "gpu/ptx/machine/system_calls.h"

#include <stdio.h>

#include "gpu/ptx/lanes/reals.h"
#include "gpu/ptx/machine/access.h"
#include "gpu/ptx/machine/frame.h"
#include "gpu/ptx/machine/report.h"

enum { MOST_TEXT_BYTES = 1 << 16 };

/* One lane's call. */
typedef struct {
    Warp *warp;
    const Instruction *instruction;
    unsigned lane;
} Caller;

static size_t place_of(const Caller *caller, KernelParameter parameter) {
    const Function *function = caller->warp->running.frame->function;
    return caller->lane * frame_lane_bytes(function) + function->local_bytes + parameter.offset;
}

static uint64_t argument(const Caller *caller, size_t index) {
    const Parameters *arguments = &((const Call *)caller->instruction->detail)->arguments;
    uint64_t value = 0;
    if (index < arguments->count)
        memcpy(&value,
               caller->warp->running.frame->memory + place_of(caller, arguments->items[index]),
               MIN(sizeof value, arguments->items[index].bytes));
    return value;
}

static void give(const Caller *caller, uint64_t value) {
    const Frame *frame = caller->warp->running.frame;
    LIST_EACH (result, ((const Call *)caller->instruction->detail)->results) {
        size_t bytes = MIN(sizeof value, result->bytes);
        memcpy(frame->memory + place_of(caller, *result), &value, bytes);
        memset(frame->origins + place_of(caller, *result), 0, bytes * sizeof(Origin));
    }
}

/* The caller frees it. */
static char *text_at(const Caller *caller, uint64_t address, size_t most_bytes) {
    GString *text = g_string_new(address ? "" : "(null)");
    for (char letter;
         address && text->len < most_bytes &&
         access_read_one(caller->warp, caller->instruction, caller->lane, address++, &letter, 1) &&
         letter;)
        g_string_append_c(text, letter);
    return g_string_free(text, false);
}

/* printf's values lie one after another, each aligned to its size. */
typedef struct {
    const Caller *caller;
    uint64_t next;
    unsigned count;
} Values;

static uint64_t next_value(Values *values, unsigned bytes) {
    uint64_t value = 0;
    values->next = (values->next + bytes - 1) / bytes * bytes;
    const Caller *caller = values->caller;
    access_read_one(caller->warp, caller->instruction, caller->lane, values->next, &value, bytes);
    values->next += bytes;
    values->count++;
    return value;
}

static int read_size(const char **format, Values *values) {
    long size = **format == '*' ? (++*format, (int32_t)next_value(values, 4))
                                : strtol(*format, (char **)format, 10);
    return (int)CLAMP(size, -MOST_TEXT_BYTES, MOST_TEXT_BYTES);
}

/* Prints the conversion that follows a `%`, and returns what follows it. */
static const char *print_value(GString *out, const char *format, Values *values) {
    int flag_count = (int)strspn(format, "#0- +");
    const char *next = format + flag_count;
    int width = read_size(&next, values);
    int precision = *next == '.' ? (next++, read_size(&next, values)) : -1;
    size_t shorts = strspn(next, "h");
    bool is_long = strspn(next + shorts, "lzjtL") > 0;
    next += strspn(next, "hlzjtL");
    const char *length = is_long && strchr("diouxX", *next) ? "ll"
                         : shorts > 1                       ? "hh"
                         : shorts                           ? "h"
                                                            : "";
    Phrase spec = phrase("%%%.*s*.*%s%c", MIN(flag_count, 8), format, length, *next);
    if (!*next)
        return next;
    if (strchr("diouxX", *next) && is_long) {
        g_string_append_printf(out, spec.text, width, precision, (long long)next_value(values, 8));
    } else if (strchr("diouxXc", *next)) {
        g_string_append_printf(out, spec.text, width, precision, (int)next_value(values, 4));
    } else if (strchr("aAeEfFgG", *next)) {
        g_string_append_printf(out, spec.text, width, precision, double_of(next_value(values, 8)));
    } else if (*next == 's' || *next == 'p') {
        uint64_t address = next_value(values, 8);
        char *text = *next == 's' ? text_at(values->caller, address,
                                            precision < 0 ? MOST_TEXT_BYTES : (size_t)precision)
                                  : g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
        g_string_append_printf(out, memchr(format, '-', (size_t)flag_count) ? "%-*s" : "%*s", width,
                               text);
        g_free(text);
    } else {
        g_string_append_c(out, *next);
    }
    return next + 1;
}

static bool print(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    GString *out = g_string_new("");
    EACH_LANE (lane, lanes) {
        Caller caller = {warp, instruction, lane};
        Values values = {&caller, argument(&caller, 1)};
        char *format = text_at(&caller, argument(&caller, 0), MOST_TEXT_BYTES);
        for (const char *next = format; *next;) {
            if (*next == '%')
                next = print_value(out, next + 1, &values);
            else
                g_string_append_c(out, *next++);
        }
        g_free(format);
        give(&caller, values.count);
    }
    fwrite(out->str, 1, out->len, stdout);
    g_string_free(out, true);
    return warp->block->run->end == GRID_FINISHED;
}

static bool fail_assertion(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    Caller caller = {warp, instruction, first_lane(lanes)};
    char *texts[] = {text_at(&caller, argument(&caller, 0), MOST_TEXT_BYTES),
                     text_at(&caller, argument(&caller, 1), MOST_TEXT_BYTES)};
    Violation violation = violation_at(warp, CAUSE_ASSERTION, instruction);
    /* An assertion knows its own line, even where the PTX has none. */
    bool has_line = !g_str_has_prefix(site_text(violation.site).text, PTX_LINE);
    warp_note(warp, caller.lane, violation, "finds `%.200s` false%s", texts[0],
              has_line ? "" : phrase(" at %s:%u", texts[1], (unsigned)argument(&caller, 2)).text);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        g_free(texts[i]);
    return run_stop(warp->block->run, GRID_ASSERTED);
}

static bool allocate(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    EACH_LANE (lane, lanes) {
        Caller caller = {warp, instruction, lane};
        const Region *region = region_allocate(MEMORY_HEAP, argument(&caller, 0));
        give(&caller, region ? (uintptr_t)region->start : 0);
    }
    return true;
}

static bool release(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    EACH_LANE (lane, lanes) {
        uintptr_t bits = argument(&(Caller){warp, instruction, lane}, 0);
        const char *address = (const char *)bits; /* NOLINT(performance-no-int-to-ptr) */
        Region *region = address ? region_near(address) : NULL;
        bool is_start = region && region->start == address && region->kind == MEMORY_HEAP;
        if (is_start && !region->is_freed)
            region_free(region);
        else if (address && warp->is_checked)
            warp_note(warp, lane,
                      violation_at(warp, is_start ? CAUSE_USE_AFTER_FREE : CAUSE_OUT_OF_BOUNDS,
                                   instruction),
                      "frees %s", region_place_text(region, address).text);
    }
    return true;
}

Step system_call_named(const char *symbol) {
    static const struct {
        const char *symbol;
        Step step;
    } CALLS[] = {{"vprintf", print},
                 {"__assertfail", fail_assertion},
                 {"malloc", allocate},
                 {"free", release}};
    for (size_t i = 0; i < COUNT_OF(CALLS); i++)
        if (strcmp(CALLS[i].symbol, symbol) == 0)
            return CALLS[i].step;
    return NULL;
}
