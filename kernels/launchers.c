#include "kernels/launchers.h"

static const KernelOp kernel_ops[OP_COUNT] = {
    [OP_ADD] = {launch_binary, .function = BINARY_ADD},
    [OP_SUB] = {launch_binary, .function = BINARY_SUB},
    [OP_MUL] = {launch_binary, .function = BINARY_MUL},
    [OP_DIV] = {launch_binary, .function = BINARY_DIV},
    [OP_SQRT] = {launch_unary, .function = UNARY_SQRT},
    [OP_RELU] = {launch_unary, .function = UNARY_RELU},
    [OP_SIGMOID] = {launch_unary, .function = UNARY_SIGMOID},
    [OP_TANH] = {launch_unary, .function = UNARY_TANH},
    [OP_CLIP] = {launch_unary, .function = UNARY_CLIP},
    [OP_CAST] = {launch_cast},
    [OP_CONSTANT] = {NULL},
    [OP_IDENTITY] = {launch_view},
    [OP_MATMUL] = {launch_matmul, tune_matmul},
    [OP_GEMM] = {launch_matmul, tune_matmul},
    [OP_SOFTMAX] = {launch_softmax, tune_softmax},
    [OP_REDUCE_MEAN] = {launch_reduce, tune_reduce},
    [OP_REDUCE_SUM] = {launch_reduce, tune_reduce},
    [OP_GROUP_NORM] = {launch_norm, tune_norm},
    [OP_INSTANCE_NORM] = {launch_norm, tune_norm},
    [OP_LAYER_NORM] = {launch_norm, tune_norm},
    [OP_TRANSPOSE] = {launch_transpose},
    [OP_RESHAPE] = {launch_view},
    [OP_CONCAT] = {launch_concat},
    [OP_SHAPE] = {NULL},
    [OP_RESIZE] = {launch_resize},
};

const KernelOp *kernel_op(OpKind op) {
    return &kernel_ops[op];
}

DTypeSet kernel_dtypes(OpKind op) {
    bool on_host = op == OP_CONSTANT || op == OP_SHAPE || op == OP_IF;
    return kernel_ops[op].launch || on_host ? DTYPE_BIT(DTYPE_FLOAT32) | DTYPE_BIT(DTYPE_FLOAT16) |
                                                  DTYPES_INDEX | DTYPE_BIT(DTYPE_BOOL)
                                            : 0;
}

static bool is_matmul(const Node *node) {
    return node->op == OP_MATMUL;
}

static bool is_product(const Node *node) {
    return kernel_ops[node->op].launch == launch_matmul;
}

static bool is_add(const Node *node) {
    return node->op == OP_ADD;
}

static bool is_activation(const Node *node) {
    return kernel_ops[node->op].launch == launch_unary;
}

static bool is_transpose(const Node *node) {
    return node->op == OP_TRANSPOSE;
}

static bool is_resize(const Node *node) {
    return node->op == OP_RESIZE;
}

const Fusion fusions[] = {
    {"MatMul+Add+activation",
     {is_matmul, is_add, is_activation},
     fused_matmul_fits,
     launch_fused_matmul},
    {"MatMul+Add", {is_matmul, is_add}, fused_matmul_fits, launch_fused_matmul},
    {"product+activation", {is_product, is_activation}, fused_matmul_fits, launch_fused_matmul},
    {"Transpose+Resize", {is_transpose, is_resize}, NULL, launch_transposed_resize},
};

const size_t fusion_count = COUNT_OF(fusions);
