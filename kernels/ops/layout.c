#include "graph/ops/layout.h"

#include "kernels/launchers.h"

bool launch_view(Call *call, const Node *node) {
    return call_alias(call, node_output(node, 0), node_input(node, 0));
}

bool copy_out(Call *call, Operand input, int64_t start, Array output, int64_t count) {
    CopyParams params = {input, start, {output, layout_dense(count)}, 0, count};
    return call_each(call, KERNEL_copy_strided, count, &params);
}

/* Whether the layout, once its axes are merged, swaps the last two of [batches,] rows, columns. */
static bool swaps_last_axes(const Layout *layout, TransposeParams *params) {
    int rank = layout->rank;
    if (rank != 2 && rank != 3)
        return false;
    params->batches = rank == 3 ? layout->extents[0] : 1;
    params->columns = layout->extents[rank - 2];
    params->rows = layout->extents[rank - 1];
    return layout->strides[rank - 2] == 1 && layout->strides[rank - 1] == params->columns;
}

bool launch_transpose(Call *call, const Node *node) {
    int permutation[MAX_RANK];
    int64_t strides[MAX_RANK];
    if (!transpose_permutation(&call->inference, node, permutation))
        return false;
    permuted_strides(&call_tensor(call, node_input(node, 0))->shape, permutation, strides);
    Layout layout = layout_of(&call_tensor(call, node_output(node, 0))->shape, strides);
    if (layout.rank == 1)
        return launch_view(call, node);

    TransposeParams tiled = {call_input(call, node, 0), call_output(call, node, 0),
                             .faults = call->faults};
    const int64_t least_side = TRANSPOSE_TILE / 4;
    if (swaps_last_axes(&layout, &tiled) && tiled.rows >= least_side &&
        tiled.columns >= least_side) {
        int64_t tiles = tiled.batches * divide_up(tiled.rows, TRANSPOSE_TILE) *
                        divide_up(tiled.columns, TRANSPOSE_TILE);
        return call_blocks(call, KERNEL_transpose_tiles, tiles,
                           (Dim3){TRANSPOSE_TILE, TRANSPOSE_BLOCK_ROWS, 1}, &tiled);
    }
    return copy_out(call, (Operand){tiled.input, layout}, 0, tiled.output,
                    call_output_count(call, node));
}

/* A float32 part that lands in one aligned stretch is copied by vectors. */
static bool copy_part(Call *call, const CopyParams *params) {
    int64_t alignment = INJECTED(call->faults, FAULT_CONCAT_MISALIGNED) ? 2 : 4;
    const Operand *output = &params->output;
    bool is_stretch = output->layout.rank == 1 && output->layout.strides[0] == 1;
    if (output->array.element != ELEMENT_FLOAT || !is_stretch ||
        params->output_start % alignment != 0 || params->count < 4 || call->failed)
        return call_each(call, KERNEL_copy_strided, params->count, params);
    MapParams copy = {params->input,
                      {(float *)output->array.address + params->output_start, ELEMENT_FLOAT},
                      params->count};
    return call_each(call, KERNEL_map_vectors, params->count / 4 + 3, &copy);
}

bool launch_concat(Call *call, const Node *node) {
    const Shape *shape = &call_tensor(call, node_output(node, 0))->shape;
    int axis = concat_axis(node, shape->rank);
    int64_t strides[MAX_RANK];
    shape_strides(shape, strides);
    CopyParams params = {.output = {call_output(call, node, 0)}};
    for (size_t position = 0; position < node->inputs.count; position++) {
        const Shape *part = &call_tensor(call, node_input(node, position))->shape;
        params.count = shape_count(part);
        params.input = (Operand){call_input(call, node, position), layout_dense(params.count)};
        params.output.layout = layout_of(part, strides);
        if (!copy_part(call, &params))
            return false;
        params.output_start += part->dims[axis] * strides[axis];
    }
    return true;
}
