/* Execution providers. */
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/library.h"
#include "fuzz/targets/ort/ort.h"
#include "fuzz/targets/vulkan.h"
#include "graph/profile.h"

static const char suffix[] = "ExecutionProvider";

/* "cuda" and "CUDAExecutionProvider" are one name. */
static bool is_named(const char *full_name, const char *name) {
    size_t length = strlen(name);
    return strncasecmp(full_name, name, length) == 0 &&
           (!full_name[length] || strcmp(full_name + length, suffix) == 0);
}

static bool find_in_library(OrtTarget *target, const char *library, Status *status) {
    if (!target->api.RegisterExecutionProviderLibrary)
        return FAIL(status, STATUS_MISSING,
                    "provider_library needs ONNX Runtime 1.22, and this is %s",
                    target->identity->version);
    const OrtEpDevice *const *devices;
    size_t count;
    char *path = realpath(library, NULL);
    bool registered = path ? ORT_CALL(target, status, RegisterExecutionProviderLibrary, target->env,
                                      target->provider, path)
                           : FAIL(status, STATUS_MISSING, "%s: no such file", library);
    free(path);
    if (!registered || !ORT_CALL(target, status, GetEpDevices, target->env, &devices, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = target->api.EpDevice_EpName(devices[i]);
        if (is_named(name, target->provider)) {
            target->device = devices[i];
            target->log.provider = name;
            return true;
        }
    }
    return FAIL(status, STATUS_MISSING, "%s has no device for a provider %s", library,
                target->provider);
}

static bool find_built_in(OrtTarget *target, Status *status) {
    char **names;
    int count;
    if (!ORT_CALL(target, status, GetAvailableProviders, &names, &count))
        return false;
    const char *all = "";
    for (int i = 0; i < count; i++) {
        all = arena_format(&target->arena, "%s%s%s", all, i > 0 ? ", " : "", names[i]);
        if (is_named(names[i], target->provider))
            target->log.provider = arena_format(&target->arena, "%s", names[i]);
    }
    return ORT_CALL(target, status, ReleaseAvailableProviders, names, count) &&
           (target->log.provider || FAIL(status, STATUS_MISSING,
                                         "this library has no provider %s, only %s, and no package "
                                         "of that provider lies beside it",
                                         target->provider, all));
}

static bool is_switched(const OrtTarget *target, const char *key, bool by_default) {
    const char *value = setting_text(target->config, key, by_default ? "1" : "0");
    return strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0;
}

/* From 1.19, a product with dequantized weights becomes a MatMulNBits, by default of level 4. */
static bool cuts_activations(const OrtTarget *target) {
    const char *accuracy =
        setting_text(target->config, "config.session.qdq_matmulnbits_accuracy_level", "4");
    return target->minor >= 19 && target->level >= ORT_OPTIMIZE_EXTENDED &&
           strcmp(accuracy, "4") == 0;
}

/* Both of NVIDIA's providers use TF32 unless told otherwise, and TensorRT's cannot be told. */
static Precision provider_precision(const OrtTarget *target) {
    const char *name = target->log.provider;
    if (is_named(name, "tensorrt"))
        return (is_switched(target, "provider.trt_bf16_enable", false)   ? PRECISION_BF16
                : is_switched(target, "provider.trt_fp16_enable", false) ? PRECISION_FP16
                                                                         : PRECISION_TF32) |
               ALLOWS_HALF_SUMS | ALLOWS_FINITE_MATH | ALLOWS_WINOGRAD;
    if (is_named(name, "cuda"))
        return (is_switched(target, "provider.use_tf32", true) ? PRECISION_TF32 : PRECISION_FULL) |
               ALLOWS_HALF_STEPS | ALLOWS_WINOGRAD;
    if (is_named(name, "webgpu"))
        return ALLOWS_HALF_SUMS | ALLOWS_SHADER_FUNCTIONS | ALLOWS_FINITE_MATH;
    return is_named(name, "cpu") && cuts_activations(target) ? PRECISION_INT8_ACTIVATIONS
                                                             : PRECISION_FULL;
}

/* PyPI has a provider NAME as the package onnxruntime_ep_NAME. */
static const char *find_beside(OrtTarget *target) {
    Arena *arena = &target->arena;
    char *name = arena_format(arena, "%s", target->provider);
    for (char *next = name; *next; next++)
        *next = isalnum((unsigned char)*next) ? (char)tolower(*next) : '_';
    return library_match(
        path_folder(target->file, arena),
        arena_format(arena, "../../onnxruntime_ep_%s/libonnxruntime_providers_%s.so", name, name),
        arena);
}

/* Returns what the device's name should add. */
static Phrase start_webgpu(const OrtTarget *target) {
    VulkanDevices devices = vulkan_start(target->file);
    if (devices.has_gpu || !*devices.software.text)
        return (Phrase){""};
    setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1", 0);
    return phrase(", on %s, " SOFTWARE_DEVICE_NOTE, devices.software.text);
}

bool ort_find_provider(OrtTarget *target, Status *status) {
    const char *library = setting_text(target->config, "provider_library", NULL);
    target->provider = setting_text(target->config, "provider", library ? NULL : "cpu");
    if (!target->provider)
        return FAIL(status, STATUS_INVALID, "--set provider_library needs --set provider=NAME");
    Phrase remark =
        is_named("WebGpuExecutionProvider", target->provider) ? start_webgpu(target) : (Phrase){""};
    if (!library && !find_built_in(target, status) && !(library = find_beside(target)))
        return false;
    if (library && !find_in_library(target, library, status))
        return false;
    /* Newer versions start without it, and then lack convolutions, pools and most reductions. */
    if (is_named(target->log.provider, "cuda") && !target->config->gpu_log &&
        !dlopen("libcudnn.so.9", RTLD_LAZY) && !dlopen("libcudnn.so.8", RTLD_LAZY))
        remark = phrase(", without cuDNN, so the operators that need it are unsupported");
    target->identity->traits.precision = provider_precision(target);
    bool is_cpu = !library && is_named(target->log.provider, "cpu");
    snprintf(target->identity->device, sizeof target->identity->device, "%.40s%.80s",
             is_cpu ? "CPU" : target->log.provider, remark.text);
    if (is_cpu)
        target->log.provider = NULL;
    return !is_cpu || settings_under(target->config, "provider.", &target->arena).keys.count == 0 ||
           FAIL(status, STATUS_INVALID, "--set provider.KEY: the CPU provider has no options");
}

/* "X:4x1x19x31,size:1x1". For a shape input the numbers are its values. */
static const char *profile_text(const Case *subject, size_t lane, Arena *arena) {
    const char *text = "";
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++) {
        const Tensor *point = case_input(subject, lane, i);
        bool by_values = point->data && !dtype_is_float(point->dtype);
        int64_t count = by_values ? tensor_count(point) : point->shape.rank;
        const char *name = model_value(&subject->model, subject->model.graph.inputs.items[i])->name;
        for (int64_t k = 0; k < count; k++) {
            long number = by_values ? tensor_integer(point, k) : point->shape.dims[k];
            text = k > 0 ? arena_format(arena, "%sx%ld", text, number)
                         : arena_format(arena, "%s%s%s:%ld", text, *text ? "," : "", name, number);
        }
    }
    return text;
}

/* Three providers take their options in objects of their own, all in the same way. */
#define APPEND_WITH_OBJECT(Object, name, append)                                                   \
    do {                                                                                           \
        __typeof__(Object) *object = NULL;                                                         \
        bool added = ORT_CALL(target, status, Create##name##ProviderOptions, &object) &&           \
                     ORT_CALL(target, status, Update##name##ProviderOptions, object,               \
                              pairs->keys.items, pairs->values.items, pairs->keys.count) &&        \
                     ORT_CALL(target, status, append, options, object);                            \
        if (object)                                                                                \
            target->api.Release##name##ProviderOptions(object);                                    \
        return added;                                                                              \
    } while (0)

static bool append_cuda(const OrtTarget *target, const Pairs *pairs, OrtSessionOptions *options,
                        Status *status) {
    APPEND_WITH_OBJECT(OrtCUDAProviderOptionsV2, CUDA,
                       SessionOptionsAppendExecutionProvider_CUDA_V2);
}

static bool append_tensorrt(const OrtTarget *target, const Pairs *pairs, OrtSessionOptions *options,
                            Status *status) {
    APPEND_WITH_OBJECT(OrtTensorRTProviderOptionsV2, TensorRT,
                       SessionOptionsAppendExecutionProvider_TensorRT_V2);
}

static bool append_dnnl(const OrtTarget *target, const Pairs *pairs, OrtSessionOptions *options,
                        Status *status) {
    APPEND_WITH_OBJECT(OrtDnnlProviderOptions, Dnnl, SessionOptionsAppendExecutionProvider_Dnnl);
}

bool ort_add_provider(const OrtTarget *target, const Case *subject, OrtSessionOptions *options,
                      Arena *arena, Status *status) {
    const char *name = target->log.provider;
    if (!name)
        return true;
    Pairs pairs = settings_under(target->config, "provider.", arena);
    for (size_t lane = 0; is_named(name, "tensorrt") && lane < FIRST_RUN_LANE; lane++) {
        const char *shapes = profile_text(subject, lane, arena);
        if (*shapes)
            pairs_set(&pairs,
                      arena_format(arena, "trt_profile_%s_shapes", profile_lane_names[lane]),
                      shapes, arena);
    }
    /* Else each session starts the device, and compiles its shaders, anew. */
    if (is_named(name, "webgpu") && !setting_text(target->config, "provider.preserveDevice", NULL))
        pairs_set(&pairs, "preserveDevice", "1", arena);
    if (target->device)
        return ORT_CALL(target, status, SessionOptionsAppendExecutionProvider_V2, options,
                        target->env, &target->device, 1, pairs.keys.items, pairs.values.items,
                        pairs.keys.count);
    if (is_named(name, "cuda"))
        return append_cuda(target, &pairs, options, status);
    if (is_named(name, "tensorrt"))
        return append_tensorrt(target, &pairs, options, status);
    if (is_named(name, "dnnl"))
        return append_dnnl(target, &pairs, options, status);
    /* Old versions know only the short names, and this one in capitals. */
    const char *short_name =
        is_named(name, "xnnpack")
            ? "XNNPACK"
            : arena_format(arena, "%.*s", (int)(strlen(name) - strlen(suffix)), name);
    return ORT_CALL(target, status, SessionOptionsAppendExecutionProvider, options, short_name,
                    pairs.keys.items, pairs.values.items, pairs.keys.count);
}
