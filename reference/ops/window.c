/* Convolutions and pools. The taps of one output position are listed once, for all channels. */
#include "graph/ops/window.h"

#include <string.h>

#include "reference/dots.h"
#include "reference/ops.h"

/* Offsets within one channel of the input, and of the weights. */
typedef struct {
    int64_t input;
    int64_t weight;
} Tap;

struct Window {
    WindowForm form;
    bool transposed;
    const BallTensor *input;
    const BallTensor *weights;
    const BallTensor *bias;
    BallTensor *output;
    BallTensor *indices;
    int64_t input_area;
    int64_t kernel_area; /* of a convolution */
    Tap *taps;           /* those that read the input, and not its padding */
    int64_t count;
    double padded_count;    /* with those that read the padding */
    double full_count;      /* and those past it */
    int reading;            /* -1 until it is asked for */
    double transform_error; /* of each sum of a convolution that may be Winograd's */
};

static int64_t divide_up(int64_t dividend, int64_t divisor) {
    return dividend > 0 ? (dividend + divisor - 1) / divisor : 0;
}

/* How many of a window's taps, from `start`, lie before `end`. */
static int64_t taps_before(const WindowAxis *axis, int64_t start, int64_t end) {
    int64_t count = divide_up(end - start, axis->dilation);
    return count < axis->kernel ? count : axis->kernel;
}

/* Returns the number of taps along one axis. */
static int64_t list_axis_taps(Window *window, const WindowAxis *axis, int64_t position, Tap *taps) {
    int64_t count = 0;
    if (window->transposed) {
        for (int64_t k = 0; k < axis->kernel; k++) {
            int64_t spread = position + axis->pad_before - k * axis->dilation;
            if (spread >= 0 && spread % axis->stride == 0 && spread / axis->stride < axis->input)
                taps[count++] = (Tap){spread / axis->stride, k};
        }
        return count;
    }
    int64_t start = position * axis->stride - axis->pad_before;
    for (int64_t k = taps_before(axis, start, 0), end = taps_before(axis, start, axis->input);
         k < end; k++)
        taps[count++] = (Tap){start + k * axis->dilation, k};
    window->padded_count *= (double)taps_before(axis, start, axis->input + axis->pad_after);
    window->full_count *= (double)axis->kernel;
    return count;
}

static void list_taps(Window *window, const int64_t *position, Tap *along) {
    window->taps[0] = (Tap){0, 0};
    window->count = 1;
    window->padded_count = window->full_count = 1;
    for (int i = 0; i < window->form.spatial_rank; i++) {
        const WindowAxis *axis = &window->form.axes[i];
        int64_t count = list_axis_taps(window, axis, position[i], along);
        /* Backwards, so that each tap is read before it is overwritten. */
        for (int64_t to = window->count * count; to-- > 0;) {
            Tap outer = window->taps[to / count];
            window->taps[to] =
                (Tap){outer.input * axis->input + along[to % count].input,
                      window->weights ? outer.weight * axis->kernel + along[to % count].weight : 0};
        }
        window->count *= count;
    }
}

static void store_convolved(const Window *window, int64_t feature, int64_t terms, Sum *sum,
                            int64_t element) {
    const Format *format = window->output->format;
    sum->carried += window->transform_error;
    sum_round_factors(sum, format);
    if (window->bias)
        sum_add_bias(sum, window->bias->balls[feature], 1, format);
    sum_store(sum, terms + 1, window->output, element);
}

void slide_convolution(Evaluation *evaluation, Window *window, int64_t plane, int64_t element) {
    (void)evaluation;
    const WindowForm *form = &window->form;
    int64_t feature = plane % form->features;
    int64_t group_features = form->features / form->groups;
    int64_t group_channels = form->channels / form->groups;
    int64_t first_channel = feature / group_features * group_channels;
    Sum sum = {0};
    for (int64_t c = 0; c < group_channels; c++) {
        const Ball *input =
            window->input->balls +
            (plane / form->features * form->channels + first_channel + c) * window->input_area;
        const Ball *weights =
            window->weights->balls +
            (window->transposed ? (first_channel + c) * group_features + feature % group_features
                                : feature * group_channels + c) *
                window->kernel_area;
        for (const Tap *tap = window->taps; tap < window->taps + window->count; tap++)
            sum_add(&sum, input[tap->input], weights[tap->weight]);
        /* A runtime may skip padding, even a Pad's, or multiply its zeros by an infinite weight. */
        for (int64_t k = 0;
             (window->count < window->kernel_area || isnan(sum.special)) && k < window->kernel_area;
             k++)
            if (!ball_is_finite(weights[k]))
                sum.carried = INFINITY;
    }
    store_convolved(window, feature, group_channels * window->count, &sum, element);
}

/* The inputs that some positions of one group read, a row a position, with 0 for padding. */
typedef struct {
    const Window *window;
    BallTensor rows;
    int64_t *terms; /* by row: those that are not padding */
    int64_t first_feature;
    int64_t first_element;
    int64_t area;
} Patches;

static void store_patch(const void *context, int64_t row, int64_t column, Sum *sum) {
    const Patches *patches = context;
    store_convolved(patches->window, patches->first_feature + column, patches->terms[row], sum,
                    patches->first_element + column * patches->area + row);
}

static bool is_matrix_product(const Window *window) {
    const int64_t least_features = 8;
    if (!window->weights || window->transposed ||
        window->form.features / window->form.groups < least_features)
        return false;
    for (int64_t i = shape_count(&window->weights->shape); i-- > 0;)
        if (!ball_is_finite(window->weights->balls[i]))
            return false;
    return true;
}

/* Gives the very sums of slide_convolution, since a finite weight times padding adds nothing. */
static bool convolve_as_product(Evaluation *evaluation, Window *window, Walk positions,
                                Tap *along) {
    const int64_t patch_elements = 1 << 19;
    const WindowForm *form = &window->form;
    int64_t channels = form->channels / form->groups;
    int64_t features = form->features / form->groups;
    int64_t depth = channels * window->kernel_area;
    int64_t area = shape_count(&positions.shape);
    int64_t most_rows =
        (int64_t)fmin((double)area, ceil((double)patch_elements / (double)(depth + 1)));
    if (!evaluation_admit(evaluation, (double)(most_rows * depth)))
        return false;
    Arena scratch = {0};
    Patches patches = {window,
                       ball_tensor_new(&scratch, window->input->dtype, window->input->format,
                                       &(Shape){2, {most_rows, depth}}),
                       ARENA_NEW(&scratch, int64_t, most_rows), .area = area};
    for (int64_t group = 0; group < form->batch * form->groups; group++) {
        const Ball *input = window->input->balls + group * channels * window->input_area;
        patches.first_feature = group % form->groups * features;
        for (int64_t first = 0; first < area; first += most_rows) {
            int64_t rows = most_rows < area - first ? most_rows : area - first;
            memset(patches.rows.balls, 0, (size_t)(rows * depth) * sizeof(Ball));
            for (int64_t row = 0; row < rows; row++, walk_next(&positions)) {
                list_taps(window, positions.index, along);
                patches.terms[row] = channels * window->count;
                for (int64_t c = 0; c < channels; c++)
                    for (const Tap *tap = window->taps; tap < window->taps + window->count; tap++)
                        patches.rows.balls[row * depth + c * window->kernel_area + tap->weight] =
                            input[c * window->input_area + tap->input];
            }
            patches.first_element = group * features * area + first;
            dots_compute(
                &(Dots){{&patches.rows, rows, 0, depth, 1},
                        {window->weights, features, patches.first_feature * depth, depth, 1},
                        depth,
                        store_patch,
                        &patches});
        }
    }
    arena_free(&scratch);
    return true;
}

static int64_t column_major_offset(const WindowForm *form, int64_t offset) {
    int64_t reversed = 0;
    for (int i = form->spatial_rank; i-- > 0; offset /= form->axes[i].input)
        reversed = reversed * form->axes[i].input + offset % form->axes[i].input;
    return reversed;
}

/* Nothing says what a window of padding alone gives, or which of equal maxima has its index taken.
 */
void slide_max(Evaluation *evaluation, Window *window, int64_t plane, int64_t element) {
    (void)evaluation;
    const BallTensor *input = window->input;
    int64_t start = plane * window->input_area;
    int64_t best = window->count > 0 ? start + window->taps[0].input : -1;
    if (best < 0)
        ball_tensor_set_undecided(window->output, element);
    else
        ball_tensor_move(window->output, element, input, best);
    for (int64_t k = 0; k < window->count; k++) {
        int64_t i = start + window->taps[k].input;
        keep_extreme(window->output, element, input, i, GREATEST);
        best = window->indices && value_wins(input, i, best, GREATEST) ? i : best;
    }
    if (!window->indices)
        return;
    bool decided = ball_is_decided(window->output->balls[element]);
    for (int64_t k = 0; decided && k < window->count; k++)
        decided = start + window->taps[k].input == best ||
                  elements_order(input, best, input, start + window->taps[k].input) == ORDER_ABOVE;
    ball_tensor_set_integer(window->indices, element,
                            best >= 0 && window->form.column_major
                                ? start + column_major_offset(&window->form, best - start)
                                : best,
                            decided);
}

void slide_average(Evaluation *evaluation, Window *window, int64_t plane, int64_t element) {
    Sum sum = {0};
    for (int64_t k = 0; k < window->count; k++)
        sum_add(&sum, window->input->balls[plane * window->input_area + window->taps[k].input],
                (Ball){1, 0});
    double divisor = window->form.counts_padding ? window->padded_count : (double)window->count;
    /* With ceil_mode, the cells past the padding may count or not. */
    if (window->form.counts_padding && window->padded_count < window->full_count) {
        if (window->reading < 0)
            window->reading = evaluation_reading(evaluation, QUESTION_POOL_DIVISOR, 2);
        divisor = window->reading == 0 ? divisor : window->full_count;
    }
    sum_scale(&sum, 1 / divisor, window->output->format);
    sum_store(&sum, window->count, window->output, element);
}

void slide_norm(Evaluation *evaluation, Window *window, int64_t plane, int64_t element) {
    (void)evaluation;
    const Format *format = window->output->format;
    Sum sum = {0};
    for (int64_t k = 0; k < window->count; k++)
        sum_add_power(&sum,
                      window->input->balls[plane * window->input_area + window->taps[k].input],
                      window->form.order, format);
    window->output->balls[element] = sum_norm(&sum, window->count, window->form.order, format);
}

static double largest_size(const BallTensor *tensor) {
    double largest = 0;
    for (int64_t i = shape_count(&tensor->shape); i-- > 0;)
        largest = ball_is_finite(tensor->balls[i])
                      ? greater(largest, fabs(tensor->balls[i].value) + tensor->balls[i].radius)
                      : INFINITY;
    return largest;
}

/* Winograd's method mixes a tile's elements, so its error goes by the largest of them. F(4,3)
 * magnifies the terms 16 times along each axis. It serves filters of 3 or 5 with no gaps. */
static double winograd_error(const Window *window, int64_t channels) {
    const double transform_roundings = 24;
    const WindowForm *form = &window->form;
    for (int i = 0; i < form->spatial_rank; i++) {
        const WindowAxis *axis = &form->axes[i];
        if (form->spatial_rank != 2 || (axis->kernel != 3 && axis->kernel != 5) ||
            axis->stride != 1 || axis->dilation != 1)
            return 0;
    }
    const Format *format = window->output->format;
    double size = largest_size(window->input) * largest_size(window->weights);
    double share = roundings_error(format, (double)channels + transform_roundings) +
                   format->factor_error + 3 * format->storage_error;
    return isnan(size) ? INFINITY
                       : 16 * 16 * share * size * (double)(channels * window->kernel_area);
}

bool evaluate_window(Evaluation *evaluation, const Node *node) {
    Window window = {.transposed = node->op == OP_CONV_TRANSPOSE, .reading = -1};
    const WindowForm *form = &window.form;
    if (!window_form(&evaluation->inference, node, &window.form))
        return false;
    window.input = evaluation_input(evaluation, node, 0);
    window.weights = evaluation_input(evaluation, node, 1);
    window.bias = evaluation_input(evaluation, node, 2);
    window.output = evaluation_new_output(evaluation, node, 0);
    window.indices = evaluation_new_output(evaluation, node, 1);
    int rank = form->output.rank;
    window.input_area = shape_span(&window.input->shape, 2, rank);
    window.kernel_area = window.weights ? shape_span(&window.weights->shape, 2, rank) : 0;
    Walk positions = {.shape = {form->spatial_rank}};
    double most_taps = 1;
    for (int i = 0; i < form->spatial_rank; i++) {
        positions.shape.dims[i] = form->axes[i].output;
        most_taps *= fmax(fmin((double)form->axes[i].kernel, (double)form->axes[i].input), 1);
    }
    int64_t depth = window.weights ? form->channels / form->groups : 1;
    if (!evaluation_admit(evaluation, 2 * most_taps) ||
        !evaluation_afford(evaluation, (double)shape_count(&form->output) * (double)(depth + 1) *
                                           fmax(most_taps, (double)window.kernel_area)))
        return false;
    window.taps = ARENA_NEW(evaluation->inference.arena, Tap, most_taps);
    Tap *along = ARENA_NEW(evaluation->inference.arena, Tap, most_taps);
    const ReferenceOp *row = reference_op(node->op);
    if (window.weights || row->slide == slide_average)
        evaluation_record_sum(evaluation, window.output, sum_roundings(depth * (int64_t)most_taps));
    if (window.weights && evaluation->options.precision & ALLOWS_WINOGRAD)
        window.transform_error = winograd_error(&window, depth);
    bool is_product = is_matrix_product(&window);
    if (is_product && !convolve_as_product(evaluation, &window, positions, along))
        return false;
    int64_t area = is_product ? 0 : shape_count(&positions.shape);
    for (int64_t position = 0; position < area; position++, walk_next(&positions)) {
        list_taps(&window, positions.index, along);
        for (int64_t plane = 0; plane < form->batch * form->features; plane++)
            row->slide(evaluation, &window, plane, plane * area + position);
    }
    if (window.weights)
        evaluation_widen_dots(evaluation, window.input, window.weights, window.output);
    return true;
}
