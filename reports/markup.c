#include "reports/markup.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Line ends are kept. XML has no way to write U+FFFE and U+FFFF. */
static void print_escaped(FILE *stream, const char *text) {
    Arena arena = {0};
    char *clean = arena_format(&arena, "%s", text);
    text_clean(clean);
    for (size_t at = 0; clean[at]; at++) {
        if (text[at] == '\n') {
            fputc('\n', stream);
        } else if (strchr("&<>\"'", clean[at])) {
            fputs(clean[at] == '&'   ? "&amp;"
                  : clean[at] == '<' ? "&lt;"
                  : clean[at] == '>' ? "&gt;"
                  : clean[at] == '"' ? "&quot;"
                                     : "&#39;",
                  stream);
        } else if (strncmp(clean + at, "\xef\xbf\xbe", 3) == 0 ||
                   strncmp(clean + at, "\xef\xbf\xbf", 3) == 0) {
            fputc('?', stream);
            at += 2;
        } else {
            fputc(clean[at], stream);
        }
    }
    arena_free(&arena);
}

void markup(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%'));) {
        fwrite(format, 1, (size_t)(percent - format), stream);
        const char *kind = percent + 1 + strcspn(percent + 1, "%sdufg");
        Phrase conversion = phrase("%.*s", (int)(kind - percent + 1), percent);
        if (*kind == 's') {
            const char *text = va_arg(arguments, const char *);
            print_escaped(stream, text ? text : "");
        } else if (*kind == 'd') {
            int number = va_arg(arguments, int);
            fprintf(stream, conversion.text, number);
        } else if (*kind == 'u') {
            uint64_t count = va_arg(arguments, uint64_t);
            fprintf(stream, conversion.text, count);
        } else if (*kind == '%') {
            fputc('%', stream);
        } else {
            double real = va_arg(arguments, double);
            fprintf(stream, conversion.text, real);
        }
        format = kind + 1;
    }
    fputs(format, stream);
    va_end(arguments);
}

FILE *capture_start(Capture *capture) {
    capture->stream = open_memstream(&capture->text, &capture->size);
    if (!capture->stream)
        abort();
    return capture->stream;
}

const char *capture_end(Capture *capture, Arena *arena) {
    fclose(capture->stream);
    const char *text = arena_format(arena, "%s", capture->text);
    free(capture->text);
    return text;
}

bool capture_write(Capture *capture, const char *path, Status *status) {
    fclose(capture->stream);
    bool written = file_write(path, (Bytes){(uint8_t *)capture->text, capture->size}, status);
    free(capture->text);
    return written;
}
