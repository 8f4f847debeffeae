/* The operators on images. */
#include "graph/ops/window.h"

#include "fuzz/targets/ggml/ops/ops.h"
#include "graph/ops/resize.h"

typedef struct {
    WindowForm form;
    WindowAxis across;
    WindowAxis down;
    Operand *images;
} Windows;

/* A signal is an image of one row. */
static bool read_windows(Lowering *lowering, Windows *windows) {
    const WindowForm *form = &windows->form;
    if (!window_form(&lowering->inference, lowering->node, &windows->form))
        return false;
    if (form->spatial_rank > 2)
        return refuse(lowering, "ggml slides windows along two axes");
    const WindowAxis *across = &windows->across;
    const WindowAxis *down = &windows->down;
    windows->across = form->axes[form->spatial_rank - 1];
    windows->down = form->spatial_rank == 2 ? form->axes[0] : (WindowAxis){1, 1, 1, 1, 1};
    if (across->pad_before != across->pad_after || down->pad_before != down->pad_after ||
        across->pad_before < 0 || down->pad_before < 0 || node_int(lowering->node, "ceil_mode", 0))
        return refuse(lowering, "ggml pads alike at both ends");
    Extents extents = {{across->input, down->input, form->channels, form->batch}};
    windows->images =
        fit(lowering, reshaped(lowering, input_of(lowering, 0), extents), TAKES_DENSE);
    return true;
}

Operand *lower_conv(Lowering *lowering, const LoweredOp *op) {
    Windows windows;
    if (!read_windows(lowering, &windows))
        return NULL;
    const WindowForm *form = &windows.form;
    WindowAxis across = windows.across;
    WindowAxis down = windows.down;
    bool is_depthwise = form->groups > 1;
    if (is_depthwise && (form->groups != form->channels || form->groups != form->features))
        return refuse(lowering, "ggml convolves in one group, or each channel alone");
    Operand *filters = reshaped(
        lowering, input_of(lowering, 1),
        (Extents){{across.kernel, down.kernel, form->channels / form->groups, form->features}});
    /* ggml_conv_2d unfolds the images into float16, and multiplies. */
    bool unfolds =
        !is_depthwise && form_in_use(lowering)->weights == TYPE_F16 && filters->type != TYPE_BF16;
    filters = unfolds ? fit(lowering, converted(lowering, filters, TYPE_F16), TAKES_F16)
                      : fit(lowering, filters, op->takes);
    lowering->features |= is_depthwise ? 0 : MET_PRODUCT;
    const GgmlFunctions *ggml = lowering->ggml;
    Operand *result = (is_depthwise ? ggml->conv_2d_dw_direct
                       : unfolds    ? ggml->conv_2d
                                    : ggml->conv_2d_direct)(
        lowering->context, filters, windows.images, (int)across.stride, (int)down.stride,
        (int)across.pad_before, (int)down.pad_before, (int)across.dilation, (int)down.dilation);
    if (node_input(lowering->node, 2) == NO_VALUE)
        return result;
    return GGML(add, result,
                fit(lowering,
                    reshaped(lowering, input_of(lowering, 2), (Extents){{1, 1, form->features, 1}}),
                    op->takes));
}

Operand *lower_pool(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    Windows windows;
    if (!read_windows(lowering, &windows))
        return NULL;
    WindowAxis across = windows.across;
    WindowAxis down = windows.down;
    bool averages = lowering->node->op == OP_AVERAGE_POOL;
    if (across.dilation != 1 || down.dilation != 1)
        return refuse(lowering, "ggml does not dilate a pool");
    if (averages && !windows.form.counts_padding && across.pad_before + down.pad_before > 0)
        return refuse(lowering, "ggml counts the padding");
    return GGML(pool_2d, windows.images, averages ? POOL_MEAN : POOL_MAX, (int)across.kernel,
                (int)down.kernel, (int)across.stride, (int)down.stride, (float)across.pad_before,
                (float)down.pad_before);
}

/* ggml's mode for a Resize, or -1. Its filters span the two inner axes, and it scales by the sizes.
 */
static int scale_mode(const ResizeForm *form) {
    int rank = form->output.rank;
    bool aligns = form->mapping == MAPPING_ALIGN_CORNERS;
    for (int axis = 0; axis < rank; axis++) {
        const ResizeAxis *own = &form->axes[axis];
        bool is_filtered = form->mode != RESIZE_NEAREST && own->input != own->output;
        if (own->scale != (double)own->output / (double)own->input ||
            (is_filtered && (axis < rank - 2 || (aligns && own->output == 1))))
            return -1;
    }
    if (form->mode == RESIZE_NEAREST)
        return form->mapping == MAPPING_ASYMMETRIC && form->rounding == ROUND_FLOOR ? SCALE_NEAREST
                                                                                    : -1;
    if ((!aligns && form->mapping != MAPPING_HALF_PIXEL) || form->antialias ||
        form->exclude_outside || form->cubic_a != -0.75F)
        return -1;
    return (form->mode == RESIZE_CUBIC ? SCALE_BICUBIC : SCALE_BILINEAR) |
           (aligns ? SCALE_ALIGNS_CORNERS : 0);
}

Operand *lower_resize(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    ResizeForm form;
    if (!resize_form(&lowering->inference, lowering->node, &form))
        return NULL;
    if (form.output.rank > AXES || scale_mode(&form) < 0 ||
        (form.mode == RESIZE_CUBIC && is_old_ggml(lowering)))
        return refuse(lowering, "ggml resizes to whole sizes, in a few modes");
    Extents sizes = extents_of(&form.output);
    return GGML(interpolate, fit(lowering, input_of(lowering, 0), TAKES_ANY_VIEW), sizes.ne[0],
                sizes.ne[1], sizes.ne[2], sizes.ne[3], (uint32_t)scale_mode(&form));
}
