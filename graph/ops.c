#include "graph/ops.h"

#include <string.h>

#include "graph/ops/attention.h"
#include "graph/ops/blocked.h"
#include "graph/ops/cache.h"
#include "graph/ops/control.h"
#include "graph/ops/einsum.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/fused.h"
#include "graph/ops/fused_attention.h"
#include "graph/ops/index.h"
#include "graph/ops/integer.h"
#include "graph/ops/layout.h"
#include "graph/ops/loss.h"
#include "graph/ops/make.h"
#include "graph/ops/map.h"
#include "graph/ops/matmul.h"
#include "graph/ops/norm.h"
#include "graph/ops/pack.h"
#include "graph/ops/quantize.h"
#include "graph/ops/random.h"
#include "graph/ops/recurrent.h"
#include "graph/ops/reduce.h"
#include "graph/ops/region.h"
#include "graph/ops/resize.h"
#include "graph/ops/sequence.h"
#include "graph/ops/signal.h"
#include "graph/ops/softmax.h"
#include "graph/ops/vision.h"
#include "graph/ops/window.h"

#define FLOAT32 DTYPE_BIT(DTYPE_FLOAT32)
#define BFLOAT DTYPE_BIT(DTYPE_BFLOAT16)
#define BOOLEAN DTYPE_BIT(DTYPE_BOOL)
#define IEEE (DTYPES_FLOAT & ~BFLOAT)
#define SHORT_INTEGERS (DTYPE_BIT(DTYPE_INT16) | DTYPE_BIT(DTYPE_UINT16))
#define LONG_INTEGERS (DTYPES_INTEGER & ~(DTYPES_BYTE | SHORT_INTEGERS))
#define OPTIONAL_SHAPE (OPERAND_OPTIONAL | OPERAND_SHAPE)
#define MOVED OPERAND_MOVED
#define MAY_MOVE OPERAND_MAY_MOVE
#define SELECTOR (OPERAND_SHAPE | OPERAND_SELECTS)

/* clang-format off */
/* The usual histories of types. Most differ only in the opset that brought bfloat16. */
#define FLOATS(bfloat_since) {{IEEE}, {BFLOAT, bfloat_since}}
#define NUMBERS(bfloat_since) {{IEEE | DTYPES_INTEGER}, {BFLOAT, bfloat_since}}
#define ANY(bfloat_since) {{DTYPES_ORDINARY & ~BFLOAT}, {BFLOAT, bfloat_since}}
#define PRODUCT_TYPES(bfloat_since) {{IEEE}, {LONG_INTEGERS, 9}, {BFLOAT, bfloat_since}}
#define FLOATS_THEN_INTEGERS(since) {{IEEE}, {DTYPES_INTEGER, since}, {BFLOAT, 13}}
#define ARITHMETIC_TYPES {{IEEE | LONG_INTEGERS}, {BFLOAT, 13}, {DTYPES_INTEGER, 14}}
#define SUM_TYPES {{IEEE | LONG_INTEGERS}, {BFLOAT, 13}}
#define LOG_SUM_TYPES {{IEEE}, {BFLOAT, 13}, {LONG_INTEGERS, 1, 28}}
#define EXTREME_TYPES {{IEEE | LONG_INTEGERS}, {DTYPES_BYTE, 12}, {BFLOAT, 13}, {BOOLEAN, 20}}
#define FLOAT4 DTYPE_BIT(DTYPE_FLOAT4_E2M1)
#define EXPONENT8 DTYPE_BIT(DTYPE_FLOAT8_E8M0)
#define SMALL(float8_since) \
    {DTYPES_FLOAT8, float8_since}, {DTYPES_INT4, 21}, {FLOAT4, 23}, {EXPONENT8, 24}, {DTYPES_INT2, 25}
#define WITH_SMALL(bfloat_since, float8_since) \
    {{DTYPES_ORDINARY & ~BFLOAT}, {BFLOAT, bfloat_since}, SMALL(float8_since)}
#define OLD_WITH_SMALL(any_since, float8_since) \
    {{IEEE}, {DTYPES_INTEGER | BOOLEAN, any_since}, {BFLOAT, 13}, SMALL(float8_since)}
#define LEVELS(others) {{DTYPES_BYTE | (others)}, {DTYPES_FLOAT8, 19}, {SHORT_INTEGERS | DTYPES_INT4, 21}, \
    {FLOAT4, 23}, {DTYPES_INT2, 25}, {DTYPES_FLOAT6, 28}}
#define OLD_ANY {{DTYPES_ORDINARY & ~BFLOAT}}
#define OPTIONAL_TYPES {{DTYPES_ORDINARY & ~BFLOAT}, {DTYPES_ALL, 28}}
#define SEQUENCE(name) {name, OPERAND_SEQUENCE | MOVED}
#define BYTES {{DTYPES_BYTE}}
#define UINT8S {{DTYPE_BIT(DTYPE_UINT8)}}
#define INT32S {{DTYPE_BIT(DTYPE_INT32)}}
#define REALS {{DTYPES_FLOAT}}
#define BYTE_LEVELS {{DTYPES_BYTE}, {DTYPES_FLOAT8, 21}}
#define SCALES {{FLOAT32}, {DTYPES_HALF, 21}}
#define RECURRENT_INPUTS {"X"}, {"W"}, {"R"}, {"B", OPERAND_OPTIONAL}, \
    {"sequence_lens", OPERAND_OPTIONAL, INT32S}, {"initial_h", OPERAND_OPTIONAL}
#define UP_TO_FLOAT32 {{FLOAT32 | DTYPES_HALF}}
#define MICROSOFT(name) "com.microsoft." name, 1
#define OPTIONAL OPERAND_OPTIONAL
#define LACKED (OPERAND_OPTIONAL | OPERAND_LACKED)
#define UP_TO_FLOAT16 {{FLOAT32 | DTYPE_BIT(DTYPE_FLOAT16)}}
#define TABLE_LEVELS {{DTYPES_INT4 | DTYPE_BIT(DTYPE_UINT8) | DTYPES_FLOAT8 | FLOAT4}}
#define FLOAT32S {{FLOAT32}}
#define BOOLS {{BOOLEAN}}
#define INT64S {{DTYPE_BIT(DTYPE_INT64)}}
#define INDICES {{DTYPES_INDEX}}
#define TUPLES {{DTYPE_BIT(DTYPE_INT64)}, {DTYPES_INDEX, 29}}

static const OpSchema schemas[OP_COUNT] = {
    [OP_ADD] = {"Add", 7, ARITHMETIC_TYPES, {{"A"}, {"B"}}, .infer = infer_broadcast,
        .fold = fold_add},
    [OP_SUB] = {"Sub", 7, ARITHMETIC_TYPES, {{"A"}, {"B"}}, .infer = infer_broadcast,
        .fold = fold_sub},
    [OP_MUL] = {"Mul", 7, ARITHMETIC_TYPES, {{"A"}, {"B"}}, .infer = infer_broadcast,
        .fold = fold_mul},
    [OP_DIV] = {"Div", 7, ARITHMETIC_TYPES, {{"A"}, {"B"}}, .infer = infer_broadcast,
        .fold = fold_div, .traits = TRAIT_DIVIDES},
    [OP_SQRT] = {"Sqrt", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape},
    [OP_RELU] = {"Relu", 6, {{IEEE}, {BFLOAT, 13}, {DTYPES_SIGNED, 14}}, {{"X"}},
        .infer = infer_same_shape},
    [OP_SIGMOID] = {"Sigmoid", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape},
    [OP_TANH] = {"Tanh", 6, FLOATS(13), {{"input"}}, .infer = infer_same_shape},
    [OP_CLIP] = {"Clip", 6, FLOATS_THEN_INTEGERS(12), {{"input"},
        {"min", OPERAND_OPTIONAL, .since = 11}, {"max", OPERAND_OPTIONAL, .since = 11}},
        .attributes = clip_attributes, .infer = infer_clip},
    [OP_CAST] = {"Cast", 6, {{DTYPES_ORDINARY & ~BFLOAT}, {BFLOAT, 13}, SMALL(19), {DTYPES_FLOAT6, 28}},
        {{"input"}}, .attributes = cast_attributes,
        .assign_types = type_cast, .infer = infer_same_shape, .fold = fold_cast,
        .traits = TRAIT_CONVERTS},
    [OP_CONSTANT] = {"Constant", 1, OLD_WITH_SMALL(9, 19), .attributes = constant_attributes,
        .assign_types = type_constant, .infer = infer_constant, .traits = TRAIT_LITERAL},
    [OP_IDENTITY] = {"Identity", 1, WITH_SMALL(13, 19), {{"input", MOVED | OPERAND_ANY_CONTAINER}},
        .assign_types = type_identity, .infer = infer_same_shape,
        .fold = fold_same_contents, .traits = TRAIT_PASSES_ON},
    [OP_MATMUL] = {"MatMul", 1, PRODUCT_TYPES(13), {{"A"}, {"B"}}, .infer = infer_matmul},
    [OP_GEMM] = {"Gemm", 7, PRODUCT_TYPES(13), {{"A"}, {"B"},
        {"C", OPERAND_OPTIONAL, .optional_since = 11}}, .attributes = gemm_attributes,
        .infer = infer_matmul},
    [OP_SOFTMAX] = {"Softmax", 1, FLOATS(13), {{"input"}}, .attributes = softmax_attributes,
        .infer = infer_softmax},
    [OP_REDUCE_MEAN] = {"ReduceMean", 1, SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_SUM] = {"ReduceSum", 1, SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 13}}, .attributes = reduce_sum_attributes,
        .infer = infer_reduce},
    [OP_GROUP_NORM] = {"GroupNormalization", 18, {{DTYPES_FLOAT}}, {{"X"}, {"scale"}, {"bias"}},
        .attributes = group_norm_attributes, .assign_types = type_norm, .infer = infer_norm},
    [OP_INSTANCE_NORM] = {"InstanceNormalization", 6, FLOATS(22), {{"input"}, {"scale"}, {"B"}},
        .attributes = instance_norm_attributes, .infer = infer_norm},
    [OP_LAYER_NORM] = {"LayerNormalization", 17, {{DTYPES_FLOAT}}, {{"X"}, {"Scale"},
        {"B", OPERAND_OPTIONAL}}, .optional_outputs = 2, .attributes = layer_norm_attributes,
        .assign_types = type_norm, .infer = infer_norm},
    [OP_TRANSPOSE] = {"Transpose", 1, WITH_SMALL(13, 21), {{"data", MOVED}},
        .attributes = transpose_attributes, .infer = infer_transpose},
    [OP_RESHAPE] = {"Reshape", 5, WITH_SMALL(13, 19), {{"data", MOVED}, {"shape", OPERAND_SHAPE, INT64S}},
        .attributes = reshape_attributes, .infer = infer_reshape, .fold = fold_same_contents},
    [OP_CONCAT] = {"Concat", 4, ANY(13), {{"inputs", OPERAND_VARIADIC | MOVED}},
        .attributes = concat_attributes, .infer = infer_concat, .fold = fold_concat},
    [OP_SHAPE] = {"Shape", 1, WITH_SMALL(13, 19), {{"data"}}, .output_types = {DTYPE_INT64},
        .attributes = shape_attributes, .infer = infer_shape, .traits = TRAIT_READS_SHAPE},
    [OP_RESIZE] = {"Resize", 10, ANY(13), {{"X", MAY_MOVE},
        {"roi", OPTIONAL_SHAPE, {{IEEE}}, .optional_since = 13},
        {"scales", OPTIONAL_SHAPE, FLOAT32S, .since = 11, .optional_since = 13},
        {"sizes", OPTIONAL_SHAPE, INT64S, .since = 11}}, .attributes = resize_attributes,
        .infer = infer_resize},
    [OP_IF] = {"If", 1, WITH_SMALL(16, 19), {{"cond", 0, BOOLS}}, .optional_outputs = -1,
        .attributes = if_attributes, .assign_types = type_if, .infer = infer_if,
        .traits = TRAIT_BRANCHES},
    [OP_ABS] = {"Abs", 6, NUMBERS(13), {{"X"}}, .infer = infer_same_shape},
    [OP_NEG] = {"Neg", 6, {{IEEE | DTYPES_SIGNED}, {BFLOAT, 13}}, {{"X"}},
        .infer = infer_same_shape},
    [OP_SIGN] = {"Sign", 9, NUMBERS(13), {{"input"}}, .infer = infer_same_shape,
        .traits = TRAIT_STEPS},
    [OP_CEIL] = {"Ceil", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape,
        .traits = TRAIT_STEPS},
    [OP_FLOOR] = {"Floor", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape,
        .traits = TRAIT_STEPS},
    [OP_ROUND] = {"Round", 11, FLOATS(22), {{"X"}}, .infer = infer_same_shape,
        .traits = TRAIT_STEPS},
    [OP_RECIPROCAL] = {"Reciprocal", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape,
        .traits = TRAIT_DIVIDES},
    [OP_EXP] = {"Exp", 6, FLOATS(13), {{"input"}}, .infer = infer_same_shape},
    [OP_LOG] = {"Log", 6, FLOATS(13), {{"input"}}, .infer = infer_same_shape},
    [OP_ERF] = {"Erf", 9, {{IEEE}, {BFLOAT, 13}, {DTYPES_INTEGER, 9, 13}}, {{"input"}},
        .infer = infer_same_shape},
    [OP_SIN] = {"Sin", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_COS] = {"Cos", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_TAN] = {"Tan", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape,
        .traits = TRAIT_TANGENT},
    [OP_ASIN] = {"Asin", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ACOS] = {"Acos", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ATAN] = {"Atan", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_SINH] = {"Sinh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_COSH] = {"Cosh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ASINH] = {"Asinh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ACOSH] = {"Acosh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ATANH] = {"Atanh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_IS_NAN] = {"IsNaN", 9, {{IEEE}, {BFLOAT, 13}, {DTYPES_FLOAT8, 20}}, {{"X"}}, .output_types = {DTYPE_BOOL},
        .infer = infer_same_shape},
    [OP_IS_INF] = {"IsInf", 10, {{IEEE & ~DTYPES_HALF}, {DTYPES_HALF | DTYPES_FLOAT8, 20}}, {{"X"}},
        .output_types = {DTYPE_BOOL}, .attributes = is_inf_attributes, .infer = infer_same_shape},
    [OP_CAST_LIKE] = {"CastLike", 15, WITH_SMALL(15, 19),
        {{"input"}, {"target_type", 0, WITH_SMALL(15, 19)}},
        .attributes = cast_like_attributes, .assign_types = type_cast_like,
        .infer = infer_same_shape, .traits = TRAIT_CONVERTS},
    [OP_LEAKY_RELU] = {"LeakyRelu", 6, FLOATS(16), {{"X"}}, .attributes = alpha_attributes,
        .infer = infer_same_shape},
    [OP_PRELU] = {"PRelu", 7, PRODUCT_TYPES(16), {{"X"}, {"slope"}}, .infer = infer_prelu},
    [OP_ELU] = {"Elu", 6, FLOATS(22), {{"X"}}, .attributes = alpha_attributes,
        .infer = infer_same_shape},
    [OP_SELU] = {"Selu", 6, FLOATS(22), {{"X"}}, .attributes = selu_attributes,
        .infer = infer_same_shape},
    [OP_CELU] = {"Celu", 12, {{FLOAT32}, {DTYPES_FLOAT, 28}}, {{"X"}},
        .attributes = alpha_attributes, .infer = infer_same_shape},
    [OP_GELU] = {"Gelu", 20, {{DTYPES_FLOAT}}, {{"X"}}, .attributes = gelu_attributes,
        .infer = infer_same_shape},
    [OP_HARD_SIGMOID] = {"HardSigmoid", 6, FLOATS(22), {{"X"}},
        .attributes = hard_sigmoid_attributes, .infer = infer_same_shape},
    [OP_HARD_SWISH] = {"HardSwish", 14, FLOATS(22), {{"X"}}, .infer = infer_same_shape},
    [OP_MISH] = {"Mish", 18, FLOATS(22), {{"X"}}, .infer = infer_same_shape},
    [OP_SWISH] = {"Swish", 24, {{DTYPES_FLOAT}}, {{"X"}}, .attributes = alpha_attributes,
        .infer = infer_same_shape},
    [OP_SOFTPLUS] = {"Softplus", 1, FLOATS(22), {{"X"}}, .infer = infer_same_shape},
    [OP_SOFTSIGN] = {"Softsign", 1, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_SHRINK] = {"Shrink", 9, {{IEEE | DTYPES_INTEGER}}, {{"input"}},
        .attributes = shrink_attributes, .infer = infer_same_shape},
    [OP_THRESHOLDED_RELU] = {"ThresholdedRelu", 10, FLOATS(22), {{"X"}},
        .attributes = alpha_attributes, .infer = infer_same_shape},
    [OP_LOG_SOFTMAX] = {"LogSoftmax", 1, FLOATS(13), {{"input"}}, .attributes = softmax_attributes,
        .infer = infer_softmax},
    [OP_HARDMAX] = {"Hardmax", 1, FLOATS(13), {{"input"}}, .attributes = softmax_attributes,
        .infer = infer_softmax, .traits = TRAIT_STEPS},
    [OP_POW] = {"Pow", 7, {{IEEE}, {DTYPES_INDEX, 12}, {BFLOAT, 13}}, {{"X"},
        {"Y", 0, {{IEEE}, {DTYPES_INTEGER, 12}, {BFLOAT, 15}}}}, .assign_types = type_pow,
        .infer = infer_broadcast},
    [OP_MOD] = {"Mod", 10, NUMBERS(13), {{"A"}, {"B"}}, .attributes = mod_attributes,
        .assign_types = type_mod, .infer = infer_broadcast},
    [OP_MIN] = {"Min", 6, FLOATS_THEN_INTEGERS(12), {{"data_0", OPERAND_VARIADIC}},
        .infer = infer_variadic},
    [OP_MAX] = {"Max", 6, FLOATS_THEN_INTEGERS(12), {{"data_0", OPERAND_VARIADIC}},
        .infer = infer_variadic},
    [OP_SUM] = {"Sum", 6, FLOATS(13), {{"data_0", OPERAND_VARIADIC}}, .infer = infer_variadic},
    [OP_MEAN] = {"Mean", 6, FLOATS(13), {{"data_0", OPERAND_VARIADIC}}, .infer = infer_variadic},
    [OP_WHERE] = {"Where", 9, ANY(16), {{"condition", 0, BOOLS}, {"X", MOVED}, {"Y", MOVED}},
        .infer = infer_broadcast},
    [OP_EQUAL] = {"Equal", 7, {{BOOLEAN | DTYPES_INDEX}, {IEEE | DTYPES_INTEGER, 11}, {BFLOAT, 13}},
        {{"A"}, {"B"}}, .output_types = {DTYPE_BOOL}, .infer = infer_broadcast},
    [OP_LESS] = {"Less", 7, FLOATS_THEN_INTEGERS(9), {{"A"}, {"B"}}, .output_types = {DTYPE_BOOL},
        .infer = infer_broadcast},
    [OP_LESS_OR_EQUAL] = {"LessOrEqual", 12, NUMBERS(16), {{"A"}, {"B"}},
        .output_types = {DTYPE_BOOL}, .infer = infer_broadcast},
    [OP_GREATER] = {"Greater", 7, FLOATS_THEN_INTEGERS(9), {{"A"}, {"B"}},
        .output_types = {DTYPE_BOOL}, .infer = infer_broadcast},
    [OP_GREATER_OR_EQUAL] = {"GreaterOrEqual", 12, NUMBERS(16), {{"A"}, {"B"}},
        .output_types = {DTYPE_BOOL}, .infer = infer_broadcast},
    [OP_AND] = {"And", 7, BOOLS, {{"A"}, {"B"}}, .infer = infer_broadcast},
    [OP_OR] = {"Or", 7, BOOLS, {{"A"}, {"B"}}, .infer = infer_broadcast},
    [OP_XOR] = {"Xor", 7, BOOLS, {{"A"}, {"B"}}, .infer = infer_broadcast},
    [OP_NOT] = {"Not", 1, BOOLS, {{"X"}}, .infer = infer_same_shape},
    [OP_BIT_SHIFT] = {"BitShift", 11, {{DTYPES_UNSIGNED}, {DTYPES_SIGNED, 28}}, {{"X"}, {"Y"}},
        .attributes = bit_shift_attributes, .infer = infer_broadcast},
    [OP_BITWISE_AND] = {"BitwiseAnd", 18, {{DTYPES_INTEGER}}, {{"A"}, {"B"}},
        .infer = infer_broadcast},
    [OP_BITWISE_OR] = {"BitwiseOr", 18, {{DTYPES_INTEGER}}, {{"A"}, {"B"}},
        .infer = infer_broadcast},
    [OP_BITWISE_XOR] = {"BitwiseXor", 18, {{DTYPES_INTEGER}}, {{"A"}, {"B"}},
        .infer = infer_broadcast},
    [OP_BITWISE_NOT] = {"BitwiseNot", 18, {{DTYPES_INTEGER}}, {{"X"}}, .infer = infer_same_shape},
    [OP_REDUCE_MAX] = {"ReduceMax", 1, EXTREME_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_MIN] = {"ReduceMin", 1, EXTREME_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_PROD] = {"ReduceProd", 1, SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_L1] = {"ReduceL1", 1, SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_L2] = {"ReduceL2", 1, SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_SUM_SQUARE] = {"ReduceSumSquare", 1, SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_LOG_SUM] = {"ReduceLogSum", 1, LOG_SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_REDUCE_LOG_SUM_EXP] = {"ReduceLogSumExp", 1, LOG_SUM_TYPES, {{"data"},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 18}}, .attributes = reduce_attributes,
        .infer = infer_reduce},
    [OP_ARG_MAX] = {"ArgMax", 1, NUMBERS(13), {{"data"}}, .output_types = {DTYPE_INT64},
        .attributes = arg_extreme_attributes, .infer = infer_arg_extreme,
        .traits = TRAIT_STEPS},
    [OP_ARG_MIN] = {"ArgMin", 1, NUMBERS(13), {{"data"}}, .output_types = {DTYPE_INT64},
        .attributes = arg_extreme_attributes, .infer = infer_arg_extreme,
        .traits = TRAIT_STEPS},
    [OP_CUM_SUM] = {"CumSum", 11, {{(IEEE & ~DTYPES_HALF) | LONG_INTEGERS}, {DTYPES_HALF, 14}},
        {{"x"}, {"axis", OPERAND_SHAPE, INDICES}}, .attributes = cum_sum_attributes,
        .infer = infer_cum_sum},
    [OP_TOP_K] = {"TopK", 1, {{IEEE}, {DTYPES_INTEGER, 11}, {BFLOAT, 24}}, {{"X"},
        {"K", OPERAND_SHAPE, INT64S, .since = 10}}, .optional_outputs = 1,
        .output_types = {DTYPE_NONE, DTYPE_INT64}, .attributes = top_k_attributes,
        .assign_types = type_all_outputs, .infer = infer_top_k, .traits = TRAIT_STEPS},
    [OP_CONV] = {"Conv", 1, FLOATS(22), {{"X"}, {"W"}, {"B", OPERAND_OPTIONAL}},
        .attributes = conv_attributes, .infer = infer_window},
    [OP_CONV_TRANSPOSE] = {"ConvTranspose", 1, FLOATS(22), {{"X"}, {"W"}, {"B", OPERAND_OPTIONAL}},
        .attributes = conv_transpose_attributes, .infer = infer_window},
    [OP_MAX_POOL] = {"MaxPool", 1, {{IEEE}, {DTYPES_BYTE, 12}, {BFLOAT, 22}}, {{"X"}},
        .optional_outputs = 1, .output_types = {DTYPE_NONE, DTYPE_INT64},
        .attributes = max_pool_attributes, .assign_types = type_max_pool, .infer = infer_window},
    [OP_AVERAGE_POOL] = {"AveragePool", 7, FLOATS(22), {{"X"}},
        .attributes = average_pool_attributes, .infer = infer_window},
    [OP_LP_POOL] = {"LpPool", 2, FLOATS(22), {{"X"}}, .attributes = lp_pool_attributes,
        .infer = infer_window},
    [OP_GLOBAL_AVERAGE_POOL] = {"GlobalAveragePool", 1, FLOATS(22), {{"X"}}, .infer = infer_window},
    [OP_GLOBAL_MAX_POOL] = {"GlobalMaxPool", 1, FLOATS(22), {{"X"}}, .infer = infer_window},
    [OP_GLOBAL_LP_POOL] = {"GlobalLpPool", 2, FLOATS(22), {{"X"}},
        .attributes = global_lp_pool_attributes, .infer = infer_window},
    [OP_GRID_SAMPLE] = {"GridSample", 16, ANY(22), {{"X", MAY_MOVE}, {"grid", 0, FLOATS(22)}},
        .attributes = grid_sample_attributes, .infer = infer_grid_sample},
    [OP_BATCH_NORM] = {"BatchNormalization", 7, FLOATS(14), {{"X"}, {"scale", 0, FLOATS(14)},
        {"B", 0, FLOATS(14), .typed_as = 1}, {"input_mean", 0, FLOATS(14)},
        {"input_var", 0, FLOATS(14), .typed_as = 3}}, .optional_outputs = 4,
        .attributes = batch_norm_attributes, .assign_types = type_batch_norm,
        .infer = infer_batch_norm},
    [OP_RMS_NORM] = {"RMSNormalization", 23, {{DTYPES_FLOAT}}, {{"X"},
        {"scale", 0, {{DTYPES_FLOAT}}}}, .attributes = layer_norm_attributes,
        .assign_types = type_norm, .infer = infer_norm},
    [OP_LP_NORM] = {"LpNormalization", 1, FLOATS(22), {{"input"}}, .attributes = lp_norm_attributes,
        .infer = infer_lp_norm},
    [OP_MEAN_VARIANCE_NORM] = {"MeanVarianceNormalization", 9, FLOATS(13), {{"X"}},
        .attributes = mean_variance_norm_attributes, .infer = infer_mean_variance_norm},
    [OP_LRN] = {"LRN", 1, FLOATS(13), {{"X"}}, .attributes = lrn_attributes, .infer = infer_lrn},
    [OP_DROPOUT] = {"Dropout", 7, {{IEEE}, {BFLOAT, 13}, {DTYPES_FLOAT8, 22}}, {{"data", MAY_MOVE},
        {"ratio", OPERAND_OPTIONAL, {{IEEE}, {BFLOAT | DTYPES_FLOAT8, 22}}, .since = 12},
        {"training_mode", OPERAND_OPTIONAL, BOOLS, .since = 12}}, .optional_outputs = 1,
        .attributes = dropout_attributes, .assign_types = type_dropout, .infer = infer_dropout},
    [OP_FLATTEN] = {"Flatten", 1, OLD_WITH_SMALL(9, 21), {{"input", MOVED}},
        .attributes = axis_attributes, .infer = infer_flatten, .fold = fold_same_contents},
    [OP_SQUEEZE] = {"Squeeze", 1, WITH_SMALL(13, 21), {{"data", MOVED},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 13}}, .attributes = squeeze_attributes,
        .infer = infer_squeeze, .fold = fold_same_contents},
    [OP_UNSQUEEZE] = {"Unsqueeze", 1, WITH_SMALL(13, 21), {{"data", MOVED},
        {"axes", OPERAND_SHAPE, INT64S, .since = 13}}, .attributes = unsqueeze_attributes,
        .infer = infer_unsqueeze, .fold = fold_same_contents},
    [OP_EXPAND] = {"Expand", 8, ANY(13), {{"input", MOVED}, {"shape", OPERAND_SHAPE, INT64S}},
        .infer = infer_expand},
    [OP_TILE] = {"Tile", 6, ANY(13), {{"input", MOVED}, {"repeats", OPERAND_SHAPE, INT64S}},
        .infer = infer_tile},
    [OP_SLICE] = {"Slice", 1, ANY(13), {{"data", MOVED},
        {"starts", OPERAND_SHAPE, INDICES, .since = 10},
        {"ends", OPERAND_SHAPE, INDICES, .since = 10, .typed_as = 1},
        {"axes", OPTIONAL_SHAPE, INDICES, .since = 10, .typed_as = 1},
        {"steps", OPTIONAL_SHAPE, INDICES, .since = 10, .typed_as = 1}},
        .attributes = slice_attributes, .infer = infer_slice, .fold = fold_slice},
    [OP_SPLIT] = {"Split", 2, ANY(13), {{"input", MOVED},
        {"split", OPTIONAL_SHAPE, INT64S, .since = 13}}, .optional_outputs = -1,
        .attributes = split_attributes, .assign_types = type_all_outputs, .infer = infer_split},
    [OP_PAD] = {"Pad", 2, {{IEEE}, {DTYPES_INTEGER, 11}, {BFLOAT | BOOLEAN, 13}, SMALL(21)}, {{"data", MOVED},
        {"pads", OPERAND_SHAPE, INT64S, .since = 11},
        {"constant_value", OPERAND_OPTIONAL | MOVED, .since = 11},
        {"axes", OPTIONAL_SHAPE, INDICES, .since = 18}}, .attributes = pad_attributes,
        .infer = infer_pad},
    [OP_DEPTH_TO_SPACE] = {"DepthToSpace", 1, ANY(13), {{"input", MOVED}},
        .attributes = depth_to_space_attributes, .infer = infer_blocks},
    [OP_SPACE_TO_DEPTH] = {"SpaceToDepth", 1, ANY(13), {{"input", MOVED}},
        .attributes = space_to_depth_attributes, .infer = infer_blocks},
    [OP_TRILU] = {"Trilu", 14, ANY(14), {{"input", MOVED}, {"k", OPERAND_OPTIONAL, INT64S}},
        .attributes = trilu_attributes, .infer = infer_trilu},
    [OP_SIZE] = {"Size", 1, WITH_SMALL(13, 19), {{"data"}}, .output_types = {DTYPE_INT64}, .infer = infer_size,
        .traits = TRAIT_READS_SHAPE},
    [OP_RANGE] = {"Range", 11,
        {{(IEEE & ~DTYPES_HALF) | DTYPES_INDEX | DTYPE_BIT(DTYPE_INT16)}, {DTYPES_HALF, 27}},
        {{"start", OPERAND_SHAPE}, {"limit", OPERAND_SHAPE}, {"delta", OPERAND_SHAPE}},
        .attributes = range_attributes, .infer = infer_range},
    [OP_CONSTANT_OF_SHAPE] = {"ConstantOfShape", 9, WITH_SMALL(20, 20), {{"input", OPERAND_SHAPE, INT64S}},
        .attributes = constant_of_shape_attributes, .assign_types = type_constant_of_shape,
        .infer = infer_constant_of_shape},
    [OP_EYE_LIKE] = {"EyeLike", 9, ANY(22), {{"input"}}, .attributes = eye_like_attributes,
        .assign_types = type_eye_like, .infer = infer_eye_like},
    [OP_GATHER] = {"Gather", 1, ANY(13), {{"data", MOVED},
        {"indices", OPERAND_INDEXES_AXIS, INDICES}}, .attributes = axis_attributes,
        .infer = infer_gather, .fold = fold_gather},
    [OP_GATHER_ELEMENTS] = {"GatherElements", 11, ANY(13), {{"data", MOVED},
        {"indices", OPERAND_INDEXES_AXIS, INDICES}}, .attributes = axis_attributes,
        .infer = infer_gather_elements},
    [OP_GATHER_ND] = {"GatherND", 11, ANY(13), {{"data", MOVED},
        {"indices", OPERAND_INDEXES_ALL, TUPLES}}, .attributes = gather_nd_attributes,
        .infer = infer_gather_nd},
    [OP_SCATTER_ELEMENTS] = {"ScatterElements", 11, ANY(13), {{"data", MAY_MOVE},
        {"indices", OPERAND_INDEXES_AXIS, INDICES}, {"updates", MAY_MOVE}},
        .attributes = scatter_elements_attributes, .infer = infer_scatter_elements,
        .traits = TRAIT_SCATTERS},
    [OP_SCATTER_ND] = {"ScatterND", 11, ANY(13), {{"data", MAY_MOVE},
        {"indices", OPERAND_INDEXES_ALL, TUPLES}, {"updates", MAY_MOVE}},
        .attributes = scatter_nd_attributes, .infer = infer_scatter_nd, .traits = TRAIT_SCATTERS},
    [OP_ONE_HOT] = {"OneHot", 9, ANY(28), {{"indices", 0, {{IEEE | DTYPES_INTEGER}}},
        {"depth", OPERAND_SHAPE, {{IEEE | DTYPES_INTEGER}}}, {"values", MOVED}},
        .attributes = axis_attributes, .infer = infer_one_hot},
    [OP_NON_ZERO] = {"NonZero", 9, ANY(13), {{"X", SELECTOR}}, .output_types = {DTYPE_INT64},
        .infer = infer_non_zero},
    [OP_COMPRESS] = {"Compress", 9, ANY(28), {{"input", MOVED}, {"condition", SELECTOR, BOOLS}},
        .attributes = axis_attributes, .infer = infer_compress},
    [OP_QUANTIZE] = {"QuantizeLinear", 10, {{FLOAT32 | DTYPE_BIT(DTYPE_INT32)}, {DTYPES_HALF, 19}},
        {{"x"}, {"y_scale", 0, {{FLOAT32}, {DTYPES_HALF | DTYPE_BIT(DTYPE_INT32), 19}, {EXPONENT8, 24}}},
        {"y_zero_point", OPERAND_OPTIONAL, LEVELS(0)}},
        .attributes = quantize_attributes, .assign_types = type_quantize, .infer = infer_quantize,
        .traits = TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_DEQUANTIZE] = {"DequantizeLinear", 10,
        LEVELS(DTYPE_BIT(DTYPE_INT32)), {{"x"},
        {"x_scale", 0, {{FLOAT32}, {DTYPES_HALF, 19}, {EXPONENT8, 24}}}, {"x_zero_point", OPERAND_OPTIONAL}},
        .attributes = dequantize_attributes, .assign_types = type_dequantize,
        .infer = infer_quantize, .traits = TRAIT_QUANTIZED},
    [OP_DYNAMIC_QUANTIZE] = {"DynamicQuantizeLinear", 11, FLOAT32S, {{"x"}}, .optional_outputs = 2,
        .output_types = {DTYPE_UINT8, DTYPE_FLOAT32, DTYPE_UINT8}, .assign_types = type_all_outputs,
        .infer = infer_dynamic_quantize, .traits = TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_MATMUL_INTEGER] = {"MatMulInteger", 10, {{DTYPES_BYTE}}, {{"A"}, {"B", 0, {{DTYPES_BYTE}}},
        {"a_zero_point", OPERAND_OPTIONAL},
        {"b_zero_point", OPERAND_OPTIONAL, {{DTYPES_BYTE}}, .typed_as = 1}},
        .output_types = {DTYPE_INT32}, .infer = infer_integer_matmul, .traits = TRAIT_QUANTIZED},
    [OP_EINSUM] = {"Einsum", 12, NUMBERS(28), {{"Inputs", OPERAND_VARIADIC | MAY_MOVE}},
        .attributes = einsum_attributes, .infer = infer_einsum},
    [OP_ATTENTION] = {"Attention", 23, {{DTYPES_FLOAT}}, {{"Q"}, {"K"}, {"V", 0, {{DTYPES_FLOAT}}},
        {"attn_mask", OPERAND_OPTIONAL, {{DTYPES_ORDINARY}}}, {"past_key", OPERAND_OPTIONAL},
        {"past_value", OPERAND_OPTIONAL, {{DTYPES_FLOAT}}, .typed_as = 2},
        {"nonpad_kv_seqlen", OPERAND_OPTIONAL, INT64S, .since = 24}}, .optional_outputs = 3,
        .attributes = attention_attributes, .assign_types = type_attention,
        .infer = infer_attention},
    [OP_ROTARY_EMBEDDING] = {"RotaryEmbedding", 23, {{FLOAT32 | DTYPES_HALF}}, {{"X"},
        {"cos_cache"}, {"sin_cache"}, {"position_ids", OPERAND_OPTIONAL, INT64S}},
        .attributes = rotary_attributes, .infer = infer_rotary},
    [OP_LOOP] = {"Loop", 1, WITH_SMALL(16, 19), {{"M", OPERAND_OPTIONAL, INT64S},
        {"cond", OPERAND_OPTIONAL, BOOLS}, {"v_initial", OPERAND_VARIADIC | OPERAND_ANY_CONTAINER, WITH_SMALL(16, 19)}},
        .optional_outputs = -1, .attributes = loop_attributes, .assign_types = type_loop,
        .infer = infer_loop, .traits = TRAIT_ITERATES, .body_input = loop_body_input},
    [OP_SCAN] = {"Scan", 9, WITH_SMALL(16, 19),
        {{"initial_state_and_scan_inputs", OPERAND_VARIADIC, WITH_SMALL(16, 19)}},
        .optional_outputs = -1, .attributes = scan_attributes, .assign_types = type_map,
        .infer = infer_map, .traits = TRAIT_MAPS, .body_input = map_body_input},
    [OP_SEQUENCE_AT] = {"SequenceAt", 11, OLD_ANY,
        {SEQUENCE("input_sequence"), {"position", OPERAND_SHAPE, INDICES}}, .infer = infer_sequence},
    [OP_SEQUENCE_CONSTRUCT] = {"SequenceConstruct", 11, OLD_ANY,
        {{"inputs", OPERAND_VARIADIC | MOVED}}, .assign_types = type_sequence, .infer = infer_sequence},
    [OP_SEQUENCE_EMPTY] = {"SequenceEmpty", 11, OLD_ANY, .attributes = sequence_empty_attributes,
        .assign_types = type_sequence, .infer = infer_sequence},
    [OP_SEQUENCE_ERASE] = {"SequenceErase", 11, OLD_ANY,
        {SEQUENCE("input_sequence"), {"position", OPTIONAL_SHAPE, INDICES}},
        .assign_types = type_sequence, .infer = infer_sequence},
    [OP_SEQUENCE_INSERT] = {"SequenceInsert", 11, OLD_ANY,
        {SEQUENCE("input_sequence"), {"tensor", MOVED}, {"position", OPTIONAL_SHAPE, INDICES}},
        .assign_types = type_sequence, .infer = infer_sequence},
    [OP_SEQUENCE_LENGTH] = {"SequenceLength", 11, OLD_ANY, {{"input_sequence", OPERAND_SEQUENCE}},
        .output_types = {DTYPE_INT64}, .infer = infer_sequence_length, .traits = TRAIT_READS_SHAPE},
    [OP_SEQUENCE_MAP] = {"SequenceMap", 17, OLD_ANY,
        {{"input_sequence", OPERAND_SEQUENCE},
         {"additional_inputs", OPERAND_VARIADIC | OPERAND_ANY_CONTAINER, OLD_ANY}},
        .optional_outputs = -1, .attributes = loop_attributes, .assign_types = type_map,
        .infer = infer_map, .traits = TRAIT_MAPS, .body_input = map_body_input},
    [OP_SPLIT_TO_SEQUENCE] = {"SplitToSequence", 11, ANY(24),
        {{"input", MOVED}, {"split", OPTIONAL_SHAPE, INDICES}},
        .attributes = split_to_sequence_attributes, .assign_types = type_sequence,
        .infer = infer_sequence},
    [OP_CONCAT_FROM_SEQUENCE] = {"ConcatFromSequence", 11, OLD_ANY, {SEQUENCE("input_sequence")},
        .attributes = concat_from_sequence_attributes, .infer = infer_sequence},
    [OP_OPTIONAL] = {"Optional", 15, OPTIONAL_TYPES,
        {{"input", OPERAND_OPTIONAL | OPERAND_ANY_CONTAINER | MOVED}},
        .attributes = optional_attributes, .assign_types = type_optional, .infer = infer_sequence},
    [OP_OPTIONAL_GET] = {"OptionalGetElement", 15, OPTIONAL_TYPES,
        {{"input", OPERAND_ANY_CONTAINER | MOVED}},
        .assign_types = type_optional_element, .infer = infer_sequence},
    [OP_OPTIONAL_HAS] = {"OptionalHasElement", 15, OPTIONAL_TYPES,
        {{"input", OPERAND_OPTIONAL | OPERAND_ANY_CONTAINER, .optional_since = 18}},
        .output_types = {DTYPE_BOOL}, .assign_types = type_optional_element,
        .infer = infer_has_element, .traits = TRAIT_READS_SHAPE},
    [OP_EXPM1] = {"Expm1", 29, REALS, {{"input"}}, .infer = infer_same_shape},
    [OP_LOG1P] = {"Log1p", 29, REALS, {{"input"}}, .infer = infer_same_shape},
    [OP_GEGLU] = {"GeGLU", 29, REALS, {{"A"}, {"B"}}, .attributes = gelu_attributes,
        .infer = infer_gated},
    [OP_SWIGLU] = {"SwiGLU", 28, REALS, {{"A"}, {"B"}}, .attributes = alpha_attributes,
        .infer = infer_gated},
    [OP_CUM_PROD] = {"CumProd", 26, SUM_TYPES, {{"x"}, {"axis", OPERAND_SHAPE, INDICES}},
        .attributes = cum_sum_attributes, .infer = infer_cum_sum},
    [OP_LOG_CUM_SUM_EXP] = {"LogCumSumExp", 29, REALS, {{"X"}}, .attributes = axis_attributes,
        .infer = infer_along_axis},
    [OP_GROUPED_MATMUL] = {"GroupedMatMul", 29, REALS,
        {{"input"}, {"weights"}, {"group_indices", 0, INDICES}, {"bias", OPERAND_OPTIONAL}},
        .attributes = grouped_matmul_attributes, .infer = infer_grouped_matmul},
    [OP_DETERMINANT] = {"Det", 11, FLOATS(22), {{"X"}}, .infer = infer_determinant},
    [OP_UNIQUE] = {"Unique", 11, ANY(28), {{"X"}}, .optional_outputs = 3,
        .output_types = {DTYPE_NONE, DTYPE_INT64, DTYPE_INT64, DTYPE_INT64},
        .attributes = unique_attributes, .infer = infer_unique,
        .traits = TRAIT_STEPS | TRAIT_SHAPED_BY_DATA},
    [OP_SCATTER] = {"Scatter", 9, {{DTYPES_ORDINARY & ~BFLOAT, 9, 11}},
        {{"data", MAY_MOVE}, {"indices", OPERAND_INDEXES_AXIS, INDICES}, {"updates", MAY_MOVE}},
        .attributes = axis_attributes, .infer = infer_scatter_elements},
    [OP_LIKELIHOOD_LOSS] = {"NegativeLogLikelihoodLoss", 12, FLOATS(22),
        {{"input"}, {"target", 0, INDICES}, {"weight", OPERAND_OPTIONAL}},
        .attributes = loss_attributes, .infer = infer_loss},
    [OP_CROSS_ENTROPY_LOSS] = {"SoftmaxCrossEntropyLoss", 12, FLOATS(13),
        {{"scores"}, {"labels", 0, INDICES}, {"weights", OPERAND_OPTIONAL}}, .optional_outputs = 1,
        .attributes = loss_attributes, .infer = infer_loss},

    [OP_CONV_INTEGER] = {"ConvInteger", 10, BYTES,
        {{"x"}, {"w", 0, BYTES}, {"x_zero_point", OPERAND_OPTIONAL},
         {"w_zero_point", OPERAND_OPTIONAL, BYTES, .typed_as = 1}},
        .output_types = {DTYPE_INT32}, .attributes = conv_attributes, .infer = infer_integer_conv,
        .traits = TRAIT_QUANTIZED},
    [OP_QLINEAR_CONV] = {"QLinearConv", 10, BYTES,
        {{"x"}, {"x_scale", 0, FLOAT32S}, {"x_zero_point"}, {"w", 0, BYTES}, {"w_scale", 0, FLOAT32S},
         {"w_zero_point", 0, BYTES, .typed_as = 3}, {"y_scale", 0, FLOAT32S},
         {"y_zero_point", 0, BYTES}, {"B", OPERAND_OPTIONAL, INT32S}},
        .attributes = conv_attributes, .assign_types = type_requantized, .infer = infer_integer_conv,
        .traits = TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_QLINEAR_MATMUL] = {"QLinearMatMul", 10, BYTE_LEVELS,
        {{"a"}, {"a_scale", 0, SCALES}, {"a_zero_point"}, {"b", 0, BYTE_LEVELS},
         {"b_scale", 0, SCALES, .typed_as = 1}, {"b_zero_point", 0, BYTE_LEVELS, .typed_as = 3},
         {"y_scale", 0, SCALES, .typed_as = 1}, {"y_zero_point", 0, BYTE_LEVELS}},
        .assign_types = type_requantized, .infer = infer_integer_matmul,
        .traits = TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_BIT_CAST] = {"BitCast", 26, {{DTYPES_ALL & ~DTYPES_FLOAT6}}, {{"input"}},
        .attributes = bit_cast_attributes, .assign_types = type_bit_cast, .infer = infer_same_shape,
        .traits = TRAIT_STEPS},
    [OP_PACK] = {"Pack", 29, UINT8S, {{"X"}}, .attributes = pack_attributes,
        .assign_types = type_pack, .infer = infer_pack},
    [OP_UNPACK] = {"Unpack", 29, {{DTYPE_BIT(DTYPE_UINT8) | DTYPE_BIT(DTYPE_UINT32)}},
        {{"X"}, {"count", OPERAND_SHAPE, INT64S}}, .output_types = {DTYPE_UINT8},
        .attributes = unpack_attributes, .infer = infer_pack},
    [OP_DEQUANTIZE_PACKED] = {"DequantizePacked", 29, REALS, {{"x", 0, UINT8S}},
        .attributes = dequantize_packed_attributes, .assign_types = type_dequantize_packed,
        .infer = infer_dequantize_packed},
    [OP_LSTM] = {"LSTM", 7, FLOATS(22),
        {RECURRENT_INPUTS, {"initial_c", OPERAND_OPTIONAL}, {"P", OPERAND_OPTIONAL}},
        .optional_outputs = 2, .attributes = lstm_attributes, .infer = infer_recurrent,
        .traits = TRAIT_ANY_OUTPUT},
    [OP_GRU] = {"GRU", 7, FLOATS(22), {RECURRENT_INPUTS}, .optional_outputs = 1,
        .attributes = gru_attributes, .infer = infer_recurrent, .traits = TRAIT_ANY_OUTPUT},
    [OP_RNN] = {"RNN", 7, FLOATS(22), {RECURRENT_INPUTS}, .optional_outputs = 1,
        .attributes = rnn_attributes, .infer = infer_recurrent, .traits = TRAIT_ANY_OUTPUT},
    [OP_REVERSE_SEQUENCE] = {"ReverseSequence", 10, ANY(28),
        {{"input", MOVED}, {"sequence_lens", 0, INT64S}},
        .attributes = reverse_sequence_attributes, .infer = infer_reverse_sequence},
    [OP_CAUSAL_CONV] = {"CausalConvWithState", 27, UP_TO_FLOAT32,
        {{"input"}, {"weight"}, {"bias", OPERAND_OPTIONAL}, {"past_state", OPERAND_OPTIONAL}},
        .optional_outputs = 1, .attributes = causal_conv_attributes,
        .assign_types = type_all_outputs, .infer = infer_causal_conv},
    [OP_LINEAR_ATTENTION] = {"LinearAttention", 27, UP_TO_FLOAT32,
        {{"query"}, {"key"}, {"value"}, {"past_state", OPERAND_OPTIONAL, UP_TO_FLOAT32},
         {"decay", OPERAND_OPTIONAL}, {"beta", OPERAND_OPTIONAL}},
        .optional_outputs = 2, .attributes = linear_attention_attributes,
        .assign_types = type_linear_attention, .infer = infer_linear_attention},
    [OP_TENSOR_SCATTER] = {"TensorScatter", 24, {{DTYPES_ALL & ~(DTYPES_INT2 | DTYPES_FLOAT6)}},
        {{"past_cache", MOVED}, {"update", MOVED}, {"write_indices", OPERAND_OPTIONAL, INT64S}},
        .attributes = tensor_scatter_attributes, .infer = infer_tensor_scatter},

    [OP_SUPPRESSION] = {"NonMaxSuppression", 10, FLOAT32S,
        {{"boxes"}, {"scores"}, {"max_output_boxes_per_class", OPERAND_OPTIONAL, INT64S},
         {"iou_threshold", OPERAND_OPTIONAL}, {"score_threshold", OPERAND_OPTIONAL}},
        .output_types = {DTYPE_INT64}, .attributes = suppression_attributes,
        .infer = infer_suppression, .traits = TRAIT_STEPS | TRAIT_SHAPED_BY_DATA},
    [OP_ROI_ALIGN] = {"RoiAlign", 10, FLOATS(22), {{"X"}, {"rois"}, {"batch_indices", 0, INT64S}},
        .attributes = roi_align_attributes, .infer = infer_roi_align},
    [OP_ROI_POOL] = {"MaxRoiPool", 1, FLOATS(22), {{"X"}, {"rois"}},
        .attributes = roi_pool_attributes, .infer = infer_roi_pool},
    [OP_MAX_UNPOOL] = {"MaxUnpool", 9, FLOATS(22), {{"X", MOVED}, {"I", 0, INT64S}, {"output_shape", OPTIONAL_SHAPE, INT64S}},
        .attributes = max_unpool_attributes, .infer = infer_max_unpool},
    [OP_DEFORM_CONV] = {"DeformConv", 19, FLOATS(22),
        {{"X"}, {"W"}, {"offset"}, {"B", OPERAND_OPTIONAL}, {"mask", OPERAND_OPTIONAL}},
        .attributes = deform_conv_attributes, .infer = infer_deform_conv},
    [OP_AFFINE_GRID] = {"AffineGrid", 20, REALS, {{"theta"}, {"size", OPERAND_SHAPE, INT64S}},
        .attributes = affine_grid_attributes, .infer = infer_affine_grid},
    [OP_COL2IM] = {"Col2Im", 18, ANY(18),
        {{"input"}, {"image_shape", OPERAND_SHAPE, INT64S}, {"block_shape", OPERAND_SHAPE, INT64S}},
        .attributes = col2im_attributes, .infer = infer_col2im},
    [OP_CENTER_CROP_PAD] = {"CenterCropPad", 18, ANY(18),
        {{"input_data", MOVED}, {"shape", OPERAND_SHAPE, INDICES}},
        .attributes = center_crop_pad_attributes, .infer = infer_pad},
    [OP_UPSAMPLE] = {"Upsample", 7, {{DTYPES_ORDINARY & ~BFLOAT, 7, 10}},
        {{"X", MAY_MOVE}, {"scales", OPERAND_SHAPE, FLOAT32S, .since = 9}},
        .attributes = upsample_attributes, .infer = infer_resize},

    [OP_DFT] = {"DFT", 17, REALS,
        {{"input"}, {"dft_length", OPTIONAL_SHAPE, INDICES},
         {"axis", OPTIONAL_SHAPE, INT64S, .since = 20}},
        .attributes = dft_attributes, .infer = infer_fourier},
    [OP_STFT] = {"STFT", 17, REALS,
        {{"signal"}, {"frame_step", OPERAND_SHAPE, INDICES}, {"window", OPERAND_OPTIONAL},
         {"frame_length", OPTIONAL_SHAPE, INDICES, .typed_as = 1}},
        .attributes = stft_attributes, .infer = infer_fourier},
    [OP_BLACKMAN_WINDOW] = {"BlackmanWindow", 17, NUMBERS(17), {{"size", OPERAND_SHAPE, INDICES}},
        .attributes = window_function_attributes, .assign_types = type_table,
        .infer = infer_window_function},
    [OP_HAMMING_WINDOW] = {"HammingWindow", 17, NUMBERS(17), {{"size", OPERAND_SHAPE, INDICES}},
        .attributes = hamming_attributes, .assign_types = type_table,
        .infer = infer_window_function},
    [OP_HANN_WINDOW] = {"HannWindow", 17, NUMBERS(17), {{"size", OPERAND_SHAPE, INDICES}},
        .attributes = window_function_attributes, .assign_types = type_table,
        .infer = infer_window_function},
    [OP_MEL_WEIGHTS] = {"MelWeightMatrix", 17, NUMBERS(17),
        {{"num_mel_bins", OPERAND_SHAPE, INDICES},
         {"dft_length", OPERAND_SHAPE, INDICES}, {"sample_rate", 0, INDICES, .typed_as = 1},
         {"lower_edge_hertz", 0, REALS}, {"upper_edge_hertz", 0, REALS, .typed_as = 3}},
        .attributes = mel_attributes, .assign_types = type_table, .infer = infer_mel},

    [OP_BERNOULLI] = {"Bernoulli", 15, FLOATS(22), {{"input"}},
        .attributes = bernoulli_attributes, .assign_types = type_random, .infer = infer_random,
        .traits = TRAIT_RANDOM},
    [OP_MULTINOMIAL] = {"Multinomial", 7, FLOATS(22), {{"input"}},
        .attributes = multinomial_attributes, .assign_types = type_random, .infer = infer_random,
        .traits = TRAIT_RANDOM},
    [OP_RANDOM_NORMAL] = {"RandomNormal", 1, FLOATS(22),
        .attributes = normal_attributes, .assign_types = type_random, .infer = infer_random,
        .traits = TRAIT_RANDOM},
    [OP_RANDOM_NORMAL_LIKE] = {"RandomNormalLike", 1, ANY(22), {{"input"}},
        .attributes = normal_like_attributes, .assign_types = type_random, .infer = infer_random,
        .traits = TRAIT_RANDOM},
    [OP_RANDOM_UNIFORM] = {"RandomUniform", 1, FLOATS(22),
        .attributes = uniform_attributes, .assign_types = type_random, .infer = infer_random,
        .traits = TRAIT_RANDOM},
    [OP_RANDOM_UNIFORM_LIKE] = {"RandomUniformLike", 1, ANY(22), {{"input"}},
        .attributes = uniform_like_attributes, .assign_types = type_random, .infer = infer_random,
        .traits = TRAIT_RANDOM},
    [OP_SIMPLIFIED_NORM] = {"SimplifiedLayerNormalization", 1, REALS, {{"X"}, {"scale", 0, REALS}},
        .optional_outputs = 1, .attributes = layer_norm_attributes, .assign_types = type_norm,
        .infer = infer_norm, .traits = TRAIT_VENDOR},
    [OP_NBITS_MATMUL] = {MICROSOFT("MatMulNBits"), UP_TO_FLOAT32,
        {{"A"}, {"B", 0, UINT8S}, {"scales"},
         {"zero_points", OPTIONAL, {{FLOAT32 | DTYPES_HALF | DTYPE_BIT(DTYPE_UINT8)}}},
         {"g_idx", LACKED, INT32S}, {"bias", OPTIONAL}},
        .attributes = nbits_attributes, .infer = infer_nbits, .traits = TRAIT_VENDOR},
    [OP_QUANTIZED_GATHER] = {MICROSOFT("GatherBlockQuantized"), UP_TO_FLOAT32,
        {{"data", 0, TABLE_LEVELS}, {"indices", OPERAND_INDEXES_AXIS, INDICES}, {"scales"},
         {"zero_points", OPTIONAL, TABLE_LEVELS}},
        .attributes = table_attributes, .infer = infer_table, .traits = TRAIT_VENDOR},
    [OP_GROUPED_ATTENTION] = {MICROSOFT("GroupQueryAttention"), UP_TO_FLOAT32,
        {{"query"}, {"key", OPTIONAL}, {"value", OPTIONAL}, {"past_key", OPTIONAL},
         {"past_value", OPTIONAL}, {"seqlens_k", 0, INT32S},
         {"total_sequence_length", OPERAND_SHAPE, INT32S}, {"cos_cache", OPTIONAL},
         {"sin_cache", OPTIONAL}, {"position_ids", OPTIONAL, INT64S}, {"attention_bias", OPTIONAL},
         {"head_sink", OPTIONAL}},
        .optional_outputs = 2, .attributes = grouped_attention_attributes,
        .infer = infer_fused_attention, .traits = TRAIT_VENDOR},
    [OP_MULTI_HEAD_ATTENTION] = {MICROSOFT("MultiHeadAttention"), UP_TO_FLOAT32,
        {{"query"}, {"key", OPTIONAL}, {"value", OPTIONAL}, {"bias", OPTIONAL},
         {"key_padding_mask", OPTIONAL, INT32S}, {"attention_bias", OPTIONAL},
         {"past_key", OPTIONAL}, {"past_value", OPTIONAL}},
        .optional_outputs = 2, .attributes = multi_head_attributes, .infer = infer_fused_attention,
        .traits = TRAIT_VENDOR},
    [OP_PROJECTED_ATTENTION] = {MICROSOFT("Attention"), UP_TO_FLOAT32,
        {{"input"}, {"weights"}, {"bias", OPTIONAL}, {"mask_index", OPTIONAL, INT32S},
         {"past", OPTIONAL}, {"attention_bias", OPTIONAL}},
        .optional_outputs = 1, .attributes = projected_attention_attributes,
        .infer = infer_fused_attention, .traits = TRAIT_VENDOR},
    [OP_FUSED_ROTARY] = {MICROSOFT("RotaryEmbedding"), UP_TO_FLOAT32,
        {{"input"}, {"position_ids", 0, INT64S}, {"cos_cache"}, {"sin_cache"}},
        .attributes = fused_rotary_attributes, .infer = infer_rotary, .traits = TRAIT_VENDOR},
    [OP_SKIP_LAYER_NORM] = {MICROSOFT("SkipLayerNormalization"), UP_TO_FLOAT32,
        {{"input"}, {"skip"}, {"gamma"}, {"beta", OPTIONAL}, {"bias", OPTIONAL}},
        .optional_outputs = 3, .output_types = {DTYPE_NONE, DTYPE_FLOAT32, DTYPE_FLOAT32},
        .attributes = instance_norm_attributes, .infer = infer_skip_norm, .traits = TRAIT_VENDOR},
    [OP_SKIP_RMS_NORM] = {MICROSOFT("SkipSimplifiedLayerNormalization"), UP_TO_FLOAT32,
        {{"input"}, {"skip"}, {"gamma"}, {"bias", OPTIONAL}},
        .optional_outputs = 3, .output_types = {DTYPE_NONE, DTYPE_FLOAT32, DTYPE_FLOAT32},
        .attributes = instance_norm_attributes, .infer = infer_skip_norm, .traits = TRAIT_VENDOR},
    [OP_EMBED_NORM] = {MICROSOFT("EmbedLayerNormalization"), UP_TO_FLOAT16,
        {{"input_ids", 0, INT32S}, {"segment_ids", OPTIONAL, INT32S}, {"word_embedding"},
         {"position_embedding"}, {"segment_embedding", OPTIONAL}, {"gamma"}, {"beta"},
         {"mask", OPTIONAL, INT32S}, {"position_ids", OPTIONAL, INT32S}},
        .optional_outputs = 2, .output_types = {DTYPE_NONE, DTYPE_INT32},
        .attributes = embed_norm_attributes, .assign_types = type_embed_norm,
        .infer = infer_embed_norm, .traits = TRAIT_VENDOR},
    [OP_FUSED_GELU] = {MICROSOFT("Gelu"), REALS, {{"X"}}, .infer = infer_same_shape,
        .traits = TRAIT_VENDOR},
    [OP_BIAS_GELU] = {MICROSOFT("BiasGelu"), REALS, {{"A"}, {"B"}}, .infer = infer_biased,
        .traits = TRAIT_VENDOR},
    [OP_FAST_GELU] = {MICROSOFT("FastGelu"), REALS, {{"X"}, {"bias", OPTIONAL}},
        .infer = infer_biased, .traits = TRAIT_VENDOR},
    [OP_QUICK_GELU] = {MICROSOFT("QuickGelu"), REALS, {{"X"}}, .attributes = alpha_attributes,
        .infer = infer_same_shape, .traits = TRAIT_VENDOR},
    [OP_FUSED_MATMUL] = {MICROSOFT("FusedMatMul"), REALS, {{"A"}, {"B"}},
        .attributes = fused_matmul_attributes, .infer = infer_fused_matmul, .traits = TRAIT_VENDOR},
    [OP_FUSED_GEMM] = {MICROSOFT("FusedGemm"), {{IEEE}}, {{"A"}, {"B"}, {"C", OPTIONAL}},
        .attributes = fused_gemm_attributes, .infer = infer_matmul, .traits = TRAIT_VENDOR},
    [OP_FUSED_CONV] = {MICROSOFT("FusedConv"), {{IEEE}},
        {{"X"}, {"W"}, {"B", OPTIONAL}, {"Z", OPTIONAL}},
        .attributes = fused_conv_attributes, .infer = infer_fused_conv, .traits = TRAIT_VENDOR},
    [OP_FUSED_GROUP_NORM] = {MICROSOFT("GroupNorm"), UP_TO_FLOAT16,
        {{"X"}, {"gamma", 0, UP_TO_FLOAT16}, {"beta", 0, UP_TO_FLOAT16, .typed_as = 1}},
        .attributes = fused_group_norm_attributes, .infer = infer_fused_group_norm,
        .traits = TRAIT_VENDOR},
    [OP_MATMUL_TO_FLOAT] = {MICROSOFT("MatMulIntegerToFloat"), UP_TO_FLOAT16,
        {{"A", 0, BYTES}, {"B", 0, BYTES}, {"a_scale"}, {"b_scale"}, {"a_zero_point", OPTIONAL, BYTES},
         {"b_zero_point", OPTIONAL, BYTES, .typed_as = 1}, {"bias", OPTIONAL}},
        .infer = infer_integer_matmul, .traits = TRAIT_VENDOR | TRAIT_QUANTIZED},
    [OP_DYNAMIC_MATMUL] = {MICROSOFT("DynamicQuantizeMatMul"), FLOAT32S,
        {{"A"}, {"B", 0, BYTES}, {"b_scale"}, {"b_zero_point", OPTIONAL, BYTES, .typed_as = 1},
         {"bias", OPTIONAL}},
        .infer = infer_integer_matmul, .traits = TRAIT_VENDOR | TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_EXPERTS] = {MICROSOFT("MoE"), UP_TO_FLOAT32,
        {{"input"}, {"router_probs"}, {"fc1_experts_weights"}, {"fc1_experts_bias", OPTIONAL},
         {"fc2_experts_weights"}, {"fc2_experts_bias", OPTIONAL}, {"fc3_experts_weights", OPTIONAL},
         {"fc3_experts_bias", OPTIONAL}},
        .attributes = experts_attributes, .infer = infer_experts,
        .traits = TRAIT_VENDOR | TRAIT_STEPS},
};
/* clang-format on */

const OpSchema *op_schema(OpKind op) {
    return &schemas[op];
}

bool op_has(OpKind op, unsigned traits) {
    return schemas[op].traits & traits;
}

OpKind op_first_with(OpTraits trait) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (op_has(op, trait))
            return op;
    return OP_UNKNOWN;
}

bool op_operand_has(OpKind op, size_t position, unsigned flags) {
    const OperandSpec *spec = op_operand(op, position);
    return spec && spec->flags & flags;
}

OpKind op_family(OpKind op) {
    OpKind first = OP_FIRST;
    while (schemas[first].infer != schemas[op].infer ||
           !schemas[first].inputs[1].name != !schemas[op].inputs[1].name)
        first++;
    return first;
}

OpKind op_named(const char *name) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (strcmp(schemas[op].name, name) == 0)
            return op;
    return OP_UNKNOWN;
}

static DTypeSet dtypes_at(const TypeSpan spans[MAX_TYPE_SPANS], int opset) {
    DTypeSet dtypes = 0;
    for (int i = 0; i < MAX_TYPE_SPANS; i++)
        if (opset_within(opset, spans[i].since, spans[i].before))
            dtypes |= spans[i].dtypes;
    return dtypes;
}

DTypeSet op_dtypes(OpKind op, int opset) {
    return opset < schemas[op].since ? 0 : dtypes_at(schemas[op].types, opset);
}

DTypeSet op_operand_dtypes(OpKind op, size_t position, int opset) {
    const OperandSpec *spec = op_operand(op, position);
    return operand_has_own_type(spec) ? op_dtypes(op, opset) : dtypes_at(spec->types, opset);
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

Phrase op_name_domain(const char *name) {
    const char *dot = strrchr(name, '.');
    return phrase("%.*s", dot ? (int)(dot - name) : 0, name);
}

const char *op_name_type(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

size_t op_operand_named(OpKind op, const char *name) {
    size_t position = 0;
    while (position < MAX_OPERAND_SPECS && !(schemas[op].inputs[position].name &&
                                             strcmp(schemas[op].inputs[position].name, name) == 0))
        position++;
    return position;
}
