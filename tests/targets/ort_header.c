/* Compiles only if our declarations agree with ONNX Runtime's own header. */
#include <onnxruntime_c_api.h>

#include "fuzz/targets/ort/api.h"

#define HAS_SLOT_AND_TYPE(slot, Result, name, ...)                                                 \
    _Static_assert(offsetof(OrtApi, name) == (slot) * sizeof(void *), #name " has another slot");  \
    _Static_assert(                                                                                \
        __builtin_types_compatible_p(__typeof__(((OrtApi *)0)->name), Result(*)(__VA_ARGS__)),     \
        #name " has another type");
ORT_FUNCTIONS_OF_15(HAS_SLOT_AND_TYPE)
#if ORT_API_VERSION >= 22
ORT_FUNCTIONS_OF_22(HAS_SLOT_AND_TYPE)
#endif

#define HAS_VALUE(ours, theirs, value)                                                             \
    _Static_assert((int)(ours) == (int)(theirs), #theirs " differs");
ORT_CONSTANTS(HAS_VALUE)

_Static_assert(offsetof(OrtApiBase, GetApi) == offsetof(OrtEntry, GetApi) &&
                   offsetof(OrtApiBase, GetVersionString) == offsetof(OrtEntry, GetVersionString),
               "the entry differs");
_Static_assert(sizeof(ONNXTensorElementDataType) == sizeof(unsigned) &&
                   sizeof(OrtMemType) == sizeof(int),
               "enums are not ints");
_Static_assert(__builtin_types_compatible_p(OrtLoggingFunction,
                                            void (*)(void *, OrtLoggingLevel, const char *,
                                                     const char *, const char *, const char *)),
               "the logger differs");
