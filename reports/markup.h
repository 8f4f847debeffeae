/* Writing HTML and XML, in which text stays text. */
#pragma once
#include <stdio.h>

#include "base/files.h"

/* As fprintf, with each %s escaped for an element or a quoted attribute, and NULL as nothing. It
 * takes %s, %d, %f and %g, and %u of 64 bits. */
void markup(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Text that is printed into memory. It must not move between its start and its end. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Capture;

/* Returns the stream to print to. Aborts if the system has no memory, as an arena does. */
FILE *capture_start(Capture *capture);

/* Ends a capture, and returns its text. */
const char *capture_end(Capture *capture, Arena *arena);

/* Ends a capture, and writes its text to a file, whole or not at all. */
bool capture_write(Capture *capture, const char *path, Status *status);
