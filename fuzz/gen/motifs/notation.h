/* A motif's text, with its alternatives chosen, as a graph of terms. */
#pragma once

#include "fuzz/gen/operands.h"

enum { MOST_TERM_OUTPUTS = 4, MOST_TERM_OPERANDS = 8 };

typedef enum {
    TERM_CALL,    /* Add(x, y) */
    TERM_STEP,    /* ~Conv(x), left to the operator's own generator */
    TERM_NAME,    /* x */
    TERM_OMITTED, /* _ */
    TERM_TAKE,    /* take[2, 4] */
    TERM_NUMBER,  /* 0.5, or with a shape 0.5[last] */
    TERM_LIST,    /* [0, -1] */
    TERM_DATA,    /* weight[last] */
    TERM_TEXT,    /* the value of a string attribute, or a type */
} TermKind;

/* The ways in which one term may differ from its text. */
typedef enum {
    MISS_NONE,
    MISS_ORDER,
    MISS_SIBLING,
    MISS_ATTRIBUTE,
    MISS_DROPPED,
    MISS_ATYPICAL,
    MISS_VALUE,
    MISS_RANK,
    MISS_SHAPE,
    MISS_TYPE,
    MISS_INPUT,
    MISS_OTHER_VALUE,
    MISS_INTERPOSED,
    MISS_EXPOSED,
    MISS_SECOND_READER,
    MISS_COUNT,
} Miss;

typedef struct Term Term;
typedef LIST(Term *) Terms;

/* A part of a list: a number, a symbol, or a word about the shape of `source`. */
typedef struct {
    const char *word; /* NULL for a number; with a source, the number of an axis */
    int64_t number;
    Term *source;    /* NULL for the operand beside the list */
    bool multiplies; /* the part before it */
} Item;

struct Term {
    TermKind kind;
    OpKind op;
    Terms operands;
    Terms attributes;
    const char *attribute; /* the one whose value this is */
    const char *text;      /* of a TERM_TEXT; else the type that is asked for, or NULL */
    double number;
    LIST(Item) items;
    Role role;
    bool is_input;
    bool is_free; /* a new input for a TERM_TAKE may have any shape */

    Term *named;   /* what a TERM_NAME stands for, */
    size_t output; /* and which of its outputs */
    size_t outputs;
    Term *subject; /* the name x, where the term stands */

    Miss miss;
    Attribute *change; /* for MISS_ATTRIBUTE; drawn by the first node that shares it */

    bool built;
    ValueId values[MOST_TERM_OUTPUTS];
};

typedef struct {
    Terms statements;
    Terms terms;  /* all of them */
    Term *result; /* the name x, at the end */
} Pattern;

/* Chooses among a text's alternatives and parses the rest. Fails, as STATUS_INVALID, if the text is
 * malformed. */
bool pattern_read(const char *text, Tape *tape, Arena *arena, Pattern *pattern, Status *status);

/* Whether a term takes its type and its shape from the node that reads it. */
static inline bool term_is_literal(const Term *term) {
    return term->kind >= TERM_NUMBER;
}
