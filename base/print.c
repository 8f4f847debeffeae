#include "base/print.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void print_clean_list(FILE *stream, const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return;
    text_clean(text);
    fputs(text, stream);
    free(text);
}

void print_clean(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_clean_list(stream, format, arguments);
    va_end(arguments);
}

void print_clean_line(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_clean_list(stream, format, arguments);
    va_end(arguments);
    fputc('\n', stream);
}

void print_shell_word(FILE *stream, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@";
    if (word[strspn(word, plain)] == '\0') {
        fprintf(stream, " %s", word);
        return;
    }
    fputs(" '", stream);
    while (*word) {
        int length = (int)strcspn(word, "'");
        print_clean(stream, "%.*s%s", length, word, word[length] ? "'\\''" : "");
        word += length + (word[length] != '\0');
    }
    fputc('\'', stream);
}

FILE *capture_start(Capture *capture) {
    capture->stream = open_memstream(&capture->text, &capture->size);
    if (!capture->stream)
        out_of_memory();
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
