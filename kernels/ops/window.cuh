/* What the kernels that slide a window share. */
#pragma once

#include "kernels/elements.cuh"

/* The offsets of taps that read no element. */
enum { TAP_IN_PADDING = -1, TAP_OUTSIDE = -2 };

/* Where an output position's tap lies along one axis of the input. */
DEVICE int64_t tap_position(const WindowAxis *axis, bool transposed, int64_t position,
                            int64_t tap) {
    int64_t shift = tap * axis->dilation - axis->pad_before;
    if (!transposed)
        return position * axis->stride + shift;
    return (position - shift) % axis->stride == 0 ? (position - shift) / axis->stride : -1;
}

/* The offset, within a plane of the input, that a tap of an output position reads. */
DEVICE int64_t tap_offset(const Windows *windows, bool transposed, int64_t position, int64_t tap) {
    int64_t offset = 0;
    int64_t stride = 1;
    bool inside = true;
    for (int k = windows->rank - 1; k >= 0; k--) {
        const WindowAxis *axis = &windows->axes[k];
        int64_t at = tap_position(axis, transposed, position % axis->output, tap % axis->kernel);
        if (!transposed && at >= axis->input + axis->pad_after)
            return TAP_OUTSIDE;
        inside &= at >= 0 && at < axis->input;
        offset += at * stride;
        stride *= axis->input;
        position /= axis->output;
        tap /= axis->kernel;
    }
    return inside ? offset : (int64_t)TAP_IN_PADDING;
}
