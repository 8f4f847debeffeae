#include "fuzz/targets/refusal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <xxhash.h>

#include "graph/arena.h"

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
    /* ONNX Runtime, of an opset and of Resize. */
    "under development",
    "can be set to 1 when",
    /* OpenVINO's ONNX reader. */
    "no conversion rule",
};

/* Words with a digit or an underscore, and quoted text, may be a model's own. */
static uint64_t hash_wording(const char *message) {
    const size_t shortest_word = 3;
    const int most_words = 40;
    uint64_t hash = 0;
    for (int words = 0; *message && words < most_words;) {
        const char *closing = strchr("'\"", *message) ? strchr(message + 1, *message) : NULL;
        if (closing) {
            message = closing + 1;
            continue;
        }
        size_t letters = 0;
        size_t length = 0;
        for (; isalnum((unsigned char)message[length]) || message[length] == '_'; length++)
            letters += isalpha((unsigned char)message[length]) != 0;
        if (letters == length && length >= shortest_word) {
            hash = XXH3_64bits_withSeed(message, length, hash);
            words++;
        }
        message += length > 0 ? length : 1;
    }
    return hash;
}

/* One line, without the folders of the machine that built the runtime. */
static void shorten(const char *message, char *line, size_t size) {
    const char *blanks = " \t\r\n";
    size_t used = 0;
    line[0] = '\0';
    while (*(message += strspn(message, blanks)) && used < size) {
        const char *end = message + strcspn(message, blanks);
        const char *slash = memrchr(message, '/', (size_t)(end - message));
        const char *extension = slash ? memchr(slash, '.', (size_t)(end - slash)) : NULL;
        if (extension && (extension[1] == 'c' || extension[1] == 'h'))
            message = slash + 1;
        used += (size_t)snprintf(line + used, size - used, "%s%.*s", used > 0 ? " " : "",
                                 (int)(end - message), message);
        message = end;
    }
}

void rejection_set(Status *status, const char *message) {
    char line[MESSAGE_BYTES];
    shorten(message, line, sizeof line);
    status_set(status, STATUS_REJECTED, "%s", line);
    snprintf(status->site, sizeof status->site, "%016" PRIx64, hash_wording(line));
}

void refusal_set(Status *status, const char *message) {
    rejection_set(status, message);
    for (size_t i = 0; i < COUNT_OF(admissions); i++)
        if (strcasestr(message, admissions[i]))
            status->code = STATUS_UNSUPPORTED;
}

Phrase process_outcome_text(int outcome) {
    if (WIFSIGNALED(outcome))
        return phrase("died of signal %d (%s)", WTERMSIG(outcome), strsignal(WTERMSIG(outcome)));
    return phrase("exited with status %d", WEXITSTATUS(outcome));
}
