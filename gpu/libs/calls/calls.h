/* The calls that are simulated. Each file of them has a table, which ends with an empty row. */
#pragma once

typedef enum {
    NEEDS_HEALTHY_DEVICE, /* fails with the sticky error after a kernel's fault */
    NEEDS_DEVICE,
    NEEDS_NOTHING, /* and what it returns is not kept as an error */
} CallNeeds;

typedef struct Call {
    /* With spaces between. A name also stands for its _v2, _ptsz and _ptds forms. */
    const char *names;
    void (*function)(void);
    CallNeeds needs;
} Call;

#define CALL(names, function, ...)                                                                 \
    { names, (void (*)(void))(function), __VA_ARGS__ }

extern const Call allocation_calls[];
extern const Call copy_calls[];
extern const Call device_calls[];
extern const Call launch_calls[];
extern const Call library_calls[];
extern const Call module_calls[];
extern const Call property_calls[];
extern const Call stream_calls[];

extern const Call blas_geam_calls[];
extern const Call blas_gemm_calls[];
extern const Call blas_handle_calls[];
extern const Call blas_light_calls[];

extern const Call dnn_descriptor_calls[];
extern const Call dnn_norm_calls[];
extern const Call dnn_pool_calls[];
extern const Call dnn_reduce_calls[];
