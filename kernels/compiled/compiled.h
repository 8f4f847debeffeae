/* The device code in each form that a device can run. */
#pragma once

#include "gpu/source/sim.h"
#include "kernels/kernel_list.h"

/* For the simulator, by KernelId: plain, and with every access checked. */
extern const SimKernel plain_kernels[KERNEL_COUNT];
extern const SimKernel traced_kernels[KERNEL_COUNT];

/* For a GPU. It is empty in a build without nvcc. */
extern const unsigned char kernels_fatbin[];
