#include "fuzz/gen/values.h"

#include <float.h>

typedef struct {
    uint64_t state;
    int variant; /* the same for the whole tensor */
    bool half;
    DType dtype;
} Source;

static double uniform(Source *source) {
    return (double)(random_next(&source->state) >> 11) * 0x1p-53;
}

static int64_t below(Source *source, uint64_t bound) {
    return (int64_t)(random_next(&source->state) % bound);
}

/* Near enough to normal, from four uniform parts. It calls no libm, so that a seed gives the same
 * bits on every machine. */
static double normal(Source *source) {
    uint64_t bits = random_next(&source->state);
    double sum =
        (double)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
    return (sum / 0xffff - 2) * 1.7320508;
}

static double small_integer(Source *source) {
    return (double)(below(source, 9) - 4);
}

static double up_to_ten(Source *source) {
    return 20 * uniform(source) - 10;
}

static double pixel(Source *source) {
    return (double)below(source, 256);
}

static double negative(Source *source) {
    return -0.01 - 5 * uniform(source);
}

static double constant(Source *source) {
    static const double constants[] = {1, 0, -1, 2, 0.5, 0.1, 7.3, -100};
    return constants[source->variant % (int)COUNT_OF(constants)];
}

static double far_from_zero(Source *source) {
    static const double means[] = {10, 30, -100, 100, 1000, 10000};
    return means[source->variant % (source->half ? 4 : (int)COUNT_OF(means))] + normal(source);
}

static double variance_near_epsilon(Source *source) {
    return 0.003 * normal(source);
}

static double wide(Source *source) {
    static const double scales[] = {30, 100, 1e-4, 1e4, 1e12};
    return scales[source->variant % (source->half ? 3 : (int)COUNT_OF(scales))] * normal(source);
}

static double near_float_limit_of_integers(Source *source) {
    return 1 / dtype_info(source->dtype)->unit_roundoff + small_integer(source);
}

/* Ties for Round, for quantization and for nearest neighbours. */
static double halves(Source *source) {
    return (double)(below(source, 17) - 8) / 2;
}

static double half_zeros(Source *source) {
    return below(source, 2) ? normal(source) : 0;
}

/* Where a type ends, and where exp or a conversion to an integer does. */
static double near_a_limit(Source *source) {
    static const double of_half[] = {65504, 0x1p-14, 11.1, 127.5, 255.5, 32768};
    static const double of_others[] = {0x1.fep127, 0x1p-126, 88.7,   104,
                                       65520,      0x1p31,   0x1p32, 0x1p63};
    int64_t pick = source->variant + below(source, 2);
    double limit = source->half ? of_half[pick % (int64_t)COUNT_OF(of_half)]
                                : of_others[pick % (int64_t)COUNT_OF(of_others)];
    return below(source, 4) == 0 ? normal(source) : below(source, 2) ? limit : -limit;
}

static const struct {
    double (*draw)(Source *source);
    int data_weight;
    int other_weight;
    int sample_weight; /* on top of data_weight */
} real_distributions[] = {
    {normal, 32, 55},
    {small_integer, 10, 14},
    {up_to_ten, 20, 16},
    {pixel, 6, 1},
    {negative, 5, 3},
    {constant, 3, 8, 6},
    {far_from_zero, 8, 1, 40},
    {variance_near_epsilon, 6, 1, 8},
    {wide, 6, 1},
    {near_float_limit_of_integers, 1, 0},
    {halves, 4, 3},
    {half_zeros, 4, 2},
    {near_a_limit, 1, 0},
};

enum { INTEGERS_SMALL, INTEGERS_BYTES, INTEGERS_THOUSANDS, INTEGERS_NEAR_LIMITS };

Fill draw_fill(Builder *builder, DType dtype, Role role) {
    Tape *tape = builder->tape;
    bool is_sample = role == ROLE_SAMPLE;
    if (is_sample)
        role = ROLE_DATA;
    int weights[COUNT_OF(real_distributions)];
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = role == ROLE_DATA ? real_distributions[i].data_weight +
                                             is_sample * real_distributions[i].sample_weight
                                       : real_distributions[i].other_weight;
    Fill fill = {role, .equal_rows = builder->features.equal_rows && role != ROLE_WEIGHT};
    fill.distribution = dtype_is_float(dtype)
                            ? tape_weighted(tape, weights, COUNT_OF(weights))
                            : TAPE_WEIGHTED(tape, 50, 15, 15, role == ROLE_DATA ? 25 : 5);
    fill.variant = tape_below(tape, 120);
    fill.seed = (uint64_t)tape_below(tape, 65536);
    fill.special_values =
        builder->features.special_values && tape_chance(tape, role == ROLE_DATA ? 80 : 25);
    fill.bounds = requirements_bounds(&builder->options->aim->required, "");
    if (role == ROLE_EDGES) {
        fill.special_values = fill.variant % 3 > 0;
        fill.distribution = !dtype_is_float(dtype) ? INTEGERS_NEAR_LIMITS
                            : fill.special_values  ? 0
                                                   : (int)COUNT_OF(real_distributions) - 1;
    }
    return fill;
}

static double special_value(Source *source) {
    const double subnormal = source->half                     ? 0x1p-20
                             : source->dtype == DTYPE_FLOAT64 ? DBL_MIN / 8
                                                              : FLT_MIN / 8;
    const double values[] = {NAN, INFINITY, -INFINITY, -0.0, 0.0, subnormal, -subnormal};
    return values[(source->variant + below(source, 2)) % (int64_t)COUNT_OF(values)];
}

static double draw_real(const Fill *fill, Source *source, int64_t count) {
    if (fill->role == ROLE_NAUGHT)
        return 0;
    /* Nothing but one value, as in a row that is masked whole. */
    static const double throughout[] = {-INFINITY, NAN, -INFINITY, INFINITY};
    if (fill->special_values && fill->seed % (fill->role == ROLE_EDGES ? 3 : 8) == 2)
        return throughout[source->variant % (int)COUNT_OF(throughout)];
    /* Now and then whole rows of them, such as a mask leaves. */
    bool is_dense = fill->role == ROLE_EDGES || fill->seed % 8 == 7;
    if (fill->special_values &&
        (is_dense ? below(source, 4) > 0 : below(source, (uint64_t)(3 + count / 2)) == 0))
        return special_value(source);
    double value = real_distributions[fill->distribution].draw(source);
    switch (fill->role) {
    case ROLE_POSITIVE:
        return fabs(value);
    case ROLE_DIVISOR:
        return fabs(value) < 0.25 ? value + copysign(0.5, value) : value;
    case ROLE_UNIT:
        return source->variant % 4 == 3 ? fmax(fmin(value / 3, 1), -1) : value / (1 + fabs(value));
    case ROLE_CHANCE:
        return fabs(value) / (1 + fabs(value));
    case ROLE_GAIN:
        return 0.4 * value / (1 + fabs(value));
    case ROLE_ABOVE_ONE:
        return 1 + fabs(value);
    case ROLE_ZEROS:
        return below(source, 2) ? value : copysign(0, value);
    case ROLE_SMALL:
        return fmod(value, 4);
    case ROLE_SCALE:
        return fabs(value) < 0x1p-6 || fabs(value) > 4 ? 0.125 : fabs(value);
    default:
        return value;
    }
}

/* Beside the type's own limit, or where float32, int32, uint32 or double stops holding integers. */
static Wide near_limit(Source *source) {
    const Wide highest = dtype_info(source->dtype)->highest;
    const Wide limits[] = {1 << 24,       INT32_MAX - 4, (Wide)1 << 31, (Wide)1 << 32,
                           (Wide)1 << 53, highest / 2,   highest - 4};
    Wide limit = limits[source->variant % (int)COUNT_OF(limits)];
    return (limit <= highest - 4 ? limit : highest - 4) + below(source, 9) - 4;
}

static int64_t draw_integer(const Fill *fill, Source *source, DType dtype) {
    const DTypeInfo *info = dtype_info(dtype);
    Wide value = below(source, 9) - 4;
    if (dtype == DTYPE_BOOL)
        return value > (source->variant % 8 == 7 ? 3 : source->variant % 8 == 6 ? -4 : 0);
    if (fill->role == ROLE_CHANCE)
        return below(source, 4) > 0;
    if (fill->role == ROLE_SMALL)
        return below(source, fill->distribution == INTEGERS_SMALL ? 4 : 8 * info->size);
    if (fill->distribution == INTEGERS_BYTES)
        value = below(source, 256);
    else if (fill->distribution == INTEGERS_THOUSANDS)
        value = below(source, 20001) - 10000;
    else if (fill->distribution == INTEGERS_NEAR_LIMITS)
        value = near_limit(source) * (below(source, 4) == 0 ? -1 : 1);
    if (value < 0 && (info->lowest == 0 || fill->role == ROLE_POSITIVE))
        value = -value;
    int64_t wrapped = dtype_wrap(dtype, (int64_t)value);
    return fill->role == ROLE_DIVISOR && wrapped == 0 ? 3 : wrapped;
}

/* An element outside the bounds is drawn again within them. So is all of one fill in three, since
 * the usual values may cover little of a wide range. */
static void keep_within_bounds(const Fill *fill, Source *source, Tensor *tensor, int64_t count) {
    const DTypeInfo *info = dtype_info(tensor->dtype);
    const double open_span = 10;
    bool is_float = dtype_is_float(tensor->dtype);
    Bounds bounds = fill->bounds;
    bool is_open = bounds.high - bounds.low > DBL_MAX;
    double low = bounds.low > -DBL_MAX ? bounds.low : fmin(bounds.high, open_span) - 2 * open_span;
    double high = bounds.high < DBL_MAX ? bounds.high : fmax(low, -open_span) + 2 * open_span;
    if (!is_float) {
        low = ceil(fmax(low, (double)info->lowest));
        high = floor(fmin(high, fmin((double)info->highest, 0x1p62)));
    }
    bool spreads = !is_open && fill->variant % 3 == 1;
    for (int64_t i = 0; low <= high && i < count; i++) {
        for (int tries = 0; tries < 8; tries++) {
            double value = tensor_real(tensor, i);
            if (value >= bounds.low && value <= bounds.high && !(spreads && tries == 0))
                break;
            double share = below(source, 32) == 0 ? (double)below(source, 2) : uniform(source);
            value = low + share * (high - low);
            tensor_set_real(tensor, i, is_float ? value : round(value));
        }
    }
}

void fill_tensor(const Fill *fill, int stream, Tensor *tensor) {
    Source source = {(fill->seed << 8 | (uint64_t)stream) << 32, fill->variant,
                     tensor->dtype == DTYPE_FLOAT16, tensor->dtype};
    int64_t count = tensor_count(tensor);
    int64_t drawn = fill->equal_rows && tensor->shape.rank > 1 && count > 0
                        ? count / tensor->shape.dims[0]
                        : count;
    for (int64_t i = 0; i < drawn; i++) {
        if (dtype_is_float(tensor->dtype))
            tensor_set_real(tensor, i, draw_real(fill, &source, drawn));
        else
            tensor_set_integer(tensor, i, draw_integer(fill, &source, tensor->dtype));
    }
    if (tensor->dtype == DTYPE_BOOL && fill->role == ROLE_POSITIVE && drawn > 0)
        tensor_set_integer(tensor, below(&source, (uint64_t)drawn), true);
    if (fill->bounds.are_set && tensor->dtype != DTYPE_BOOL)
        keep_within_bounds(fill, &source, tensor, drawn);
    for (int64_t i = drawn; i < count; i++)
        tensor_copy_element(tensor, i, tensor, i - drawn);
}
