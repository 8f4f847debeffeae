/* The device that runs the kernels on a GPU, through a driver that is loaded at run time. */
#pragma once

#include "kernels/device.h"

/* Opens a GPU by its CUDA ordinal. Returns NULL, as STATUS_MISSING, if the build had no nvcc, or
 * there is no driver or no such GPU. */
Device *driver_open(int ordinal, Status *status);
