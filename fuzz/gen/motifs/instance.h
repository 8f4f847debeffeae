/* One motif while its nodes are added to a case. */
#pragma once

#include "fuzz/gen/motifs/notation.h"
#include "graph/ops.h"

/* How the extents of a new input relate. A near miss in an axis or a shape often broadcasts only
 * where they are equal, or 1. */
typedef enum { EXTENTS_FREE, EXTENTS_EQUAL, EXTENTS_WITH_ONES } ExtentStyle;

enum { SYMBOLS = 128 };

typedef struct {
    Builder *builder;
    DType dtype; /* of the first input */
    DType byte_dtype;
    ExtentStyle style;
    int64_t common_size;      /* for EXTENTS_EQUAL */
    int axis_from_end;        /* what the word `axis` means, from 1 */
    LaneShape shuffle;        /* the permutation that `shuffle` means, once it is drawn */
    Extent *symbols[SYMBOLS]; /* by letter */
} Instance;

/* Where a literal stands. */
typedef struct {
    LaneShape beside; /* the shape of the operand that it goes with */
    DType dtype;
    DTypeSet other_dtypes; /* that could stand there without a change to the other operands */
    const char *name;      /* of the operand or the attribute */
    bool steers_shape;
    bool takes_any_rank; /* else a scalar must stay one, though runtimes may take more */

} Place;

/* A literal, worked out for its place. */
typedef struct {
    DType dtype;
    LaneShape items; /* a list's elements, or the shape of anything else */
    double number;
    bool last_differs; /* from the number that fills the rest */
    bool is_input;
} Literal;

/* Adds the nodes of a motif's text, with `misses` of its terms changed. Returns its result, or
 * NO_VALUE having changed nothing. */
ValueId motif_add(Builder *builder, const char *text, int misses);

/* literals.c */

/* The newest value if it suits, so that motifs follow other nodes and each other; else an input. */
ValueId instance_take(Instance *instance, const Term *term);

/* Makes a literal a constant or an input. */
ValueId instance_literal(Instance *instance, const Term *term, const Place *place);

/* Makes a literal an attribute of a node. Fails the step if `spec` is NULL. */
void instance_attribute(Instance *instance, Node *node, const AttributeSpec *spec, const Term *term,
                        Place place);

/* words.c */

/* Works out a term's list. Fails the step if a word does not fit the shape that it is about. */
LaneShape instance_list(Instance *instance, const Term *term, const LaneShape *beside);

/* An extent for a new input, in the instance's style. */
Extent instance_extent(Instance *instance, int64_t room, bool may_vary);

/* The types that a word stands for; none for an unknown word. */
DTypeSet instance_dtypes(const Instance *instance, const char *word);

/* near_miss.c */

/* Chooses a term and a way for it to differ. */
void miss_choose(Builder *builder, const Pattern *pattern);

/* Applies a term's miss, if it is one of a literal. */
void miss_literal(Builder *builder, const Term *term, const Place *place, Literal *literal);

/* Gives a node another value for one of its operator's attributes. */
void miss_attribute(Builder *builder, const Term *term, Node *node);

/* Applies a term's miss, if it concerns who reads its value. Returns what its reader then gets. */
ValueId miss_reading(Builder *builder, const Term *term, ValueId id);

/* Whether an operand or an attribute of that name holds axes. */
bool names_axes(const char *name);

/* The value of a name that was built. */
static inline ValueId name_value(const Term *name) {
    return name->named->values[name->output];
}
