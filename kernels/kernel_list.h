/* Every kernel, with the struct that is its one parameter. */
#pragma once

#include "kernels/ops/attention.h"
#include "kernels/ops/blocked.h"
#include "kernels/ops/einsum.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/fused.h"
#include "kernels/ops/index.h"
#include "kernels/ops/integer.h"
#include "kernels/ops/layout.h"
#include "kernels/ops/loss.h"
#include "kernels/ops/make.h"
#include "kernels/ops/matmul.h"
#include "kernels/ops/norm.h"
#include "kernels/ops/pack.h"
#include "kernels/ops/quantize.h"
#include "kernels/ops/random.h"
#include "kernels/ops/recurrent.h"
#include "kernels/ops/reduce.h"
#include "kernels/ops/region.h"
#include "kernels/ops/resize.h"
#include "kernels/ops/signal.h"
#include "kernels/ops/small_types.h"
#include "kernels/ops/softmax.h"
#include "kernels/ops/vision.h"
#include "kernels/ops/window.h"

/* clang-format off */
#define KERNEL_LIST(X)                           \
    X(score_keys, AttentionParams)               \
    X(softmax_beside_sinks, AttentionParams)     \
    X(clear_blind_rows, AttentionParams)         \
    X(mix_values, AttentionParams)               \
    X(rotate_pairs, RotaryParams)                \
    X(sum_products, EinsumParams)                \
    X(map_reals, MapParams)                      \
    X(map_doubles, MapParams)                      \
    X(map_vectors, MapParams)                    \
    X(map_integers, MapParams)                   \
    X(select_elements, SelectParams)             \
    X(convert, ConvertParams)                    \
    X(sample_grid, GridSampleParams)             \
    X(gather_elements, IndexParams)              \
    X(scatter_lines, IndexParams)                \
    X(mark_one_hot, OneHotParams)                \
    X(list_non_zero, NonZeroParams)              \
    X(copy_strided, CopyParams)                  \
    X(transpose_tiles, TransposeParams)          \
    X(find_extremes, LineParams)                 \
    X(sum_running, LineParams)                   \
    X(merge_runs, SortParams)                    \
    X(take_sorted, SortParams)                   \
    X(count_range, RangeParams)                  \
    X(matmul_tiles, MatMulParams)                \
    X(matmul_dots, MatMulParams)                 \
    X(matmul_integers, MatMulParams)             \
    X(normalize_groups, NormParams)              \
    X(normalize_channels, BatchNormParams)       \
    X(normalize_locally, LocalResponseParams)    \
    X(quantize_elements, QuantizeParams)         \
    X(dequantize_elements, QuantizeParams)       \
    X(choose_quantization, QuantizeParams)       \
    X(reduce_by_thread, ReduceParams)            \
    X(reduce_by_block, ReduceParams)             \
    X(reduce_integers, ReduceParams)             \
    X(pad_elements, PadParams)                   \
    X(keep_band, BandParams)                     \
    X(resize_nearest, ResizeParams)              \
    X(resize_filter, ResizeParams)               \
    X(resize_extrapolate, ResizeParams)          \
    X(softmax_by_thread, SoftmaxParams)          \
    X(softmax_by_block, SoftmaxParams)           \
    X(convolve_directly, ConvolutionParams)      \
    X(convolve_staged, ConvolutionParams)        \
    X(widen_small, SmallParams)                  \
    X(narrow_small, SmallParams)                 \
    X(divide_by_terms, ConvertParams)            \
    X(group_sorted, UniqueParams)                \
    X(pick_losses, LossParams)                   \
    X(matmul_grouped, GroupedParams)             \
    X(factor_matrices, DeterminantParams)        \
    X(convolve_integers, IntegerConvolutionParams)\
    X(rescale_sums, RescaleParams)               \
    X(pack_codes, PackParams)                    \
    X(unpack_codes, PackParams)                  \
    X(decode_blocks, BlockParams)                \
    X(run_cells, RecurrentParams)                \
    X(reverse_prefixes, ReverseParams)           \
    X(convolve_causally, CausalConvParams)       \
    X(attend_linearly, LinearAttentionParams)    \
    X(update_cache, CacheParams)                 \
    X(transform_directly, FourierParams)         \
    X(fill_window, CosineParams)                 \
    X(fill_mel_filters, MelParams)               \
    X(draw_elements, RandomParams)               \
    X(suppress_boxes, SuppressionParams)         \
    X(list_boxes, SuppressionParams)             \
    X(align_regions, RegionParams)               \
    X(pool_regions, RegionParams)                \
    X(convolve_deformed, DeformParams)           \
    X(fold_columns, Windows)                     \
    X(map_affinely, AffineParams)                \
    X(sum_embeddings, EmbedParams)               \
    X(multiply_packed, NBitsParams)              \
    X(gather_quantized, TableParams)             \
    X(route_tokens, ExpertsParams)               \
    X(expand_tokens, ExpertsParams)              \
    X(mix_experts, ExpertsParams)                \
    X(attend_in_tiles, AttentionParams)          \
    X(join_heads, JoinParams)                    \
    X(pool_maxima, PoolParams)                   \
    X(pool_sums, PoolParams)
/* clang-format on */

#define KERNEL_ID(name, Params) KERNEL_##name,
typedef enum { KERNEL_LIST(KERNEL_ID) KERNEL_COUNT } KernelId;
#undef KERNEL_ID

/* As in the source. */
extern const char *const kernel_names[KERNEL_COUNT];
