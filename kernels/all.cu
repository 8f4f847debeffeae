/* The one unit of device code: nvcc makes it a fatbin, and clang makes it the simulator's kernels.
 */
#include "kernels/ops/elementwise.cu"
#include "kernels/ops/layout.cu"
#include "kernels/ops/matmul.cu"
#include "kernels/ops/norm.cu"
#include "kernels/ops/reduce.cu"
#include "kernels/ops/resize.cu"
#include "kernels/ops/softmax.cu"
