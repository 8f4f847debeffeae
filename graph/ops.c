#include "graph/ops.h"

#include <string.h>

#include "graph/ops/attention.h"
#include "graph/ops/control.h"
#include "graph/ops/einsum.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/index.h"
#include "graph/ops/layout.h"
#include "graph/ops/make.h"
#include "graph/ops/matmul.h"
#include "graph/ops/norm.h"
#include "graph/ops/quantize.h"
#include "graph/ops/reduce.h"
#include "graph/ops/region.h"
#include "graph/ops/resize.h"
#include "graph/ops/softmax.h"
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
#define ANY(bfloat_since) {{DTYPES_ALL & ~BFLOAT}, {BFLOAT, bfloat_since}}
#define PRODUCT_TYPES(bfloat_since) {{IEEE}, {LONG_INTEGERS, 9}, {BFLOAT, bfloat_since}}
#define FLOATS_THEN_INTEGERS(since) {{IEEE}, {DTYPES_INTEGER, since}, {BFLOAT, 13}}
#define FLOATS_THEN_ANY(since) {{IEEE}, {DTYPES_INTEGER | BOOLEAN, since}, {BFLOAT, 13}}
#define ARITHMETIC_TYPES {{IEEE | LONG_INTEGERS}, {BFLOAT, 13}, {DTYPES_INTEGER, 14}}
#define SUM_TYPES {{IEEE | LONG_INTEGERS}, {BFLOAT, 13}}
#define LOG_SUM_TYPES {{IEEE}, {BFLOAT, 13}, {LONG_INTEGERS, 1, 28}}
#define EXTREME_TYPES {{IEEE | LONG_INTEGERS}, {DTYPES_BYTE, 12}, {BFLOAT, 13}, {BOOLEAN, 20}}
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
        .fold = fold_div},
    [OP_SQRT] = {"Sqrt", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape},
    [OP_RELU] = {"Relu", 6, {{IEEE}, {BFLOAT, 13}, {DTYPES_SIGNED, 14}}, {{"X"}},
        .infer = infer_same_shape},
    [OP_SIGMOID] = {"Sigmoid", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape},
    [OP_TANH] = {"Tanh", 6, FLOATS(13), {{"input"}}, .infer = infer_same_shape},
    [OP_CLIP] = {"Clip", 6, FLOATS_THEN_INTEGERS(12), {{"input"},
        {"min", OPERAND_OPTIONAL, .since = 11}, {"max", OPERAND_OPTIONAL, .since = 11}},
        .attributes = clip_attributes, .infer = infer_clip},
    [OP_CAST] = {"Cast", 6, ANY(13), {{"input"}}, .attributes = cast_attributes,
        .assign_types = type_cast, .infer = infer_same_shape, .fold = fold_cast,
        .traits = TRAIT_CONVERTS},
    [OP_CONSTANT] = {"Constant", 1, FLOATS_THEN_ANY(9), .attributes = constant_attributes,
        .assign_types = type_constant, .infer = infer_constant, .traits = TRAIT_LITERAL},
    [OP_IDENTITY] = {"Identity", 1, ANY(13), {{"input", MOVED}}, .infer = infer_same_shape,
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
    [OP_TRANSPOSE] = {"Transpose", 1, ANY(13), {{"data", MOVED}},
        .attributes = transpose_attributes, .infer = infer_transpose},
    [OP_RESHAPE] = {"Reshape", 5, ANY(13), {{"data", MOVED}, {"shape", OPERAND_SHAPE, INT64S}},
        .attributes = reshape_attributes, .infer = infer_reshape, .fold = fold_same_contents},
    [OP_CONCAT] = {"Concat", 4, ANY(13), {{"inputs", OPERAND_VARIADIC | MOVED}},
        .attributes = concat_attributes, .infer = infer_concat, .fold = fold_concat},
    [OP_SHAPE] = {"Shape", 1, ANY(13), {{"data"}}, .output_types = {DTYPE_INT64},
        .attributes = shape_attributes, .infer = infer_shape, .traits = TRAIT_READS_SHAPE},
    [OP_RESIZE] = {"Resize", 10, ANY(13), {{"X", MAY_MOVE},
        {"roi", OPTIONAL_SHAPE, {{IEEE}}, .optional_since = 13},
        {"scales", OPTIONAL_SHAPE, FLOAT32S, .since = 11, .optional_since = 13},
        {"sizes", OPTIONAL_SHAPE, INT64S, .since = 11}}, .attributes = resize_attributes,
        .infer = infer_resize},
    [OP_IF] = {"If", 1, ANY(16), {{"cond", 0, BOOLS}}, .optional_outputs = -1,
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
    [OP_RECIPROCAL] = {"Reciprocal", 6, FLOATS(13), {{"X"}}, .infer = infer_same_shape},
    [OP_EXP] = {"Exp", 6, FLOATS(13), {{"input"}}, .infer = infer_same_shape},
    [OP_LOG] = {"Log", 6, FLOATS(13), {{"input"}}, .infer = infer_same_shape},
    [OP_ERF] = {"Erf", 9, {{IEEE}, {BFLOAT, 13}, {DTYPES_INTEGER, 9, 13}}, {{"input"}},
        .infer = infer_same_shape},
    [OP_SIN] = {"Sin", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_COS] = {"Cos", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_TAN] = {"Tan", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ASIN] = {"Asin", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ACOS] = {"Acos", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ATAN] = {"Atan", 7, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_SINH] = {"Sinh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_COSH] = {"Cosh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ASINH] = {"Asinh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ACOSH] = {"Acosh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_ATANH] = {"Atanh", 9, FLOATS(22), {{"input"}}, .infer = infer_same_shape},
    [OP_IS_NAN] = {"IsNaN", 9, FLOATS(13), {{"X"}}, .output_types = {DTYPE_BOOL},
        .infer = infer_same_shape},
    [OP_IS_INF] = {"IsInf", 10, {{IEEE & ~DTYPES_HALF}, {DTYPES_HALF, 20}}, {{"X"}},
        .output_types = {DTYPE_BOOL}, .attributes = is_inf_attributes, .infer = infer_same_shape},
    [OP_CAST_LIKE] = {"CastLike", 15, ANY(15), {{"input"}, {"target_type", 0, ANY(15)}},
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
    [OP_DROPOUT] = {"Dropout", 7, FLOATS(13), {{"data", MAY_MOVE},
        {"ratio", OPERAND_OPTIONAL, FLOATS(22), .since = 12},
        {"training_mode", OPERAND_OPTIONAL, BOOLS, .since = 12}}, .optional_outputs = 1,
        .attributes = dropout_attributes, .assign_types = type_dropout, .infer = infer_dropout},
    [OP_FLATTEN] = {"Flatten", 1, FLOATS_THEN_ANY(9), {{"input", MOVED}},
        .attributes = axis_attributes, .infer = infer_flatten, .fold = fold_same_contents},
    [OP_SQUEEZE] = {"Squeeze", 1, ANY(13), {{"data", MOVED},
        {"axes", OPTIONAL_SHAPE, INT64S, .since = 13}}, .attributes = squeeze_attributes,
        .infer = infer_squeeze, .fold = fold_same_contents},
    [OP_UNSQUEEZE] = {"Unsqueeze", 1, ANY(13), {{"data", MOVED},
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
    [OP_PAD] = {"Pad", 2, {{IEEE}, {DTYPES_INTEGER, 11}, {BFLOAT | BOOLEAN, 13}}, {{"data", MOVED},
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
    [OP_SIZE] = {"Size", 1, ANY(13), {{"data"}}, .output_types = {DTYPE_INT64}, .infer = infer_size,
        .traits = TRAIT_READS_SHAPE},
    [OP_RANGE] = {"Range", 11,
        {{(IEEE & ~DTYPES_HALF) | DTYPES_INDEX | DTYPE_BIT(DTYPE_INT16)}, {DTYPES_HALF, 27}},
        {{"start", OPERAND_SHAPE}, {"limit", OPERAND_SHAPE}, {"delta", OPERAND_SHAPE}},
        .attributes = range_attributes, .infer = infer_range},
    [OP_CONSTANT_OF_SHAPE] = {"ConstantOfShape", 9, ANY(20), {{"input", OPERAND_SHAPE, INT64S}},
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
        .attributes = scatter_elements_attributes, .infer = infer_scatter_elements},
    [OP_SCATTER_ND] = {"ScatterND", 11, ANY(13), {{"data", MAY_MOVE},
        {"indices", OPERAND_INDEXES_ALL, TUPLES}, {"updates", MAY_MOVE}},
        .attributes = scatter_nd_attributes, .infer = infer_scatter_nd},
    [OP_ONE_HOT] = {"OneHot", 9, ANY(28), {{"indices", 0, {{IEEE | DTYPES_INTEGER}}},
        {"depth", OPERAND_SHAPE, {{IEEE | DTYPES_INTEGER}}}, {"values", MOVED}},
        .attributes = axis_attributes, .infer = infer_one_hot},
    [OP_NON_ZERO] = {"NonZero", 9, ANY(13), {{"X", SELECTOR}}, .output_types = {DTYPE_INT64},
        .infer = infer_non_zero},
    [OP_COMPRESS] = {"Compress", 9, ANY(28), {{"input", MOVED}, {"condition", SELECTOR, BOOLS}},
        .attributes = axis_attributes, .infer = infer_compress},
    [OP_QUANTIZE] = {"QuantizeLinear", 10, {{FLOAT32 | DTYPE_BIT(DTYPE_INT32)}, {DTYPES_HALF, 19}},
        {{"x"}, {"y_scale", 0, {{FLOAT32}, {DTYPES_HALF | DTYPE_BIT(DTYPE_INT32), 19}}},
        {"y_zero_point", OPERAND_OPTIONAL, {{DTYPES_BYTE}, {SHORT_INTEGERS, 21}}}},
        .attributes = quantize_attributes, .assign_types = type_quantize, .infer = infer_quantize,
        .traits = TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_DEQUANTIZE] = {"DequantizeLinear", 10,
        {{DTYPES_BYTE | DTYPE_BIT(DTYPE_INT32)}, {SHORT_INTEGERS, 21}}, {{"x"},
        {"x_scale", 0, {{FLOAT32}, {DTYPES_HALF, 19}}}, {"x_zero_point", OPERAND_OPTIONAL}},
        .attributes = dequantize_attributes, .assign_types = type_dequantize,
        .infer = infer_quantize, .traits = TRAIT_QUANTIZED},
    [OP_DYNAMIC_QUANTIZE] = {"DynamicQuantizeLinear", 11, FLOAT32S, {{"x"}}, .optional_outputs = 2,
        .output_types = {DTYPE_UINT8, DTYPE_FLOAT32, DTYPE_UINT8}, .assign_types = type_all_outputs,
        .infer = infer_dynamic_quantize, .traits = TRAIT_STEPS | TRAIT_QUANTIZED},
    [OP_MATMUL_INTEGER] = {"MatMulInteger", 10, {{DTYPES_BYTE}}, {{"A"}, {"B", 0, {{DTYPES_BYTE}}},
        {"a_zero_point", OPERAND_OPTIONAL},
        {"b_zero_point", OPERAND_OPTIONAL, {{DTYPES_BYTE}}, .typed_as = 1}},
        .output_types = {DTYPE_INT32}, .infer = infer_matmul_integer, .traits = TRAIT_QUANTIZED},
    [OP_EINSUM] = {"Einsum", 12, NUMBERS(28), {{"Inputs", OPERAND_VARIADIC | MAY_MOVE}},
        .attributes = einsum_attributes, .infer = infer_einsum},
    [OP_ATTENTION] = {"Attention", 23, {{DTYPES_FLOAT}}, {{"Q"}, {"K"}, {"V", 0, {{DTYPES_FLOAT}}},
        {"attn_mask", OPERAND_OPTIONAL, {{DTYPES_ALL}}}, {"past_key", OPERAND_OPTIONAL},
        {"past_value", OPERAND_OPTIONAL, {{DTYPES_FLOAT}}, .typed_as = 2},
        {"nonpad_kv_seqlen", OPERAND_OPTIONAL, INT64S, .since = 24}}, .optional_outputs = 3,
        .attributes = attention_attributes, .assign_types = type_attention,
        .infer = infer_attention},
    [OP_ROTARY_EMBEDDING] = {"RotaryEmbedding", 23, {{FLOAT32 | DTYPES_HALF}}, {{"X"},
        {"cos_cache"}, {"sin_cache"}, {"position_ids", OPERAND_OPTIONAL, INT64S}},
        .attributes = rotary_attributes, .infer = infer_rotary},
    [OP_LOOP] = {"Loop", 1, ANY(16), {{"M", OPERAND_OPTIONAL, INT64S},
        {"cond", OPERAND_OPTIONAL, BOOLS}, {"v_initial", OPERAND_VARIADIC, ANY(16)}},
        .optional_outputs = -1, .attributes = loop_attributes, .assign_types = type_loop,
        .infer = infer_loop, .traits = TRAIT_ITERATES},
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
