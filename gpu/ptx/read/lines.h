/* Follows a function's `.loc` directives, to name the line that a user would want to see. */
#pragma once

#include "gpu/ptx/code.h"
#include "gpu/ptx/read/lexer.h"

typedef struct {
    SourceLine line;      /* the innermost that is the user's, or else the innermost; or zero */
    SourceLine outermost; /* which that is inlined into */
    bool is_users;        /* and not in the toolkit's or the system's headers */
} Location;

typedef struct {
    Arena *arena;
    GHashTable *by_position;
    Location now;
    Site site; /* of `now`; 0 until it is asked for */
} Lines;

Lines lines_start(Arena *arena);

void lines_free(Lines *lines);

/* Reads what follows `.loc`. */
void lines_read(Lines *lines, Lexer *lexer, const Module *module);

/* Of the instruction that is being read. */
Site lines_site(Lines *lines, unsigned ptx_line);
