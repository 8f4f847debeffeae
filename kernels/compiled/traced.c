/* Compiles the device code once more, with a call to the checker before each load and store. */
#include "kernels/compiled/compiled.h"

#define SIM_TRACED
#define plain_kernels traced_kernels
#include "kernels/compiled/plain.c"
