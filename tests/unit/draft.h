/* A model that a test writes node by node, from seeded choices. */
#pragma once

#include "reference/evaluate.h"
#include "tests/unit/support.h"

typedef struct {
    Arena *arena;
    uint64_t random;
    Model model;
    TensorList inputs;
} Draft;

/* A number from 0 to below `bound`. */
int random_below(uint64_t *random, int bound);

/* A number from -1 to 1. */
double random_signed(uint64_t *random);

/* How many seeds a property test tries: `usual`, times OPSIEVE_MORE_SEEDS if that is set. */
int seed_count(int usual);

/* A model with nothing in it yet. */
Draft draft_new(Arena *arena, uint64_t seed);

/* A value that nothing defines yet. */
ValueId draft_value(Draft *draft, DType dtype);

/* An initializer, or else an input of the graph. */
ValueId draft_source(Draft *draft, Tensor tensor, bool is_constant);

/* The same from a list of numbers. */
ValueId draft_numbers(Draft *draft, DType dtype, Shape shape, const float *numbers,
                      bool is_constant);

/* A constant that holds one number throughout. */
ValueId draft_filled(Draft *draft, DType dtype, Shape shape, double number);

/* Adds a node, and returns its output. */
ValueId draft_node(Draft *draft, OpKind op, const ValueId *inputs, size_t count);

#define NODE(draft, op, ...)                                                                       \
    draft_node(draft, op, (ValueId[]){__VA_ARGS__},                                                \
               sizeof((ValueId[]){__VA_ARGS__}) / sizeof(ValueId))

/* A constant list of int64. */
#define INTEGERS(draft, ...)                                                                       \
    draft_source(draft,                                                                            \
                 tensor_of_integers((draft)->arena, (int64_t[]){__VA_ARGS__},                      \
                                    sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)),           \
                 true)

/* Adds a Reshape. */
ValueId draft_reshape(Draft *draft, ValueId value, Shape shape);

/* The node that was added last. */
Node *draft_last(const Draft *draft);

/* These give that node an attribute. */
void draft_int(Draft *draft, const char *name, int64_t value);
void draft_text(Draft *draft, const char *name, const char *value);

/* Checks the model, and starts an evaluation in which a test may replace the sources' balls. */
Evaluation draft_start(Draft *draft, ReferenceOptions options);

/* Evaluates every node, and returns one value. */
BallTensor draft_finish(Draft *draft, Evaluation *evaluation, ValueId result);

/* Both of the above. */
BallTensor draft_evaluate(Draft *draft, ReferenceOptions options, ValueId result);
