/* Giving a draft its attributes. One that the model's opset lacks is left out, and a default is
 * written out only now and then. */
#pragma once

#include "fuzz/gen/operands.h"
#include "graph/ops.h"

/* Whether the operator has an attribute at the model's opset, and the target takes it. */
bool has_attribute(const Builder *builder, const Node *node, const char *name);

/* Sets an INT whose default is `usual`. */
void set_int(Builder *builder, Node *node, const char *name, int64_t value, int64_t usual);

/* Sets INTS whose default is `usual` throughout. */
void set_ints(Builder *builder, Node *node, const char *name, const int64_t *values, int count,
              int64_t usual);

/* Sets a STRING to one of its schema's choices. */
void set_choice(Builder *builder, Node *node, const char *name, int choice);

/* Sets "axis", whose default is `usual`. */
void set_axis(Builder *builder, Node *node, int axis, int rank, int usual);

/* Sets a flag that is 0 by default, `percent` times in 100. Returns whether it is set. */
bool draw_flag(Builder *builder, Node *node, const char *name, int percent);

/* Draws one of the choices that the opset has, and returns it. */
int draw_choice(Builder *builder, Node *node, const char *name);

/* At times sets a FLOAT to one of the values. */
void draw_float(Builder *builder, Node *node, const char *name, const float *values, int count);

#define DRAW_FLOAT(builder, node, name, array)                                                     \
    draw_float(builder, node, name, array, COUNT_OF(array))

/* Sets an input, leaving out those before it that are not set. */
void set_input(Builder *builder, Node *node, size_t position, ValueId id);

/* Sets an input to new data of the type that the node works on. */
void draw_input(Builder *builder, Node *node, size_t position, const LaneShape *shape, Role role);

/* Gives a draft an output at a position, leaving out those before it that it lacks. */
void add_output_at(Builder *builder, Node *node, size_t position);

/* Gives a list of integers as the input at a position, or as the attribute that older opsets had.
 */
void set_list(Builder *builder, Node *node, size_t position, DType dtype, const int64_t *values,
              int count);

/* The same for axes of a tensor of `rank`. */
void set_axes(Builder *builder, Node *node, size_t position, DType dtype, const int *axes,
              int count, int rank);
