/* A square in a draft, with the terms or the factors behind each element, so that a test can put
 * them together in float32 as a runtime that rewrote the graph would. */
#pragma once

#include "tests/unit/moves.h"

enum { MOST_PARTS = 8 };

typedef float Draw(uint64_t *random);

/* Fractions, small integers and values that nearly cancel, none far from 1 in size. */
float draw_ordinary(uint64_t *random);

/* Also zeros, infinities, and sizes whose products overflow or underflow. */
float draw_factor(uint64_t *random);

typedef struct {
    ValueId value;
    bool is_scalar;
    float numbers[ELEMENTS];
} Operand;

/* A square, or now and then a scalar. It is a constant if it must be, and else by chance. */
Operand operand_new(Draft *draft, Draw *draw, bool must_be_constant);

/* A square that is an input of the graph. */
Operand operand_input(Draft *draft, Draw *draw);

typedef struct {
    Draft *draft;
    ValueId value;
    int count;
    float parts[ELEMENTS][MOST_PARTS];
    float padding[MOST_PARTS]; /* the parts of a 0 that a move puts in */
    bool divides[MOST_PARTS];
} Chain;

/* A chain of one part. */
Chain chain_start(Draft *draft, Draw *draw);

/* A chain of the terms of one operator that sums. */
Chain chain_of_terms(Draft *draft);

/* A chain of the factors of one operator that multiplies. */
Chain chain_of_factors(Draft *draft);

/* Applies random moves. */
void chain_move(Chain *chain);

/* Moves the chain, and adds or subtracts one more term. */
void chain_add(Chain *chain, const Operand *term);

/* Moves the chain, and multiplies or divides it by one more factor. */
void chain_multiply(Chain *chain, const Operand *factor, bool divides);

/* Moves a chain of terms and scales it, with the scale folded into each term. */
void chain_fold(Chain *chain, const Operand *scale, bool divides);

/* An element's terms, summed in a random order. */
float chain_sum(const Chain *chain, int element);

/* An element's factors, multiplied in a random order, perhaps with subnormals flushed. */
float chain_product(const Chain *chain, int element);
