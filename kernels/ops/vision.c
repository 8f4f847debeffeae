#include "graph/ops/vision.h"
#include "kernels/launchers.h"

bool launch_suppression(Call *call, const Node *node) {
    const Shape *scores = call_input_shape(call, node, 1);
    int64_t lines = shape_count(scores) > 0 ? shape_span(scores, 0, 2) : 0;
    SuppressionParams params = {
        {{call_input(call, node, 1), .lines = lines, scores->dims[2], 1, .descends = true},
         .key_lines = 1},
        call_input(call, node, 0),
        call_input(call, node, SUPPRESSION_MOST_BOXES),
        call_input(call, node, SUPPRESSION_OVERLAP),
        call_input(call, node, SUPPRESSION_LEAST_SCORE),
        scores->dims[1],
        node_int(node, "center_point_box", 0) != 0,
        call_scratch(call, DTYPE_INT64, shape_count(scores)),
        call_scratch(call, DTYPE_INT64, lines)};
    const int64_t *counts =
        sort_lines(call, &params.scores) && call_each(call, KERNEL_suppress_boxes, lines, &params)
            ? call_fetch(call, params.counts, lines)
            : NULL;
    Shape output = {2, {0, 3}};
    for (int64_t line = 0; counts && line < lines; line++)
        output.dims[0] += counts[line];
    if (!counts || !inference_set_shape(&call->inference, node, 0, &output))
        return false;
    params.output = call_output(call, node, 0);
    return call_each(call, KERNEL_list_boxes, lines, &params);
}

static RegionParams region_params(Call *call, const Node *node) {
    const int64_t *input = call_input_shape(call, node, 0)->dims;
    const int64_t *output = call_output_shape(call, node)->dims;
    return (RegionParams){call_input(call, node, 0),
                          call_input(call, node, 1),
                          call_input(call, node, 2),
                          call_output(call, node, 0),
                          call_output_count(call, node),
                          input[1],
                          {input[2], input[3]},
                          {output[2], output[3]},
                          node_float(node, "spatial_scale", 1),
                          node_int(node, "sampling_ratio", 0),
                          roi_is_centered(&call->inference, node),
                          node_choice(node, "mode") != 0};
}

bool launch_roi_align(Call *call, const Node *node) {
    RegionParams params = region_params(call, node);
    return check_positions(call, node, 2, call_input_shape(call, node, 0)->dims[0]) &&
           call_each(call, KERNEL_align_regions, params.count, &params);
}

bool launch_roi_pool(Call *call, const Node *node) {
    if (!call_download(call, node_input(node, 1)))
        return false;
    const Tensor *regions = call_tensor(call, node_input(node, 1));
    for (int64_t i = 0; i < tensor_count(regions); i += 5)
        if (!(tensor_real(regions, i) >= 0 &&
              tensor_real(regions, i) < (double)call_input_shape(call, node, 0)->dims[0]))
            return FAIL(call->inference.status, STATUS_REJECTED,
                        "a region names none of the images");
    RegionParams params = region_params(call, node);
    return call_each(call, KERNEL_pool_regions, params.count, &params);
}

/* A scatter over zeros. One thread takes it all, since two windows may name one place. */
bool launch_max_unpool(Call *call, const Node *node) {
    int64_t places = call_output_count(call, node);
    int64_t count = shape_count(call_input_shape(call, node, 0));
    IndexParams params = {call_output(call, node, 0),
                          call_input(call, node, 0),
                          {call_input(call, node, 1), layout_dense(count)},
                          {1, {1}, {0}},
                          1,
                          {places},
                          {1},
                          count,
                          count,
                          1};
    return check_positions(call, node, 1, places) &&
           copy_out(call, operand_repeating(call_scalar(call, call_output_dtype(call, node), 0)), 0,
                    params.data, places) &&
           call_each(call, KERNEL_scatter_lines, count > 0, &params);
}

bool launch_deform_conv(Call *call, const Node *node) {
    WindowForm form;
    if (!window_form(&call->inference, node, &form))
        return false;
    DeformParams params = {{windows_of(call, node, call_output(call, node, 0), &form), false,
                            call_input(call, node, 1), call_input(call, node, 3), form.features,
                            form.groups, form.channels / form.groups},
                           call_input(call, node, 2),
                           call_input(call, node, 4),
                           node_int(node, "offset_group", 1)};
    return call_each(call, KERNEL_convolve_deformed, params.convolution.windows.count, &params);
}

bool launch_col2im(Call *call, const Node *node) {
    WindowForm form;
    if (!col2im_form(&call->inference, node, &form))
        return false;
    Windows windows = windows_of(call, node, call_output(call, node, 0), &form);
    return call_each(call, KERNEL_fold_columns, windows.count, &windows);
}

bool launch_affine_grid(Call *call, const Node *node) {
    const Shape *grid = call_output_shape(call, node);
    AffineParams params = {call_input(call, node, 0), call_output(call, node, 0), shape_count(grid),
                           grid->rank - 2,
                           .aligns_corners = node_int(node, "align_corners", 0) != 0};
    for (int k = 0; k < params.axes; k++)
        params.extents[k] = grid->dims[params.axes - k];
    return call_each(call, KERNEL_map_affinely, params.count, &params);
}
