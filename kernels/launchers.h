/* How each operator is launched. A launcher is called with its shapes inferred, and only if some
 * output has elements. */
#pragma once

#include "graph/ops/matmul.h"
#include "graph/ops/sequence.h"
#include "graph/ops/window.h"
#include "kernels/call.h"

enum { LONGEST_CHAIN = 4 };

/* Nodes that each read the one before, whose output nothing else needs. */
typedef struct {
    const Node *nodes[LONGEST_CHAIN];
    int length;
} Chain;

typedef bool Launcher(Call *call, const Node *node);
typedef bool ChainLauncher(Call *call, const Chain *chain);

/* Chooses a node's tactic, from the shapes at the profile's opt. */
typedef int Tuner(const Inference *opt, const Node *node);

typedef struct {
    Launcher *launch; /* NULL where the host gives the contents */
    Tuner *tune;      /* optional; the tactic is 0 without */
    Function function;
    Reduction reduction;
} KernelOp;

/* The types that the engine runs an operator in, which hold for each of its inputs and outputs. */
DTypeSet kernel_dtypes(OpKind op);

/* The row of any operator but OP_UNKNOWN. */
const KernelOp *kernel_op(OpKind op);

/* By the file in kernels/ops/. */
Launcher launch_elementwise, launch_variadic, launch_where, launch_cast;
Launcher launch_view, launch_transpose, launch_concat;
Launcher launch_slice, launch_expand, launch_blocks, launch_split, launch_pad, launch_trilu;
Launcher launch_range, launch_constant_of_shape, launch_eye_like;
Launcher launch_gather, launch_gather_elements, launch_gather_tuples, launch_scatter_elements,
    launch_scatter_tuples, launch_one_hot, launch_non_zero, launch_compress;
Launcher launch_matmul;
Launcher launch_einsum;
Launcher launch_attention, launch_rotary;
Launcher launch_reduce, launch_arg_extreme, launch_hardmax, launch_cum_sum, launch_top_k;
Launcher launch_softmax;
Launcher launch_norm, launch_lp_norm, launch_mean_variance_norm, launch_batch_norm, launch_lrn,
    launch_dropout;
Launcher launch_convolution, launch_pool, launch_grid_sample;
Launcher launch_resize;
Launcher launch_quantize, launch_dynamic_quantize;
Launcher launch_sequence;
Launcher launch_gated, launch_bit_cast;
Launcher launch_log_cum_sum_exp;
Launcher launch_unique;
Launcher launch_loss;
Launcher launch_grouped_matmul, launch_determinant;
Launcher launch_integer_matmul, launch_integer_conv;
Launcher launch_pack, launch_dequantize_packed;
Launcher launch_recurrent, launch_reverse_sequence, launch_causal_conv, launch_linear_attention,
    launch_tensor_scatter;
Launcher launch_fourier, launch_window_function, launch_mel;
Launcher launch_random;
Launcher launch_suppression, launch_roi_align, launch_roi_pool, launch_max_unpool,
    launch_deform_conv, launch_col2im, launch_affine_grid;
Launcher launch_biased, launch_fused_gemm, launch_transposed_matmul, launch_skip_norm,
    launch_embed_norm, launch_fused_group_norm;
Launcher launch_nbits, launch_table, launch_experts;
Launcher launch_fused_attention;
Tuner tune_matmul, tune_reduce, tune_softmax, tune_norm, tune_convolution;
ChainLauncher launch_elementwise_chain, launch_fused_matmul, launch_fused_convolution,
    launch_transposed_resize;

/* Whether a product's epilogue keeps its shape in this run. */
bool fused_matmul_fits(const Call *call, const Chain *chain);

/* The rest is what the families share. */

/* The function of an elementwise node. */
Formula formula_of(Call *call, const Node *node);

/* What a reduction or a pool makes of its terms. */
Reduction reduction_of(const Node *node);

/* The operands of a BatchNormalization. */
ChannelStatistics statistics_of(Call *call, const Node *node, float epsilon);

/* A value, read as if it had the shape `full`. It has no address for NO_VALUE. */
Operand operand_of(Call *call, ValueId id, const Shape *full);

/* A scalar, read for every element. */
static inline Operand operand_repeating(Array scalar) {
    return (Operand){scalar, {1, {1}, {0}}};
}

/* Copies `count` elements of `input`, from the offset `start`, to a dense array. */
bool copy_out(Call *call, Operand input, int64_t start, Array output, int64_t count);

/* Copies `count` elements, as Cast does. */
bool convert_array(Call *call, Array input, Array output, int64_t count);

/* Gives a node's output the diagonals of `input` from `lowest` to `highest`, and zeros elsewhere.
 */
bool keep_diagonals(Call *call, const Node *node, Operand input, int64_t lowest, int64_t highest);

/* Launches a softmax with `threads` to a row, or with a thread a row for 0. */
bool softmax_rows(Call *call, const SoftmaxParams *params, int threads);

/* Fails, as STATUS_REJECTED, unless each tuple of `depth` indices lies within `extents`. The host
 * does this, since a kernel has no way to fail. */
bool check_indices(Call *call, ValueId id, const int64_t *extents, int depth, bool counts_from_end);

/* The same for an input, which may be left out, whose elements lie from 0 to below `extent`. */
bool check_positions(Call *call, const Node *node, size_t position, int64_t extent);

/* An input, with a small float converted to float32. */
Array widened_input(Call *call, const Node *node, size_t position);

/* Converts elements to a node's output of a small type, as its attributes say. */
bool narrow_to_output(Call *call, const Node *node, Array input);

/* Writes the scale and the zero point that span an input, and quantizes it by them. */
bool choose_levels(Call *call, const QuantizeParams *params);

bool copy_stretch(Call *call, Array from, Array to, const Stretch *stretch);

/* `params` comes with its input, its links and its output, which has the shape `full`. */
bool map_links(Call *call, MapParams *params, const Shape *full);

/* Leaves each line's sorted positions in `order`. */
bool sort_lines(Call *call, SortParams *params);

/* A product with no bias and no activation, and its launch by the call's tactic. */
MatMulParams product_params(const MatMulForm *form, Array left, Array right, Array output);
bool run_product(Call *call, const MatMulParams *params);

/* Runs the product `node`, and stores it as the output of `last`. */
bool multiply_into(Call *call, const Node *node, ValueId bias, Formula activation,
                   const Node *last);

/* From a node's first input to `output`. */
Windows windows_of(Call *call, const Node *node, Array output, const WindowForm *form);

/* Launches a normalization with `threads` to a group, or with a thread a group for 0. */
bool run_norm(Call *call, NormParams *params, int threads);

/* Makes each run of `length` elements a group. */
void group_adjacent(NormParams *params, int64_t groups, int64_t length);

/* The activation that a node names in its attributes, if any. */
Formula fused_formula(const Node *node);
