/* Results as they are printed. */
#pragma once
#include "reports/stored/finding.h"

/* What `replay` or `check` says of one case. Plain data. */
typedef struct {
    Judgement judgement; /* without its tensors and its witness */
    Explanation explanation;
    Repeats repeats; /* zero unless a target failed */
    Phrase runner;   /* among those of a file of Polygraphy's; else empty */
} Result;

/* Forgets what the judgement points to, before its arena goes. */
void result_drop_tensors(Result *result);

/* Prints formatted text with whatever came from a model made harmless. It cannot hold a newline. */
void print_clean(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints a space and a word, quoted for the shell if it needs that. */
void print_shell_word(FILE *stream, const char *word);

/* Prints the flags that choose a target as it was, each after a space. */
void print_target_flags(FILE *stream, const TargetRecord *target);

/* Writes "ort 1.26.0"; our own targets have no version of their own. */
Phrase target_title(const TargetRecord *target);

/* Prints an object on one line, and frees it. */
void print_json_line(FILE *stream, json_t *object);

/* One case's lines in `replay` and `check`. */
void result_print(FILE *stream, const char *path, const Result *result);

/* The same as JSON. The caller owns it. */
json_t *result_json(const char *path, const Result *result);

/* A finding, with the command that replays it. */
void finding_print(FILE *stream, const Finding *finding, const char *folder,
                   const TargetRecord *target);

/* The same, from its entry in a summary. */
void finding_print_entry(FILE *stream, const json_t *entry, const char *folder);

/* Only the command, with no line end. */
void finding_print_command(FILE *stream, const json_t *entry, const char *folder);
