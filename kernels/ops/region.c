#include "graph/ops/region.h"
#include "kernels/launchers.h"

static bool copy_view(Call *call, const Node *node,
                      bool (*read_form)(const Inference *, const Node *, StridedForm *)) {
    StridedForm form;
    if (!read_form(&call->inference, node, &form))
        return false;
    return copy_out(call, (Operand){call_input(call, node, 0), layout_of(&form.view, form.strides)},
                    form.start, call_output(call, node, 0), shape_count(&form.view));
}

bool launch_slice(Call *call, const Node *node) {
    return copy_view(call, node, slice_form);
}

bool launch_expand(Call *call, const Node *node) {
    return copy_view(call, node, expand_form);
}

bool launch_blocks(Call *call, const Node *node) {
    return copy_view(call, node, blocks_form);
}

bool launch_split(Call *call, const Node *node) {
    int axis = split_axis_of(&call->inference, node);
    int64_t strides[MAX_RANK];
    shape_strides(call_input_shape(call, node, 0), strides);
    int64_t start = 0;
    for (size_t position = 0; position < node->outputs.count; position++) {
        const Shape *part = &call_tensor(call, node_output(node, position))->shape;
        if (!copy_out(call, (Operand){call_input(call, node, 0), layout_of(part, strides)}, start,
                      call_output(call, node, position), shape_count(part)))
            return false;
        start += part->dims[axis] * strides[axis];
    }
    return true;
}

bool launch_pad(Call *call, const Node *node) {
    PadForm form;
    if (!(node->op == OP_TILE ? tile_form : pad_form)(&call->inference, node, &form))
        return false;
    PadParams params = {call_input(call, node, 0),
                        call_output(call, node, 0),
                        call_input(call, node, 2),
                        shape_count(&form.output),
                        form.mode,
                        form.output.rank};
    if (node_attribute(node, "value"))
        params.filler = call_scalar(call, call_tensor(call, node_input(node, 0))->dtype,
                                    node_float(node, "value", 0));
    for (int axis = 0; axis < params.rank; axis++) {
        params.input_extents[axis] = call_input_shape(call, node, 0)->dims[axis];
        params.output_extents[axis] = form.output.dims[axis];
        params.before[axis] = form.before[axis];
    }
    return call_each(call, KERNEL_pad_elements, params.count, &params);
}

bool keep_diagonals(Call *call, const Node *node, Operand input, int64_t lowest, int64_t highest) {
    const Shape *shape = call_output_shape(call, node);
    BandParams params = {input,
                         call_output(call, node, 0),
                         shape_count(shape),
                         shape->dims[shape->rank - 2],
                         shape->dims[shape->rank - 1],
                         lowest,
                         highest};
    return call_each(call, KERNEL_keep_band, params.count, &params);
}

bool launch_trilu(Call *call, const Node *node) {
    ValueId given = node_input(node, 1);
    if (given != NO_VALUE && !call_download(call, given))
        return false;
    int64_t diagonal = given == NO_VALUE ? 0 : tensor_integer(call_tensor(call, given), 0);
    bool upper = node_int(node, "upper", 1) != 0;
    return keep_diagonals(call, node,
                          operand_of(call, node_input(node, 0), call_output_shape(call, node)),
                          upper ? diagonal : INT64_MIN, upper ? INT64_MAX : diagonal);
}
