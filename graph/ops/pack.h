/* Pack, Unpack and DequantizePacked. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/pack_form.h"

/* Reads a Pack or an Unpack. Fails if its operands do not fit. */
bool pack_form(const Inference *inference, const Node *node, PackForm *form);

/* The sizes of a block of a format. */
BlockSize block_size_of(BlockFormat format);

extern const AttributeSpec pack_attributes[];
extern const AttributeSpec unpack_attributes[];
extern const AttributeSpec dequantize_packed_attributes[];

bool type_pack(Model *model, const Node *node, Status *status);
bool type_dequantize_packed(Model *model, const Node *node, Status *status);
bool infer_pack(const Inference *inference, const Node *node);
bool infer_dequantize_packed(const Inference *inference, const Node *node);
