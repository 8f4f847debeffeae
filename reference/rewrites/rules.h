/* The sound rewrites: the ways in which a runtime may fold, factor, reorder and fuse operators, and
 * what each may add to a radius. An operator computes its ball as the model is written, describes
 * that operation, and has the rules widen the ball. docs/oracle.md lists them. */
#pragma once

#include "reference/product.h"

typedef enum {
    RULE_REORDER_SUM,
    RULE_FOLD_SCALE,
    RULE_FOLD_NORMALIZATION,
    RULE_FACTOR_SCALE,
    RULE_SCALE_BEFORE_CLAMP,
    RULE_MOVE_INFINITE_SCALE,
    RULE_REORDER_PRODUCT,
    RULE_MERGE_QUANTIZERS,
    RULE_COUNT
} Rule;

typedef unsigned RuleSet;

#define RULE_BIT(rule) ((RuleSet)1 << (rule))

typedef enum {
    OPERATION_ADD, /* or subtract */
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_PRODUCT,             /* of any factors, with partial results in the tensor's type */
    OPERATION_ACCUMULATED_PRODUCT, /* the same in the type of the arithmetic */
    OPERATION_DOT,                 /* a sum of products of two operands' elements */
    OPERATION_NORMALIZE,           /* left * right + shift, where only `left` is a tensor */
    OPERATION_DEQUANTIZE,          /* `left` holds the levels, and `right` the scale */
} OperationKind;

typedef struct {
    const BallTensor *tensor;
    int64_t element;
    Ball ball;
} Argument;

/* One operation on floats. The operator sets the first part for a node, and the rest for each
 * element, as far as its kind has them. */
typedef struct {
    OperationKind kind;
    const Format *format;
    Argument left;
    Argument right;
    RuleSet rules; /* those that operation_match found */

    double shift;    /* the size of what a normalization adds */
    double error;    /* and the relative error of its own arithmetic */
    Product product; /* of a multiplication, a division or a product */
} Operation;

/* The rule's name, such as "reorder a product". */
const char *rule_name(Rule rule);

/* Finds the rules, other than `left_out`, that fit an operation's kind and its operands' origins.
 */
void operation_match(Operation *operation, RuleSet left_out);

/* Widens the ball that an operation gives as written, to hold what it gives under each of its
 * rules. */
Ball operation_widen(const Operation *operation, Ball written);

/* Points an operand at one element of its tensor. */
static inline void argument_seek(Argument *operand, int64_t element) {
    operand->element = element;
    operand->ball = operand->tensor->balls[element];
}

/* The size of the terms behind an operand: its own, unless it comes from a sum. */
static inline double argument_terms(const Argument *operand) {
    return greater(origin_size(&operand->tensor->origin, FROM_SUM, operand->element),
                   fabs(operand->ball.value));
}

/* The size of the terms behind the result of arithmetic or of a normalization. */
double operation_terms(const Operation *operation);
