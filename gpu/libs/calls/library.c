/* The libraries' own versions, errors and entry points. */
#include <dlfcn.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"

#define UNKNOWN_ERROR "unrecognized error code"

enum { DRIVER_VERSION = 13000, LAST_OF_12 = 12090, PER_THREAD_ENTRY = 2 };

static CudaError get_driver_version(int *version) {
    *version = DRIVER_VERSION;
    return CUDA_OK;
}

static CudaError get_runtime_version(int *version) {
    *version = context.call->release == 12 ? LAST_OF_12 : DRIVER_VERSION;
    return CUDA_OK;
}

static CudaError peek_at_error(void) {
    return last_runtime_error;
}

static CudaError take_error(void) {
    CudaError error = last_runtime_error;
    last_runtime_error = CUDA_OK;
    return error;
}

static const char *runtime_error_name(CudaError error) {
    return error_texts(error) ? error_texts(error)->runtime_name : UNKNOWN_ERROR;
}

static const char *runtime_error_text(CudaError error) {
    return error_texts(error) ? error_texts(error)->text : UNKNOWN_ERROR;
}

static CudaError get_driver_error_name(CudaError error, const char **name) {
    *name = error_texts(error) ? error_texts(error)->driver_name : NULL;
    return *name ? CUDA_OK : CUDA_INVALID_VALUE;
}

static CudaError get_driver_error_text(CudaError error, const char **text) {
    CudaError unknown = get_driver_error_name(error, text);
    if (!unknown)
        *text = error_texts(error)->text;
    return unknown;
}

/* The versions of a call that is simulated take the same arguments, but for this call's own. */
static CudaError find_entry(const char *name, void **entry, int version, uint64_t flags) {
    static const char *const suffixes[] = {"_ptsz", "_v2_ptsz", "_ptds", "_v2_ptds", ""};
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (strcmp(name, "cuGetProcAddress") == 0 && version >= 12000)
        name = "cuGetProcAddress_v2";
    *entry = NULL;
    size_t first = flags & PER_THREAD_ENTRY ? 0 : COUNT_OF(suffixes) - 1;
    for (size_t i = first; driver && !*entry && i < COUNT_OF(suffixes); i++)
        *entry = dlsym(driver, phrase("%s%s", name, suffixes[i]).text);
    return *entry ? CUDA_OK : CUDA_NOT_FOUND;
}

static CudaError find_entry_with_status(const char *name, void **entry, int version, uint64_t flags,
                                        int *is_absent) {
    find_entry(name, entry, version, flags);
    if (is_absent)
        *is_absent = !*entry;
    return CUDA_OK;
}

static CudaError find_newest_entry(const char *name, void **entry, uint64_t flags, int *is_absent) {
    return find_entry_with_status(name, entry, DRIVER_VERSION, flags, is_absent);
}

/* Only NVIDIA's own libraries ask for the driver's private tables. */
static CudaError refuse_private_table(const void **table) {
    *table = NULL;
    Dl_info caller;
    const char *file = dladdr(context.caller, &caller) ? caller.dli_fname : "the program";
    monitor_unsupported(basename(file),
                        "it has NVIDIA's static CUDA runtime in it, which needs a real driver; "
                        "link it with `nvcc -cudart shared`");
    return CUDA_NOT_SUPPORTED;
}

const Call library_calls[] = {
    CALL("cudaDriverGetVersion cuDriverGetVersion", get_driver_version, NEEDS_NOTHING),
    CALL("cudaRuntimeGetVersion", get_runtime_version, NEEDS_NOTHING),
    CALL("cudaGetLastError", take_error, NEEDS_NOTHING),
    CALL("cudaPeekAtLastError", peek_at_error, NEEDS_NOTHING),
    CALL("cudaGetErrorName", runtime_error_name, NEEDS_NOTHING),
    CALL("cudaGetErrorString", runtime_error_text, NEEDS_NOTHING),
    CALL("cuGetErrorName", get_driver_error_name, NEEDS_NOTHING),
    CALL("cuGetErrorString", get_driver_error_text, NEEDS_NOTHING),
    CALL("cuGetProcAddress", find_entry, NEEDS_NOTHING),
    CALL("cuGetProcAddress_v2 cudaGetDriverEntryPointByVersion", find_entry_with_status,
         NEEDS_NOTHING),
    CALL("cudaGetDriverEntryPoint", find_newest_entry, NEEDS_NOTHING),
    CALL("cuGetExportTable cudaGetExportTable", refuse_private_table, NEEDS_DEVICE),
    {0},
};
