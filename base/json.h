/* JSON files, on Jansson. */
#pragma once

#include <jansson.h>

#include "base/files.h"

/* Parses JSON in UTF-8, with or without a byte order mark. The caller owns the result. */
json_t *json_parse(Bytes bytes, Status *status);

/* Writes an indented file. */
bool json_write_file(const char *path, const json_t *root, Status *status);

/* A JSON string of any text, cleaned as text_clean does. */
json_t *json_text(const char *text);

/* A string of bytes in base64. The caller owns it. */
json_t *json_base64(Bytes bytes);

/* Prints an object on one line, and frees it. */
void json_print_line(FILE *stream, json_t *object);
