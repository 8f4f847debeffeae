/* DequantizePacked: GGUF's blocks, each described by where its fields lie. */
#include "graph/ops/pack.h"
#include "graph/types/small_float.h"
#include "reference/ops.h"

/* Fields of `bits` bits, from the byte `start`. Each run of `run` bytes gives all its lowest fields
 * first, and then the next ones. `bits` is 0 where a format has none. */
typedef struct {
    int start;
    int bits;
    int run;
} Planes;

typedef enum {
    LEVELS_LINEAR,
    LEVELS_SIGNED,
    LEVELS_SIGNS,
    LEVELS_IQ4,
    LEVELS_FLOAT4,
    LEVELS_TERNARY
} Levels;
typedef enum { STEP_HALF, STEP_FLOAT, STEP_EXPONENT, STEP_FLOAT8_EACH } Step;
typedef enum { SCALES_NONE, SCALES_OFFSET, SCALES_SIGNED, SCALES_NIBBLES, SCALES_SIX_BITS } Scales;

/* element = step * scale * (level - offset) + least * its scale */
typedef struct {
    Planes low;
    Planes high;
    int offset;
    int step;  /* where it lies */
    int least; /* likewise; 0 if there is none */
    Levels levels;
    Step step_type;
    Scales scales;
    int scaled; /* the elements that share a scale */
    Planes low_scales;
    Planes high_scales;
} BlockLayout;

static const BlockLayout layouts[BLOCK_FORMATS] = {
    [BLOCK_Q4_0] = {{2, 4, 16}, .offset = 8},
    [BLOCK_Q4_1] = {{4, 4, 16}, .least = 2},
    [BLOCK_Q5_0] = {{6, 4, 16}, {2, 1, 1}, 16},
    [BLOCK_Q5_1] = {{8, 4, 16}, {4, 1, 1}, .least = 2},
    [BLOCK_Q8_0] = {{2, 8, 1}, .levels = LEVELS_SIGNED},
    [BLOCK_Q8_1] = {{4, 8, 1}, .levels = LEVELS_SIGNED},
    [BLOCK_Q2_K] = {{16, 2, 32}, .step = 80, 82, .scales = SCALES_NIBBLES, 16, {0, 4, 1}},
    [BLOCK_Q3_K] =
        {{32, 2, 32}, {0, 1, 32}, 4, 108, .scales = SCALES_OFFSET, 16, {96, 4, 8}, {104, 2, 4}},
    [BLOCK_Q4_K] = {{16, 4, 32}, .least = 2, .scales = SCALES_SIX_BITS, 32, {4}},
    [BLOCK_Q5_K] = {{48, 4, 32}, {16, 1, 32}, .least = 2, .scales = SCALES_SIX_BITS, 32, {4}},
    [BLOCK_Q6_K] = {{0, 4, 64}, {128, 2, 32}, 32, 208, .scales = SCALES_SIGNED, 16, {192, 8, 1}},
    [BLOCK_Q8_K] = {{4, 8, 1}, .levels = LEVELS_SIGNED, STEP_FLOAT},
    [BLOCK_IQ4_NL] = {{2, 4, 16}, .levels = LEVELS_IQ4},
    [BLOCK_IQ4_XS] =
        {{8, 4, 16}, .levels = LEVELS_IQ4, .scales = SCALES_OFFSET, 32, {4, 4, 1}, {2, 2, 1}},
    [BLOCK_TQ1_0] = {.step = 52, .levels = LEVELS_TERNARY},
    [BLOCK_TQ2_0] = {{0, 2, 32}, .offset = 1, 64},
    [BLOCK_MXFP4] = {{1, 4, 16}, .levels = LEVELS_FLOAT4, STEP_EXPONENT},
    [BLOCK_NVFP4] = {{4, 4, 8}, .levels = LEVELS_FLOAT4, STEP_FLOAT8_EACH},
    [BLOCK_Q1_0] = {{2, 1, 1}, .levels = LEVELS_SIGNS},
    [BLOCK_Q2_0] = {{2, 2, 1}, .offset = 1},
};

static int field(const int64_t *block, Planes planes, int index) {
    if (planes.bits == 0)
        return 0;
    int each = planes.run * 8 / planes.bits;
    int byte = planes.start + index / each * planes.run + index % planes.run;
    return (int)(block[byte] >> index % each / planes.run * planes.bits) & ((1 << planes.bits) - 1);
}

static int two_fields(const int64_t *block, Planes low, Planes high, int index) {
    return field(block, low, index) | field(block, high, index) << low.bits;
}

/* A byte is a fraction of 256, whose ternary digits are the levels. */
static int ternary_digit(const int64_t *block, int index) {
    Planes part = index < 160   ? (Planes){0, .run = 32}
                  : index < 240 ? (Planes){32, .run = 16}
                                : (Planes){48, .run = 4};
    int within = index - 5 * part.start;
    return (int)floor(fmod((double)block[part.start + within % part.run] *
                               pow(3, floor((double)within / part.run)) / 256,
                           1) *
                      3);
}

static double level_of(const BlockLayout *layout, const int64_t *block, int index) {
    static const int8_t nonlinear[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                       1,    13,   25,  38,  53,  69,  89,  113};
    int code = two_fields(block, layout->low, layout->high, index);
    switch (layout->levels) {
    case LEVELS_SIGNED:
        return (int8_t)code;
    case LEVELS_SIGNS:
        return 2 * code - 1;
    case LEVELS_IQ4:
        return nonlinear[code];
    case LEVELS_FLOAT4:
        return small_float_value(DTYPE_FLOAT4_E2M1, (uint8_t)code);
    case LEVELS_TERNARY:
        return ternary_digit(block, index) - 1;
    default:
        return code - layout->offset;
    }
}

static double real_at(const int64_t *bytes, DType dtype) {
    uint8_t bits[sizeof(float)];
    for (size_t i = 0; i < dtype_info(dtype)->size; i++)
        bits[i] = (uint8_t)bytes[i];
    return tensor_real(&(Tensor){dtype, .data = bits}, 0);
}

static double step_of(const BlockLayout *layout, const int64_t *block, int index) {
    if (layout->step_type == STEP_EXPONENT)
        return ldexp(1, (int)block[0] - 127);
    if (layout->step_type != STEP_FLOAT8_EACH)
        return real_at(block + layout->step,
                       layout->step_type == STEP_FLOAT ? DTYPE_FLOAT32 : DTYPE_FLOAT16);
    /* It has no sign, and no NaN. */
    int64_t code = block[index / 16];
    return code == 0x7f   ? 0
           : code == 0xff ? 480
                          : small_float_value(DTYPE_FLOAT8_E4M3FN, code & 0x7f);
}

/* The scale of the step, and then that of the least value. */
static double scale_of(const BlockLayout *layout, const int64_t *block, int index, bool of_least) {
    if (layout->scales == SCALES_NONE)
        return 1;
    int group = index / layout->scaled;
    const int64_t *bytes = block + layout->low_scales.start + 4 * (int64_t)of_least;
    int sign = of_least ? -1 : 1;
    switch (layout->scales) {
    case SCALES_NIBBLES:
        return sign * field(block, layout->low_scales, 2 * group + of_least);
    case SCALES_SIX_BITS:
        return (double)(sign *
                        (group < 4
                             ? bytes[group] & 63
                             : (block[layout->low_scales.start + 4 + group] >> 4 * of_least & 15) |
                                   bytes[group - 4] >> 6 << 4));
    case SCALES_SIGNED:
        return (int8_t)field(block, layout->low_scales, group);
    default:
        return two_fields(block, layout->low_scales, layout->high_scales, group) - 32;
    }
}

static Ball element_of(const BlockLayout *layout, const int64_t *block, int index,
                       const Format *format) {
    const Format *working = format_within(format, DTYPE_FLOAT32);
    double step = step_of(layout, block, index) * scale_of(layout, block, index, false);
    double scaled = step * level_of(layout, block, index);
    double least = layout->least ? real_at(block + layout->least, DTYPE_FLOAT16) *
                                       scale_of(layout, block, index, true)
                                 : 0;
    double size = fabs(scaled) + fabs(least);
    double flushed = fabs(step) < 2 * working->least_normal ? fabs(scaled) : 0;
    return size < working->working_limit
               ? ball_rounded(scaled + least, roundings_error(working, 3) * size + flushed, format)
               : BALL_UNDECIDED;
}

bool evaluate_dequantize_packed(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    BlockFormat format = (BlockFormat)node_choice(node, "format");
    BlockSize size = block_size_of(format);
    for (int64_t block = 0; block < shape_count(&output->shape) / size.elements; block++) {
        bool is_decided = true;
        for (int i = 0; i < size.bytes; i++)
            is_decided &= ball_is_decided(input->balls[block * size.bytes + i]);
        for (int i = 0; i < size.elements; i++)
            output->balls[block * size.elements + i] =
                is_decided ? element_of(&layouts[format], input->integers + block * size.bytes, i,
                                        output->format)
                           : BALL_UNDECIDED;
    }
    return true;
}
