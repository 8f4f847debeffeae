#include "fuzz/targets/refusal.h"

#include <ctype.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <xxhash.h>

#include "graph/ops.h"

static const char *const admissions[] = {
    "not implemented",
    "not_implemented",
    "unimplemented",
    "not supported",
    "unsupported",
    "not support",
    "n't support",
    "only support",
    "supports only",
    "is supported",
    "are supported",
    "not yet supported",
    "not currently supported",
    /* ONNX Runtime, of an opset, a type and Resize. */
    "under development",
    "registered or supported",
    "can be set to 1 when",
    /* OpenVINO's ONNX reader. */
    "no conversion rule",
    "element type must be",
};

/* How CUDA's runtime words the errors after which every call of the process fails. Polygraphy gives
 * only their numbers. */
static const char *const gpu_faults[] = {
    "illegal memory access was encountered",
    "misaligned address",
    "illegal instruction was encountered",
    "device-side assert triggered",
    "unspecified launch failure",
    "hardware stack error",
    "invalid program counter",
    "not supported on global/shared address space",
    "CUDA Error: 700.",
    "CUDA Error: 710.",
    "CUDA Error: 714.",
    "CUDA Error: 715.",
    "CUDA Error: 716.",
    "CUDA Error: 717.",
    "CUDA Error: 718.",
    "CUDA Error: 719.",
};

/* Whether a word names a place in C or C++ source, such as "core.cpp:105". */
static bool is_source_place(const char *word, size_t length) {
    const char *colon = memchr(word, ':', length);
    const char *dot = colon ? memrchr(word, '.', (size_t)(colon - word)) : NULL;
    return dot && (dot[1] == 'c' || dot[1] == 'h') && isdigit((unsigned char)colon[1]);
}

/* One line, without the folders of the machine that built the runtime, or its C++ signatures.
 * Returns where the innermost cause begins: runtimes put what they were doing in front of it. */
static const char *shorten(const char *message, char *line, size_t size) {
    const char *blanks = " \t\r\n";
    const char *cause = line;
    size_t used = 0;
    line[0] = '\0';
    for (const char *end; *(message += strspn(message, blanks)) && used + 1 < size; message = end) {
        end = message + strcspn(message, blanks);
        const char *slash = memrchr(message, '/', (size_t)(end - message));
        bool is_place =
            is_source_place(slash ? slash : message, (size_t)(end - (slash ? slash : message)));
        if (is_place && slash)
            message = slash + 1;
        if (memmem(message, (size_t)(end - message), "onnxruntime::", strlen("onnxruntime::")) ||
            memmem(message, (size_t)(end - message), "std::", strlen("std::")))
            continue;
        if (is_place || strncmp(message, "Message:", strlen("Message:")) == 0)
            cause = line + used;
        used += (size_t)snprintf(line + used, size - used, "%s%.*s", used > 0 ? " " : "",
                                 (int)(end - message), message);
    }
    return cause;
}

/* Words with a digit or an underscore, and what is quoted or in brackets, may be a model's own. */
static uint64_t hash_wording(const char *message) {
    const char *opening = "'\"([{";
    const size_t shortest_word = 3;
    const int most_words = 10;
    uint64_t hash = 0;
    for (int words = 0; *message && words < most_words;) {
        const char *bracket = strchr(opening, *message);
        const char *closing = bracket ? strchr(message + 1, "'\")]}"[bracket - opening]) : NULL;
        size_t letters = 0;
        size_t length = 0;
        for (; isalnum((unsigned char)message[length]) || message[length] == '_'; length++)
            letters += isalpha((unsigned char)message[length]) != 0;
        if ((letters == length || message[length] == '.') && length >= shortest_word) {
            hash = XXH3_64bits_withSeed(message, length, hash);
            words++;
        }
        message = closing ? closing + 1 : message + (length > 0 ? length : 1);
    }
    return hash;
}

static bool is_of_a_signature(const char *word) {
    static const char *const keywords[] = {"const",  "void",    "bool",   "int",      "long",
                                           "static", "virtual", "double", "unsigned", "float"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(word, keywords[i]) == 0)
            return true;
    return false;
}

/* Past the quotation, or the brackets with all in them, that `text` starts with. */
static const char *skip_enclosed(const char *text) {
    if (*text == '"' || *text == '\'')
        return strchr(text + 1, *text) ? strchr(text + 1, *text) + 1 : text + 1;
    int depth = 0;
    do
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    while (*++text && depth > 0);
    return text;
}

/* The words that the runtime's source has, without what it filled in: names, numbers and types.
 * Unlike the hash, which ids are made of, this is free to improve. */
static void write_wording(const char *message, char *wording, size_t size) {
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789.";
    wording[0] = '\0';
    for (const char *next = message; *next;) {
        size_t length = strspn(next, letters);
        bool encloses = strchr("([{\"", *next) ||
                        (*next == '\'' && (next == message || !isalpha((unsigned char)next[-1])));
        Phrase word = phrase("%.*s", (int)(length - (length > 0 && next[length - 1] == '.')), next);
        bool is_filled_in = strpbrk(word.text, "0123456789") || op_named(word.text) != OP_UNKNOWN ||
                            dtype_named(word.text) != DTYPE_NONE;
        if (*word.text && !is_filled_in && !is_of_a_signature(word.text))
            g_strlcat(wording, phrase("%s%s", *wording ? " " : "", word.text).text, size);
        next = encloses ? skip_enclosed(next) : next + MAX(length, 1);
    }
}

/* A failed check is followed by its reason, if it has one. */
static void write_gist(const char *cause, Traceback *trace) {
    static const char *const leads[] = {"Message: ", "was false. ", ", Error ", "' failed at "};
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (g_strrstr(cause, leads[i]))
            cause = g_strrstr(cause, leads[i]) + strlen(leads[i]);
    g_strlcpy(trace->gist,
              g_strrstr(cause, "] ") && g_str_has_suffix(cause, "was false.")
                  ? g_strrstr(cause, "] ") + 2
                  : cause + strspn(cause, " "),
              sizeof trace->gist);
    text_clean(trace->gist);
}

static void note_operator(const char *message, Traceback *trace) {
    static const char *const leads[] = {"while running ", " Op ("};
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (g_strrstr(message, leads[i]))
            sscanf(g_strrstr(message, leads[i]) + strlen(leads[i]), "%63[A-Za-z0-9]", trace->op);
}

/* ONNX's inference puts the nodes that hold a subgraph in front of what went wrong in it. */
static const char *within_subgraph(const char *message) {
    const char lead[] = "Graph attribute inferencing failed: ";
    return g_strrstr(message, lead) ? g_strrstr(message, lead) + strlen(lead) : message;
}

void rejection_set(Status *status, const char *message) {
    /* OpenVINO lists each node that it could not convert. The later ones follow from the first. */
    const char detail[] = "with a message:";
    char first[8 * MESSAGE_BYTES];
    char line[8 * MESSAGE_BYTES];
    if (strstr(message, detail)) {
        message = strstr(message, detail) + strlen(detail);
        const char *end =
            strstr(message, "\n-- ") ? strstr(message, "\n-- ") : strchr(message, '\0');
        const char *summary =
            memmem(message, (size_t)(end - message), "Summary:", strlen("Summary:"));
        snprintf(first, sizeof first, "%.*s", (int)((summary ? summary : end) - message), message);
        message = first;
    }
    const char *cause = shorten(message, line, sizeof line);
    status_set(status, STATUS_REJECTED, "%s", line);
    bool is_from_cuda = strcasestr(message, "CUDA");
    for (size_t i = 0; is_from_cuda && i < COUNT_OF(gpu_faults); i++)
        if (strstr(message, gpu_faults[i]))
            status->code = STATUS_UNSAFE;
    snprintf(status->site, sizeof status->site, "%016" PRIx64, hash_wording(cause));
    write_wording(within_subgraph(cause), status->trace.place, sizeof status->trace.place);
    write_gist(within_subgraph(cause), &status->trace);
    note_operator(within_subgraph(message), &status->trace);
    status->trace.is_of_onnx =
        strstr(within_subgraph(message), "InferenceError]") || strstr(message, "Node with schema(");
}

void refusal_set(Status *status, const char *message) {
    rejection_set(status, message);
    for (size_t i = 0; status->code == STATUS_REJECTED && i < COUNT_OF(admissions); i++)
        if (strcasestr(message, admissions[i]))
            status->code = STATUS_UNSUPPORTED;
}

Phrase process_outcome_text(int outcome) {
    if (WIFSIGNALED(outcome))
        return phrase("died of signal %d (%s)", WTERMSIG(outcome), strsignal(WTERMSIG(outcome)));
    return phrase("exited with status %d", WEXITSTATUS(outcome));
}
