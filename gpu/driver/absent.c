/* Takes the place of driver.c in a build without the CUDA Toolkit. */
#include "gpu/driver/driver.h"

Device *driver_open(int ordinal, const GpuCode *code, Status *status) {
    (void)ordinal;
    (void)code;
    status_set(status, STATUS_MISSING,
               "this build has no GPU kernels: nvcc was not found when it was made");
    return NULL;
}
