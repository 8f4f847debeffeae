/* The part of ONNX Runtime's C API that we call. Its functions lie in one table that only grows,
 * so each is declared by its slot. tests/targets/ort_header.c holds this against the real header.
 */
#include <stddef.h>
#include <stdint.h>

typedef struct OrtEpDevice OrtEpDevice;
#ifndef ORT_API_VERSION
typedef struct OrtStatus OrtStatus;
typedef struct OrtEnv OrtEnv;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtValue OrtValue;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtCUDAProviderOptionsV2 OrtCUDAProviderOptionsV2;
typedef struct OrtTensorRTProviderOptionsV2 OrtTensorRTProviderOptionsV2;
typedef struct OrtDnnlProviderOptions OrtDnnlProviderOptions;
typedef struct OrtAllocator OrtAllocator;
typedef unsigned ONNXType;
typedef unsigned OrtErrorCode;
typedef unsigned OrtLoggingLevel;
typedef unsigned GraphOptimizationLevel;
typedef unsigned ONNXTensorElementDataType;
typedef int OrtAllocatorType;
typedef int OrtMemType;
typedef void (*OrtLoggingFunction)(void *, OrtLoggingLevel, const char *, const char *,
                                   const char *, const char *);
#endif

typedef struct {
    const void *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} OrtEntry;

/* clang-format off */
/* Our name, theirs, and the value. */
#define ORT_CONSTANTS(X)                                       \
    X(ORT_CODE_NOT_IMPLEMENTED, ORT_NOT_IMPLEMENTED, 9)        \
    X(ORT_LOG_ALL, ORT_LOGGING_LEVEL_VERBOSE, 0)               \
    X(ORT_LOG_INFO, ORT_LOGGING_LEVEL_INFO, 1)                 \
    X(ORT_LOG_FATAL, ORT_LOGGING_LEVEL_FATAL, 4)               \
    X(ORT_OPTIMIZE_NONE, ORT_DISABLE_ALL, 0)                   \
    X(ORT_OPTIMIZE_BASIC, ORT_ENABLE_BASIC, 1)                 \
    X(ORT_OPTIMIZE_EXTENDED, ORT_ENABLE_EXTENDED, 2)           \
    X(ORT_OPTIMIZE_ALL, ORT_ENABLE_ALL, 99)                    \
    X(ORT_KIND_TENSOR, ONNX_TYPE_TENSOR, 1)                    \
    X(ORT_KIND_SEQUENCE, ONNX_TYPE_SEQUENCE, 2)                \
    X(ORT_PLAIN_ALLOCATOR, OrtDeviceAllocator, 0)              \
    X(ORT_PLAIN_MEMORY, OrtMemTypeDefault, 0)

#define ORT_PAIRS const char *const *, const char *const *, size_t

/* The slot, the result, the name and the parameters. */
#define ORT_FUNCTIONS_OF_15(X)                                                                      \
    X(1, OrtErrorCode, GetErrorCode, const OrtStatus *)                                             \
    X(2, const char *, GetErrorMessage, const OrtStatus *)                                          \
    X(4, OrtStatus *, CreateEnvWithCustomLogger, OrtLoggingFunction, void *, OrtLoggingLevel,       \
      const char *, OrtEnv **)                                                                      \
    X(6, OrtStatus *, DisableTelemetryEvents, const OrtEnv *)                                       \
    X(7, OrtStatus *, CreateSession, const OrtEnv *, const char *, const OrtSessionOptions *, OrtSession **) \
    X(8, OrtStatus *, CreateSessionFromArray, const OrtEnv *, const void *, size_t,                 \
      const OrtSessionOptions *, OrtSession **)                                                     \
    X(9, OrtStatus *, Run, OrtSession *, const OrtRunOptions *, const char *const *,                \
      const OrtValue *const *, size_t, const char *const *, size_t, OrtValue **)                    \
    X(10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **)                                  \
    X(17, OrtStatus *, DisableMemPattern, OrtSessionOptions *)                                      \
    X(22, OrtStatus *, SetSessionLogSeverityLevel, OrtSessionOptions *, int)                        \
    X(23, OrtStatus *, SetSessionGraphOptimizationLevel, OrtSessionOptions *,                       \
      GraphOptimizationLevel)                                                                       \
    X(24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int)                              \
    X(49, OrtStatus *, CreateTensorWithDataAsOrtValue, const OrtMemoryInfo *, void *, size_t,       \
      const int64_t *, size_t, ONNXTensorElementDataType, OrtValue **)                              \
    X(51, OrtStatus *, GetTensorMutableData, OrtValue *, void **)                                   \
    X(60, OrtStatus *, GetTensorElementType, const OrtTensorTypeAndShapeInfo *,                     \
      ONNXTensorElementDataType *)                                                                  \
    X(61, OrtStatus *, GetDimensionsCount, const OrtTensorTypeAndShapeInfo *, size_t *)             \
    X(62, OrtStatus *, GetDimensions, const OrtTensorTypeAndShapeInfo *, int64_t *, size_t)         \
    X(65, OrtStatus *, GetTensorTypeAndShape, const OrtValue *, OrtTensorTypeAndShapeInfo **)       \
    X(67, OrtStatus *, GetValueType, const OrtValue *, ONNXType *)                                  \
    X(68, OrtStatus *, CreateMemoryInfo, const char *, OrtAllocatorType, int, OrtMemType, OrtMemoryInfo **) \
    X(69, OrtStatus *, CreateCpuMemoryInfo, OrtAllocatorType, OrtMemType, OrtMemoryInfo **)         \
    X(78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **)                             \
    X(80, OrtStatus *, GetValue, const OrtValue *, int, OrtAllocator *, OrtValue **)                \
    X(81, OrtStatus *, GetValueCount, const OrtValue *, size_t *)                                   \
    X(82, OrtStatus *, CreateValue, const OrtValue *const *, size_t, ONNXType, OrtValue **)         \
    X(93, void, ReleaseStatus, OrtStatus *)                                                         \
    X(95, void, ReleaseSession, OrtSession *)                                                       \
    X(96, void, ReleaseValue, OrtValue *)                                                           \
    X(99, void, ReleaseTensorTypeAndShapeInfo, OrtTensorTypeAndShapeInfo *)                         \
    X(100, void, ReleaseSessionOptions, OrtSessionOptions *)                                        \
    X(125, OrtStatus *, GetAvailableProviders, char ***, int *)                                     \
    X(126, OrtStatus *, ReleaseAvailableProviders, char **, int)                                    \
    X(130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *, const char *)     \
    X(170, OrtStatus *, SessionOptionsAppendExecutionProvider_TensorRT_V2, OrtSessionOptions *,     \
      const OrtTensorRTProviderOptionsV2 *)                                                         \
    X(171, OrtStatus *, CreateTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 **)             \
    X(172, OrtStatus *, UpdateTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 *, ORT_PAIRS)   \
    X(174, void, ReleaseTensorRTProviderOptions, OrtTensorRTProviderOptionsV2 *)                    \
    X(176, OrtStatus *, RegisterAllocator, OrtEnv *, OrtAllocator *)                                \
    X(192, OrtStatus *, HasValue, const OrtValue *, int *)                                          \
    X(204, OrtStatus *, SessionOptionsAppendExecutionProvider_CUDA_V2, OrtSessionOptions *,         \
      const OrtCUDAProviderOptionsV2 *)                                                             \
    X(205, OrtStatus *, CreateCUDAProviderOptions, OrtCUDAProviderOptionsV2 **)                     \
    X(206, OrtStatus *, UpdateCUDAProviderOptions, OrtCUDAProviderOptionsV2 *, ORT_PAIRS)           \
    X(208, void, ReleaseCUDAProviderOptions, OrtCUDAProviderOptionsV2 *)                            \
    X(216, OrtStatus *, SessionOptionsAppendExecutionProvider, OrtSessionOptions *, const char *,   \
      ORT_PAIRS)                                                                                    \
    X(228, OrtStatus *, RegisterCustomOpsLibrary_V2, OrtSessionOptions *, const char *)             \
    X(239, OrtStatus *, SessionOptionsAppendExecutionProvider_Dnnl, OrtSessionOptions *,            \
      const OrtDnnlProviderOptions *)                                                               \
    X(240, OrtStatus *, CreateDnnlProviderOptions, OrtDnnlProviderOptions **)                       \
    X(241, OrtStatus *, UpdateDnnlProviderOptions, OrtDnnlProviderOptions *, ORT_PAIRS)             \
    X(243, void, ReleaseDnnlProviderOptions, OrtDnnlProviderOptions *)

#define ORT_FUNCTIONS_OF_22(X)                                                                      \
    X(301, OrtStatus *, RegisterExecutionProviderLibrary, OrtEnv *, const char *, const char *)     \
    X(303, OrtStatus *, GetEpDevices, const OrtEnv *, const OrtEpDevice *const **, size_t *)        \
    X(304, OrtStatus *, SessionOptionsAppendExecutionProvider_V2, OrtSessionOptions *, OrtEnv *,    \
      const OrtEpDevice *const *, size_t, ORT_PAIRS)                                                \
    X(312, const char *, EpDevice_EpName, const OrtEpDevice *)

#define ORT_DEFINE_CONSTANT(ours, theirs, value) ours = (value),
enum { ORT_CONSTANTS(ORT_DEFINE_CONSTANT) };

/* Those of version 22 are NULL in an older library. */
#define ORT_DECLARE_FUNCTION(slot, Result, name, ...) Result (*(name))(__VA_ARGS__);
typedef struct {
    ORT_FUNCTIONS_OF_15(ORT_DECLARE_FUNCTION)
    ORT_FUNCTIONS_OF_22(ORT_DECLARE_FUNCTION)
} OrtFunctions;
/* clang-format on */
