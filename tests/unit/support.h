/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fuzz/gen/generate.h"

/* Each runs one file's tests and returns how many failed. */
int test_graph(void);
int test_reference(void);
int test_simulator(void);
int test_engine(void);
int test_generator(void);
int test_motifs(void);
int test_operators(void);
int test_worker(void);
int test_steering(void);
int test_hangs(void);
int test_refusable(void);
int test_origins(void);
int test_rewrites(void);
int test_balls(void);
int test_streams(void);

/* Fails the test with the status's message unless `call` is true. */
#define assert_succeeds(call, status)                                                              \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s: %s", #call, (status).message);                                           \
    } while (0)

#define SHAPE(...) ((Shape){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

/* A float32 tensor of seeded values from -1 to 1. */
Tensor random_tensor(Arena *arena, Shape shape, uint64_t seed);

/* A case of opset 21 with one input and one run, and no node yet. The input is value 0. */
Case case_with_input(Arena *arena, Tensor input);

/* Adds a node that reads the last node's output, or the input, and then `constant` if it is given.
 * Its output becomes the graph's. */
Node *append_node(Case *subject, Arena *arena, OpKind op, const Tensor *constant);

/* Checks the case, and gives it a profile. */
void finish_case(Case *subject, Arena *arena);

/* The fewest nodes of a graph that has an operator, and only tensors as its inputs and outputs. */
int fewest_nodes_with(OpKind op);
