#include "kernels/kernel_list.h"

#define KERNEL_NAME(name, Params) #name,
const char *const kernel_names[KERNEL_COUNT] = {KERNEL_LIST(KERNEL_NAME)};
