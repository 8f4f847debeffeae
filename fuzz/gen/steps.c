#include "fuzz/gen/steps.h"

#include "graph/ops.h"

typedef struct {
    ValueId (*generate)(Builder *builder, OpKind op);
    int weight;       /* higher where there are more attributes and shapes to try */
    Role role;        /* of the operand that has a domain, for a generator that operators share */
    int since;        /* the first opset generated, where that is later than the schema's */
    DTypeSet refused; /* types that the schema allows, in which no runtime can load the node */
} OpGenerator;

static const OpGenerator generators[OP_COUNT] = {
    [OP_ADD] = {generate_binary, 4},
    [OP_SUB] = {generate_binary, 3},
    [OP_MUL] = {generate_binary, 4},
    [OP_DIV] = {generate_binary, 3, ROLE_DIVISOR},
    [OP_SQRT] = {generate_unary, 3, ROLE_POSITIVE},
    [OP_RELU] = {generate_unary, 2},
    [OP_SIGMOID] = {generate_unary, 2},
    [OP_TANH] = {generate_unary, 2},
    [OP_CLIP] = {generate_clip, 4},
    [OP_CAST] = {generate_cast, 4},
    [OP_CONSTANT] = {generate_constant, 1},
    [OP_IDENTITY] = {generate_unary, 1},
    [OP_MATMUL] = {generate_matmul, 6},
    [OP_GEMM] = {generate_gemm, 6},
    [OP_SOFTMAX] = {generate_softmax, 4},
    [OP_REDUCE_MEAN] = {generate_reduce, 3},
    [OP_REDUCE_SUM] = {generate_reduce, 3},
    /* ONNX's checker refuses the form of opset 18 as deprecated. */
    [OP_GROUP_NORM] = {generate_channel_norm, 9, .since = 21},
    [OP_INSTANCE_NORM] = {generate_channel_norm, 5},
    [OP_LAYER_NORM] = {generate_layer_norm, 6},
    [OP_TRANSPOSE] = {generate_transpose, 4},
    [OP_RESHAPE] = {generate_reshape, 4},
    [OP_CONCAT] = {generate_concat, 4},
    [OP_SHAPE] = {generate_shape, 1},
    [OP_RESIZE] = {generate_resize, 9},
    [OP_IF] = {generate_if, 6},
    [OP_ABS] = {generate_unary, 1},
    [OP_NEG] = {generate_unary, 1},
    [OP_SIGN] = {generate_unary, 1},
    [OP_CEIL] = {generate_unary, 1},
    [OP_FLOOR] = {generate_unary, 1},
    [OP_ROUND] = {generate_unary, 1},
    [OP_RECIPROCAL] = {generate_unary, 2, ROLE_DIVISOR},
    [OP_EXP] = {generate_unary, 2, ROLE_WEIGHT},
    [OP_LOG] = {generate_unary, 2, ROLE_POSITIVE},
    [OP_ERF] = {generate_unary, 1},
    [OP_SIN] = {generate_unary, 1},
    [OP_COS] = {generate_unary, 1},
    [OP_TAN] = {generate_unary, 1},
    [OP_ASIN] = {generate_unary, 2, ROLE_UNIT},
    [OP_ACOS] = {generate_unary, 2, ROLE_UNIT},
    [OP_ATAN] = {generate_unary, 1},
    [OP_SINH] = {generate_unary, 1, ROLE_WEIGHT},
    [OP_COSH] = {generate_unary, 1, ROLE_WEIGHT},
    [OP_ASINH] = {generate_unary, 1},
    [OP_ACOSH] = {generate_unary, 2, ROLE_ABOVE_ONE},
    [OP_ATANH] = {generate_unary, 2, ROLE_UNIT},
    [OP_IS_NAN] = {generate_unary, 1},
    [OP_IS_INF] = {generate_unary, 1},
    [OP_CAST_LIKE] = {generate_cast, 2},
    [OP_LEAKY_RELU] = {generate_unary, 2},
    [OP_PRELU] = {generate_prelu, 3},
    [OP_ELU] = {generate_unary, 2},
    [OP_SELU] = {generate_unary, 2},
    [OP_CELU] = {generate_unary, 2},
    [OP_GELU] = {generate_unary, 3},
    [OP_HARD_SIGMOID] = {generate_unary, 2},
    [OP_HARD_SWISH] = {generate_unary, 2},
    [OP_MISH] = {generate_unary, 2},
    [OP_SWISH] = {generate_unary, 3},
    [OP_SOFTPLUS] = {generate_unary, 2},
    [OP_SOFTSIGN] = {generate_unary, 1},
    [OP_SHRINK] = {generate_unary, 2},
    [OP_THRESHOLDED_RELU] = {generate_unary, 2},
    [OP_LOG_SOFTMAX] = {generate_softmax, 2},
    [OP_HARDMAX] = {generate_softmax, 2},
    [OP_POW] = {generate_pow, 4},
    [OP_MOD] = {generate_mod, 3, ROLE_DIVISOR},
    [OP_MIN] = {generate_variadic, 3},
    [OP_MAX] = {generate_variadic, 3},
    [OP_SUM] = {generate_variadic, 2},
    [OP_MEAN] = {generate_variadic, 2},
    [OP_WHERE] = {generate_where, 4},
    [OP_EQUAL] = {generate_binary, 2},
    [OP_LESS] = {generate_binary, 2},
    [OP_LESS_OR_EQUAL] = {generate_binary, 2},
    [OP_GREATER] = {generate_binary, 2},
    [OP_GREATER_OR_EQUAL] = {generate_binary, 2},
    [OP_AND] = {generate_binary, 2},
    [OP_OR] = {generate_binary, 2},
    [OP_XOR] = {generate_binary, 2},
    [OP_NOT] = {generate_unary, 1},
    [OP_BIT_SHIFT] = {generate_binary, 2, ROLE_SMALL},
    [OP_BITWISE_AND] = {generate_binary, 2},
    [OP_BITWISE_OR] = {generate_binary, 2},
    [OP_BITWISE_XOR] = {generate_binary, 2},
    [OP_BITWISE_NOT] = {generate_unary, 1},
    [OP_REDUCE_MAX] = {generate_reduce, 3},
    [OP_REDUCE_MIN] = {generate_reduce, 3},
    [OP_REDUCE_PROD] = {generate_reduce, 3},
    [OP_REDUCE_L1] = {generate_reduce, 2},
    [OP_REDUCE_L2] = {generate_reduce, 2},
    [OP_REDUCE_SUM_SQUARE] = {generate_reduce, 2},
    [OP_REDUCE_LOG_SUM] = {generate_reduce, 3, ROLE_POSITIVE},
    [OP_REDUCE_LOG_SUM_EXP] = {generate_reduce, 2},
    [OP_ARG_MAX] = {generate_arg_extreme, 2},
    [OP_ARG_MIN] = {generate_arg_extreme, 2},
    [OP_CUM_SUM] = {generate_cum_sum, 3},
    [OP_TOP_K] = {generate_top_k, 4},
    [OP_CONV] = {generate_conv, 12},
    [OP_CONV_TRANSPOSE] = {generate_conv, 8},
    [OP_MAX_POOL] = {generate_pool, 7},
    [OP_AVERAGE_POOL] = {generate_pool, 7},
    [OP_LP_POOL] = {generate_pool, 4},
    [OP_GLOBAL_AVERAGE_POOL] = {generate_global_pool, 2},
    [OP_GLOBAL_MAX_POOL] = {generate_global_pool, 2},
    [OP_GLOBAL_LP_POOL] = {generate_global_pool, 2},
    [OP_GRID_SAMPLE] = {generate_grid_sample, 6},
    [OP_BATCH_NORM] = {generate_batch_norm, 5},
    [OP_RMS_NORM] = {generate_layer_norm, 7},
    [OP_LP_NORM] = {generate_lp_norm, 3},
    /* Its function body has float32 constants, so ONNX's checker refuses the other types. */
    [OP_MEAN_VARIANCE_NORM] = {generate_mean_variance_norm, 3,
                               .refused = ~DTYPE_BIT(DTYPE_FLOAT32)},
    [OP_LRN] = {generate_lrn, 3},
    [OP_DROPOUT] = {generate_dropout, 2},
    [OP_FLATTEN] = {generate_flatten, 2},
    [OP_SQUEEZE] = {generate_squeeze, 3},
    [OP_UNSQUEEZE] = {generate_unsqueeze, 2},
    [OP_EXPAND] = {generate_expand, 3},
    [OP_TILE] = {generate_tile, 3},
    [OP_SLICE] = {generate_slice, 6},
    [OP_SPLIT] = {generate_split, 4},
    [OP_PAD] = {generate_pad, 6},
    [OP_DEPTH_TO_SPACE] = {generate_blocks, 5},
    [OP_SPACE_TO_DEPTH] = {generate_blocks, 5},
    [OP_TRILU] = {generate_trilu, 2},
    [OP_SIZE] = {generate_unary, 1},
    [OP_RANGE] = {generate_range, 2},
    [OP_CONSTANT_OF_SHAPE] = {generate_constant_of_shape, 2},
    [OP_EYE_LIKE] = {generate_eye_like, 2},
    [OP_GATHER] = {generate_gather, 5},
    [OP_GATHER_ELEMENTS] = {generate_elements, 4},
    [OP_GATHER_ND] = {generate_tuples, 4},
    [OP_SCATTER_ELEMENTS] = {generate_elements, 4},
    [OP_SCATTER_ND] = {generate_tuples, 4},
    [OP_ONE_HOT] = {generate_one_hot, 2},
    [OP_NON_ZERO] = {generate_non_zero, 2},
    [OP_COMPRESS] = {generate_compress, 3},
    [OP_QUANTIZE] = {generate_quantize, 5},
    [OP_DEQUANTIZE] = {generate_dequantize, 7},
    [OP_DYNAMIC_QUANTIZE] = {generate_dynamic_quantize, 2},
    [OP_MATMUL_INTEGER] = {generate_matmul_integer, 5},
    [OP_EINSUM] = {generate_einsum, 7},
    [OP_ATTENTION] = {generate_attention, 16},
    [OP_ROTARY_EMBEDDING] = {generate_rotary, 10},
    [OP_LOOP] = {generate_loop, 5},

};

DTypeSet op_generated_dtypes(const GeneratorOptions *options, OpKind op, int opset) {
    if (!options->ops[op] || opset < generators[op].since)
        return 0;
    return op_dtypes(op, opset) & options->dtypes &
           ~(options->unsupported[op] | generators[op].refused);
}

bool op_is_generated(const GeneratorOptions *options, OpKind op, int opset) {
    return op_generated_dtypes(options, op, opset) != 0;
}

Role op_role(OpKind op) {
    return generators[op].role;
}

int op_weight(OpKind op) {
    return generators[op].weight;
}

ValueId step_add(Builder *builder, OpKind op, ValueId focus) {
    tape_next_record(builder->tape);
    OpKind drawn = (OpKind)tape_weighted(builder->tape, builder->features.op_weights, OP_COUNT);
    if (op == OP_UNKNOWN)
        op = drawn;
    if (builder->failed || builder->nodes_left <= 0)
        return NO_VALUE;
    Checkpoint checkpoint = builder_checkpoint(builder);
    builder->focus = focus;
    ValueId output = generators[op].generate(builder, op);
    builder->focus = NO_VALUE;
    if (!builder->failed)
        return output;
    builder_restore(builder, &checkpoint);
    return NO_VALUE;
}
