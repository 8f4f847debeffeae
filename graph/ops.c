#include "graph/ops.h"

#include <string.h>

#include "graph/ops/control.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/layout.h"
#include "graph/ops/matmul.h"
#include "graph/ops/norm.h"
#include "graph/ops/reduce.h"
#include "graph/ops/resize.h"
#include "graph/ops/softmax.h"

#define INT64_ONLY DTYPE_BIT(DTYPE_INT64)
#define OPTIONAL_SHAPE (OPERAND_OPTIONAL | OPERAND_SHAPE)

/* clang-format off */
static const OpSchema schemas[OP_COUNT] = {
    [OP_ADD] = {"Add", 7, DTYPES_NUMBER, .inputs = {{"A"}, {"B"}},
                .infer = infer_broadcast, .fold = fold_add},
    [OP_SUB] = {"Sub", 7, DTYPES_NUMBER, .inputs = {{"A"}, {"B"}},
                .infer = infer_broadcast, .fold = fold_sub},
    [OP_MUL] = {"Mul", 7, DTYPES_NUMBER, .inputs = {{"A"}, {"B"}},
                .infer = infer_broadcast, .fold = fold_mul},
    [OP_DIV] = {"Div", 7, DTYPES_NUMBER, .inputs = {{"A"}, {"B"}},
                .infer = infer_broadcast, .fold = fold_div},
    [OP_SQRT] = {"Sqrt", 6, DTYPES_FLOAT, .inputs = {{"X"}}, .infer = infer_same_shape},
    [OP_RELU] = {"Relu", 6, DTYPES_NUMBER, 14, .inputs = {{"X"}}, .infer = infer_same_shape},
    [OP_SIGMOID] = {"Sigmoid", 6, DTYPES_FLOAT, .inputs = {{"X"}}, .infer = infer_same_shape},
    [OP_TANH] = {"Tanh", 6, DTYPES_FLOAT, .inputs = {{"input"}}, .infer = infer_same_shape},
    [OP_CLIP] = {"Clip", 11, DTYPES_NUMBER, 12,
                 .inputs = {{"input"}, {"min", OPERAND_OPTIONAL}, {"max", OPERAND_OPTIONAL}},
                 .infer = infer_clip},
    [OP_CAST] = {"Cast", 6, DTYPES_ALL, .inputs = {{"input"}}, .attributes = cast_attributes,
                 .assign_types = type_cast, .infer = infer_same_shape, .fold = fold_cast},
    [OP_CONSTANT] = {"Constant", 1, DTYPES_ALL, .attributes = constant_attributes,
                     .assign_types = type_constant, .infer = infer_constant},
    [OP_IDENTITY] = {"Identity", 1, DTYPES_ALL, .inputs = {{"input"}},
                     .infer = infer_same_shape, .fold = fold_same_contents},
    [OP_MATMUL] = {"MatMul", 1, DTYPES_NUMBER, 9, .inputs = {{"A"}, {"B"}}, .infer = infer_matmul},
    [OP_GEMM] = {"Gemm", 7, DTYPES_NUMBER, 9,
                 .inputs = {{"A"}, {"B"}, {"C", OPERAND_OPTIONAL, .optional_since = 11}},
                 .attributes = gemm_attributes, .infer = infer_matmul},
    [OP_SOFTMAX] = {"Softmax", 1, DTYPES_FLOAT, .inputs = {{"input"}},
                    .attributes = softmax_attributes, .infer = infer_softmax},
    [OP_REDUCE_MEAN] = {"ReduceMean", 1, DTYPES_NUMBER,
                        .inputs = {{"data"}, {"axes", OPTIONAL_SHAPE, INT64_ONLY, .since = 18}},
                        .attributes = reduce_attributes, .infer = infer_reduce},
    [OP_REDUCE_SUM] = {"ReduceSum", 1, DTYPES_NUMBER,
                       .inputs = {{"data"}, {"axes", OPTIONAL_SHAPE, INT64_ONLY, .since = 13}},
                       .attributes = reduce_sum_attributes, .infer = infer_reduce},
    [OP_GROUP_NORM] = {"GroupNormalization", 18, DTYPES_FLOAT,
                       .inputs = {{"X"}, {"scale"}, {"bias"}}, .attributes = group_norm_attributes,
                       .assign_types = type_norm, .infer = infer_norm},
    [OP_INSTANCE_NORM] = {"InstanceNormalization", 6, DTYPES_FLOAT,
                          .inputs = {{"input"}, {"scale"}, {"B"}},
                          .attributes = instance_norm_attributes, .infer = infer_norm},
    [OP_LAYER_NORM] = {"LayerNormalization", 17, DTYPES_FLOAT,
                       .inputs = {{"X"}, {"Scale"}, {"B", OPERAND_OPTIONAL}}, .optional_outputs = 2,
                       .attributes = layer_norm_attributes,
                       .assign_types = type_norm, .infer = infer_norm},
    [OP_TRANSPOSE] = {"Transpose", 1, DTYPES_ALL, .inputs = {{"data"}},
                      .attributes = transpose_attributes, .infer = infer_transpose},
    [OP_RESHAPE] = {"Reshape", 5, DTYPES_ALL,
                    .inputs = {{"data"}, {"shape", OPERAND_SHAPE, INT64_ONLY}},
                    .attributes = reshape_attributes,
                    .infer = infer_reshape, .fold = fold_same_contents},
    [OP_CONCAT] = {"Concat", 4, DTYPES_ALL, .inputs = {{"inputs", OPERAND_VARIADIC}},
                   .attributes = concat_attributes, .infer = infer_concat, .fold = fold_concat},
    [OP_SHAPE] = {"Shape", 1, DTYPES_ALL, .inputs = {{"data"}}, .attributes = shape_attributes,
                  .assign_types = type_shape, .infer = infer_shape},
    [OP_RESIZE] = {"Resize", 11, DTYPES_ALL,
                   .inputs = {{"X"},
                              {"roi", OPTIONAL_SHAPE, DTYPES_FLOAT, .optional_since = 13},
                              {"scales", OPTIONAL_SHAPE, DTYPE_BIT(DTYPE_FLOAT32),
                               .optional_since = 13},
                              {"sizes", OPTIONAL_SHAPE, INT64_ONLY}},
                   .attributes = resize_attributes, .infer = infer_resize},
    [OP_IF] = {"If", 1, DTYPES_ALL, .inputs = {{"cond", .dtypes = DTYPE_BIT(DTYPE_BOOL)}},
               .optional_outputs = -1, .attributes = if_attributes,
               .assign_types = type_if, .infer = infer_if},
};
/* clang-format on */

const OpSchema *op_schema(OpKind op) {
    return &schemas[op];
}

OpKind op_named(const char *name) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (strcmp(schemas[op].name, name) == 0)
            return op;
    return OP_UNKNOWN;
}

DTypeSet op_dtypes(OpKind op, int opset) {
    const OpSchema *schema = &schemas[op];
    if (opset < schema->since)
        return 0;
    return opset < schema->integers_since ? schema->dtypes & ~DTYPES_INTEGER : schema->dtypes;
}

const OperandSpec *op_operand(OpKind op, size_t position) {
    const OperandSpec *inputs = schemas[op].inputs;
    for (size_t i = 0; i < MAX_OPERAND_SPECS && inputs[i].name; i++)
        if (i == position || inputs[i].flags & OPERAND_VARIADIC)
            return &inputs[i];
    return NULL;
}

const AttributeSpec *op_attribute(OpKind op, const char *name) {
    for (const AttributeSpec *spec = schemas[op].attributes; spec && spec->name; spec++)
        if (strcmp(spec->name, name) == 0)
            return spec;
    return NULL;
}

int attribute_choice(const AttributeSpec *spec, const char *text) {
    for (int i = 0; spec->choices[i].name; i++)
        if (strcmp(spec->choices[i].name, text) == 0)
            return i;
    return -1;
}
