/* Evaluates an operator as the nodes that define it, so that its radius covers a runtime that runs
 * those, and any that fuses them. */
#pragma once

#include "reference/evaluate.h"

/* After a failure, every function does nothing and gives NO_VALUE. */
typedef struct {
    const Node *fused;
    Evaluation *outer;
    Evaluation inner; /* of a model of its own, at the newest opset; questions go to this one */
    Model model;
    Arena *arena;
    bool failed;
} Unfused;

/* Calls the `define` of the operator's row, which adds the nodes and names the outputs. */
bool evaluate_unfused(Evaluation *evaluation, const Node *node);

/* An input of the fused node, or NO_VALUE if it is left out. */
ValueId unfused_input(Unfused *unfused, size_t position);

/* Makes a value an output of the fused node, if that has one at the position. */
void unfused_output(Unfused *unfused, size_t position, ValueId id);

/* A value that the caller computed. */
ValueId unfused_value(Unfused *unfused, const BallTensor *value);

/* An int64 list. */
ValueId unfused_list(Unfused *unfused, const int64_t *integers, int count);

/* A scalar of the type of `like`, which a runtime may round to that type or not. */
ValueId unfused_scalar(Unfused *unfused, ValueId like, double value);

/* A node with one output. More can be added with unfused_add_output. */
Node unfused_draft(Unfused *unfused, OpKind op, const ValueId *inputs, size_t count);
ValueId unfused_add_output(Unfused *unfused, Node *node);

/* Gives a draft the fused node's attributes that its own operator has too. */
void unfused_inherit(const Unfused *unfused, Node *node);

/* Evaluates a draft, and gives its first output. */
ValueId unfused_emit(Unfused *unfused, Node node);

#define UNFUSED_DRAFT(unfused, op, ...)                                                            \
    unfused_draft(unfused, op, (const ValueId[]){__VA_ARGS__},                                     \
                  sizeof((const ValueId[]){__VA_ARGS__}) / sizeof(ValueId))
#define APPLY(unfused, op, ...) unfused_emit(unfused, UNFUSED_DRAFT(unfused, op, __VA_ARGS__))

/* The same with the inherited attributes. */
ValueId unfused_emit_inheriting(Unfused *unfused, Node node);
#define APPLY_INHERITING(unfused, op, ...)                                                         \
    unfused_emit_inheriting(unfused, UNFUSED_DRAFT(unfused, op, __VA_ARGS__))

/* The same with one INT. */
ValueId unfused_emit_with(Unfused *unfused, Node node, const char *name, int64_t value);

/* These pass NO_VALUE on. */
ValueId unfused_cast(Unfused *unfused, ValueId id, DType dtype);
ValueId unfused_reshape(Unfused *unfused, ValueId id, Shape shape);
ValueId unfused_transpose(Unfused *unfused, ValueId id, const int64_t *permutation, int rank);
ValueId unfused_slice(Unfused *unfused, ValueId id, int axis, int64_t first, int64_t length);

/* The sum of two values, or the first if the second is NO_VALUE. */
ValueId unfused_add(Unfused *unfused, ValueId id, ValueId optional);
