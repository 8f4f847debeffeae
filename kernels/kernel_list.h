/* Every kernel, with the struct that is its one parameter. */
#pragma once

#include "kernels/ops/elementwise.h"
#include "kernels/ops/layout.h"
#include "kernels/ops/matmul.h"
#include "kernels/ops/norm.h"
#include "kernels/ops/reduce.h"
#include "kernels/ops/resize.h"
#include "kernels/ops/softmax.h"

/* clang-format off */
#define KERNEL_LIST(X)                        \
    X(unary_vectors, UnaryParams)             \
    X(unary_reals, UnaryParams)               \
    X(unary_integers, UnaryParams)            \
    X(binary_vectors, BinaryParams)           \
    X(binary_reals, BinaryParams)             \
    X(binary_integers, BinaryParams)          \
    X(convert, ConvertParams)                 \
    X(copy_strided, CopyParams)               \
    X(transpose_tiles, TransposeParams)       \
    X(matmul_tiles, MatMulParams)             \
    X(matmul_dots, MatMulParams)              \
    X(matmul_integers, MatMulParams)          \
    X(reduce_by_thread, ReduceParams)         \
    X(reduce_by_block, ReduceParams)          \
    X(reduce_integers, ReduceParams)          \
    X(softmax_by_thread, SoftmaxParams)       \
    X(softmax_by_block, SoftmaxParams)        \
    X(normalize_groups, NormParams)           \
    X(resize_nearest, ResizeParams)           \
    X(resize_filter, ResizeParams)            \
    X(resize_extrapolate, ResizeParams)
/* clang-format on */

#define KERNEL_ID(name, Params) KERNEL_##name,
typedef enum { KERNEL_LIST(KERNEL_ID) KERNEL_COUNT } KernelId;
#undef KERNEL_ID
