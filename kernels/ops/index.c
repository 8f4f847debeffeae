#include "graph/ops/index.h"
#include "kernels/launchers.h"

#include <inttypes.h>
#include <string.h>

bool check_indices(Call *call, ValueId id, const int64_t *extents, int depth,
                   bool counts_from_end) {
    if (!call_download(call, id))
        return false;
    const Tensor *indices = call_tensor(call, id);
    for (int64_t i = 0, count = tensor_count(indices); i < count; i++) {
        int64_t index = tensor_integer(indices, i);
        int64_t extent = extents[i % depth];
        if (index >= extent || index < (counts_from_end ? -extent : 0))
            return FAIL(call->inference.status, STATUS_REJECTED,
                        "the index %" PRId64 " is out of range for an extent of %" PRId64, index,
                        extent);
    }
    return true;
}

bool check_positions(Call *call, const Node *node, size_t position, int64_t extent) {
    return node_input(node, position) == NO_VALUE ||
           check_indices(call, node_input(node, position), &extent, 1, false);
}

/* `picks` indices, each of which takes one position of every line. */
static IndexParams along_lines(const Lines *lines, Array indices, int64_t picks) {
    Shape listed = {3, {lines->outer, picks, lines->inner}};
    return (IndexParams){
        .indices = {indices, layout_of(&listed, (int64_t[MAX_RANK]){0, 1, 0})},
        .base = layout_of(&listed, (int64_t[MAX_RANK]){lines->length * lines->inner, 0, 1}),
        .depth = 1,
        .extents = {lines->length},
        .strides = {lines->inner},
        .count = shape_count(&listed)};
}

static IndexParams by_elements(Call *call, const Node *node) {
    const Shape *data = call_input_shape(call, node, 0);
    const Shape *listed = call_input_shape(call, node, 1);
    int axis = index_axis(&call->inference, node);
    int64_t strides[MAX_RANK];
    shape_strides(data, strides);
    strides[axis] = 0;
    return (IndexParams){.indices = operand_of(call, node_input(node, 1), listed),
                         .base = layout_of(listed, strides),
                         .depth = 1,
                         .extents = {data->dims[axis]},
                         .strides = {shape_span(data, axis + 1, data->rank)},
                         .count = shape_count(listed),
                         .length = listed->dims[axis],
                         .inner = shape_span(listed, axis + 1, listed->rank)};
}

static bool by_tuples(Call *call, const Node *node, IndexParams *params) {
    TupleForm form;
    if (!tuple_form(&call->inference, node, &form))
        return false;
    const Shape *data = call_input_shape(call, node, 0);
    Shape listed = {3, {shape_span(data, 0, form.batch_rank), form.tuples_a_batch, form.slice}};
    int64_t tuple_strides[MAX_RANK] = {form.tuples_a_batch * form.depth, form.depth, 0};
    int64_t data_strides[MAX_RANK] = {shape_span(data, form.batch_rank, data->rank), 0, 1};
    *params =
        (IndexParams){.indices = {call_input(call, node, 1), layout_of(&listed, tuple_strides)},
                      .base = layout_of(&listed, data_strides),
                      .depth = form.depth,
                      .count = shape_count(&listed),
                      .length = form.tuples,
                      .inner = form.slice};
    for (int k = 0; k < form.depth; k++) {
        params->extents[k] = data->dims[form.batch_rank + k];
        params->strides[k] = shape_span(data, form.batch_rank + k + 1, data->rank);
    }
    return true;
}

static bool gather(Call *call, const Node *node, IndexParams params) {
    params.data = call_input(call, node, 0);
    params.listed = call_output(call, node, 0);
    return call_each(call, KERNEL_gather_elements, params.count, &params);
}

static bool check_and_gather(Call *call, const Node *node, IndexParams params) {
    return check_indices(call, node_input(node, 1), params.extents, params.depth, true) &&
           gather(call, node, params);
}

bool launch_gather(Call *call, const Node *node) {
    int axis = index_axis(&call->inference, node);
    Lines lines = shape_lines(call_input_shape(call, node, 0), axis, axis + 1);
    return check_and_gather(call, node,
                            along_lines(&lines, call_input(call, node, 1),
                                        shape_count(call_input_shape(call, node, 1))));
}

bool launch_gather_elements(Call *call, const Node *node) {
    return check_and_gather(call, node, by_elements(call, node));
}

bool launch_gather_tuples(Call *call, const Node *node) {
    IndexParams params;
    return by_tuples(call, node, &params) && check_and_gather(call, node, params);
}

/* Sums and products of 16-bit floats are gathered in float32, and rounded once. */
static bool scatter(Call *call, const Node *node, IndexParams params) {
    static const Function merges[] = {
        [SCATTER_NONE] = FUNCTION_NONE, [SCATTER_ADD] = FUNCTION_ADD,
        [SCATTER_MUL] = FUNCTION_MUL,   [SCATTER_MAX] = FUNCTION_MAX,
        [SCATTER_MIN] = FUNCTION_MIN,   [SCATTER_MEAN] = FUNCTION_ADD};
    params.merge = merges[node_choice(node, "reduction")];
    bool widens = params.merge != FUNCTION_NONE &&
                  dtype_in(call_tensor(call, node_input(node, 0))->dtype, DTYPES_HALF);
    int64_t count = call_output_count(call, node);
    Array output = call_output(call, node, 0);
    params.data = widens ? call_scratch(call, DTYPE_FLOAT32, count) : output;
    params.listed = call_input(call, node, 2);
    if (node_choice(node, "reduction") == SCATTER_MEAN)
        params.terms = call_scratch(call, DTYPE_INT32, count);
    return check_indices(call, node_input(node, 1), params.extents, params.depth, true) &&
           (!params.terms.address ||
            copy_out(call, operand_repeating(call_scalar(call, DTYPE_INT32, 1)), 0, params.terms,
                     count)) &&
           convert_array(call, call_input(call, node, 0), params.data, count) &&
           call_each(call, KERNEL_scatter_lines,
                     params.count > 0 ? params.count / params.length : 0, &params) &&
           (!params.terms.address ||
            call_each(call, KERNEL_divide_by_terms, count,
                      &(ConvertParams){params.terms, params.data, count})) &&
           (!widens || convert_array(call, params.data, output, count));
}

bool launch_scatter_elements(Call *call, const Node *node) {
    return scatter(call, node, by_elements(call, node));
}

bool launch_scatter_tuples(Call *call, const Node *node) {
    IndexParams params;
    return by_tuples(call, node, &params) && scatter(call, node, params);
}

bool launch_one_hot(Call *call, const Node *node) {
    Lines lines = one_hot_lines(&call->inference, node);
    OneHotParams params = {call_input(call, node, 0),
                           call_input(call, node, 2),
                           call_output(call, node, 0),
                           call_output_count(call, node),
                           lines.length,
                           lines.inner,
                           call->inference.model->opset >= 11};
    return call_each(call, KERNEL_mark_one_hot, params.count, &params);
}

static bool list_coordinates(Call *call, ValueId id, Array output, int64_t found) {
    const Shape *shape = &call_tensor(call, id)->shape;
    NonZeroParams params = {call_array(call, id), output, shape_count(shape), found, shape->rank};
    memcpy(params.extents, shape->dims, sizeof params.extents);
    return call_blocks(call, KERNEL_list_non_zero, 1, (Dim3){LISTING_THREADS, 1, 1}, &params);
}

bool launch_non_zero(Call *call, const Node *node) {
    return list_coordinates(call, node_input(node, 0), call_output(call, node, 0),
                            call_output_shape(call, node)->dims[1]);
}

bool launch_compress(Call *call, const Node *node) {
    Lines lines = compress_lines(&call->inference, node);
    int64_t picks = call_output_count(call, node) / (lines.outer * lines.inner);
    Array positions = call_scratch(call, DTYPE_INT64, picks);
    return list_coordinates(call, node_input(node, 1), positions, picks) &&
           gather(call, node, along_lines(&lines, positions, picks));
}

static bool copy_list(Call *call, const Node *node, size_t position, Array list, int64_t count) {
    if (node_output(node, position) == NO_VALUE)
        return true;
    return inference_set_shape(&call->inference, node, position, &(Shape){1, {count}}) &&
           convert_array(call, list, call_output(call, node, position), count);
}

bool launch_unique(Call *call, const Node *node) {
    Lines lines = compress_lines(&call->inference, node);
    UniqueParams params = {{{call_input(call, node, 0), .lines = 1, lines.length, lines.inner},
                            .key_lines = lines.outer * lines.inner},
                           !node_int(node, "sorted", 1)};
    Array *lists[] = {&params.firsts, &params.inverse, &params.counts, &params.renumbered};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = call_scratch(call, DTYPE_INT64, lines.length);
    params.found = call_scratch(call, DTYPE_INT64, 1);
    const int64_t *found =
        sort_lines(call, &params.sort) && call_each(call, KERNEL_group_sorted, 1, &params)
            ? call_fetch(call, params.found, 1)
            : NULL;
    if (!found)
        return false;
    Shape shape = unique_shape(&call->inference, node, *found);
    return inference_set_shape(&call->inference, node, 0, &shape) &&
           gather(call, node, along_lines(&lines, params.firsts, *found)) &&
           copy_list(call, node, 1, params.firsts, *found) &&
           copy_list(call, node, 2, params.inverse, lines.length) &&
           copy_list(call, node, 3, params.counts, *found);
}
