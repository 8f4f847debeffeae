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
ValueId generate_bit_cast(Builder *builder, OpKind op);
ValueId generate_gated(Builder *builder, OpKind op);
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
ValueId generate_unique(Builder *builder, OpKind op);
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
ValueId generate_grouped_matmul(Builder *builder, OpKind op);
ValueId generate_determinant(Builder *builder, OpKind op);
ValueId generate_matmul(Builder *builder, OpKind op);
ValueId generate_gemm(Builder *builder, OpKind op);

/* A Gemm with all of its operands. */
Node draft_gemm(Builder *builder, OpKind op);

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

/* At times sets epsilon and stash_type. */
void draw_precision(Builder *builder, Node *node);

/* ops/quantize.c */
ValueId generate_quantize(Builder *builder, OpKind op);
ValueId generate_dequantize(Builder *builder, OpKind op);
ValueId generate_dynamic_quantize(Builder *builder, OpKind op);

/* A zero point, which is 0 for levels that are floats. */
ValueId zero_point_operand(Builder *builder, DType dtype, const LaneShape *shape);

/* ops/reduce.c */
ValueId generate_along_axis(Builder *builder, OpKind op);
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
ValueId generate_upsample(Builder *builder, OpKind op);
ValueId generate_resize(Builder *builder, OpKind op);

/* ops/softmax.c */
ValueId generate_softmax(Builder *builder, OpKind op);

/* ops/window.c */
ValueId generate_conv(Builder *builder, OpKind op);
ValueId generate_pool(Builder *builder, OpKind op);
ValueId generate_global_pool(Builder *builder, OpKind op);
ValueId generate_grid_sample(Builder *builder, OpKind op);

/* ops/blocked.c */
ValueId generate_nbits(Builder *builder, OpKind op);
ValueId generate_table(Builder *builder, OpKind op);
ValueId generate_experts(Builder *builder, OpKind op);

/* ops/cache.c */
ValueId generate_tensor_scatter(Builder *builder, OpKind op);

/* ops/fused.c */
ValueId generate_biased(Builder *builder, OpKind op);
ValueId generate_fused_matmul(Builder *builder, OpKind op);
ValueId generate_fused_gemm(Builder *builder, OpKind op);
ValueId generate_fused_conv(Builder *builder, OpKind op);
ValueId generate_skip_norm(Builder *builder, OpKind op);
ValueId generate_embed_norm(Builder *builder, OpKind op);
ValueId generate_fused_group_norm(Builder *builder, OpKind op);

/* ops/fused_attention.c */
ValueId generate_projected_attention(Builder *builder, OpKind op);
ValueId generate_multi_head_attention(Builder *builder, OpKind op);
ValueId generate_grouped_attention(Builder *builder, OpKind op);

/* ops/integer.c */
ValueId generate_integer_matmul(Builder *builder, OpKind op);
ValueId generate_integer_conv(Builder *builder, OpKind op);

/* ops/loss.c */
ValueId generate_loss(Builder *builder, OpKind op);

/* ops/map.c */
ValueId generate_scan(Builder *builder, OpKind op);

/* Adds a SequenceMap that keeps the shapes of a sequence's parts. */
ValueId map_sequence(Builder *builder, ValueId sequence);

/* ops/pack.c */
ValueId generate_pack(Builder *builder, OpKind op);
ValueId generate_unpack(Builder *builder, OpKind op);
ValueId generate_dequantize_packed(Builder *builder, OpKind op);

/* ops/random.c */
ValueId generate_draw(Builder *builder, OpKind op);
ValueId generate_draw_like(Builder *builder, OpKind op);
ValueId generate_multinomial(Builder *builder, OpKind op);

/* ops/recurrent.c */
ValueId generate_recurrent(Builder *builder, OpKind op);
ValueId generate_reverse_sequence(Builder *builder, OpKind op);
ValueId generate_causal_conv(Builder *builder, OpKind op);
ValueId generate_linear_attention(Builder *builder, OpKind op);

/* ops/sequence.c */
ValueId generate_sequence(Builder *builder, OpKind op);
ValueId generate_optional(Builder *builder, OpKind op);

/* ops/signal.c */
ValueId generate_dft(Builder *builder, OpKind op);
ValueId generate_stft(Builder *builder, OpKind op);
ValueId generate_window_function(Builder *builder, OpKind op);
ValueId generate_mel_weights(Builder *builder, OpKind op);

/* ops/vision.c */
ValueId generate_suppression(Builder *builder, OpKind op);
ValueId generate_roi_align(Builder *builder, OpKind op);
ValueId generate_roi_pool(Builder *builder, OpKind op);
ValueId generate_max_unpool(Builder *builder, OpKind op);
ValueId generate_deform_conv(Builder *builder, OpKind op);
ValueId generate_affine_grid(Builder *builder, OpKind op);
ValueId generate_col2im(Builder *builder, OpKind op);
ValueId generate_center_crop_pad(Builder *builder, OpKind op);
