/* The calls that are simulated. Each file here has a table, which ends with an empty row. */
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
extern const Call blas_calls[];
extern const Call copy_calls[];
extern const Call device_calls[];
extern const Call launch_calls[];
extern const Call library_calls[];
extern const Call module_calls[];
extern const Call property_calls[];
extern const Call stream_calls[];
