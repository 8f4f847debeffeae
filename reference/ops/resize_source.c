#include "reference/ops/resize_source.h"

#include <math.h>

/* Runtimes compute coordinates in float32, whatever the type of the elements. */
#define COORDINATE_UNIT 0x1p-24

double resize_scale(const ResizeAxis *axis, ResizeReading reading) {
    bool is_recomputed = reading == SCALE_RECOMPUTED ||
                         (reading == SAME_SIZE_SKIPPED && axis->output == axis->input);
    return is_recomputed ? (double)axis->output / (double)axis->input : axis->scale;
}

static bool is_float32(double value) {
    return (float)value == value;
}

/* Whether float32 gives x * numerator / denominator exactly, whichever two it combines first. */
static bool ratio_is_exact(double x, double numerator, double denominator) {
    float top = (float)numerator;
    float bottom = (float)denominator;
    double exact = x * numerator / denominator;
    return is_float32(x * numerator) && (float)x * top / bottom == exact &&
           (float)x * (top / bottom) == exact && (float)x / (bottom / top) == exact &&
           (float)x * (1 / (bottom / top)) == exact;
}

static ResizeSource rounded_source(double coordinate, double size_of_terms, bool exact) {
    return (ResizeSource){coordinate,
                          exact ? 0 : 4 * COORDINATE_UNIT * (fabs(coordinate) + size_of_terms + 1)};
}

static ResizeSource half_pixel_source(double x, double scale, double shift) {
    int exponent;
    bool exact = frexp(scale, &exponent) == 0.5 && x < 0x1p20 && x / scale < 0x1p20;
    return rounded_source((x + 0.5) / scale + shift, fabs(shift), exact);
}

static ResizeSource crop_source(const ResizeAxis *axis, double x, double length) {
    double last = (double)axis->input - 1;
    double coordinate =
        axis->output > 1 ? axis->start * last + x * (axis->end - axis->start) * last / (length - 1)
                         : 0.5 * (axis->start + axis->end) * last;
    bool at_an_end = x == 0 && axis->output > 1 && (axis->start == 0 || axis->start == 1);
    ResizeSource source = rounded_source(coordinate, (fabs(axis->start) + fabs(axis->end)) * last,
                                         at_an_end || last == 0);
    if (axis->start == 0 && axis->end == 1 && coordinate <= last)
        return source;
    if (coordinate + source.error < 0 || coordinate - source.error > last)
        source.place = SOURCE_OUTSIDE;
    else if (coordinate - source.error < 0 || coordinate + source.error > last)
        source.place = SOURCE_ON_THE_EDGE;
    return source;
}

ResizeSource resize_source(const ResizeForm *form, const ResizeAxis *axis, ResizeReading reading,
                           int64_t position) {
    double x = (double)position;
    if (resize_axis_is_unchanged(axis))
        return (ResizeSource){x};
    double input = (double)axis->input;
    double scale = resize_scale(axis, reading);
    double length = reading == LENGTH_FRACTIONAL ? input * scale : (double)axis->output;
    switch (form->mapping) {
    case MAPPING_ASYMMETRIC:
        return rounded_source(x / scale, 0, ratio_is_exact(x, 1, scale));
    case MAPPING_ALIGN_CORNERS:
        if (axis->output == 1 || axis->input == 1)
            return (ResizeSource){0};
        return rounded_source(x * (input - 1) / (length - 1), 0,
                              ratio_is_exact(x, input - 1, length - 1));
    case MAPPING_CROP:
        return crop_source(axis, x, length);
    case MAPPING_PYTORCH_HALF_PIXEL:
        return length > 1 ? half_pixel_source(x, scale, -0.5) : (ResizeSource){0};
    case MAPPING_HALF_PIXEL_SYMMETRIC: {
        double offset = input / 2 * (1 - (double)axis->output / (input * scale));
        ResizeSource source = half_pixel_source(x, scale, offset - 0.5);
        return rounded_source(source.coordinate, input, offset == 0 && source.error == 0);
    }
    case MAPPING_TF_HALF_PIXEL:
        return half_pixel_source(x, scale, 0);
    case MAPPING_HALF_PIXEL:
        break;
    }
    return half_pixel_source(x, scale, -0.5);
}
