#include "gpu/libs/blas/handle.h"

#include <string.h>

#include "gpu/libs/boxes.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/objects.h"
#include "gpu/libs/queues.h"

enum { SCALARS_ON_DEVICE = 1 };

BlasError blas_start(const Handle *handle, Work *work) {
    if (!object_exists(handle))
        return BLAS_NOT_INITIALIZED;
    return stream_start_stand_in(handle->stream, work) ? BLAS_OK : BLAS_INVALID_VALUE;
}

bool blas_read_scalar(const Handle *handle, const Work *work, const void *address, ElementType type,
                      double *value) {
    if (!address || (handle->pointer_mode == SCALARS_ON_DEVICE &&
                     !elements_may_use(work, address, element_bytes(type))))
        return false;
    *value = element_read(address, type);
    return true;
}

ElementType blas_named_type(void) {
    char letter = context.call->name[strlen("cublas")];
    return letter == 'D' ? REAL_64 : letter == 'H' ? REAL_16 : REAL_32;
}

BlasError blas_refuse(const char *reason) {
    context_refuse(reason);
    return BLAS_NOT_SUPPORTED;
}

static BlasError check_handle(const Handle *handle) {
    return object_exists(handle) ? BLAS_OK : BLAS_NOT_INITIALIZED;
}

static BlasError create(Handle **handle) {
    *handle = object_new();
    return BLAS_OK;
}

static BlasError destroy(Handle *handle) {
    streams_finish_all();
    return object_free(handle) ? BLAS_OK : BLAS_NOT_INITIALIZED;
}

#define SETTING(field)                                                                             \
    static BlasError set_##field(Handle *handle, __typeof__(handle->field) value) {                \
        return check_handle(handle) ? BLAS_NOT_INITIALIZED : (handle->field = value, BLAS_OK);     \
    }                                                                                              \
    static BlasError get_##field(const Handle *handle, __typeof__((Handle){0}.field) * value) {    \
        return check_handle(handle) ? BLAS_NOT_INITIALIZED : (*value = handle->field, BLAS_OK);    \
    }
SETTING(stream)
SETTING(math_mode)
SETTING(pointer_mode)

static BlasError get_version(const Handle *handle, int *version) {
    (void)handle;
    *version = (int)context.call->release * 10000;
    return BLAS_OK;
}

static const char *status_name(BlasError error) {
    static const char *const names[] = {
        [BLAS_OK] = "CUBLAS_STATUS_SUCCESS",
        [BLAS_NOT_INITIALIZED] = "CUBLAS_STATUS_NOT_INITIALIZED",
        [BLAS_INVALID_VALUE] = "CUBLAS_STATUS_INVALID_VALUE",
        [BLAS_EXECUTION_FAILED] = "CUBLAS_STATUS_EXECUTION_FAILED",
        [BLAS_NOT_SUPPORTED] = "CUBLAS_STATUS_NOT_SUPPORTED",
    };
    return error <= BLAS_NOT_SUPPORTED && names[error] ? names[error] : "<unknown>";
}

static BlasError set_matrix(int rows, int columns, int bytes, char *source, int source_leading,
                            char *target, int target_leading) {
    if (rows < 0 || columns < 0 || bytes <= 0 || source_leading <= 0 || target_leading <= 0)
        return BLAS_INVALID_VALUE;
    size_t size = (size_t)bytes;
    return box_copy((Box){target, (size_t)target_leading * size},
                    (Box){source, (size_t)source_leading * size},
                    (Extent){(size_t)rows * size, (size_t)columns, 1}, NULL, MAY_WAIT)
               ? BLAS_EXECUTION_FAILED
               : BLAS_OK;
}

static BlasError set_vector(int count, int bytes, char *source, int source_step, char *target,
                            int target_step) {
    return set_matrix(1, count, bytes, source, source_step, target, target_step);
}

const Call blas_handle_calls[] = {
    CALL("cublasCreate cublasLtCreate cublasLtMatmulPreferenceCreate", create),
    CALL("cublasDestroy cublasLtDestroy", destroy, NEEDS_DEVICE),
    CALL("cublasSetStream", set_stream),
    CALL("cublasGetStream", get_stream),
    CALL("cublasSetMathMode", set_math_mode),
    CALL("cublasGetMathMode", get_math_mode),
    CALL("cublasSetPointerMode", set_pointer_mode),
    CALL("cublasGetPointerMode", get_pointer_mode),
    CALL("cublasSetWorkspace cublasSetAtomicsMode cublasLtMatmulPreferenceSetAttribute",
         check_handle),
    CALL("cublasGetVersion_v2", get_version, NEEDS_NOTHING),
    CALL("cublasGetStatusName cublasGetStatusString cublasLtGetStatusName cublasLtGetStatusString",
         status_name, NEEDS_NOTHING),
    CALL("cublasSetMatrix cublasGetMatrix", set_matrix),
    CALL("cublasSetVector cublasGetVector", set_vector),
    {0},
};
