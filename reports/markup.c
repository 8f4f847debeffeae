#include "reports/markup.h"

#include <glib.h>
#include <stdarg.h>

#include "base/text.h"

/* XML cannot hold most control characters even as references, which is how GLib writes them. */
static void print_line(FILE *stream, char *line) {
    text_clean(line);
    for (const char *rest = line; *rest; rest++) {
        if (g_str_has_prefix(rest, "&#x") && strchr(rest, ';')) {
            fputc('?', stream);
            rest = strchr(rest, ';');
        } else {
            fputc(*rest, stream);
        }
    }
}

void markup(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    for (char *rest = text; rest;) {
        print_line(stream, strsep(&rest, "\n"));
        if (rest)
            fputc('\n', stream);
    }
}
