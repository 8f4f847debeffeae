/* `transform`: a tool that rewrites models. A named one runs in our Python worker, and a shell
 * command in a loop that speaks the same protocol. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "fuzz/targets/exec/command.h"
#include "fuzz/targets/settings.h"

/* The loop dies of the signal that the tool died of, which makes that a crash. */
static const char loop[] =
    "while read -r folder; do\n"
    "  log=$(sh -c \"$OPSIEVE_TOOL\" 2>&1 </dev/null); code=$?\n"
    "  if [ $code = 0 ]; then echo ok; continue; fi\n"
    "  printf '%s\\n' \"$log\" >&2\n"
    "  if [ $code -gt 128 ] && [ $code -lt 160 ]; then kill -$((code - 128)) $$; fi\n"
    "  printf 'error the tool exited with %s: %s\\n' $code \"$(printf '%s\\n' \"$log\" | tail -n "
    "1)\"\n"
    "done";

static const char *case_path(Command *command, Arena *arena) {
    return path_join(arena, command->scratch, "case");
}

/* A plain path is left unquoted, so that it may also stand within the command's own quotes. */
static void put_path(GString *line, const char *placeholder, const char *path) {
    const char *plain = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._-";
    g_autofree char *quoted = g_shell_quote(path);
    g_string_replace(line, placeholder, path[strspn(path, plain)] ? quoted : path, 0);
}

static bool is_on_path(const char *line, Status *status) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL) || strpbrk(words[0], "=$({~") ||
        strcmp(words[0], "cd") == 0)
        return true;
    g_autofree char *found = g_find_program_in_path(words[0]);
    return found || strchr(line, ';') || strchr(line, '&') ||
           FAIL(status, STATUS_MISSING, "there is no program %s", words[0]);
}

static void *open_shell(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    Command *command = is_on_path(config->argument, status) ? command_new(identity, status) : NULL;
    if (!command)
        return NULL;
    const char *folder = case_path(command, &command->arena);
    g_autoptr(GString) line = g_string_new(config->argument);
    put_path(line, "{in}", path_join(&command->arena, folder, "model.onnx"));
    put_path(line, "{out}", path_join(&command->arena, folder, "after.onnx"));
    setenv("OPSIEVE_TOOL", line->str, 1);
    return command_start(command, loop, false, config, status);
}

static void *open_transform(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    const char *tool = config->argument;
    if (strstr(tool, "{in}") && strstr(tool, "{out}"))
        return open_shell(config, identity, status);
    if (!name_matches(tool, "@(onnxscript|onnxslim|onnxoptimizer|onnxsim|version-converter)")) {
        status_set(status, STATUS_INVALID,
                   "transform:%s: expected onnxscript, onnxslim, onnxoptimizer, onnxsim, "
                   "version-converter, "
                   "or a command that holds {in} and {out}",
                   tool);
        return NULL;
    }
    setenv("OPSIEVE_TOOL", tool, 1);
    return command_start_python(setting_text(config, "python", ""), "transform", config, identity,
                                status);
}

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    return command_send(state, case_path(state, arena), subject, options, arena, status);
}

static bool read_after(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                       Status *status) {
    (void)inputs;
    const char *path = path_join(arena, ((Command *)state)->folder, "after.onnx");
    Bytes model;
    if (!path_exists(path))
        return FAIL(status, STATUS_REJECTED, "the tool succeeded, and wrote no model");
    if (!file_read(path, arena, &model, status))
        return false;
    LIST_PUSH(arena, *outputs, ((Tensor){DTYPE_UINT8, {1, {(int64_t)model.size}}, model.data}));
    return true;
}

EMBED_TEXT(repro_on_tool, "fuzz/targets/exec/on_tool.py");

const TargetKind transform_target = {
    "transform",
    "TOOL",
    "a tool that rewrites models: onnxscript, onnxslim, onnxoptimizer, onnxsim, version-converter, "
    "or a command with {in} and {out}",
    TARGET_IS_COMMAND | TARGET_READS_ONNX | TARGET_NEEDS_ARGUMENT | TARGET_REWRITES,
    open_transform,
    build,
    read_after,
    command_release,
    command_close,
    .large_cases = 1,
    .repro = &(const ReproRecipe){repro_on_tool, {"transform_tools.py"}, "{in}"}};
