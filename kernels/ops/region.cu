#include "kernels/elements.cuh"

/* The input position that a padded one repeats, or -1 where the filler stands. */
DEVICE int64_t padded_source(PadMode mode, int64_t position, int64_t extent) {
    if (position >= 0 && position < extent)
        return position;
    if (mode == PAD_CONSTANT)
        return -1;
    if (mode == PAD_EDGE || extent == 1)
        return position < 0 ? 0 : extent - 1;
    int64_t period = mode == PAD_WRAP ? extent : 2 * (extent - 1);
    int64_t phase = (position % period + period) % period;
    return phase < extent ? phase : period - phase;
}

KERNEL pad_elements(const PadParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t offset = 0;
        int64_t stride = 1;
        int64_t rest = i;
        bool inside = true;
        for (int axis = params.rank - 1; axis >= 0; axis--) {
            int64_t source =
                padded_source(params.mode, rest % params.output_extents[axis] - params.before[axis],
                              params.input_extents[axis]);
            inside &= source >= 0;
            offset += source * stride;
            stride *= params.input_extents[axis];
            rest /= params.output_extents[axis];
        }
        Array from = inside ? params.input : params.filler;
        store_integer(params.output, i, from.address ? load_integer(from, inside ? offset : 0) : 0);
    }
}

KERNEL keep_band(const BandParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t diagonal = i % params.columns - i / params.columns % params.rows;
        bool kept = diagonal >= params.lowest && diagonal <= params.highest;
        store_integer(params.output, i, kept ? load_integer_operand(&params.input, i) : 0);
    }
}
