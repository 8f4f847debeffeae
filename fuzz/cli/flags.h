/* Each flag, with the commands that take it and how its value is read. */
#pragma once
#include "fuzz/cli/options.h"

typedef bool (*FlagReader)(Options *options, const char *value, Status *status);

/* What a flag takes in further words, as Polygraphy's flags do. */
typedef enum { MORE_NONE, MORE_LISTS, MORE_FILES } MoreWords;

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a switch */
    unsigned commands;
    const char *help;
    FlagReader read;
    size_t switch_offset; /* of a switch's bool in Options */
    MoreWords more;
} Flag;

/* The flag of a command that a word names, up to any "=". NULL if there is none. */
const Flag *flag_find(const char *word, CommandBit command);

/* Prints the flags that a command takes. */
void flags_print_help(FILE *stream, CommandBit command);
