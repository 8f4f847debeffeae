/* Weights and tables, which are prepared on the host as a model's converter would. */
#pragma once
#include "fuzz/targets/ggml/lowering.h"

/* The model's weights are the sum of the two. A kernel on `levels` is thus held to the weights as
 * ggml itself dequantizes them, and a case stays an ONNX model with its own right answer. Rows are
 * padded with zeros to whole blocks. */
typedef struct {
    Operand *levels;    /* NULL if the form has none for these weights */
    Operand *remainder; /* in float32 */
    bool adds_up_exactly;
} Quantized;

/* Quantizes along the last axis, if the host has the data. */
Quantized weights_quantize(Lowering *lowering, const Tensor *weights);

/* A copy with the last two axes swapped. */
Tensor weights_transposed(const Tensor *weights, Arena *arena);

/* An input of positions among `length` rows as ggml takes them, `copies` times over; or NULL. */
Operand *row_numbers(Lowering *lowering, size_t position, int64_t length, int64_t copies);
