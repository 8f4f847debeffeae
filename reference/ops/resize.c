/* Resize, one axis at a time. */
#include "reference/ops.h"
#include "reference/ops/resize_source.h"

/* One axis of the work, with the tensors seen as [outer, extent, inner]. */
typedef struct {
    const ResizeForm *form;
    const ResizeAxis *axis;
    ResizeReading reading;
    const BallTensor *input;
    BallTensor *output;
    int64_t outer;
    int64_t inner;
} Pass;

/* The input positions that make one output position. */
typedef struct {
    int64_t first; /* may lie outside the input, where the edge is repeated */
    int64_t count;
    double *weights;       /* normalized; NAN for a tap that exclude_outside removes */
    double weight_error;   /* of evaluating the filter */
    double shifting_error; /* of a weight, from that of the coordinate */
    bool normalized;
} Taps;

static int64_t clamp_position(double position, int64_t extent) {
    return position <= 0 ? 0 : position >= (double)extent ? extent - 1 : (int64_t)position;
}

static int64_t nearest_position(const Pass *pass, double coordinate) {
    const double rounded[] = {
        [ROUND_PREFER_FLOOR] = ceil(coordinate - 0.5),
        [ROUND_PREFER_CEIL] = floor(coordinate + 0.5),
        [ROUND_FLOOR] = floor(coordinate),
        [ROUND_CEIL] = ceil(coordinate),
    };
    return clamp_position(rounded[pass->form->rounding], pass->axis->input);
}

/* Where rounding could tip the coordinate over a tie, either neighbour is right. */
static void copy_nearest(const Pass *pass, int64_t position, ResizeSource source) {
    int64_t likeliest = nearest_position(pass, source.coordinate);
    int64_t first = nearest_position(pass, source.coordinate - source.error);
    int64_t last = nearest_position(pass, source.coordinate + source.error);
    for (int64_t row = 0; row < pass->outer; row++) {
        for (int64_t column = 0; column < pass->inner; column++) {
            int64_t to = (row * pass->axis->output + position) * pass->inner + column;
            int64_t line = row * pass->axis->input * pass->inner + column;
            ball_tensor_move(pass->output, to, pass->input, line + likeliest * pass->inner);
            for (int64_t other = first; first < last && other <= last; other++) {
                int64_t from = line + other * pass->inner;
                origin_move(&pass->output->origin, to, &pass->input->origin, from);
                Ball *ball = &pass->output->balls[to];
                *ball = ball_union(*ball, pass->input->balls[from]);
                if (pass->output->integers &&
                    pass->output->integers[to] != pass->input->integers[from])
                    *ball = BALL_UNDECIDED;
            }
        }
    }
}

double cubic_weight(double a, double distance) {
    if (distance <= 1)
        return 1 + distance * distance * ((a + 2) * distance - (a + 3));
    return distance < 2 ? a * (distance - 1) * (distance - 2) * (distance - 2) : 0;
}

static double filter(const ResizeForm *form, double distance) {
    return form->mode == RESIZE_LINEAR ? fmax(1 - distance, 0)
                                       : cubic_weight(form->cubic_a, distance);
}

/* Antialiasing stretches the filter by the inverse of this. */
static double filter_scale(const Pass *pass) {
    return pass->form->antialias ? fmin(resize_scale(pass->axis, pass->reading), 1) : 1;
}

static double filter_reach(const Pass *pass) {
    return (pass->form->mode == RESIZE_CUBIC ? 2 : 1) / filter_scale(pass);
}

/* Taps of weight 0 are kept, since a runtime may read them. Returns false if the weights cancel. */
static bool find_taps(const Pass *pass, ResizeSource source, Taps *taps) {
    const ResizeForm *form = pass->form;
    double reach = filter_reach(pass) + source.error;
    if (source.error > 1)
        return false;
    taps->first = (int64_t)ceil(source.coordinate - reach);
    taps->count = (int64_t)floor(source.coordinate + reach) - taps->first + 1;
    taps->normalized = form->exclude_outside || form->antialias;
    double total = 0;
    for (int64_t k = 0; k < taps->count; k++) {
        int64_t at = taps->first + k;
        bool excluded = form->exclude_outside && (at < 0 || at >= pass->axis->input);
        taps->weights[k] =
            excluded ? NAN
                     : filter(form, fabs((double)at - source.coordinate) * filter_scale(pass));
        total += excluded ? 0 : taps->weights[k];
    }
    if (!(fabs(total) > 1e-3))
        return false;
    for (int64_t k = 0; k < taps->count; k++)
        taps->weights[k] /= total;
    const Format *format = pass->output->format;
    double steepness = form->mode == RESIZE_CUBIC ? fmax(fabsf(form->cubic_a), 1) : 1;
    double roundings = (form->mode == RESIZE_CUBIC ? 16 : 1) + (form->antialias ? 4 : 0);
    taps->weight_error =
        steepness * roundings * format_within(format, DTYPE_FLOAT32)->unit / fabs(total);
    taps->shifting_error = steepness * (form->mode == RESIZE_CUBIC ? 1.5 : 1) * source.error *
                           filter_scale(pass) / fabs(total);
    return true;
}

/* A runtime may move a coordinate onto the input first, and then reads as many taps from there. */
static bool edge_taps_are_finite(const Pass *pass, const Taps *taps, const Ball *line) {
    int64_t extent = pass->axis->input;
    int64_t from_edge = (int64_t)filter_reach(pass) + 1;
    for (int64_t k = 0; k < from_edge && k < extent; k++)
        if ((taps->first < 0 && !ball_is_finite(line[k * pass->inner])) ||
            (taps->first + taps->count > extent &&
             !ball_is_finite(line[(extent - 1 - k) * pass->inner])))
            return false;
    return true;
}

/* The weights of a stretched filter sum to about its stretch, on each axis, until they are
 * normalized. */
static double largest_sum(const Pass *pass) {
    double limit = pass->output->format->working_limit;
    for (int axis = 0; pass->form->antialias && axis < pass->form->output.rank; axis++)
        limit *= fmin(resize_scale(&pass->form->axes[axis], pass->reading), 1) / 2;
    return limit;
}

static Ball interpolate(const Pass *pass, const Taps *taps, const Ball *line) {
    if (!edge_taps_are_finite(pass, taps, line))
        return BALL_UNDECIDED;
    double value = 0;
    for (int64_t k = 0; k < taps->count; k++) {
        Ball x = line[clamp_position((double)(taps->first + k), pass->axis->input) * pass->inner];
        /* 0 * inf and inf - inf depend on the formula that a runtime interpolates with. */
        if (!ball_is_finite(x))
            return BALL_UNDECIDED;
        value += isnan(taps->weights[k]) ? 0 : taps->weights[k] * x.value;
    }
    const Format *format = pass->output->format;
    double summing = roundings_error(format, (double)taps->count + 3);
    double radius = 0;
    double reach = 0;
    for (int64_t k = 0; k < taps->count; k++) {
        if (isnan(taps->weights[k]))
            continue;
        Ball x = line[clamp_position((double)(taps->first + k), pass->axis->input) * pass->inner];
        double size = fabs(x.value) + x.radius;
        reach += fmax(1, fabs(taps->weights[k])) * size;
        radius += fabs(taps->weights[k]) * (x.radius + summing * size) +
                  taps->shifting_error * (fabs(x.value - value) + x.radius);
        radius += taps->weight_error * (size + (taps->normalized ? fabs(value) : 0));
    }
    /* The weights may be normalized last, or applied to differences. */
    return reach <= largest_sum(pass) ? ball_rounded(value, radius, format) : BALL_UNDECIDED;
}

static void interpolate_position(const Pass *pass, int64_t position, ResizeSource source,
                                 Taps *taps) {
    bool decided = source.place != SOURCE_OUTSIDE && find_taps(pass, source, taps);
    for (int64_t row = 0; row < pass->outer; row++) {
        for (int64_t column = 0; column < pass->inner; column++) {
            const Ball *line = pass->input->balls + row * pass->axis->input * pass->inner + column;
            /* What lies outside is replaced at the end, and until then only has to be finite. */
            Ball result = source.place == SOURCE_OUTSIDE ? (Ball){0, 0} : BALL_UNDECIDED;
            pass->output->balls[(row * pass->axis->output + position) * pass->inner + column] =
                decided ? interpolate(pass, taps, line) : result;
        }
    }
}

static bool resize_axis(Evaluation *evaluation, const ResizeForm *form, ResizeReading reading,
                        int axis, BallTensor *tensor) {
    Arena *arena = evaluation->inference.arena;
    Status *status = evaluation->inference.status;
    Shape shape = tensor->shape;
    shape.dims[axis] = form->axes[axis].output;
    if (!arena_admit(arena, (size_t)shape_count(&shape), sizeof(Ball), status))
        return false;
    BallTensor resized = ball_tensor_new(arena, tensor->dtype, tensor->format, &shape);
    if (form->mode == RESIZE_NEAREST) {
        resized.origin = origin_of_nothing();
        ball_tensor_join(&resized, tensor, arena);
    }
    Pass pass = {form,
                 &form->axes[axis],
                 reading,
                 tensor,
                 &resized,
                 shape_span(&shape, 0, axis),
                 shape_span(&shape, axis + 1, shape.rank)};
    Taps taps = {.weights = ARENA_NEW(arena, double, 2 * filter_reach(&pass) + 4)};
    for (int64_t position = 0; position < pass.axis->output; position++) {
        ResizeSource source = resize_source(form, pass.axis, reading, position);
        if (form->mode == RESIZE_NEAREST)
            copy_nearest(&pass, position, source);
        else
            interpolate_position(&pass, position, source, &taps);
    }
    *tensor = resized;
    return true;
}

/* ONNX's own evaluator puts the value in at one axis and filters it along the later ones, so it
 * may round as any interpolated constant does. */
static Ball extrapolated_ball(const ResizeForm *form, const Format *format) {
    const double roundings_an_axis = 72;
    double value = form->extrapolation;
    if (form->mode == RESIZE_NEAREST || !isfinite(value))
        return ball_of_attribute(value, format);
    return ball_rounded(
        value, roundings_error(format, roundings_an_axis * (form->output.rank - 1)) * fabs(value),
        format);
}

static void store_extrapolation(const ResizeForm *form, bool decided, BallTensor *output,
                                int64_t element) {
    double value = form->extrapolation;
    if (output->integers) {
        decided = decided && fabs(value) < 0x1p63 && value == trunc(value);
        ball_tensor_set_integer(output, element, decided ? (int64_t)value : 0, decided);
    } else {
        output->balls[element] = decided ? extrapolated_ball(form, output->format) : BALL_UNDECIDED;
    }
}

static void extrapolate(const ResizeForm *form, ResizeReading reading, BallTensor *output) {
    Walk walk = {.shape = output->shape};
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        SourcePlace place = SOURCE_INSIDE;
        for (int axis = 0; axis < output->shape.rank; axis++) {
            SourcePlace along =
                resize_source(form, &form->axes[axis], reading, walk.index[axis]).place;
            place = along > place ? along : place;
        }
        if (place != SOURCE_INSIDE)
            store_extrapolation(form, place == SOURCE_OUTSIDE, output, i);
    }
}

static bool has_fractional_length(const ResizeForm *form) {
    for (int axis = 0; axis < form->output.rank; axis++)
        if (fabs((double)form->axes[axis].input * form->axes[axis].scale -
                 (double)form->axes[axis].output) > 1e-9)
            return true;
    return false;
}

bool evaluate_resize(Evaluation *evaluation, const Node *node) {
    ResizeForm form;
    if (!resize_form(&evaluation->inference, node, &form))
        return false;
    BallTensor tensor = *evaluation_input(evaluation, node, 0);
    if (tensor.integers && form.mode != RESIZE_NEAREST)
        return FAIL(evaluation->inference.status, STATUS_UNDECIDED,
                    "the specification does not say how interpolated integers round");
    ResizeReading reading =
        has_fractional_length(&form)
            ? (ResizeReading)evaluation_reading(evaluation, QUESTION_RESIZE_SCALES, RESIZE_READINGS)
            : LENGTH_FLOORED;

    /* A runtime filters an unchanged axis too. That is harmless unless its weights round, as
     * the cubic's do, or it multiplies an infinity by 0. It may also sum an edge from halves of
     * itself, for which a changed axis leaves room. */
    BallCensus census = ball_tensor_census(&tensor);
    bool filters_all = form.mode == RESIZE_CUBIC ||
                       (form.mode == RESIZE_LINEAR && (census.finite < census.elements ||
                                                       shape_equal(&tensor.shape, &form.output)));
    /* Axes that shrink go first, so that no step is larger than both the input and the output. */
    for (int growing = 0; growing <= 1; growing++) {
        for (int axis = 0; axis < tensor.shape.rank; axis++) {
            const ResizeAxis *along = &form.axes[axis];
            if ((along->output > along->input) != growing ||
                (resize_axis_is_unchanged(along) && !filters_all))
                continue;
            if (!resize_axis(evaluation, &form, reading, axis, &tensor))
                return false;
        }
    }
    /* Only a pass can move a position outside, so this never writes to the input's arrays. */
    if (form.mapping == MAPPING_CROP)
        extrapolate(&form, reading, &tensor);
    evaluation->values[node_output(node, 0)] = tensor;
    return true;
}
