/* `exec`: any program that speaks the worker protocol. `torch` and `tensorrt` are two of ours. */
#include "base/embed.h"
#include "fuzz/targets/exec/command.h"
#include "fuzz/targets/trtexec.h"
#include "graph/formats/onnx.h"

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    Command *command = state;
    /* A new path each time, since a worker may keep what it built by path. */
    const char *folder =
        path_join(arena, command->scratch, phrase("case_%lu", command->cases++).text);
    return command_send(command, folder, subject, options, arena, status);
}

static bool run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    (void)inputs;
    Command *command = state;
    const Model *model = &command->subject->model;
    for (size_t i = 0; i < model->graph.outputs.count; i++) {
        Phrase file = phrase("test_data_set_%zu/output_%zu.pb", command->run, i);
        const char *path = path_join(arena, command->folder, file.text);
        const char *name;
        Bytes bytes;
        Tensor tensor;
        if (!path_exists(path))
            return FAIL(status, STATUS_REJECTED, "the worker answered ok, and wrote no %s",
                        file.text);
        if (!file_read(path, arena, &bytes, status) ||
            !onnx_read_value(bytes, model_value(model, model->graph.outputs.items[i]), arena,
                             &tensor, &name, status) ||
            !(tensor.data || model->has_foreign_ops ||
              FAIL(status, STATUS_INVALID, "it has the type %s", dtype_name(tensor.dtype)))) {
            status->code = STATUS_REJECTED;
            return FAIL_IN(status, "the worker wrote a broken %s", file.text);
        }
        LIST_PUSH(arena, *outputs, tensor);
    }
    command->run++;
    return true;
}

static void *open_exec(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    Command *command = command_new(identity, status);
    return command ? command_start(command, config->argument, false, config, status) : NULL;
}

static void *open_python(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    return command_start_python(config->argument, identity->name, config, identity, status);
}

static void *open_tensorrt(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    identity->pack_size = SLOW_BUILDERS_PACK;
    return open_python(config, identity, status);
}

static const VendorTools *nvidia_tools(const TargetConfig *config) {
    (void)config;
    return &tensorrt_tools;
}

EMBED_TEXT(repro_on_command, "fuzz/targets/exec/on_command.py");
EMBED_TEXT(repro_on_worker, "fuzz/targets/exec/on_worker.py");

static const ReproRecipe exec_repro = {repro_on_command, .mark_of_command = ""};
static const ReproRecipe torch_repro = {
    repro_on_worker, {"protocol.py", "torch_worker.py", "torch_ops.py", "torch_compiled.py"}};
static const ReproRecipe tensorrt_repro = {repro_on_worker, {"protocol.py", "tensorrt_worker.py"}};

const TargetKind exec_target = {"exec",
                                "COMMAND",
                                "a program that speaks the worker protocol",
                                TARGET_IS_COMMAND | TARGET_READS_ONNX | TARGET_NEEDS_ARGUMENT |
                                    TARGET_HAS_PRECONDITIONS,
                                open_exec,
                                build,
                                run,
                                command_release,
                                command_close,
                                .repro = &exec_repro};
const TargetKind torch_target = {"torch",
                                 "PYTHON",
                                 "PyTorch's operators, eager or compiled, on the CPU or CUDA",
                                 TARGET_IS_COMMAND | TARGET_READS_ONNX,
                                 open_python,
                                 build,
                                 run,
                                 command_release,
                                 command_close,
                                 .large_cases = 20,
                                 .repro = &torch_repro};
const TargetKind tensorrt_target = {"tensorrt",
                                    "PYTHON",
                                    "TensorRT, through Polygraphy",
                                    TARGET_IS_COMMAND | TARGET_READS_ONNX,
                                    open_tensorrt,
                                    build,
                                    run,
                                    command_release,
                                    command_close,
                                    .large_cases = 250,
                                    .repro = &tensorrt_repro,
                                    .vendor_tools = nvidia_tools};
