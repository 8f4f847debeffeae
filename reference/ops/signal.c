/* Fourier transforms, windows and mel filters. */
#include "graph/ops/signal.h"
#include "reference/ops.h"

typedef struct {
    double real;
    double imaginary;
} Complex;

/* One frame, with the sums of its terms' sizes and of their radii. */
typedef struct {
    Complex *terms;
    double size;
    double carried;
} Frame;

static void read_frame(const FourierForm *form, const Ball *first, const BallTensor *window,
                       const Format *format, Frame *frame) {
    frame->size = frame->carried = 0;
    for (int64_t n = 0; n < form->terms; n++) {
        /* A term of a half spectrum stands for its mirror image too. */
        double copies = form->output_parts == 1 && n > 0 && 2 * n < form->length ? 2 : 1;
        Ball parts[2] = {0};
        for (int part = 0; part < form->input_parts; part++) {
            parts[part] = first[n * form->inner * form->input_parts + part];
            if (window)
                parts[part] = ball_multiply(parts[part], window->balls[n], format);
            frame->size += copies * fabs(parts[part].value);
            frame->carried += copies * parts[part].radius;
        }
        frame->terms[n] = (Complex){copies * parts[0].value, copies * parts[1].value};
    }
}

/* A fast transform mixes all its inputs, so one error holds for every bin. Its factors may come
 * from angles that grow with the length, and each of its passes may be stored. */
static double frame_error(const FourierForm *form, const Frame *frame, const Format *format) {
    double length = (double)form->length;
    double relative =
        roundings_error(format, 8 * length + 64) + format->factor_error + 2 * format->storage_error;
    double error =
        frame->carried + relative * (frame->size + frame->carried) + 4 * length * format->flush;
    return 4 * length * frame->size < format->working_limit ? error : INFINITY;
}

static Complex transform_at(const FourierForm *form, const Frame *frame, const Complex *turns,
                            int64_t bin) {
    Complex sum = {0};
    for (int64_t n = 0, phase = 0; n < form->terms;
         n++, phase += bin - (phase + bin >= form->length ? form->length : 0)) {
        sum.real += frame->terms[n].real * turns[phase].real -
                    frame->terms[n].imaginary * turns[phase].imaginary;
        sum.imaginary += frame->terms[n].real * turns[phase].imaginary +
                         frame->terms[n].imaginary * turns[phase].real;
    }
    return sum;
}

bool evaluate_fourier(Evaluation *evaluation, const Node *node) {
    FourierForm form;
    if (!fourier_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    const BallTensor *window = node->op == OP_STFT ? evaluation_input(evaluation, node, 2) : NULL;
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    if (!evaluation_admit(evaluation, 2 * (double)form.length) ||
        !evaluation_afford(evaluation,
                           4 * (double)shape_count(&output->shape) * (double)form.terms))
        return false;
    Complex *turns = ARENA_NEW(evaluation->inference.arena, Complex, form.length);
    Frame frame = {ARENA_NEW(evaluation->inference.arena, Complex, form.terms)};
    for (int64_t n = 0; n < form.length; n++) {
        double angle = (form.is_inverse ? 2 : -2) * M_PI * (double)n / (double)form.length;
        turns[n] = (Complex){cos(angle), sin(angle)};
    }
    double scale = form.is_inverse ? 1 / (double)form.length : 1;
    for (int64_t line = 0; line < form.outer * form.frames * form.inner; line++) {
        int64_t row = line / form.inner;
        int64_t first =
            (row / form.frames * form.samples + row % form.frames * form.frame_step) * form.inner +
            line % form.inner;
        read_frame(&form, input->balls + first * form.input_parts, window, output->format, &frame);
        double error = scale * frame_error(&form, &frame, output->format);
        for (int64_t bin = 0; bin < form.bins; bin++) {
            Complex sum = transform_at(&form, &frame, turns, bin);
            Ball *parts =
                output->balls +
                ((row * form.bins + bin) * form.inner + line % form.inner) * form.output_parts;
            for (int part = 0; part < form.output_parts; part++)
                parts[part] =
                    ball_rounded(scale * (part ? sum.imaginary : sum.real), error, output->format);
        }
    }
    return true;
}

/* ONNX defines these tables in float32, whatever their type. */
static void store_entry(BallTensor *output, int64_t element, double value, double error) {
    Ball entry = ball_rounded(value, error, output->format);
    if (output->integers)
        ball_tensor_set_truncated(output, element, error > 0 ? entry : (Ball){value, 0});
    else
        output->balls[element] = entry;
}

bool evaluate_window_function(Evaluation *evaluation, const Node *node) {
    CosineWindow window = cosine_window(&evaluation->inference, node);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    double unit = format_within(output->format, DTYPE_FLOAT32)->unit;
    double error = 32 * unit * (fabsf(window.first) + fabsf(window.second) + 2 * window.third);
    for (int64_t n = 0; n < output->shape.dims[0]; n++) {
        double phase = 2 * M_PI * (double)n / (double)window.period;
        store_entry(output, n,
                    window.first - window.second * cos(phase) + window.third * cos(2 * phase),
                    error);
    }
    return true;
}

typedef struct {
    double low; /* in mels */
    double step;
    double bins_a_hertz;
    double error; /* relative, in mels */
} MelScale;

static double to_mels(double hertz) {
    return 2595 * log10(1 + hertz / 700);
}

/* The bin of a triangle's corner; NaN if rounding could change it. */
static double corner_bin(const MelScale *scale, int64_t corner) {
    double mels = scale->low + (double)corner * scale->step;
    double reach = mels == 0 ? 0 : scale->error * (fabs(mels) + 1127);
    double least = floor(700 * (pow(10, (mels - reach) / 2595) - 1) * scale->bins_a_hertz);
    return least == floor(700 * (pow(10, (mels + reach) / 2595) - 1) * scale->bins_a_hertz) ? least
                                                                                            : NAN;
}

/* The text does not place the triangles, so this takes their corners from ONNX's own tests. */
bool evaluate_mel(Evaluation *evaluation, const Node *node) {
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Ball given[5];
    for (size_t position = 0; position < COUNT_OF(given); position++)
        given[position] = evaluation_input(evaluation, node, position)->balls[0];
    const Format *format = evaluation_input(evaluation, node, 3)->format;
    int64_t bins = output->shape.dims[0];
    int64_t bands = output->shape.dims[1];
    MelScale scale = {to_mels(given[3].value),
                      (to_mels(given[4].value) - to_mels(given[3].value)) / (double)(bands + 2),
                      (given[1].value + 1) / given[2].value,
                      16 * (format_within(format, DTYPE_FLOAT32)->unit + format->storage_error) +
                          (given[3].radius + given[4].radius) / 700};
    if (!(given[3].value >= 0 && given[4].value > given[3].value && given[2].value > 0 &&
          floor(given[4].value * scale.bins_a_hertz) < (double)bins))
        return INFER_OPEN(&evaluation->inference,
                          "the specification leaves open edges outside the spectrum");
    for (int64_t band = 0; band < bands; band++) {
        double left = corner_bin(&scale, band);
        double peak = corner_bin(&scale, band + 1);
        double right = corner_bin(&scale, band + 2);
        for (int64_t bin = 0; bin < bins; bin++) {
            double at = (double)bin;
            double weight = at == peak                  ? 1
                            : at <= left || at >= right ? 0
                            : at < peak                 ? (at - left) / (peak - left)
                                                        : (right - at) / (right - peak);
            store_entry(output, bin * bands + band, weight,
                        isnan(left + peak + right) ? INFINITY
                        : weight == trunc(weight)  ? 0
                                                   : 0x1p-22 * weight);
        }
    }
    return true;
}
