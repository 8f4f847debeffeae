#include "gpu/libs/context.h"

#include "gpu/libs/monitor.h"

Context context;

_Thread_local CudaError last_runtime_error;

CudaError context_refuse(const char *reason) {
    monitor_unsupported(context.call->name, reason);
    return CUDA_NOT_SUPPORTED;
}
