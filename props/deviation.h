/* How far two results of one target lie apart. */
#pragma once
#include "graph/precision.h"
#include "graph/tensor.h"

/* The greatest difference of two elements, in units of what counts as tight. Infinite for other
 * shapes, or for unequal integers. */
double tensor_deviation(const Tensor *first, const Tensor *second, Precision precision);

/* The greatest for the tensors of `first`, which has one list a run. */
double outputs_deviation(const TensorList *first, const TensorList *second, size_t runs,
                         Precision precision);

/* The root mean square of the differences, as a share of that of `second`. */
double tensor_difference(const Tensor *first, const Tensor *second);
