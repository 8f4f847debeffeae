/* How a runtime may round the elements of one type. Every radius is made of these figures. */
#pragma once
#include "graph/dtype.h"
#include "graph/precision.h"

typedef struct {
    /* The arithmetic within an operator. */
    double unit;  /* half the gap above 1 */
    double flush; /* what one operation may lose by flushing to zero */
    double least_normal;
    double working_limit; /* the largest finite value */
    double factor_error;  /* relative, of one product in a matrix product or a convolution */
    bool sums_in_float32; /* though its single steps have a coarser unit */

    /* Between operators, a result may or may not be rounded to a narrower type. */
    DType stored_as;
    double storage_error; /* relative; 0 if the type is that of the arithmetic */
    double storage_step;  /* the gap between its subnormals, where that is above `flush` */
    double largest;

    double tight_share; /* of a tensor's root mean square, for a radius to count as tight */
} Format;

/* The format of a type. One that is not a float has float32's. */
const Format *format_of(DType dtype, Precision precision);

/* The format of an operator that an attribute tells to compute in the type `arithmetic`. */
const Format *format_within(const Format *own, DType arithmetic);

/* Whichever rounds more. */
const Format *format_coarser(const Format *first, const Format *second);

/* The relative error of `count` roundings in a row. */
double roundings_error(const Format *format, double count);
