#include "graph/ops/resize.h"

#include "graph/ops/layout.h"
#include "kernels/launchers.h"

static AxisMap map_axis(const ResizeForm *form, const ResizeAxis *axis, int64_t stride) {
    AxisMap map = {axis->input,    axis->output,     stride,
                   .numerator = 1, .denominator = 1, .filter_scale = 1};
    if (resize_axis_is_unchanged(axis))
        return map;
    if (form->antialias && axis->scale < 1)
        map.filter_scale = (float)axis->scale;
    double last = (double)axis->input - 1;
    bool spans_corners = form->mapping == MAPPING_ALIGN_CORNERS || form->mapping == MAPPING_CROP;
    if (axis->output == 1 && (spans_corners || form->mapping == MAPPING_PYTORCH_HALF_PIXEL)) {
        map.origin = form->mapping == MAPPING_CROP ? (axis->start + axis->end) / 2 * last : 0;
    } else if (spans_corners) {
        map.numerator = (axis->end - axis->start) * last;
        map.denominator = (double)axis->output - 1;
        map.origin = axis->start * last;
    } else {
        map.denominator = axis->scale;
        map.shift = form->mapping == MAPPING_ASYMMETRIC ? 0 : 0.5;
        map.origin = form->mapping == MAPPING_TF_HALF_PIXEL ? 0 : -map.shift;
        if (form->mapping == MAPPING_HALF_PIXEL_SYMMETRIC)
            map.origin += ((double)axis->input - (double)axis->output / axis->scale) / 2;
    }
    return map;
}

/* Lists the axes that change, those that shrink first, which keeps the steps between small. */
static int order_passes(const ResizeForm *form, int order[MAX_RANK]) {
    int count = 0;
    for (int growing = 0; growing <= 1; growing++)
        for (int axis = form->output.rank - 1; axis >= 0; axis--)
            if (!resize_axis_is_unchanged(&form->axes[axis]) &&
                (form->axes[axis].output > form->axes[axis].input) == growing)
                order[count++] = axis;
    return count;
}

/* The filters are separable: one launch an axis, through float32 scratch. */
static bool filter_axes(Call *call, const ResizeParams *whole, const int *order, int passes) {
    ResizeParams pass = *whole;
    Shape shape = {.rank = whole->rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = pass.axes[axis].output = whole->axes[axis].input;
    for (int i = 0; i < passes; i++) {
        int axis = order[i];
        pass.filtered_axis = axis;
        shape.dims[axis] = pass.axes[axis].output = whole->axes[axis].output;
        pass.count = shape_count(&shape);
        pass.output =
            i + 1 == passes ? whole->output : call_scratch(call, DTYPE_FLOAT32, pass.count);
        if (INJECTED(call->faults, FAULT_RESIZE_ANTIALIAS_GRID) && pass.mode == RESIZE_CUBIC &&
            pass.axes[axis].filter_scale < 1 && pass.count > WARP_THREADS)
            pass.count -= pass.count % WARP_THREADS;
        if (!call_each(call, KERNEL_resize_filter, pass.count, &pass))
            return false;
        pass.input = pass.output;
        pass.fault_input_end = 0;
        for (int other = 0; other < shape.rank; other++)
            pass.axes[other].stride = shape_span(&shape, other + 1, shape.rank);
    }
    return true;
}

/* `params` comes with its input, which is read at `strides`. */
static bool resize(Call *call, const Node *node, ResizeParams params,
                   const int64_t strides[MAX_RANK]) {
    ResizeForm form;
    if (!resize_form(&call->inference, node, &form))
        return false;
    if (form.mode != RESIZE_NEAREST &&
        !dtype_is_float(call_tensor(call, node_output(node, 0))->dtype))
        return FAIL(call->inference.status, STATUS_UNSUPPORTED,
                    "interpolating integers is not implemented");
    params.output = call_output(call, node, 0);
    params.count = shape_count(&form.output);
    params.rank = form.output.rank;
    params.mode = form.mode;
    params.rounding = form.rounding;
    params.exclude_outside = form.exclude_outside;
    params.cubic_a = form.cubic_a;
    params.extrapolation = form.extrapolation;
    for (int axis = 0; axis < params.rank; axis++)
        params.axes[axis] = map_axis(&form, &form.axes[axis], strides[axis]);
    int order[MAX_RANK];
    int passes = form.mode == RESIZE_NEAREST ? 0 : order_passes(&form, order);
    if (!(passes > 0 ? filter_axes(call, &params, order, passes)
                     : call_each(call, KERNEL_resize_nearest, params.count, &params)))
        return false;
    return form.mapping != MAPPING_CROP ||
           call_each(call, KERNEL_resize_extrapolate, params.count, &params);
}

bool launch_resize(Call *call, const Node *node) {
    int64_t strides[MAX_RANK] = {0};
    shape_strides(&call_tensor(call, node_input(node, 0))->shape, strides);
    return resize(call, node, (ResizeParams){call_input(call, node, 0)}, strides);
}

bool launch_transposed_resize(Call *call, const Chain *chain) {
    const Node *transpose = chain->nodes[0];
    ValueId source = node_input(transpose, 0);
    const Shape *shape = &call_tensor(call, source)->shape;
    ResizeParams params = {call_array(call, source)};
    const Node *producer = call->producers[source];
    const Fact *at_opt = &call->opt->facts[source];
    if (INJECTED(call->faults, FAULT_IF_TRANSPOSE_RESIZE) && producer && producer->op == OP_IF &&
        at_opt->known && at_opt->tensor.shape.rank == shape->rank) {
        params.fault_input_end = shape_count(shape);
        shape = &at_opt->tensor.shape;
    }
    int permutation[MAX_RANK];
    int64_t strides[MAX_RANK] = {0};
    if (!transpose_permutation(&call->inference, transpose, permutation))
        return false;
    permuted_strides(shape, permutation, strides);
    return resize(call, chain->nodes[1], params, strides);
}
