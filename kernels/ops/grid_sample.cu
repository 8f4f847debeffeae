#include "kernels/ops/filter.cuh"

/* Brings a coordinate into the input, as the padding says. With zeros, it stays where it is. */
DEVICE double pad_coordinate(const GridSampleParams *params, double coordinate, int64_t extent) {
    if (params->padding == GRID_ZEROS)
        return coordinate;
    double edge = params->aligns_corners ? 0 : -0.5;
    double span = (double)(extent - 1) - 2 * edge;
    if (params->padding == GRID_REFLECTION && span > 0) {
        double phase = fmod(fabs(coordinate - edge), 2 * span);
        coordinate = edge + (phase > span ? 2 * span - phase : phase);
    }
    return fmin(fmax(coordinate, 0.0), (double)(extent - 1));
}

/* A point's coordinates are stored from the last axis to the first. */
DEVICE double grid_coordinate(const GridSampleParams *params, int64_t point, int axis) {
    int rank = params->windows.rank;
    int64_t extent = params->windows.axes[axis].input;
    double share = ((double)load_real(params->grid, point * rank + rank - 1 - axis) + 1) / 2;
    double coordinate =
        params->aligns_corners ? share * (double)(extent - 1) : share * (double)extent - 0.5;
    return params->mode == GRID_CUBIC ? coordinate : pad_coordinate(params, coordinate, extent);
}

/* The offset within a plane that one of a point's taps reads, or -1 if it reads a zero. */
DEVICE int64_t grid_tap(const GridSampleParams *params, const double *coordinates, int64_t tap,
                        float *weight) {
    int width = 1 << (params->mode == GRID_NEAREST ? 0 : params->mode == GRID_LINEAR ? 1 : 2);
    int64_t offset = 0;
    *weight = 1;
    for (int axis = 0; axis < params->windows.rank; axis++, tap /= width) {
        int64_t extent = params->windows.axes[axis].input;
        double at = rint(coordinates[axis]);
        if (width > 1) {
            at = floor(coordinates[axis]) + (double)(tap % width - (width == 4));
            *weight *= filter_weight(width == 4, -0.75F, (float)fabs(at - coordinates[axis]));
        }
        at = pad_coordinate(params, at, extent);
        if (!(at >= 0 && at < (double)extent))
            return -1;
        offset = offset * extent + (int64_t)at;
    }
    return offset;
}

KERNEL sample_grid(const GridSampleParams params) {
    const Windows *windows = &params.windows;
    for (int64_t i = grid_thread(); i < windows->count; i += grid_threads()) {
        int64_t plane = i / windows->output_plane;
        double coordinates[WINDOW_RANK] = {0};
        for (int axis = 0; axis < windows->rank; axis++)
            coordinates[axis] = grid_coordinate(
                &params,
                plane / params.channels * windows->output_plane + i % windows->output_plane, axis);
        int64_t start = plane * windows->input_plane;
        float weight;
        if (params.mode == GRID_NEAREST) {
            int64_t offset = grid_tap(&params, coordinates, 0, &weight);
            store_integer(windows->output, i,
                          offset < 0 ? 0 : load_integer(windows->input, start + offset));
            continue;
        }
        float sum = 0;
        for (int64_t tap = 0; tap < windows->taps; tap++) {
            int64_t offset = grid_tap(&params, coordinates, tap, &weight);
            if (offset >= 0)
                sum += weight * load_number(windows->input, start + offset);
        }
        store_number(windows->output, i, sum);
    }
}
