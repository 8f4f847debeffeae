/* The Constants and Casts through which operands reach a node. */
#include "fuzz/gen/operands.h"
#include "fuzz/gen/steps.h"

Node constant_draft(Builder *builder, Tensor tensor) {
    Node node = {OP_CONSTANT};
    bool is_float = tensor.dtype == DTYPE_FLOAT32;
    bool has_short_form = builder->model->opset >= 12 && tensor.shape.rank <= 1 &&
                          (is_float || tensor.dtype == DTYPE_INT64) && tensor.data &&
                          tensor_count(&tensor) > 0;
    if (!has_short_form || !tape_chance(builder->tape, 40))
        node_set_tensor(&node, builder->arena, "value", ATTRIBUTE_TENSOR, tensor);
    else if (tensor.shape.rank == 1)
        node_set_tensor(&node, builder->arena, is_float ? "value_floats" : "value_ints",
                        is_float ? ATTRIBUTE_FLOATS : ATTRIBUTE_INTS, tensor);
    else if (is_float)
        node_set_float(&node, builder->arena, "value_float", (float)tensor_real(&tensor, 0));
    else
        node_set_int(&node, builder->arena, "value_int", tensor_integer(&tensor, 0));
    return node;
}

ValueId constant_operand(Builder *builder, Tensor tensor) {
    const int nodes_to_spare = 4;
    if (tape_chance(builder->tape, 8) && builder->nodes_left >= nodes_to_spare &&
        dtype_in(tensor.dtype,
                 op_generated_dtypes(builder->options, OP_CONSTANT, builder->model->opset)) &&
        tensor.data && tensor_count(&tensor) > 0)
        return builder_emit_helper(builder, constant_draft(builder, tensor));
    return builder_initializer(builder, tensor);
}

bool may_cast(const Builder *builder) {
    return builder->options->ops[OP_CAST] && builder->nodes_left >= 2;
}

ValueId cast_operand(Builder *builder, ValueId id, DType dtype) {
    Node cast = DRAFT(builder, OP_CAST, id);
    node_set_int(&cast, builder->arena, "to", dtype);
    return builder_emit_helper(builder, cast);
}
