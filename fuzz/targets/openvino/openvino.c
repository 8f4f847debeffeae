/* `openvino`: OpenVINO, through its C API. */
#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "fuzz/targets/foreign.h"
#include "fuzz/targets/library.h"
#include "fuzz/targets/openvino/api.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/settings.h"
#include "graph/ops/nodes.h"

typedef struct {
    OpenVinoFunctions api;
    ov_core_t *core;
    const char *device;
    TargetTraits *traits;
    bool sets_threads; /* for each build */
    int threads;
    ov_element_type_e types[DTYPE_LIMIT]; /* 0 for one that it lacks */
    const Model *model;
    bool kept_all_inputs;
    ov_compiled_model_t *compiled;
    ov_infer_request_t *request;
} OpenVino;

static bool succeeded(const OpenVino *target, ov_status_e result, const char *function,
                      Status *status) {
    if (result == 0)
        return true;
    const char *message = target->api.ov_get_last_err_msg();
    refusal_set(status,
                message && *message ? message : phrase("%s failed with %d", function, result).text);
    target->api.ov_free(message);
    return false;
}

#define CALL(target, status, function, ...)                                                        \
    succeeded(target, (target)->api.function(__VA_ARGS__), #function, status)

static bool read_model(const OpenVino *target, const Model *model, ov_model_t **read,
                       Status *status) {
    ModelHandover handover = handover_start(model);
    *read = NULL;
    bool is_read =
        handover.path
            ? CALL(target, status, ov_core_read_model, target->core, handover.path, NULL, read)
            : CALL(target, status, ov_core_read_model_from_memory_buffer, target->core,
                   (const char *)handover.bytes.data, handover.bytes.size, NULL, read);
    handover_end(&handover);
    return is_read;
}

static bool set_threads(const OpenVino *target, int threads, Status *status) {
    target->traits->threads = threads ? threads : (int)g_get_num_processors();
    return CALL(target, status, ov_core_set_property, target->core, target->device,
                "INFERENCE_NUM_THREADS", phrase("%d", threads).text, NULL);
}

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    (void)arena;
    OpenVino *target = state;
    if (target->sets_threads &&
        !set_threads(target, options->threads ? options->threads : target->threads, status))
        return false;
    ov_model_t *model;
    size_t inputs = 0;
    target->model = &subject->model;
    bool built = read_model(target, &subject->model, &model, status) &&
                 CALL(target, status, ov_model_inputs_size, model, &inputs) &&
                 CALL(target, status, ov_core_compile_model, target->core, model, target->device, 0,
                      &target->compiled) &&
                 CALL(target, status, ov_compiled_model_create_infer_request, target->compiled,
                      &target->request);
    target->kept_all_inputs = inputs == subject->model.graph.inputs.count;
    target->api.ov_model_free(model);
    return built;
}

static void release(void *state) {
    OpenVino *target = state;
    target->api.ov_infer_request_free(target->request);
    target->api.ov_compiled_model_free(target->compiled);
    target->request = NULL;
    target->compiled = NULL;
}

/* By position where it can, since an Identity renames its input. The reader drops an input that it
 * finds unused, and then a name that it does not know is that one's. */
static bool feed(const OpenVino *target, size_t position, Tensor input, Status *status) {
    const OpenVinoFunctions *api = &target->api;
    ov_tensor_t *tensor = NULL;
    void *data = NULL;
    bool fed = CALL(target, status, ov_tensor_create, target->types[input.dtype],
                    (ov_shape_t){input.shape.rank, input.shape.dims}, &tensor) &&
               CALL(target, status, ov_tensor_data, tensor, &data);
    if (fed && tensor_bytes(&input) > 0)
        memcpy(data, input.data, tensor_bytes(&input));
    if (fed && target->kept_all_inputs)
        fed = CALL(target, status, ov_infer_request_set_input_tensor_by_index, target->request,
                   position, tensor);
    else if (fed)
        fed = CALL(target, status, ov_infer_request_set_tensor, target->request,
                   model_value(target->model, target->model->graph.inputs.items[position])->name,
                   tensor) ||
              strstr(status->message, "was not found");
    api->ov_tensor_free(tensor);
    return fed;
}

static bool take_output(const OpenVino *target, size_t position, Arena *arena, TensorList *outputs,
                        Status *status) {
    ov_tensor_t *tensor = NULL;
    ov_element_type_e type;
    ov_shape_t shape = {0};
    size_t count = 0;
    void *data = NULL;
    bool taken = CALL(target, status, ov_infer_request_get_output_tensor_by_index, target->request,
                      position, &tensor) &&
                 CALL(target, status, ov_tensor_get_element_type, tensor, &type) &&
                 CALL(target, status, ov_tensor_get_size, tensor, &count) &&
                 (count == 0 || CALL(target, status, ov_tensor_data, tensor, &data));
    /* ov_tensor_get_shape fails on rank 0. */
    if (taken && !CALL(target, status, ov_tensor_get_shape, tensor, &shape))
        taken = count == 1;
    int dtype = DTYPE_LIMIT - 1;
    while (taken && dtype > 0 && target->types[dtype] != type)
        dtype--;
    taken = taken &&
            foreign_add_output(dtype, (size_t)shape.rank, shape.dims, data, arena, outputs, status);
    if (shape.dims)
        target->api.ov_shape_free(&shape);
    target->api.ov_tensor_free(tensor);
    return taken;
}

static bool run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    const OpenVino *target = state;
    for (size_t i = 0; i < inputs->count; i++)
        if (!feed(target, i, inputs->items[i], status))
            return false;
    if (!CALL(target, status, ov_infer_request_infer, target->request))
        return false;
    for (size_t i = 0; i < target->model->graph.outputs.count; i++)
        if (!take_output(target, i, arena, outputs, status))
            return false;
    return true;
}

/* Releases number their element types differently, so this one is asked. */
static bool learn_type(OpenVino *target, DType dtype, Arena *arena, Status *status) {
    Model model = foreign_plainest_case(arena).model;
    model.graph.nodes.items[0] =
        identity_node(arena, model.graph.inputs.items[0], model.graph.outputs.items[0]);
    LIST_EACH (value, model.values)
        value->dtype = dtype;
    ov_model_t *read;
    ov_output_const_port_t *port = NULL;
    bool learnt = read_model(target, &model, &read, status) &&
                  CALL(target, status, ov_model_const_input_by_index, read, 0, &port) &&
                  CALL(target, status, ov_port_get_element_type, port, &target->types[dtype]);
    target->api.ov_output_const_port_free(port);
    target->api.ov_model_free(read);
    return learnt;
}

static bool load_api(OpenVino *target, const char *place, TargetIdentity *identity,
                     Status *status) {
    static const LibraryName name = {
        "libopenvino_c.so", "openvino", "libs",
        "install openvino with pip or conda, or name it as openvino:LIBRARY"};
    void *library = library_open(&name, place, status);
    if (!library)
        return false;
#define LOAD(Result, name, ...)                                                                    \
    target->api.name = (Result(*)(__VA_ARGS__))dlsym(library, #name);                              \
    found = found && target->api.name;
    bool found = true;
    OPENVINO_FUNCTIONS(LOAD)
    if (!found)
        return FAIL(status, STATUS_MISSING,
                    "the library is not OpenVINO's C API of 2023.2 or later");
    ov_version_t version;
    if (!CALL(target, status, ov_get_openvino_version, &version))
        return false;
    snprintf(identity->version, sizeof identity->version, "%.*s",
             (int)strcspn(version.buildNumber, "-"), version.buildNumber);
    target->api.ov_version_free(&version);
    return CALL(target, status, ov_core_create, &target->core);
}

/* Left to itself, it computes float32 in 16 bits wherever the hardware has them. */
static bool set_properties(OpenVino *target, const TargetConfig *config, TargetIdentity *identity,
                           Arena *arena, Status *status) {
    static const char *const hints[] = {"f32", "f16", "bf16"};
    static const Precision precisions[] = {PRECISION_FULL, PRECISION_FP16, PRECISION_BF16};
    int precision;
    int threads = 1;
    if (!setting_choice(config, "precision", "f32|f16|bf16", &precision, status) ||
        !setting_number(config, "threads", &threads, status))
        return false;
    identity->traits.precision = precisions[precision];
    identity->pack_size = SLOW_BUILDERS_PACK;
    Pairs properties = {0};
    if (precision == 0)
        pairs_set(&properties, "EXECUTION_MODE_HINT", "ACCURACY", arena);
    pairs_set(&properties, "INFERENCE_PRECISION_HINT", hints[precision], arena);
    if (strcmp(target->device, "CPU") == 0) {
        target->threads = threads;
        target->sets_threads = !setting_text(config, "property.INFERENCE_NUM_THREADS", NULL);
        identity->traits.takes_threads =
            target->sets_threads && !setting_text(config, "threads", NULL);
        pairs_set(&properties, "ENABLE_CPU_PINNING", "NO", arena);
    }
    Pairs own = settings_under(config, "property.", arena);
    for (size_t i = 0; i < own.keys.count; i++)
        pairs_set(&properties, own.keys.items[i], own.values.items[i], arena);
    for (size_t i = 0; i < properties.keys.count; i++)
        if (!CALL(target, status, ov_core_set_property, target->core, target->device,
                  properties.keys.items[i], properties.values.items[i], NULL))
            return FAIL_IN(status, "the property %s", properties.keys.items[i]);
    return true;
}

/* Shows a wrong property at once. With no streams the CPU plugin starts no thread, so the process
 * may still be copied. */
static bool try_build(OpenVino *target, bool is_cpu, Arena *arena, Status *status) {
    Case plainest = foreign_plainest_case(arena);
    ov_model_t *model;
    bool built = (!target->sets_threads || set_threads(target, target->threads, status)) &&
                 read_model(target, &plainest.model, &model, status);
    if (!built)
        return false;
    built = CALL(target, status, ov_core_compile_model, target->core, model, target->device,
                 is_cpu ? 2 : 0, &target->compiled, "NUM_STREAMS", "0");
    target->api.ov_model_free(model);
    release(target);
    return built;
}

static bool start(OpenVino *target, const TargetConfig *config, TargetIdentity *identity,
                  Arena *arena, Status *status) {
    char *device_name = NULL;
    target->device = setting_text(config, "device", "CPU");
    if (strcasecmp(target->device, "cpu") == 0)
        target->device = "CPU";
    if (!settings_check(config, "openvino", "device precision threads property.KEY", status) ||
        !load_api(target, config->argument, identity, status))
        return false;
    if (!CALL(target, status, ov_core_get_property, target->core, target->device,
              "FULL_DEVICE_NAME", &device_name))
        return FAIL_IN(status, "the device %s", target->device);
    size_t length = strlen(device_name);
    while (length > 0 && device_name[length - 1] == ' ')
        length--;
    snprintf(identity->device, sizeof identity->device, "%s (%.*s)", target->device, (int)length,
             device_name);
    target->api.ov_free(device_name);
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        if (dtype_in(dtype, DTYPES_ORDINARY) && !learn_type(target, dtype, arena, status))
            return false;
    /* Another device's driver may not survive a fork. */
    identity->may_be_copied = strcmp(target->device, "CPU") == 0;
    return set_properties(target, config, identity, arena, status) &&
           try_build(target, identity->may_be_copied, arena, status);
}

static void *open_openvino(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    Arena arena = {0};
    OpenVino target = {.traits = &identity->traits};
    OpenVino *kept =
        start(&target, config, identity, &arena, status) ? malloc(sizeof target) : NULL;
    arena_free(&arena);
    if (kept)
        *kept = target;
    return kept;
}

EMBED_TEXT(repro_on_openvino, "fuzz/targets/openvino/on_openvino.py");

/* The library stays loaded, with its core: it has threads of its own. */
const TargetKind openvino_target = {"openvino",
                                    "LIBRARY",
                                    "OpenVINO, on any of its devices",
                                    TARGET_READS_ONNX,
                                    open_openvino,
                                    build,
                                    run,
                                    release,
                                    free,
                                    .large_cases = 20,
                                    .repro = &(const ReproRecipe){repro_on_openvino}};
