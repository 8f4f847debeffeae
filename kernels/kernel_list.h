/* Every kernel, with the struct that is its one parameter. */
#pragma once

#include "kernels/ops/attention.h"
#include "kernels/ops/einsum.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/index.h"
#include "kernels/ops/layout.h"
#include "kernels/ops/make.h"
#include "kernels/ops/matmul.h"
#include "kernels/ops/norm.h"
#include "kernels/ops/quantize.h"
#include "kernels/ops/reduce.h"
#include "kernels/ops/region.h"
#include "kernels/ops/resize.h"
#include "kernels/ops/softmax.h"
#include "kernels/ops/window.h"

/* clang-format off */
#define KERNEL_LIST(X)                           \
    X(score_keys, AttentionParams)               \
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
    X(pool_maxima, PoolParams)                   \
    X(pool_sums, PoolParams)
/* clang-format on */

#define KERNEL_ID(name, Params) KERNEL_##name,
typedef enum { KERNEL_LIST(KERNEL_ID) KERNEL_COUNT } KernelId;
#undef KERNEL_ID

/* As in the source. */
extern const char *const kernel_names[KERNEL_COUNT];
