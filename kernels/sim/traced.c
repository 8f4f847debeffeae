/* Compiles the device code once more, with a call to the checker before each load and store. */
#define SIM_TRACED
#define sim_kernels sim_traced_kernels
#include "kernels/sim/kernels.c"
