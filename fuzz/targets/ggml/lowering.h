/* One run of a model, while it becomes a ggml graph. */
#pragma once
#include "fuzz/targets/ggml/api.h"
#include "fuzz/targets/ggml/forms.h"
#include "graph/infer.h"

#define GGML_DTYPES (DTYPE_BIT(DTYPE_FLOAT32) | DTYPES_HALF)

/* A node that the back end does not support is lowered again, with more care. */
typedef enum { CARE_NONE, CARE_DENSE, CARE_PLAINEST } Care;

typedef struct {
    Operand *leaf;
    const void *data;
} Upload;

typedef struct {
    const GgmlFunctions *ggml;
    ggml_backend_t backend;
    const Form *form;
    bool fuses;
    bool is_on_cpu;
    bool leaves_out_reshape; /* the fault group-norm-channel-axis */

    struct ggml_context *context;
    size_t most_tensors;
    Inference inference;
    Operand **operands; /* by ValueId; NULL for a value that ggml has not been given */
    LIST(Upload) uploads;
    LIST(ggml_backend_buffer_t) buffers;
    unsigned features;
    const Node *node;
    Care care;
} Lowering;

/* Calls one of ggml's operators. */
#define GGML(name, ...) lowering->ggml->name(lowering->context, __VA_ARGS__)

typedef struct {
    int64_t ne[AXES];
} Extents;

/* With more than four axes, the outer ones are one. */
Extents extents_of(const Shape *shape);

/* [outer, length, inner], and the reverse. */
static inline Extents extents_of_lines(Lines lines) {
    return (Extents){{lines.inner, lines.length, lines.outer, 1}};
}

/* ggml's type for one of GGML_DTYPES. */
unsigned type_of(DType dtype);

/* Whether it is ggml 0.9.4, which may have no bicubic filter, and pads the rows of a flash mask. */
bool is_old_ggml(const Lowering *lowering);

/* Fails the node as STATUS_UNSUPPORTED, and returns NULL. */
static inline Operand *refuse(const Lowering *lowering, const char *why) {
    status_set(lowering->inference.status, STATUS_UNSUPPORTED, "%s: %s",
               node_op_name(lowering->node), why);
    return NULL;
}

static inline Operand *refuse_rank(const Lowering *lowering) {
    return refuse(lowering, "ggml has four axes");
}

/* The form for the node in hand. */
const Form *form_in_use(const Lowering *lowering);

const Shape *input_shape(const Lowering *lowering, size_t position);
const Shape *output_shape(const Lowering *lowering, size_t position);

/* A dense leaf, that is given `data` when it is first used. */
Operand *leaf_of_bytes(Lowering *lowering, unsigned type, Extents extents, const void *data);

/* A tensor of the host, laid out as the form says. */
Operand *leaf_of(Lowering *lowering, const Tensor *tensor);

/* An input of GGML_DTYPES in its own shape and type. It may be any view. */
Operand *input_of(Lowering *lowering, size_t position);

/* What an operator takes. These are the conditions that ggml's CPU back end asserts. */
typedef enum {
    TAKES_DENSE = 0,
    TAKES_SPACED_ROWS = 1, /* dense rows, all one stride apart */
    TAKES_ANY_ROWS = 2,    /* dense rows */
    TAKES_ANY_VIEW = 4,
    TAKES_F16 = 8,
    TAKES_BF16 = 16,
    TAKES_HALVES = TAKES_F16 | TAKES_BF16,
} Takes;

/* The operand itself if an operator takes it, and else a dense copy, in float32 if need be. */
Operand *fit(Lowering *lowering, Operand *operand, unsigned takes);

/* The operand itself if it has these extents, or this type. */
Operand *reshaped(Lowering *lowering, Operand *operand, Extents extents);
Operand *converted(Lowering *lowering, Operand *operand, unsigned type);

/* The operand, repeated up to these extents. */
Operand *repeated(Lowering *lowering, Operand *operand, Extents extents);

/* The first elements of an operand with dense rows, from a byte on. */
Operand *corner(Lowering *lowering, Operand *operand, Extents extents, size_t offset);

static inline Extents own_extents(const Operand *operand) {
    return (Extents){{operand->ne[0], operand->ne[1], operand->ne[2], operand->ne[3]}};
}

/* Swaps an axis and the next. */
Operand *swapped(Lowering *lowering, Operand *operand, int axis);

/* Sets one of the node's outputs, if it has that one. */
void set_output(Lowering *lowering, size_t position, Operand *result);
