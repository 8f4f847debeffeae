/* Stands in for a build of ONNX Runtime with NVIDIA's providers, and one from a library. It
 * forwards to a real one without them, REAL_ORT, and prints the options that they are given. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/ort/api.h"

enum { SLOTS_OF_22 = 317 };

#define NAME_SLOT(slot, Result, name, ...) SLOT_##name = (slot),
enum { ORT_FUNCTIONS_OF_15(NAME_SLOT) ORT_FUNCTIONS_OF_22(NAME_SLOT) };

const OrtEntry *OrtGetApiBase(void);

static OrtStatus *list_providers(char ***names, int *count) {
    static char *all[] = {"TensorrtExecutionProvider", "CUDAExecutionProvider",
                          "CPUExecutionProvider"};
    *names = all;
    *count = 3;
    return NULL;
}

static OrtStatus *do_nothing(void) {
    return NULL;
}

static OrtStatus *print_options(void *object, const char *const *keys, const char *const *values,
                                size_t count) {
    (void)object;
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "option %s=%s\n", keys[i], values[i]);
    return NULL;
}

static OrtStatus *(*make_status)(int code, const char *message);
static __typeof__(((OrtFunctions *)0)->CreateSession) create_session;

/* Cases come by their paths, so the session that is tried at the start is still made. */
static OrtStatus *create_or_fail(const OrtEnv *env, const char *path,
                                 const OrtSessionOptions *options, OrtSession **session) {
    const int provider_failure = 11;
    const char *failure = getenv("ORT_FAILURE");
    return failure ? make_status(provider_failure, failure)
                   : create_session(env, path, options, session);
}

static OrtStatus *list_devices(const OrtEnv *env, const OrtEpDevice *const **devices,
                               size_t *count) {
    static const OrtEpDevice *const names[] = {(const void *)"OtherExecutionProvider",
                                               (const void *)"OwnExecutionProvider"};
    (void)env;
    *devices = names;
    *count = 2;
    return NULL;
}

static const char *name_device(const OrtEpDevice *device) {
    return (const char *)device;
}

static OrtStatus *append_device(OrtSessionOptions *options, OrtEnv *env,
                                const OrtEpDevice *const *devices, size_t device_count,
                                const char *const *keys, const char *const *values, size_t count) {
    (void)env;
    fprintf(stderr, "%zu device of %s\n", device_count, name_device(devices[0]));
    return print_options(options, keys, values, count);
}

static const void *get_api(uint32_t version) {
    static void *table[SLOTS_OF_22];
    const OrtEntry *(*real)(void) =
        (const OrtEntry *(*)(void))dlsym(dlopen(getenv("REAL_ORT"), RTLD_NOW), "OrtGetApiBase");
    memcpy(table, real()->GetApi(version), sizeof table);
    make_status = table[0];
    create_session = table[SLOT_CreateSession];
    table[SLOT_CreateSession] = (void *)create_or_fail;
    table[SLOT_GetAvailableProviders] = (void *)list_providers;
    table[SLOT_UpdateTensorRTProviderOptions] = table[SLOT_UpdateCUDAProviderOptions] =
        (void *)print_options;
    table[SLOT_GetEpDevices] = (void *)list_devices;
    table[SLOT_EpDevice_EpName] = (void *)name_device;
    table[SLOT_SessionOptionsAppendExecutionProvider_V2] = (void *)append_device;
    const int idle[] = {SLOT_RegisterExecutionProviderLibrary,
                        SLOT_ReleaseAvailableProviders,
                        SLOT_CreateTensorRTProviderOptions,
                        SLOT_CreateCUDAProviderOptions,
                        SLOT_SessionOptionsAppendExecutionProvider_TensorRT_V2,
                        SLOT_SessionOptionsAppendExecutionProvider_CUDA_V2};
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        table[idle[i]] = (void *)do_nothing;
    return table;
}

static const char *get_version(void) {
    return "1.22.0";
}

const OrtEntry *OrtGetApiBase(void) {
    static const OrtEntry entry = {get_api, get_version};
    return &entry;
}
