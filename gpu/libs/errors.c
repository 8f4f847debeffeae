#include "gpu/libs/errors.h"

#include "base/arena.h"

#define ROW(code, runtime, driver, text)                                                           \
    { code, "cudaError" runtime, "CUDA_ERROR_" driver, text }

static const ErrorTexts errors[] = {
    {CUDA_OK, "cudaSuccess", "CUDA_SUCCESS", "no error"},
    ROW(CUDA_INVALID_VALUE, "InvalidValue", "INVALID_VALUE", "invalid argument"),
    ROW(CUDA_OUT_OF_MEMORY, "MemoryAllocation", "OUT_OF_MEMORY", "out of memory"),
    {CUDA_INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", NULL,
     "invalid configuration argument"},
    {CUDA_INVALID_PITCH, "cudaErrorInvalidPitchValue", NULL, "invalid pitch argument"},
    {CUDA_INVALID_SYMBOL, "cudaErrorInvalidSymbol", NULL, "invalid device symbol"},
    {CUDA_INVALID_DIRECTION, "cudaErrorInvalidMemcpyDirection", NULL, "invalid copy direction"},
    {CUDA_MISSING_CONFIGURATION, "cudaErrorMissingConfiguration", NULL,
     "the launch has no configuration"},
    {CUDA_INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", NULL, "invalid device function"},
    ROW(CUDA_NO_DEVICE, "NoDevice", "NO_DEVICE", "there is no CUDA device"),
    ROW(CUDA_INVALID_DEVICE, "InvalidDevice", "INVALID_DEVICE", "invalid device ordinal"),
    ROW(CUDA_INVALID_IMAGE, "InvalidKernelImage", "INVALID_IMAGE", "the kernel image is invalid"),
    ROW(CUDA_NO_CODE_FOR_DEVICE, "NoKernelImageForDevice", "NO_BINARY_FOR_GPU",
        "there is no PTX for the simulated GPU"),
    ROW(CUDA_UNSUPPORTED_LIMIT, "UnsupportedLimit", "UNSUPPORTED_LIMIT", "there is no such limit"),
    ROW(CUDA_INVALID_PTX, "InvalidPtx", "INVALID_PTX", "the PTX cannot be read"),
    ROW(CUDA_FILE_NOT_FOUND, "FileNotFound", "FILE_NOT_FOUND", "file not found"),
    ROW(CUDA_INVALID_HANDLE, "InvalidResourceHandle", "INVALID_HANDLE", "invalid resource handle"),
    ROW(CUDA_NOT_FOUND, "SymbolNotFound", "NOT_FOUND", "named symbol not found"),
    ROW(CUDA_NOT_READY, "NotReady", "NOT_READY", "device not ready"),
    ROW(CUDA_ILLEGAL_ADDRESS, "IllegalAddress", "ILLEGAL_ADDRESS",
        "a kernel made an illegal memory access"),
    ROW(CUDA_LAUNCH_TIMEOUT, "LaunchTimeout", "LAUNCH_TIMEOUT", "the launch timed out"),
    ROW(CUDA_ASSERTED, "Assert", "ASSERT", "device-side assert triggered"),
    ROW(CUDA_ALREADY_REGISTERED, "HostMemoryAlreadyRegistered", "HOST_MEMORY_ALREADY_REGISTERED",
        "the memory is already registered"),
    ROW(CUDA_NOT_REGISTERED, "HostMemoryNotRegistered", "HOST_MEMORY_NOT_REGISTERED",
        "the memory is not registered"),
    ROW(CUDA_MISALIGNED_ADDRESS, "MisalignedAddress", "MISALIGNED_ADDRESS", "misaligned address"),
    ROW(CUDA_LAUNCH_FAILED, "LaunchFailure", "LAUNCH_FAILED", "unspecified launch failure"),
    ROW(CUDA_TOO_LARGE_TO_COOPERATE, "CooperativeLaunchTooLarge", "COOPERATIVE_LAUNCH_TOO_LARGE",
        "too many blocks in a cooperative launch"),
    ROW(CUDA_NOT_SUPPORTED, "NotSupported", "NOT_SUPPORTED",
        "operation not supported on the simulated GPU"),
};

const ErrorTexts *error_texts(CudaError code) {
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].code == code)
            return &errors[i];
    return NULL;
}

CudaError error_of_driver(CudaError code) {
    const ErrorTexts *texts = error_texts(code);
    return code == CUDA_INVALID_FUNCTION  ? CUDA_INVALID_HANDLE
           : texts && !texts->driver_name ? CUDA_INVALID_VALUE
                                          : code;
}
