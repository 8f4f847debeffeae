/* Linear quantization. */
#pragma once

#include "graph/ops.h"

/* The element at (outer, position, inner) of `lines` takes the scale and the zero point at
 * outer * outer_stride + position / block * block_stride + inner * inner_stride. */
typedef struct {
    Lines lines;
    int64_t block;
    int64_t outer_stride;
    int64_t block_stride;
    int64_t inner_stride;
} QuantizeForm;

/* Reads a QuantizeLinear or a DequantizeLinear. Fails if its operands do not fit. */
bool quantize_form(const Inference *inference, const Node *node, QuantizeForm *form);

extern const AttributeSpec quantize_attributes[];
extern const AttributeSpec dequantize_attributes[];

bool type_quantize(Model *model, const Node *node, Status *status);
bool type_dequantize(Model *model, const Node *node, Status *status);

bool infer_quantize(const Inference *inference, const Node *node);
bool infer_dynamic_quantize(const Inference *inference, const Node *node);
