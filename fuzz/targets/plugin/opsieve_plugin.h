/* opsieve's plugin interface, for C and C++. A plugin is a shared library that computes single
 * nodes and exports opsieve_plugin. opsieve walks the graph, works out shapes and owns all memory.
 */
#ifndef OPSIEVE_PLUGIN_H
#define OPSIEVE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fields are only ever added at a struct's end, and then this number grows. */
#define OPSIEVE_PLUGIN_VERSION 2

/* As ONNX numbers them. */
enum {
    OPSIEVE_FLOAT32 = 1,
    OPSIEVE_UINT8,
    OPSIEVE_INT8,
    OPSIEVE_UINT16,
    OPSIEVE_INT16,
    OPSIEVE_INT32,
    OPSIEVE_INT64,
    OPSIEVE_BOOL = 9,
    OPSIEVE_FLOAT16,
    OPSIEVE_FLOAT64,
    OPSIEVE_UINT32,
    OPSIEVE_UINT64,
    OPSIEVE_BFLOAT16 = 16
};
#define OPSIEVE_TYPE(dtype) (UINT32_C(1) << (dtype))

typedef struct {
    void *data;   /* NULL for an optional operand that is left out */
    size_t bytes; /* from `data` to the end of the last element */
    int32_t dtype;
    int32_t rank;
    int64_t shape[8];
    int64_t strides[8]; /* in elements; row-major unless the plugin says OPSIEVE_ANY_STRIDES */
} OpsieveTensor;

/* One of the last four fields holds the value, by the attribute's type in ONNX. */
typedef struct {
    const char *name;
    int64_t integer;
    float real;
    const char *text;
    OpsieveTensor tensor; /* also a list of numbers */
} OpsieveAttribute;

typedef struct OpsieveSimulator OpsieveSimulator; /* see opsieve_cuda.h */

enum { OPSIEVE_MESSAGE_BYTES = 512 };

/* A node that ONNX's rules allow. Its outputs have their shapes, and some output has elements. */
typedef struct {
    const char *op;
    int32_t opset;
    size_t input_count, output_count, attribute_count;
    const OpsieveTensor *inputs, *outputs;
    const OpsieveAttribute *attributes; /* those that the model sets */
    const OpsieveSimulator *simulator;  /* NULL unless the plugin says OPSIEVE_SIMULATED */
    char *message;                      /* OPSIEVE_MESSAGE_BYTES, to say why not */
} OpsieveNode;

typedef enum {
    OPSIEVE_OK,
    OPSIEVE_UNSUPPORTED,
    OPSIEVE_ERROR,
    OPSIEVE_ILLEGAL_ACCESS
} OpsieveResult;

enum { OPSIEVE_ANY_STRIDES = 1, OPSIEVE_SIMULATED = 2 };

/* The only operator of a fused kernel. Its node has the inputs and the outputs of the whole model,
 * which `opsieve fuzz --like` names. */
#define OPSIEVE_FUSED "(fused)"

typedef struct {
    const char *name;
    uint32_t types; /* OPSIEVE_TYPE bits, of the operator's data */
} OpsieveOp;

typedef struct {
    uint32_t plugin_version; /* OPSIEVE_PLUGIN_VERSION */
    const char *name;
    const OpsieveOp *ops; /* a NULL name last */
    OpsieveResult (*run)(const OpsieveNode *node);
    /* The rest is optional. */
    uint32_t flags;
    const char *precision; /* "tf32", "fp16" or "bf16", if float32 is computed in that */
    /* Called once, with each --set as KEY=VALUE and NULL last. With OPSIEVE_OK, `message` may name
     * the device; else it says why not: OPSIEVE_ERROR for a bad setting. */
    OpsieveResult (*open)(const char *const *settings, char *message);
    const char *(*version)(void);
} OpsievePlugin;

__attribute__((visibility("default"))) const OpsievePlugin *opsieve_plugin(void);

/* An attribute, or NULL if the model does not set it. */
static inline const OpsieveAttribute *opsieve_attribute(const OpsieveNode *node, const char *name) {
    for (size_t i = 0; i < node->attribute_count; i++)
        if (strcmp(node->attributes[i].name, name) == 0)
            return &node->attributes[i];
    return NULL;
}

static inline int64_t opsieve_int(const OpsieveNode *node, const char *name, int64_t fallback) {
    return opsieve_attribute(node, name) ? opsieve_attribute(node, name)->integer : fallback;
}

static inline float opsieve_float(const OpsieveNode *node, const char *name, float fallback) {
    return opsieve_attribute(node, name) ? opsieve_attribute(node, name)->real : fallback;
}

/* An input, or NULL if it is left out. */
static inline const OpsieveTensor *opsieve_input(const OpsieveNode *node, size_t position) {
    return position < node->input_count && node->inputs[position].data ? &node->inputs[position]
                                                                       : NULL;
}

/* The product of the extents of axes [first, end). */
static inline int64_t opsieve_span(const OpsieveTensor *tensor, int64_t first, int64_t end) {
    int64_t product = 1;
    while (first < end)
        product *= tensor->shape[first++];
    return product;
}

/* Sets the message, for `return opsieve_unsupported(node, "only the last axis");`. */
static inline OpsieveResult opsieve_unsupported(const OpsieveNode *node, const char *why) {
    strncpy(node->message, why, OPSIEVE_MESSAGE_BYTES - 1);
    return OPSIEVE_UNSUPPORTED;
}

#ifdef __cplusplus
}
#endif
#endif
