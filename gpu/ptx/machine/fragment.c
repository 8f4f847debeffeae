#include "gpu/ptx/machine/fragment.h"

#include <fenv.h>

#include "gpu/ptx/lanes/reals.h"

enum { TILE_LINES = 8, QUARTERS = 4 };

/* The elements of one tile that a lane has. */
static unsigned quarter_length(const Fragment *fragment) {
    return fragment->role == MATRIX_C ? 2 : elements_a_register(fragment);
}

MatrixPlace fragment_place(const Fragment *fragment, unsigned lane, unsigned element) {
    unsigned quarter = quarter_length(fragment);
    unsigned down = fragment->lines / TILE_LINES;
    unsigned across = fragment->length / (QUARTERS * quarter);
    unsigned tile = element / quarter % (down * across);
    bool goes_across = fragment->role == MATRIX_B;
    return (MatrixPlace){
        (goes_across ? tile / across : tile % down) * TILE_LINES + lane / QUARTERS,
        ((goes_across ? tile % across : tile / down) * QUARTERS + lane % QUARTERS) * quarter +
            element % quarter};
}

static double element_value(const Fragment *fragment, uint64_t lane_bits, unsigned shift) {
    uint32_t word = (uint32_t)lane_bits;
    switch (fragment->kind) {
    case ELEMENT_UNSIGNED:
        return word << (32 - fragment->bits - shift) >> (32 - fragment->bits);
    case ELEMENT_SIGNED:
        return (int32_t)(word << (32 - fragment->bits - shift)) >> (32 - fragment->bits);
    case ELEMENT_F16:
        return f16_widen(word >> shift);
    case ELEMENT_BF16:
        return bf16_widen(word >> shift);
    case ELEMENT_TF32:
        return isnan(float_of(word)) ? NAN
                                     : float_of(word >> HALF_DROPPED_BITS << HALF_DROPPED_BITS);
    case ELEMENT_F32:
        return float_of(word);
    default:
        return double_of(lane_bits);
    }
}

/* Returns the lines that have an undefined element as a taint's lanes. */
static Taint unpack(const Warp *warp, const Fragment *fragment, double *matrix, size_t line_step,
                    size_t step) {
    unsigned each = elements_a_register(fragment);
    unsigned quarter = quarter_length(fragment);
    Taint lines = {0};
    for (unsigned element = 0; element < fragment_registers(fragment) * each; element++) {
        Slot slot = fragment->slots[element / each];
        MatrixPlace first = fragment_place(fragment, 0, element);
        for (unsigned lane = 0; lane < WARP_THREADS; lane++)
            matrix[(first.line + lane / QUARTERS) * line_step +
                   (first.along + lane % QUARTERS * quarter) * step] =
                element_value(fragment, lane_get(warp, slot, lane),
                              element % each * fragment->bits);
        Taint taint = taint_of(warp, slot);
        EACH_LANE (lane, taint.lanes)
            lines = taint_union(lines, (Taint){1U << (first.line + lane / QUARTERS), taint.origin});
    }
    return lines;
}

static uint64_t element_bits(const Product *product, double value) {
    switch (product->d.kind) {
    case ELEMENT_F16:
        return f16_narrow(float_to_odd(value));
    case ELEMENT_F32:
        return canonical_bits((float)value);
    case ELEMENT_F64:
        return bits_of_double(value);
    default:
        return (uint32_t)(int64_t)(product->saturates ? CLAMP(value, INT32_MIN, INT32_MAX) : value);
    }
}

static void accumulate(const Product *product, const double *a, const double *b,
                       double *restrict sums) {
    size_t depth = product->a.length;
    size_t width = product->b.lines;
    for (size_t row = 0; row < product->a.lines; row++, sums += width) {
        for (size_t k = 0; k < depth; k++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): unpack filled it */
            double left = a[row * depth + k];
            const double *right = b + k * width;
            if (product->a.kind == ELEMENT_F64)
                for (size_t column = 0; column < width; column++)
                    sums[column] = fma(left, right[column], sums[column]);
            else if (product->counts_differences)
                for (size_t column = 0; column < width; column++)
                    sums[column] += left != right[column];
            else
                for (size_t column = 0; column < width; column++)
                    sums[column] += left * right[column];
        }
    }
}

static void pack(Warp *warp, const Product *product, const double *sums, Taint rows, Taint columns,
                 uint32_t lanes) {
    const Fragment *d = &product->d;
    unsigned each = elements_a_register(d);
    Taint earlier[WARP_THREADS];
    for (unsigned i = 0; i < d->slot_count; i++)
        earlier[i] = taint_of(warp, product->c.slots[i * each / elements_a_register(&product->c)]);
    for (unsigned i = 0; i < d->slot_count; i++) {
        MatrixPlace first = fragment_place(d, 0, i * each);
        Taint taint = earlier[i];
        EACH_LANE (lane, lanes) {
            unsigned row = first.line + lane / QUARTERS;
            unsigned column = first.along + lane % QUARTERS * 2;
            const double *sum = &sums[row * d->length + column];
            lane_set(warp, d->slots[i], lane,
                     element_bits(product, sum[0]) |
                         (each > 1 ? element_bits(product, sum[1]) << 16 : 0));
            if (rows.lanes >> row & 1 || columns.lanes >> column & 1)
                taint =
                    taint_union(taint, (Taint){1U << lane, rows.lanes >> row & 1 ? rows.origin
                                                                                 : columns.origin});
        }
        taint_set(warp, d->slots[i], lanes, taint_computed(taint));
    }
}

void fragments_multiply(Warp *warp, const Product *product, uint32_t lanes) {
    double a[MOST_MATRIX_ELEMENTS];
    double b[MOST_MATRIX_ELEMENTS];
    double sums[16 * 16] = {0};
    Taint rows = unpack(warp, &product->a, a, product->a.length, 1);
    Taint columns = unpack(warp, &product->b, b, 1, product->b.lines);
    unpack(warp, &product->c, sums, product->c.length, 1);
    if (product->rounding != FE_TONEAREST)
        fesetround(product->rounding);
    accumulate(product, a, b, sums);
    if (product->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    pack(warp, product, sums, rows, columns, lanes);
}
