/* Compiles only if our declarations agree with OpenVINO's own header. */
#include <openvino/c/openvino.h>

#include "fuzz/targets/openvino/api.h"

#define HAS_TYPE(Result, name, ...)                                                                \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), Result(__VA_ARGS__)),            \
                   #name " has another type");
OPENVINO_FUNCTIONS(HAS_TYPE)

_Static_assert(OK == 0 && sizeof(ov_element_type_e) == sizeof(unsigned), "the enums differ");
_Static_assert(offsetof(ov_shape_t, dims) == sizeof(int64_t) && sizeof(ov_shape_t) == 16,
               "the shape differs");
_Static_assert(offsetof(ov_version_t, buildNumber) == 0 && sizeof(ov_version_t) == 16,
               "the version differs");
