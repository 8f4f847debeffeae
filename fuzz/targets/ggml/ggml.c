/* `ggml`: each run of a case becomes one ggml graph, on one back end. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets/ggml/device.h"
#include "fuzz/targets/ggml/library.h"
#include "fuzz/targets/ggml/ops/ops.h"
#include "fuzz/targets/ggml/walk.h"
#include "fuzz/targets/settings.h"
#include "graph/ops.h"

typedef struct {
    GgmlFunctions ggml;
    ggml_backend_dev_t device;
    TargetIdentity *identity;
    Precision precision;
    const Model *model;
    Lowering start; /* of each run of the present build */
    unsigned features;
} GgmlTarget;

/* A back end keeps scratch buffers, so each case has a new one. */
static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    GgmlTarget *target = state;
    const GgmlFunctions *ggml = &target->ggml;
    Lowering *start = &target->start;
    target->model = &subject->model;
    target->features = 0;
    start->form = form_numbered(options->form);
    start->fuses = !options->unoptimized;
    start->most_tensors = walk_most_tensors(&subject->model, arena);
    start->backend = ggml->backend_dev_init(target->device, NULL);
    if (!start->backend)
        return FAIL(status, STATUS_MISSING, "%s does not start", target->identity->device);
    void (*set_threads)(ggml_backend_t, int) = ggml->backend_reg_get_proc_address(
        ggml->backend_dev_backend_reg(target->device), "ggml_backend_set_n_threads");
    if (set_threads)
        set_threads(start->backend, 1);
    return true;
}

static void declare_forms(GgmlTarget *target) {
    TargetTraits *traits = &target->identity->traits;
    traits->precision = target->precision;
    /* Only products are in float16, and so a case that has none is held to float32. The shaders of
     * ggml_mul_mat_id also sum in float16, whatever they are asked. */
    if (precision_kind(target->precision) == PRECISION_FP16)
        traits->precision = precision_allowances(target->precision) |
                            (target->features & MET_EXPERTS   ? PRECISION_FP16_SUMS
                             : target->features & MET_PRODUCT ? PRECISION_FP16
                                                              : PRECISION_FULL);
    forms_offer(target->features, traits);
}

static bool run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    GgmlTarget *target = state;
    const Model *model = target->model;
    Lowering lowering = target->start;
    lowering.inference = inference_start(model, inputs, arena, status);
    lowering.operands = ARENA_NEW(arena, Operand *, model->values.count);
    lowering.context = target->ggml.init(
        (ContextOptions){lowering.most_tensors * target->ggml.tensor_overhead(), NULL, true});
    bool done =
        walk_graph(&lowering, &model->graph) && device_fetch(&lowering, &model->graph.outputs);
    device_release(&lowering);
    target->ggml.free(lowering.context);
    target->features |= lowering.features;
    if (lowering.form == form_numbered(0))
        declare_forms(target);
    LIST_EACH (id, model->graph.outputs)
        LIST_PUSH(arena, *outputs, lowering.inference.facts[*id].tensor);
    return done;
}

static void release(void *state) {
    GgmlTarget *target = state;
    target->ggml.backend_free(target->start.backend);
    target->start.backend = NULL;
}

/* CUDA's back end is built with fast math, and has TF32 on in cuBLAS and in its own kernels. The
 * others on GPUs are shaders, which load a product's tiles as float16. */
static Precision device_precision(const char *device) {
    if (strncmp(device, "CUDA", strlen("CUDA")) == 0)
        return PRECISION_TF32 | ALLOWS_SHADER_FUNCTIONS;
    return strcmp(device, "CPU") == 0 || strcmp(device, "BLAS") == 0
               ? PRECISION_FULL
               : PRECISION_FP16 | ALLOWS_SHADER_FUNCTIONS | ALLOWS_FINITE_MATH;
}

static void *open_ggml(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    FaultSet own_fault = FAULT_BIT(FAULT_GROUP_NORM_CHANNEL_AXIS);
    if (target_faults(config) & ~own_fault) {
        status_set(status, STATUS_INVALID,
                   "--inject: the target ggml has only the fault group-norm-channel-axis");
        return NULL;
    }
    GgmlTarget *target = calloc(1, sizeof *target);
    if (!target || !settings_check(config, "ggml", "device", status) ||
        !ggml_load(config, &target->ggml, status) ||
        !(target->device = ggml_find_device(config, &target->ggml, identity, status))) {
        free(target);
        return NULL;
    }
    target->identity = identity;
    target->precision = identity->traits.precision = device_precision(identity->device);
    target->start = (Lowering){&target->ggml, .is_on_cpu = target->precision == PRECISION_FULL,
                               .leaves_out_reshape = config->faults.count > 0};
    identity->traits.optimizes = true;
    /* A device's driver may not survive a fork. */
    identity->may_be_copied = config->gpu_log != NULL;
    snprintf(identity->version, sizeof identity->version, "%s", target->ggml.version());
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (lowered_op_exists(&target->ggml, &lowered_ops[op]))
            target_declare_op(identity, op_schema(op)->name, GGML_DTYPES);
    return target;
}

const TargetKind ggml_target = {"ggml",
                                "PREFIX",
                                "an installed ggml, on any of its back ends",
                                TARGET_TAKES_FAULTS | TARGET_IS_TUNED_LIBRARY,
                                open_ggml,
                                build,
                                run,
                                release,
                                free};
