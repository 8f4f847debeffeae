/* The part of OpenVINO's C API that we call. tests/targets/openvino_header.c holds this against the
 * real header. */
#include <stddef.h>
#include <stdint.h>

#ifndef OPENVINO_C_API
typedef struct ov_core ov_core_t;
typedef struct ov_model ov_model_t;
typedef struct ov_compiled_model ov_compiled_model_t;
typedef struct ov_infer_request ov_infer_request_t;
typedef struct ov_tensor ov_tensor_t;
typedef struct ov_output_const_port ov_output_const_port_t;
typedef int ov_status_e; /* 0 for success */
typedef unsigned ov_element_type_e;
typedef struct {
    int64_t rank;
    int64_t *dims;
} ov_shape_t;
typedef struct {
    const char *buildNumber;
    const char *description;
} ov_version_t;
#endif

/* clang-format off */
#define OPENVINO_FUNCTIONS(X)                                                                       \
    X(const char *, ov_get_last_err_msg, void)                                                      \
    X(void, ov_free, const char *)                                                                  \
    X(ov_status_e, ov_get_openvino_version, ov_version_t *)                                         \
    X(void, ov_version_free, ov_version_t *)                                                        \
    X(ov_status_e, ov_core_create, ov_core_t **)                                                    \
    X(ov_status_e, ov_core_set_property, const ov_core_t *, const char *, ...)                      \
    X(ov_status_e, ov_core_get_property, const ov_core_t *, const char *, const char *, char **)    \
    X(ov_status_e, ov_core_read_model, const ov_core_t *, const char *, const char *, ov_model_t **) \
    X(ov_status_e, ov_core_read_model_from_memory_buffer, const ov_core_t *, const char *, size_t,  \
      const ov_tensor_t *, ov_model_t **)                                                           \
    X(ov_status_e, ov_core_compile_model, const ov_core_t *, const ov_model_t *, const char *,      \
      size_t, ov_compiled_model_t **, ...)                                                          \
    X(ov_status_e, ov_model_inputs_size, const ov_model_t *, size_t *)                              \
    X(ov_status_e, ov_model_const_input_by_index, const ov_model_t *, size_t,                       \
      ov_output_const_port_t **)                                                                    \
    X(void, ov_model_free, ov_model_t *)                                                            \
    X(ov_status_e, ov_port_get_element_type, const ov_output_const_port_t *, ov_element_type_e *)   \
    X(void, ov_output_const_port_free, ov_output_const_port_t *)                                    \
    X(ov_status_e, ov_compiled_model_create_infer_request, const ov_compiled_model_t *,             \
      ov_infer_request_t **)                                                                        \
    X(void, ov_compiled_model_free, ov_compiled_model_t *)                                          \
    X(ov_status_e, ov_infer_request_set_input_tensor_by_index, ov_infer_request_t *, size_t,        \
      const ov_tensor_t *)                                                                          \
    X(ov_status_e, ov_infer_request_set_tensor, ov_infer_request_t *, const char *,                 \
      const ov_tensor_t *)                                                                          \
    X(ov_status_e, ov_infer_request_infer, ov_infer_request_t *)                                    \
    X(ov_status_e, ov_infer_request_get_output_tensor_by_index, const ov_infer_request_t *, size_t, \
      ov_tensor_t **)                                                                               \
    X(void, ov_infer_request_free, ov_infer_request_t *)                                            \
    X(ov_status_e, ov_tensor_create, ov_element_type_e, ov_shape_t, ov_tensor_t **)                 \
    X(ov_status_e, ov_tensor_get_shape, const ov_tensor_t *, ov_shape_t *)                          \
    X(ov_status_e, ov_tensor_get_size, const ov_tensor_t *, size_t *)                               \
    X(ov_status_e, ov_tensor_get_element_type, const ov_tensor_t *, ov_element_type_e *)            \
    X(ov_status_e, ov_tensor_data, const ov_tensor_t *, void **)                                    \
    X(void, ov_tensor_free, ov_tensor_t *)                                                          \
    X(ov_status_e, ov_shape_free, ov_shape_t *)

#define OPENVINO_DECLARE_FUNCTION(Result, name, ...) Result (*(name))(__VA_ARGS__);
typedef struct {
    OPENVINO_FUNCTIONS(OPENVINO_DECLARE_FUNCTION)
} OpenVinoFunctions;
/* clang-format on */
