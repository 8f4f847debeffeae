/* ONNX Runtime's fusions of activations, products and normalizations. */
#pragma once

#include "graph/ops/elementwise.h"
#include "graph/ops/matmul.h"

/* `op` is OP_UNKNOWN for none. */
typedef struct {
    OpKind op;
    Coefficients coefficients;
} FusedActivation;

/* The activation of a checked FusedGemm or FusedConv. */
FusedActivation fused_activation(const Node *node);

/* The order in which a FusedMatMul reads the axes of factor 0 or 1, and the shape that gives. */
Shape fused_factor_order(const Inference *inference, const Node *node, size_t factor,
                         int order[MAX_RANK]);

/* Reads a FusedMatMul as a product of those shapes. Fails if they do not fit. */
bool fused_matmul_form(const Inference *inference, const Node *node, MatMulForm *form);

enum {
    EMBED_SEGMENT_IDS = 1,
    EMBED_WORDS,
    EMBED_POSITIONS,
    EMBED_SEGMENTS,
    EMBED_SCALE,
    EMBED_SHIFT,
    EMBED_MASK,
    EMBED_POSITION_IDS
};

/* The default of the operators that normalize a sum. */
#define SUM_NORM_EPSILON 1e-12F

extern const AttributeSpec fused_matmul_attributes[];
extern const AttributeSpec fused_gemm_attributes[];
extern const AttributeSpec embed_norm_attributes[];
extern const AttributeSpec fused_group_norm_attributes[];

bool type_embed_norm(Model *model, const Node *node, Status *status);
bool infer_biased(const Inference *inference, const Node *node);
bool infer_fused_matmul(const Inference *inference, const Node *node);
bool infer_fused_conv(const Inference *inference, const Node *node);
bool infer_skip_norm(const Inference *inference, const Node *node);
bool infer_embed_norm(const Inference *inference, const Node *node);
bool infer_fused_group_norm(const Inference *inference, const Node *node);
