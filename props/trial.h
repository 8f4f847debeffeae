/* A case on trial, and what the properties share to speak of it. */
#pragma once

#include "graph/case.h"
#include "reference/evaluate.h"

/* A case with the reference's evaluation and the target's outputs for each run. */
typedef struct {
    const Case *subject;
    Evaluation *runs;
    const TensorList *outputs;
    Arena *arena;
} Trial;

/* A value of the graph as the target computed it: an output, or a value behind one that only
 * operators which move elements have touched since. */
typedef struct {
    size_t run;
    const Evaluation *evaluation;
    const char *name;
    size_t output;        /* the position of the graph output that shows it */
    const Node *producer; /* NULL for an input or an initializer */
    size_t position;      /* among the producer's outputs */
    const BallTensor *expected;
    Tensor actual;
} SeenValue;

typedef LIST(SeenValue) SeenValues;

typedef struct {
    const char *property;
    OpKind op;
    size_t run;
    char message[MESSAGE_BYTES - 32];
} Breach;

/* The reference's outputs, one list a run, with 0 for an undecided element. */
bool reference_outputs(const Case *subject, Arena *arena, TensorList **outputs, Status *status);

/* Evaluates every run. Returns NULL on failure. */
Evaluation *reference_runs(const Case *subject, ReferenceOptions options, Arena *arena,
                           Status *status);

/* The values of evaluated runs' outputs, likewise. */
TensorList *evaluated_outputs(const Case *subject, const Evaluation *runs, Arena *arena);

/* Whether one run's outputs have the reference's types and shapes, and lie within its radii. */
bool outputs_agree(const Evaluation *evaluation, const TensorList *outputs);

/* The same for one tensor. */
bool tensor_agrees(const BallTensor *expected, const Tensor *actual);

/* Whether each input of a node is the graph's input or an initializer, so that no other node can be
 * to blame for its result. */
bool operands_are_given(const Trial *trial, const Node *node);

/* Whether an element is worth holding against its operator's inputs: the reference leaves it open,
 * or finds it wrong and only that operator can be to blame. */
bool is_suspect(const Trial *trial, const SeenValue *seen, int64_t element);

/* Sets a breach's message. */
void breach_set(Breach *breach, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define BREACH(breach, ...) (breach_set(breach, __VA_ARGS__), false)

/* Writes "Y[1,3] is 146.4". */
Phrase actual_text(const SeenValue *seen, int64_t element);

/* Writes "6 ± 0". */
Phrase expected_text(const SeenValue *seen, int64_t element);

/* Whether the value is the first output of an operator. */
static inline bool is_result_of(const SeenValue *seen, OpKind op) {
    return seen->producer && seen->producer->op == op && seen->position == 0;
}
