#pragma once

/* Defines `symbol` as the text of a file, so that a program that is copied alone still has it. */
#define EMBED_TEXT(symbol, path)                                                                   \
    extern const char symbol[] __attribute__((visibility("hidden")));                              \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n.popsection")
