/* Results as they are printed. */
#pragma once

#include <stdio.h>

#include "reports/finding.h"

/* Prints formatted text with whatever came from a model made harmless. It cannot hold a newline. */
void print_clean(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints an object on one line, and frees it. */
void print_json_line(FILE *stream, json_t *object);

/* One case's line in `replay` and `check`. */
void result_print(FILE *stream, const char *path, const Judgement *judgement);

/* The same as JSON. The caller owns it. */
json_t *result_json(const char *path, const Judgement *judgement);

/* A finding, with the command that replays it. */
void finding_print(FILE *stream, const Finding *finding, const char *folder,
                   const TargetRecord *target);
