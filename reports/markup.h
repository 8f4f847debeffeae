/* Writing HTML and XML, in which text stays text. */
#pragma once
#include "base/print.h"

/* As fprintf, with each argument escaped for an element or a quoted attribute. No text is NULL. */
void markup(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
