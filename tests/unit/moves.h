/* Each way in which an operator only moves data, applied to a square matrix. */
#pragma once

#include "tests/unit/draft.h"

enum { SIDE = 8, ELEMENTS = SIDE * SIDE };
#define SQUARE SHAPE(SIDE, SIDE)

/* As the source of an element, a 0 that the move put in. */
enum { PADDING = -1 };

typedef struct Mover Mover;

typedef struct {
    OpKind op;
    ValueId (*build)(Mover *mover); /* gives ELEMENTS elements, in any shape */
} Move;

extern const Move MOVES[];
extern const int MOVE_COUNT;

/* Moves a square to a square. Tells which element each of the result's was. */
ValueId move_apply(const Move *move, Draft *draft, ValueId square, DType dtype,
                   int sources[ELEMENTS]);

/* The same with up to two random moves. */
ValueId move_at_random(Draft *draft, ValueId square, DType dtype, int sources[ELEMENTS]);
