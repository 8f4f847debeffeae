/* One ONNX node as a small ggml graph. ggml counts axes from the innermost, and has four. */
#pragma once
#include <ggml.h>

#include "fuzz/targets/plugin/opsieve_plugin.h"

typedef struct ggml_tensor Operand;

enum { MOST_OPERANDS = 64 };

typedef struct {
    const OpsieveNode *node;
    struct ggml_context *context;
    bool leaves_out_reshape; /* the fault group-norm-channel-axis */
    /* The leaves that were made, and the data for each. */
    Operand *leaves[MOST_OPERANDS];
    const OpsieveTensor *sources[MOST_OPERANDS];
    size_t leaf_count;
} Lowering;

typedef struct LoweredOp LoweredOp;

struct LoweredOp {
    const char *name;
    /* Returns the first output in float32 and row-major order; or NULL, with the node's message
     * set, for what ggml cannot express. */
    Operand *(*lower)(Lowering *lowering, const LoweredOp *op);
    Operand *(*unary)(struct ggml_context *context, Operand *operand);
    Operand *(*binary)(struct ggml_context *context, Operand *left, Operand *right);
};

/* A NULL name last. */
extern const LoweredOp lowered_ops[];

/* Sets the message and returns NULL. */
Operand *refuse(const Lowering *lowering, const char *why);

/* An input in float32 with its elements in these extents, innermost first. */
Operand *input_as(Lowering *lowering, size_t position, int64_t first, int64_t second, int64_t third,
                  int64_t fourth);

/* An input in its own shape. With more than four axes, the outer ones are one. */
Operand *input_of(Lowering *lowering, size_t position);

/* An axis attribute, counted from 0. */
int64_t axis_of(const Lowering *lowering, int64_t fallback);

/* matrix.c */
Operand *lower_matmul(Lowering *lowering, const LoweredOp *op);
Operand *lower_gemm(Lowering *lowering, const LoweredOp *op);
Operand *lower_conv(Lowering *lowering, const LoweredOp *op);
Operand *lower_pool(Lowering *lowering, const LoweredOp *op);
Operand *lower_resize(Lowering *lowering, const LoweredOp *op);
