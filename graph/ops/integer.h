/* Products and convolutions of quantized levels. */
#pragma once

#include "graph/ops/matmul.h"

enum { NO_OPERAND = MAX_OPERAND_SPECS };

/* Where an operator takes a quantized tensor. A position is NO_OPERAND if it has none. */
typedef struct {
    size_t levels;
    size_t scale;
    size_t zero_point;
} Quantized;

typedef struct {
    Quantized factors[2];
    Quantized result; /* its `levels` is the bias */
} IntegerOperands;

const IntegerOperands *integer_operands(OpKind op);

/* The shape in which a scale or a zero point of factor 0 or 1 broadcasts to that factor. */
Shape parameter_shape(const Inference *inference, const Node *node, size_t factor, size_t position);

/* Reads a matrix product. Fails if its operands do not fit. */
bool integer_matmul_form(const Inference *inference, const Node *node, MatMulForm *form);

bool type_requantized(Model *model, const Node *node, Status *status);
bool infer_integer_matmul(const Inference *inference, const Node *node);
bool infer_integer_conv(const Inference *inference, const Node *node);
