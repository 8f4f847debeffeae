/* TensorScatter, which writes new positions into a cache. */
#pragma once

#include "graph/ops.h"

typedef struct {
    Lines lines; /* of the cache */
    int64_t written;
    int64_t sample_rows; /* the part of `lines.outer` that one sample has */
    bool is_circular;
} CacheForm;

/* Reads a node whose shapes were inferred, and whose output has elements. */
CacheForm cache_form(const Inference *inference, const Node *node);

extern const AttributeSpec tensor_scatter_attributes[];

bool infer_tensor_scatter(const Inference *inference, const Node *node);
