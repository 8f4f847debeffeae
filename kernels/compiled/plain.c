/* Compiles the device code as C. */
#include "kernels/all.cu"
#include "kernels/compiled/compiled.h"

#define DEFINE_ENTRY(name, Params)                                                                 \
    static void enter_##name(const void *params) {                                                 \
        name(*(const Params *)params);                                                             \
    }
KERNEL_LIST(DEFINE_ENTRY)

#define NAME_ENTRY(name, Params) enter_##name,
const SimKernel plain_kernels[KERNEL_COUNT] = {KERNEL_LIST(NAME_ENTRY)};
