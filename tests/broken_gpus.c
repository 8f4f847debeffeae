/* A libcuda.so.1 with two GPUs on which no kernel ever runs, for what the simulated GPU cannot
 * show. Each GPU that is opened is added to the file GPU_LOG. Memory is always full, unless
 * KERNELS_FAULT is set: then each kernel faults with that code, which spoils the process as on a
 * real GPU. With NO_CODE, the kernels do not load. */
#include <stdio.h>
#include <stdlib.h>

enum { OUT_OF_MEMORY = 2, INVALID_DEVICE = 101, NO_BINARY = 209, ILLEGAL_ADDRESS = 700 };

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
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuModuleGetFunction)
DOES_NOTHING(cuMemFree_v2)
DOES_NOTHING(cuMemcpyHtoD_v2)
DOES_NOTHING(cuMemcpyDtoH_v2)
DOES_NOTHING(cuMemsetD16_v2)

int cuModuleLoadData(void) {
    return getenv("NO_CODE") ? NO_BINARY : lasting_error;
}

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
    const char *code = getenv("KERNELS_FAULT");
    lasting_error = code ? (int)strtol(code, NULL, 10) : ILLEGAL_ADDRESS;
    return lasting_error;
}

int cuGetErrorName(int error, const char **name) {
    *name = error == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "another error";
    return 0;
}
