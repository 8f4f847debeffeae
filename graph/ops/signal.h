/* Fourier transforms, windows and mel filters. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/signal_form.h"

/* A window is first - second * cos(phase) + third * cos(2 phase), over `period` elements. */
typedef struct {
    float first;
    float second;
    float third;
    int64_t period;
} CosineWindow;

/* Reads a node's operands and attributes. Fails if they do not fit. */
bool fourier_form(const Inference *inference, const Node *node, FourierForm *form);

/* Reads a window whose shape was inferred. */
CosineWindow cosine_window(const Inference *inference, const Node *node);

extern const AttributeSpec dft_attributes[];
extern const AttributeSpec stft_attributes[];
extern const AttributeSpec window_function_attributes[];
extern const AttributeSpec hamming_attributes[];
extern const AttributeSpec mel_attributes[];

bool type_table(Model *model, const Node *node, Status *status);
bool infer_fourier(const Inference *inference, const Node *node);
bool infer_window_function(const Inference *inference, const Node *node);
bool infer_mel(const Inference *inference, const Node *node);
