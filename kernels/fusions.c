#include "kernels/fusions.h"

#define ACCEPTS(name, test)                                                                        \
    static bool name(const Model *model, const Node *node) {                                       \
        (void)model;                                                                               \
        return (test);                                                                             \
    }

static bool stays_real(const Model *model, const Node *node) {
    return dtype_is_float(node_input_dtype(model, node, 0)) &&
           dtype_is_float(model_value(model, node_output(node, 0))->dtype);
}

/* clang-format off */
ACCEPTS(is_matmul, node->op == OP_MATMUL)
ACCEPTS(is_product, node->op == OP_MATMUL || node->op == OP_GEMM)
ACCEPTS(is_add, node->op == OP_ADD)
ACCEPTS(is_transpose, node->op == OP_TRANSPOSE)
ACCEPTS(is_resize, node->op == OP_RESIZE)
ACCEPTS(is_convolution, node->op == OP_CONV || node->op == OP_CONV_TRANSPOSE)
ACCEPTS(is_batch_norm, node->op == OP_BATCH_NORM && node_int(node, "spatial", 1) &&
                       !node_int(node, "training_mode", 0))
ACCEPTS(is_link, kernel_op(node->op)->launch == launch_elementwise && stays_real(model, node))
ACCEPTS(is_activation, is_link(model, node) && kernel_op(node->op)->function < FUNCTION_ADD)
/* clang-format on */

const Fusion fusions[] = {
    {"MatMul+Add+activation",
     {is_matmul, is_add, is_activation},
     fused_matmul_fits,
     launch_fused_matmul},
    {"MatMul+Add", {is_matmul, is_add}, fused_matmul_fits, launch_fused_matmul},
    {"product+activation", {is_product, is_activation}, fused_matmul_fits, launch_fused_matmul},
    {"Transpose+Resize", {is_transpose, is_resize}, NULL, launch_transposed_resize},
    {"convolution+BatchNormalization+activation",
     {is_convolution, is_batch_norm, is_activation},
     NULL,
     launch_fused_convolution},
    {"convolution+BatchNormalization",
     {is_convolution, is_batch_norm},
     NULL,
     launch_fused_convolution},
    {"convolution+activation", {is_convolution, is_activation}, NULL, launch_fused_convolution},
    {"four elementwise", {is_link, is_link, is_link, is_link}, NULL, launch_elementwise_chain},
    {"three elementwise", {is_link, is_link, is_link}, NULL, launch_elementwise_chain},
    {"two elementwise", {is_link, is_link}, NULL, launch_elementwise_chain},
};

const size_t fusion_count = COUNT_OF(fusions);

bool fusion_enters_at(const Node *node, size_t position) {
    return position == 0 || kernel_op(node->op)->function >= FUNCTION_ADD;
}
