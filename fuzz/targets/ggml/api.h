/* The part of ggml's C API that we call. tests/targets/ggml_header.c holds this against the real
 * headers. ggml counts axes from the innermost, and has four. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AXES = 4, MOST_SOURCES = 10 };

/* The fields that we read, and what lies before them. */
typedef struct TensorHead {
    unsigned type;
    void *buffer;
    int64_t ne[AXES];
    size_t nb[AXES];
    unsigned op;
    int32_t op_params[16];
    int32_t flags;
    struct TensorHead *src[MOST_SOURCES];
    struct TensorHead *view_src;
    size_t view_offs;
    void *data;
    char name[64];
} Operand;

typedef struct {
    size_t mem_size;
    void *mem_buffer;
    bool no_alloc;
} ContextOptions;

typedef struct {
    const char *type_name;
    int64_t blck_size;
    int64_t blck_size_interleave;
    size_t type_size;
    bool is_quantized;
    void (*to_float)(const void *, float *, int64_t);
} TypeTraits;

#ifndef GGML_API
#define GGML_TENSOR Operand
#define GGML_OPTIONS ContextOptions
#define GGML_TRAITS TypeTraits
struct ggml_context;
struct ggml_cgraph;
typedef struct ggml_backend *ggml_backend_t;
typedef struct ggml_backend_device *ggml_backend_dev_t;
typedef struct ggml_backend_reg *ggml_backend_reg_t;
typedef struct ggml_backend_buffer *ggml_backend_buffer_t;
typedef struct ggml_backend_buffer_type *ggml_backend_buffer_type_t;
typedef void (*ggml_log_callback)(unsigned, const char *, void *);
typedef void (*ggml_abort_callback_t)(const char *);
#endif

/* clang-format off */
/* Our name, theirs, and the value. */
#define GGML_CONSTANTS(X)                                         \
    X(TYPE_F32, GGML_TYPE_F32, 0)                                 \
    X(TYPE_F16, GGML_TYPE_F16, 1)                                 \
    X(TYPE_Q4_0, GGML_TYPE_Q4_0, 2)                               \
    X(TYPE_Q8_0, GGML_TYPE_Q8_0, 8)                               \
    X(TYPE_Q2_K, GGML_TYPE_Q2_K, 10)                              \
    X(TYPE_Q3_K, GGML_TYPE_Q3_K, 11)                              \
    X(TYPE_Q4_K, GGML_TYPE_Q4_K, 12)                              \
    X(TYPE_Q5_K, GGML_TYPE_Q5_K, 13)                              \
    X(TYPE_Q6_K, GGML_TYPE_Q6_K, 14)                              \
    X(TYPE_I32, GGML_TYPE_I32, 26)                                \
    X(TYPE_I64, GGML_TYPE_I64, 27)                                \
    X(TYPE_BF16, GGML_TYPE_BF16, 30)                              \
    X(SUMS_IN_F32, GGML_PREC_F32, 10)                             \
    X(POOL_MAX, GGML_OP_POOL_MAX, 0)                              \
    X(POOL_MEAN, GGML_OP_POOL_AVG, 1)                             \
    X(SCALE_NEAREST, GGML_SCALE_MODE_NEAREST, 0)                  \
    X(SCALE_BILINEAR, GGML_SCALE_MODE_BILINEAR, 1)                \
    X(SCALE_BICUBIC, GGML_SCALE_MODE_BICUBIC, 2)                  \
    X(SCALE_ALIGNS_CORNERS, GGML_SCALE_FLAG_ALIGN_CORNERS, 256)   \
    X(ROPE_HALVES, GGML_ROPE_TYPE_NEOX, 2)                        \
    X(LOG_ERROR, GGML_LOG_LEVEL_ERROR, 4)

#define CONTEXT struct ggml_context *
#define T GGML_TENSOR *
#define EXTENTS int64_t, int64_t, int64_t, int64_t
#define WINDOW int, int, int, int, int, int

/* The result, the name after "ggml_", and the parameters. */
#define GGML_FUNCTIONS(X)                                                                           \
    X(const char *, version, void)                                                                  \
    X(void, log_set, ggml_log_callback, void *)                                                     \
    X(ggml_abort_callback_t, set_abort_callback, ggml_abort_callback_t)                             \
    X(CONTEXT, init, GGML_OPTIONS)                                                                  \
    X(void, free, CONTEXT)                                                                          \
    X(size_t, tensor_overhead, void)                                                                \
    X(size_t, graph_overhead_custom, size_t, bool)                                                  \
    X(const GGML_TRAITS *, get_type_traits, unsigned)                                               \
    X(size_t, quantize_chunk, unsigned, const float *, void *, int64_t, int64_t, int64_t, const float *) \
    X(size_t, nbytes, const T)                                                                      \
    X(bool, is_contiguous, const T)                                                                 \
    X(bool, is_contiguous_1, const T)                                                               \
    X(const char *, op_desc, const T)                                                               \
    X(T, set_name, T, const char *)                                                                 \
    X(void, set_output, T)                                                                          \
    X(T, get_next_tensor, const CONTEXT, T)                                                         \
    X(struct ggml_cgraph *, new_graph_custom, CONTEXT, size_t, bool)                                \
    X(void, build_forward_expand, struct ggml_cgraph *, T)                                          \
    X(int, graph_n_nodes, struct ggml_cgraph *)                                                     \
    X(T, graph_node, struct ggml_cgraph *, int)                                                     \
    X(const char *, status_to_string, int)                                                          \
    X(void, backend_load_all_from_path, const char *)                                               \
    X(size_t, backend_dev_count, void)                                                              \
    X(ggml_backend_dev_t, backend_dev_get, size_t)                                                  \
    X(ggml_backend_dev_t, backend_dev_by_name, const char *)                                        \
    X(const char *, backend_dev_name, ggml_backend_dev_t)                                           \
    X(const char *, backend_dev_description, ggml_backend_dev_t)                                    \
    X(ggml_backend_reg_t, backend_dev_backend_reg, ggml_backend_dev_t)                              \
    X(void *, backend_reg_get_proc_address, ggml_backend_reg_t, const char *)                       \
    X(ggml_backend_t, backend_dev_init, ggml_backend_dev_t, const char *)                           \
    X(bool, backend_supports_op, ggml_backend_t, const T)                                           \
    X(void, backend_free, ggml_backend_t)                                                           \
    X(ggml_backend_buffer_type_t, backend_get_default_buffer_type, ggml_backend_t)                  \
    X(size_t, backend_buft_get_alloc_size, ggml_backend_buffer_type_t, const T)                     \
    X(ggml_backend_buffer_t, backend_buft_alloc_buffer, ggml_backend_buffer_type_t, size_t)         \
    X(void *, backend_buffer_get_base, ggml_backend_buffer_t)                                       \
    X(void, backend_buffer_free, ggml_backend_buffer_t)                                             \
    X(int, backend_tensor_alloc, ggml_backend_buffer_t, T, void *)                                  \
    X(int, backend_view_init, T)                                                                    \
    X(void, backend_tensor_set, T, const void *, size_t, size_t)                                    \
    X(void, backend_tensor_get, const T, void *, size_t, size_t)                                    \
    X(int, backend_graph_compute, ggml_backend_t, struct ggml_cgraph *)                             \
    X(T, new_tensor_4d, CONTEXT, unsigned, EXTENTS)                                                 \
    X(T, view_4d, CONTEXT, T, EXTENTS, size_t, size_t, size_t, size_t)                              \
    X(T, reshape_4d, CONTEXT, T, EXTENTS)                                                           \
    X(T, repeat_4d, CONTEXT, T, EXTENTS)                                                            \
    X(T, permute, CONTEXT, T, int, int, int, int)                                                   \
    X(T, cont, CONTEXT, T)                                                                          \
    X(T, cast, CONTEXT, T, unsigned)                                                                \
    X(T, concat, CONTEXT, T, T, int)                                                                \
    X(T, pad, CONTEXT, T, int, int, int, int)                                                       \
    X(T, pad_ext, CONTEXT, T, int, int, int, int, int, int, int, int)                               \
    X(T, pad_reflect_1d, CONTEXT, T, int, int)                                                      \
    X(T, get_rows, CONTEXT, T, T)                                                                   \
    X(T, set_rows, CONTEXT, T, T, T)                                                                \
    X(T, add, CONTEXT, T, T)                                                                        \
    X(T, sub, CONTEXT, T, T)                                                                        \
    X(T, mul, CONTEXT, T, T)                                                                        \
    X(T, tanh, CONTEXT, T)                                                                          \
    X(T, gelu, CONTEXT, T)                                                                          \
    X(T, geglu_split, CONTEXT, T, T)                                                                \
    X(T, scale, CONTEXT, T, float)                                                                  \
    X(T, clamp, CONTEXT, T, float, float)                                                           \
    X(T, leaky_relu, CONTEXT, T, float, bool)                                                       \
    X(T, norm, CONTEXT, T, float)                                                                   \
    X(T, rms_norm, CONTEXT, T, float)                                                               \
    X(T, group_norm, CONTEXT, T, int, float)                                                        \
    X(T, soft_max_ext, CONTEXT, T, T, float, float)                                                 \
    X(T, mul_mat, CONTEXT, T, T)                                                                    \
    X(T, mul_mat_id, CONTEXT, T, T, T)                                                              \
    X(void, mul_mat_set_prec, T, unsigned)                                                          \
    X(T, flash_attn_ext, CONTEXT, T, T, T, T, float, float, float)                                  \
    X(void, flash_attn_ext_set_prec, T, unsigned)                                                   \
    X(T, rope_ext, CONTEXT, T, T, T, int, int, int, float, float, float, float, float, float)       \
    X(T, conv_2d, CONTEXT, T, T, WINDOW)                                                            \
    X(T, conv_2d_direct, CONTEXT, T, T, WINDOW)                                                     \
    X(T, conv_2d_dw_direct, CONTEXT, T, T, WINDOW)                                                  \
    X(T, pool_2d, CONTEXT, T, unsigned, int, int, int, int, float, float)                           \
    X(T, interpolate, CONTEXT, T, EXTENTS, uint32_t)

#define GGML_DEFINE_CONSTANT(ours, theirs, value) ours = (value),
enum { GGML_CONSTANTS(GGML_DEFINE_CONSTANT) };

#define GGML_DECLARE_FUNCTION(Result, name, ...) Result (*(name))(__VA_ARGS__);
typedef struct {
    GGML_FUNCTIONS(GGML_DECLARE_FUNCTION)
    void *library;
} GgmlFunctions;
/* clang-format on */
