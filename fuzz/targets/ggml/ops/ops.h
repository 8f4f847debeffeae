/* How each ONNX operator is said in ggml. */
#pragma once
#include "fuzz/targets/ggml/lowering.h"

typedef struct LoweredOp LoweredOp;

/* Returns the first output in row-major order, in any extents and float type; or NULL. */
typedef Operand *Lower(Lowering *lowering, const LoweredOp *op);

struct LoweredOp {
    Lower *lower;
    const char *function; /* optional: ggml's, of one or two tensors; older versions may lack it */
    unsigned takes;       /* what that function takes */
    size_t more_outputs;
    uint32_t may_be_empty; /* a bit for each input; the last stands for all later ones */
};

extern const LoweredOp lowered_ops[OP_COUNT];

bool lowered_op_exists(const GgmlFunctions *ggml, const LoweredOp *op);

/* These call the row's function. */
Operand *apply_unary(Lowering *lowering, const LoweredOp *op, Operand *operand);
Operand *apply_binary(Lowering *lowering, const LoweredOp *op, Operand *left, Operand *right);

/* elementwise.c */
Lower lower_unary, lower_unit_alpha, lower_leaky_relu, lower_gelu, lower_clip, lower_arithmetic,
    lower_gated;

/* layout.c */
Lower lower_same, lower_repeat, lower_transpose, lower_concat, lower_slice, lower_split, lower_pad,
    lower_gather;

/* norm.c */
Lower lower_softmax, lower_reduction, lower_global_mean, lower_cum_sum, lower_group_norm,
    lower_layer_norm;

/* matmul.c */
Lower lower_matmul, lower_grouped_matmul;

/* window.c */
Lower lower_conv, lower_pool, lower_resize;

/* attention.c and rotary.c */
Lower lower_attention, lower_rotary;

/* matmul.c: each row of `rows` times each of `weights`, summed as the form says. */
Operand *multiply(Lowering *lowering, Operand *weights, Operand *rows);
