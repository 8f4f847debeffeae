/* Stands in for a build of ONNX Runtime with NVIDIA's providers. It forwards to a real one without
 * them, REAL_ORT, and prints the options that they are given. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/ort/api.h"

enum { SLOTS_OF_15 = 254 };

#define NAME_SLOT(slot, Result, name, ...) SLOT_##name = (slot),
enum { ORT_FUNCTIONS_OF_15(NAME_SLOT) };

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

static const void *get_api(uint32_t version) {
    static void *table[SLOTS_OF_15];
    const OrtEntry *(*real)(void) =
        (const OrtEntry *(*)(void))dlsym(dlopen(getenv("REAL_ORT"), RTLD_NOW), "OrtGetApiBase");
    memcpy(table, real()->GetApi(version), sizeof table);
    table[SLOT_GetAvailableProviders] = (void *)list_providers;
    table[SLOT_UpdateTensorRTProviderOptions] = table[SLOT_UpdateCUDAProviderOptions] =
        (void *)print_options;
    const int idle[] = {SLOT_ReleaseAvailableProviders, SLOT_CreateTensorRTProviderOptions,
                        SLOT_CreateCUDAProviderOptions,
                        SLOT_SessionOptionsAppendExecutionProvider_TensorRT_V2,
                        SLOT_SessionOptionsAppendExecutionProvider_CUDA_V2};
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        table[idle[i]] = (void *)do_nothing;
    return table;
}

static const char *get_version(void) {
    return "1.15.0";
}

const OrtEntry *OrtGetApiBase(void) {
    static const OrtEntry entry = {get_api, get_version};
    return &entry;
}
