/* One step adds a node with what it needs, or adds nothing. */
#pragma once

#include "fuzz/gen/operands.h"

/* Whether the options and the opset allow generating an operator. */
bool op_is_generated(const GeneratorOptions *options, OpKind op, int opset);

/* How often an operator is drawn, against the others. */
int op_weight(OpKind op);

/* Adds a node of `op`, or of one of the case's operators for OP_UNKNOWN. It reads `focus` unless
 * that is NO_VALUE. Returns its main output, or NO_VALUE having changed nothing. */
ValueId step_add(Builder *builder, OpKind op, ValueId focus);

/* Adds a chain of nodes that runtimes fuse, or a near miss of it. */
void step_add_motif(Builder *builder);

/* The operators' own generators. Each returns its main output, and may set `failed`. */

/* ops/elementwise.c */
ValueId generate_unary(Builder *builder, OpKind op);
ValueId generate_sqrt(Builder *builder, OpKind op);
ValueId generate_binary(Builder *builder, OpKind op);
ValueId generate_clip(Builder *builder, OpKind op);
ValueId generate_cast(Builder *builder, OpKind op);

/* ops/layout.c */
ValueId generate_constant(Builder *builder, OpKind op);
ValueId generate_transpose(Builder *builder, OpKind op);
ValueId generate_reshape(Builder *builder, OpKind op);
ValueId generate_concat(Builder *builder, OpKind op);
ValueId generate_shape(Builder *builder, OpKind op);

/* ops/matmul.c */
ValueId generate_matmul(Builder *builder, OpKind op);
ValueId generate_gemm(Builder *builder, OpKind op);

/* ops/reduce.c */
ValueId generate_reduce(Builder *builder, OpKind op);

/* ops/softmax.c */
ValueId generate_softmax(Builder *builder, OpKind op);

/* ops/norm.c */
ValueId generate_channel_norm(Builder *builder, OpKind op);
ValueId generate_layer_norm(Builder *builder, OpKind op);

/* ops/resize.c */
ValueId generate_resize(Builder *builder, OpKind op);

/* ops/control.c */
ValueId generate_if(Builder *builder, OpKind op);
