/* Arithmetic on single balls, each result with the rounding of one operator. */
#pragma once

#include "reference/ball.h"

/* A decided ball, with its place in a chain of sums and scalings. */
typedef struct {
    Ball ball;
    double magnitude;
    double roundings;
} Term;

/* Sets the result's magnitude too. */
typedef Ball (*TermOperation)(Term left, Term right, const Format *format, double *magnitude);

Ball terms_add(Term left, Term right, const Format *format, double *magnitude);
Ball terms_subtract(Term left, Term right, const Format *format, double *magnitude);
Ball terms_multiply(Term left, Term right, const Format *format, double *magnitude);
Ball terms_divide(Term left, Term right, const Format *format, double *magnitude);

/* The same for any balls, outside a chain. */
Ball ball_add(Ball x, Ball y, const Format *format);
Ball ball_multiply(Ball x, Ball y, const Format *format);
Ball ball_divide(Ball x, Ball y, const Format *format);

/* x to the power y. */
Ball ball_power(Ball x, Ball y, const Format *format);

/* The root of a value that no rounding can make negative, such as a sum of squares. */
Ball ball_root(Ball x, int64_t order, const Format *format);
