/* One step adds a node with what it needs, or adds nothing. */
#pragma once

#include "fuzz/gen/attributes.h"

/* The types that the options and the opset allow an operator to be generated in. */
DTypeSet op_generated_dtypes(const GeneratorOptions *options, OpKind op, int opset);

/* The values that an operator wants in the operand that has a domain. */
Role op_role(OpKind op);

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

/* ops/attention.c */
ValueId generate_attention(Builder *builder, OpKind op);
ValueId generate_rotary(Builder *builder, OpKind op);

/* ops/control.c */
ValueId generate_if(Builder *builder, OpKind op);
ValueId generate_loop(Builder *builder, OpKind op);

/* ops/einsum.c */
ValueId generate_einsum(Builder *builder, OpKind op);

/* ops/elementwise.c */
ValueId generate_unary(Builder *builder, OpKind op);
ValueId generate_binary(Builder *builder, OpKind op);
ValueId generate_mod(Builder *builder, OpKind op);
ValueId generate_pow(Builder *builder, OpKind op);
ValueId generate_variadic(Builder *builder, OpKind op);
ValueId generate_prelu(Builder *builder, OpKind op);
ValueId generate_where(Builder *builder, OpKind op);
ValueId generate_clip(Builder *builder, OpKind op);
ValueId generate_cast(Builder *builder, OpKind op);

/* ops/index.c */
ValueId generate_gather(Builder *builder, OpKind op);
ValueId generate_elements(Builder *builder, OpKind op);
ValueId generate_tuples(Builder *builder, OpKind op);
ValueId generate_one_hot(Builder *builder, OpKind op);
ValueId generate_non_zero(Builder *builder, OpKind op);
ValueId generate_compress(Builder *builder, OpKind op);

/* ops/layout.c */
ValueId generate_constant(Builder *builder, OpKind op);
ValueId generate_transpose(Builder *builder, OpKind op);
ValueId generate_reshape(Builder *builder, OpKind op);
ValueId generate_concat(Builder *builder, OpKind op);
ValueId generate_shape(Builder *builder, OpKind op);
ValueId generate_flatten(Builder *builder, OpKind op);
ValueId generate_squeeze(Builder *builder, OpKind op);
ValueId generate_unsqueeze(Builder *builder, OpKind op);

/* ops/make.c */
ValueId generate_range(Builder *builder, OpKind op);
ValueId generate_constant_of_shape(Builder *builder, OpKind op);
ValueId generate_eye_like(Builder *builder, OpKind op);

/* ops/matmul.c */
ValueId generate_matmul(Builder *builder, OpKind op);
ValueId generate_gemm(Builder *builder, OpKind op);

/* The extent that a second factor brings, sized so that it and the product both fit. */
Extent draw_free_extent(Builder *builder, const LaneShape *given, int depth_axis);

/* ops/norm.c */
ValueId generate_channel_norm(Builder *builder, OpKind op);
ValueId generate_layer_norm(Builder *builder, OpKind op);
ValueId generate_batch_norm(Builder *builder, OpKind op);
ValueId generate_lp_norm(Builder *builder, OpKind op);
ValueId generate_mean_variance_norm(Builder *builder, OpKind op);
ValueId generate_lrn(Builder *builder, OpKind op);
ValueId generate_dropout(Builder *builder, OpKind op);

/* ops/quantize.c */
ValueId generate_quantize(Builder *builder, OpKind op);
ValueId generate_dequantize(Builder *builder, OpKind op);
ValueId generate_dynamic_quantize(Builder *builder, OpKind op);
ValueId generate_matmul_integer(Builder *builder, OpKind op);

/* ops/reduce.c */
ValueId generate_reduce(Builder *builder, OpKind op);
ValueId generate_arg_extreme(Builder *builder, OpKind op);
ValueId generate_cum_sum(Builder *builder, OpKind op);
ValueId generate_top_k(Builder *builder, OpKind op);

/* ops/region.c */
ValueId generate_expand(Builder *builder, OpKind op);
ValueId generate_tile(Builder *builder, OpKind op);
ValueId generate_slice(Builder *builder, OpKind op);
ValueId generate_split(Builder *builder, OpKind op);
ValueId generate_pad(Builder *builder, OpKind op);
ValueId generate_blocks(Builder *builder, OpKind op);
ValueId generate_trilu(Builder *builder, OpKind op);

/* ops/resize.c */
ValueId generate_resize(Builder *builder, OpKind op);

/* ops/softmax.c */
ValueId generate_softmax(Builder *builder, OpKind op);

/* ops/window.c */
ValueId generate_conv(Builder *builder, OpKind op);
ValueId generate_pool(Builder *builder, OpKind op);
ValueId generate_global_pool(Builder *builder, OpKind op);
ValueId generate_grid_sample(Builder *builder, OpKind op);
