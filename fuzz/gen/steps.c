#include "fuzz/gen/steps.h"

#include "graph/ops.h"

typedef struct {
    ValueId (*generate)(Builder *builder, OpKind op);
    int weight; /* higher where there are more attributes and shapes to try */
    int since;  /* the first opset generated, where that is later than the schema's */
} OpGenerator;

static const OpGenerator generators[OP_COUNT] = {
    [OP_ADD] = {generate_binary, 4},
    [OP_SUB] = {generate_binary, 3},
    [OP_MUL] = {generate_binary, 4},
    [OP_DIV] = {generate_binary, 3},
    [OP_SQRT] = {generate_sqrt, 3},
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
};

bool op_is_generated(const GeneratorOptions *options, OpKind op, int opset) {
    return options->ops[op] && generators[op].generate && opset >= generators[op].since &&
           (op_dtypes(op, opset) & options->dtypes) != 0;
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
