#include "fuzz/targets/registry.h"

#include <string.h>

extern const TargetKind cuda_target, sim_target, ort_target, openvino_target, ggml_target,
    tensorrt_target, torch_target, plugin_target, exec_target, transform_target, python_target;

const TargetKind *const target_kinds[] = {&cuda_target,      &sim_target,    &ort_target,
                                          &openvino_target,  &ggml_target,   &tensorrt_target,
                                          &torch_target,     &plugin_target, &exec_target,
                                          &transform_target, &python_target, NULL};

const TargetKind *target_named(const char *name) {
    static const struct {
        const char *name;
        const TargetKind *kind;
    } other_names[] = {{"onnxruntime", &ort_target}, {"onnx-runtime", &ort_target},
                       {"onnxrt", &ort_target},      {"ov", &openvino_target},
                       {"trt", &tensorrt_target},    {"pytorch", &torch_target},
                       {"llama.cpp", &ggml_target}};
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (strcasecmp(other_names[i].name, name) == 0)
            return other_names[i].kind;
    const TargetKind *const *kind = target_kinds;
    while (*kind && strcasecmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

bool target_parse(const char *text, const TargetKind **kind, const char **argument,
                  Status *status) {
    size_t length = strcspn(text, ":");
    *argument = text + length + (text[length] == ':');
    *kind = target_named(phrase("%.*s", (int)length, text).text);
    if (!*kind)
        return FAIL(status, STATUS_INVALID, "there is no such target; see `opsieve list targets`");
    const char *name = (*kind)->name;
    if (**argument && !(*kind)->argument)
        return FAIL(status, STATUS_INVALID, "the target %s takes nothing after a colon", name);
    return **argument || !((*kind)->flags & TARGET_NEEDS_ARGUMENT) ||
           FAIL(status, STATUS_INVALID, "expected %s:%s", name, (*kind)->argument);
}
