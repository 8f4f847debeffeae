/* A libcuda.so.1 with two GPUs on which no kernel ever runs, for what the simulated GPU cannot
 * show. Each GPU that is opened is added to the file GPU_LOG. Memory is always full, unless
 * KERNELS_FAULT is set: then each kernel faults, which spoils the process as on a real GPU. */
#include <stdio.h>
#include <stdlib.h>

enum { OUT_OF_MEMORY = 2, INVALID_DEVICE = 101, ILLEGAL_ADDRESS = 700 };

static int lasting_error;

#define DOES_NOTHING(name)                                                                         \
    int name(void) {                                                                               \
        return lasting_error;                                                                      \
    }

DOES_NOTHING(cuInit)
DOES_NOTHING(cuDeviceGetName)
DOES_NOTHING(cuDevicePrimaryCtxRetain)
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuCtxSynchronize)
DOES_NOTHING(cuModuleLoadData)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuModuleGetFunction)
DOES_NOTHING(cuMemFree_v2)
DOES_NOTHING(cuMemcpyHtoD_v2)
DOES_NOTHING(cuMemcpyDtoH_v2)
DOES_NOTHING(cuMemsetD16_v2)

int cuDeviceGet(int *device, int ordinal) {
    if (ordinal > 1)
        return INVALID_DEVICE;
    const char *path = getenv("GPU_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%d\n", ordinal);
        fclose(log);
    }
    *device = ordinal;
    return 0;
}

int cuMemAlloc_v2(size_t *address) {
    static size_t allocations;
    *address = ++allocations << 32;
    return getenv("KERNELS_FAULT") ? lasting_error : OUT_OF_MEMORY;
}

int cuLaunchKernel(void) {
    lasting_error = ILLEGAL_ADDRESS;
    return lasting_error;
}

int cuGetErrorName(int error, const char **name) {
    *name = error == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "another error";
    return 0;
}
