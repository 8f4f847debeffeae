#include "reference/product.h"

#include "reference/arithmetic.h"

/* An exact product has room for no more factors that are not powers of two: 3^34 is above 2^53. */
enum { MOST_EXACT_FACTORS = 33 };

static Product factors_of(const BallTensor *tensor, int64_t element) {
    Ball x = tensor->balls[element];
    double steps = tensor->origin.steps[FROM_PRODUCT];
    double size = origin_size(&tensor->origin, FROM_PRODUCT, element);
    Product part = {.least = INFINITY, .factors = steps + 1};
    if (!isfinite(x.value)) {
        part.least = size > 0 ? size : INFINITY;
    } else if (x.value == 0 && x.radius == 0) {
        part.has_zero = true;
        part.peak = size;
    } else {
        part.peak = greater(size, fabs(x.value) + x.radius);
        /* The factors below 1 are what is left without those above it. */
        part.least = greater(fabs(x.value) - x.radius, 0) / greater(size, 1);
        if (steps > 0 && x.radius == 0 && !is_power_of_two(x.value))
            part.unrounded = lesser(steps, MOST_EXACT_FACTORS);
    }
    return part;
}

/* A product of some of the factors takes them from one side, or from both. */
static void combine(Product *product, Product part) {
    product->peak = greater(product->peak * part.peak, greater(product->peak, part.peak));
    product->least = lesser(product->least * part.least, lesser(product->least, part.least));
    product->factors += part.factors;
    product->unrounded += part.unrounded;
    product->has_zero |= part.has_zero;
}

void product_multiply(Product *product, const BallTensor *tensor, int64_t element) {
    combine(product, factors_of(tensor, element));
}

void product_divide(Product *product, const BallTensor *tensor, int64_t element,
                    const Format *format) {
    Product part = factors_of(tensor, element);
    double error = roundings_error(format, 4) + format->storage_error;
    /* Two small divisors flush to 0 at a quarter of the size at which their reciprocal overflows.
     */
    double margin = part.least < 1 ? 2 : 1;
    combine(product, (Product){margin * (1 + error) / part.least, (1 - error) / part.peak,
                               part.factors, part.unrounded, isinf(tensor->balls[element].value)});
}

void product_add_term(Product *sum, const Product *term) {
    sum->peak += term->peak;
    if (!term->has_zero)
        sum->least = lesser(sum->least, term->least);
    sum->factors = greater(sum->factors, term->factors);
    sum->unrounded = greater(sum->unrounded, term->unrounded);
}

/* A finite result's least product follows from its peak, and an infinite one needs no peak. */
double product_size(const Product *product, Ball result) {
    return isinf(result.value) ? lesser(product->least, 1) : product->peak;
}
