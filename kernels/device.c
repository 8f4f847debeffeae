#include "kernels/device.h"

const char *kernel_name(KernelId kernel) {
#define KERNEL_NAME(name, Params) #name,
    static const char *const names[] = { KERNEL_LIST(KERNEL_NAME) };
    return names[kernel];
}
