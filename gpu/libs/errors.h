/* The error codes that the stand-ins give. The runtime and the driver number them alike. */
#pragma once

#include <stdbool.h>

typedef enum {
    CUDA_OK = 0,
    CUDA_INVALID_VALUE = 1,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_INVALID_CONFIGURATION = 9,
    CUDA_INVALID_PITCH = 12,
    CUDA_INVALID_SYMBOL = 13,
    CUDA_INVALID_DIRECTION = 21,
    CUDA_MISSING_CONFIGURATION = 52,
    CUDA_INVALID_FUNCTION = 98,
    CUDA_NO_DEVICE = 100,
    CUDA_INVALID_DEVICE = 101,
    CUDA_INVALID_IMAGE = 200,
    CUDA_NO_CODE_FOR_DEVICE = 209,
    CUDA_UNSUPPORTED_LIMIT = 215,
    CUDA_INVALID_PTX = 218,
    CUDA_FILE_NOT_FOUND = 301,
    CUDA_INVALID_HANDLE = 400,
    CUDA_NOT_FOUND = 500,
    CUDA_NOT_READY = 600,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_LAUNCH_TIMEOUT = 702,
    CUDA_ASSERTED = 710,
    CUDA_ALREADY_REGISTERED = 712,
    CUDA_NOT_REGISTERED = 713,
    CUDA_MISALIGNED_ADDRESS = 716,
    CUDA_LAUNCH_FAILED = 719,
    CUDA_TOO_LARGE_TO_COOPERATE = 720,
    CUDA_NOT_SUPPORTED = 801,
} CudaError;

typedef enum {
    BLAS_OK = 0,
    BLAS_NOT_INITIALIZED = 1,
    BLAS_INVALID_VALUE = 7,
    BLAS_EXECUTION_FAILED = 13,
    BLAS_NOT_SUPPORTED = 15,
} BlasError;

typedef enum {
    DNN_OK = 0,
    DNN_NOT_INITIALIZED = 1001,
    DNN_BAD_PARAMETER = 2000,
    DNN_NOT_SUPPORTED = 3000,
    DNN_EXECUTION_FAILED = 5000,
} DnnError;

typedef struct {
    CudaError code;
    const char *runtime_name;
    const char *driver_name; /* NULL if only the runtime has it */
    const char *text;
} ErrorTexts;

/* NULL for a code that the stand-ins never give. */
const ErrorTexts *error_texts(CudaError code);

/* The driver's code for an error. */
CudaError error_of_driver(CudaError code);
