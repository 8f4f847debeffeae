#include "fuzz/targets/worker/crash.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <glib.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "base/files.h"
#include "base/text.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ runtime has no header for C */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

static CrashRecord *watched;
static volatile sig_atomic_t first_signal;

static void ignore_error(void *data, const char *message, int number) {
    (void)data;
    (void)message;
    (void)number;
}

static void note_symbol(void *frame, uintptr_t address, const char *name, uintptr_t start,
                        uintptr_t size) {
    (void)address;
    (void)start;
    (void)size;
    if (name)
        g_strlcpy(((Frame *)frame)->symbol, name, sizeof((Frame *)frame)->symbol);
}

/* A library that has no symbol for one function is stripped. */
static void find_symbol(Frame *frame, uintptr_t address, struct backtrace_state *symbols) {
    for (size_t i = 0; i < MIN(watched->remembered_count, (size_t)REMEMBERED_FRAMES); i++) {
        const Frame *former = &watched->remembered[i];
        if (strncmp(former->library, frame->library, sizeof frame->library) == 0 &&
            (!*former->symbol || former->function == frame->function)) {
            memcpy(frame->symbol, former->symbol, sizeof frame->symbol);
            return;
        }
    }
    if (symbols)
        backtrace_syminfo(symbols, address, note_symbol, ignore_error, frame);
    watched->remembered[watched->remembered_count++ % REMEMBERED_FRAMES] = *frame;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *symbols) {
    int is_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    /* The frames above the interrupted one are the handler's. */
    if (watched->count == 0 && !is_interrupted)
        return _URC_NO_REASON;
    if (address == 0 || watched->count == MOST_FRAMES)
        return _URC_END_OF_STACK;
    address -= !is_interrupted;
    Frame *frame = &watched->frames[watched->count++];
    *frame = (Frame){0};
    Dl_info place;
    Dl_info own;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (!dladdr((void *)address, &place) || !dladdr(&watched, &own))
        return _URC_NO_REASON;
    g_strlcpy(frame->library, basename(place.dli_fname), sizeof frame->library);
    frame->offset = address - (uintptr_t)place.dli_fbase;
    frame->function = _Unwind_GetRegionStart(context) - (uintptr_t)place.dli_fbase;
    frame->is_ours = place.dli_fbase == own.dli_fbase;
    note_symbol(frame, 0, place.dli_sname, 0, 0);
    if (!place.dli_sname && !frame_is_of_the_system(frame->library))
        find_symbol(frame, address, symbols);
    return _URC_NO_REASON;
}

/* Whatever befalls the unwinder in a spoiled process, the process dies of its first signal. */
static void record_and_die(int number) {
    const unsigned patience = 3;
    if (!first_signal) {
        first_signal = number;
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = record_and_die}, NULL);
        alarm(patience);
        _Unwind_Backtrace(note_frame, backtrace_create_state(NULL, 0, ignore_error, NULL));
    }
    signal(first_signal, SIG_DFL);
    raise(first_signal);
}

void crash_watch(CrashRecord *record) {
    static const int fatal[] = {SIGSEGV, SIGABRT, SIGFPE, SIGBUS, SIGILL, SIGTRAP};
    static char spare_stack[1 << 18];
    watched = record;
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction former;
        if (sigaction(fatal[i], NULL, &former) == 0 && former.sa_handler == SIG_DFL)
            sigaction(fatal[i],
                      &(struct sigaction){.sa_handler = record_and_die,
                                          .sa_flags = SA_ONSTACK | SA_NODEFER},
                      NULL);
    }
}

/* Without its parameters and its template's arguments, in which the instances of one bug differ. */
static Phrase function_name(const char *symbol) {
    char *full = g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    Phrase name = {""};
    size_t length = 0;
    int depth = 0;
    for (const char *next = full ? full : symbol; *next && !(depth == 0 && strchr(".[", *next));
         next++) {
        depth += *next == '<' || *next == '(';
        if (depth == 0 && length + 1 < sizeof name.text)
            name.text[length++] = *next;
        depth -= depth > 0 && (*next == '>' || *next == ')');
    }
    free(full);
    return phrase("%s", g_strstrip(name.text));
}

static Phrase frame_text(const Frame *frame, uintptr_t offset) {
    return *frame->symbol    ? function_name(frame->symbol)
           : *frame->library ? phrase("%s+0x%" PRIxPTR, frame->library, offset)
                             : phrase("code that was made at run time");
}

static bool is_in_allocator(const Frame *frame) {
    return frame_is_of_the_system(frame->library) &&
           name_matches(frame->symbol, "*@(malloc|calloc|realloc|free|memalign|aligned_alloc)*");
}

void crash_take_trace(CrashRecord *record, Traceback *trace) {
    int told = 0;
    bool has_place = true;
    bool has_foreign_frames = false;
    *trace = (Traceback){0};
    for (Frame *frame = record->frames;
         frame < record->frames + CLAMP(record->count, 0, MOST_FRAMES); frame++) {
        frame->library[sizeof frame->library - 1] = frame->symbol[sizeof frame->symbol - 1] = '\0';
        text_clean(frame->library);
        text_clean(frame->symbol);
        if (frame->is_ours && has_foreign_frames)
            break;
        Phrase line = frame_text(frame, frame->offset);
        if (*frame->symbol)
            line = phrase("%.120s (%s+0x%" PRIxPTR ")", line.text, frame->library, frame->offset);
        if (strlen(trace->stack) + strlen(line.text) + 1 < sizeof trace->stack)
            g_strlcat(trace->stack, phrase("%.198s\n", line.text).text, sizeof trace->stack);
        has_place &= told > 0 || (*frame->library && !is_in_allocator(frame));
        if (frame_is_of_the_system(frame->library))
            continue;
        has_foreign_frames |= !frame->is_ours;
        /* One function may call the next from several places. */
        line = frame_text(frame, told == 0 ? frame->offset : frame->function);
        /* An abort passes through a frame of the library's own that all its assertions share. */
        int telling_frames = frame_is_of_the_system(record->frames[0].library) ? 3 : 2;
        if (has_place && told < telling_frames)
            g_strlcat(trace->place, phrase("%s%s", told > 0 ? " < " : "", line.text).text,
                      sizeof trace->place);
        told++;
    }
    record->count = 0;
}
