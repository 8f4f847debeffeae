/* Printing text that came from outside, and printing into memory. */
#pragma once
#include <stdio.h>

#include "base/files.h"

/* Prints formatted text with whatever came from a model made harmless. It cannot hold a newline. */
void print_clean(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same, and then a newline. */
void print_clean_line(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints a space and a word, quoted for the shell if it needs that. */
void print_shell_word(FILE *stream, const char *word);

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
