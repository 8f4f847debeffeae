/* Why a call failed. Library functions return false and fill a Status; they never print. */
#pragma once

#include <stdbool.h>

typedef enum {
    STATUS_OK,
    STATUS_INVALID,     /* the input is broken, or past a limit */
    STATUS_UNSUPPORTED, /* valid, but not implemented */
    STATUS_UNDECIDED,   /* the specification leaves a shape or a branch open */
    STATUS_IO,
    STATUS_MISSING,  /* the target is not on this machine or in this build */
    STATUS_REJECTED, /* the target failed on a valid case */
    STATUS_WRONG,    /* the target's result is not that of a reference which it brought itself */
    STATUS_UNSAFE,
    STATUS_CRASH,
    STATUS_TIMEOUT,
    STATUS_CODES,
} StatusCode;

enum { MESSAGE_BYTES = 1024, SITE_BYTES = 96 };

/* Where a target broke, as far as it tells. Any part may be empty. */
typedef struct {
    /* In words that one bug keeps from case to case: the top frames of a crash, the source line of
     * an illegal access, or the wording of a refusal. */
    char place[256];
    char gist[160];   /* of a refusal: its last sentences, as they came */
    char op[64];      /* of a refusal: the operator that it names as the one at work */
    bool is_of_onnx;  /* of a refusal: ONNX's own checker or shape inference made it */
    char stack[1536]; /* of a crash or an exception: a frame a line, the innermost first */
} Traceback;

typedef struct {
    StatusCode code;
    char message[MESSAGE_BYTES]; /* one line of clean UTF-8 */
    char site[SITE_BYTES];       /* what tells one crash from another; may be empty */
    Traceback trace;
} Status;

/* Whether a frame of a stack, or a library's name, is of the C or C++ runtime. */
bool frame_is_of_the_system(const char *frame);

/* Sets the code and the message, and clears the rest. */
void status_set(Status *status, StatusCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " before the message. */
void status_prefix(Status *status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define OUT_OF_MEMORY_TEXT                                                                         \
    "out of memory; give the process more, or set --memory to what it has, so that larger cases "  \
    "are refused"

#define MEMORY_LIMIT_SITE "the memory limit"

/* Whether a STATUS_INVALID says only that, and nothing against the input itself. */
bool status_is_past_memory_limit(const Status *status);

/* Both are false, for use as `return FAIL(...)`. */
#define FAIL(status, code, ...) (status_set(status, code, __VA_ARGS__), false)
#define FAIL_IN(status, ...) (status_prefix(status, __VA_ARGS__), false)
