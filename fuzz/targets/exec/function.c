/* `python`: a function in the program that started opsieve, which python/opsieve/_functions serves.
 *
 * A message is a list of byte strings. opsieve sends the path of the simulated GPU's log, and gets
 * a description. For each run it sends a layout's name, the model unless that is as before, and the
 * inputs. It gets "ok" and the outputs, or another word with a reason and a stack. */
#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/json.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/settings.h"
#include "fuzz/targets/worker/channel.h"
#include "graph/formats/onnx.h"

/* Holds the name of a socket in the abstract namespace. */
#define SOCKET_VARIABLE "OPSIEVE_FUNCTION"

typedef struct {
    int socket;
    const TargetIdentity *identity;
    DTypeSet dtypes; /* of an operator's data */
    const Model *model;
    Bytes unsent_model;
    const char *layout;
} Function;

static void put_text(Message *message, const char *text) {
    message_put_bytes(message, (Bytes){(uint8_t *)text, strlen(text)});
}

static const char *get_text(Message *message) {
    Bytes bytes = {0};
    return message_get_bytes(message, &bytes)
               ? arena_format(message->arena, "%.*s", (int)bytes.size, (const char *)bytes.data)
               : "";
}

/* Replaces a request with its answer. The worker's own time-out ends a wait that is too long. */
static bool ask(int socket, Message *message, Status *status) {
    message_send(socket, message, INFINITY);
    return message_receive(socket, INFINITY, message->arena, message) == RECEIVED ||
           FAIL(status, STATUS_MISSING, "the Python program has ended");
}

static bool take_refusal(const char *word, Message *answer, Status *status) {
    static const struct {
        const char *word;
        StatusCode code;
    } codes[] = {{"unsupported", STATUS_UNSUPPORTED},
                 {"wrong", STATUS_WRONG},
                 {"unsafe", STATUS_UNSAFE},
                 {"crash", STATUS_CRASH},
                 {"missing", STATUS_MISSING}};
    const char *reason = get_text(answer);
    const char *site = get_text(answer);
    rejection_set(status, reason);
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (strcmp(word, codes[i].word) == 0)
            status_set(status, codes[i].code, "%s", reason);
    if (*site)
        g_strlcpy(status->site, site, sizeof status->site);
    for (const char *frame; *(frame = get_text(answer));) {
        Phrase line = phrase("%s", frame);
        text_clean(line.text);
        if (strlen(status->trace.stack) + strlen(line.text) + 1 < sizeof status->trace.stack)
            g_strlcat(status->trace.stack, arena_format(answer->arena, "%s\n", line.text),
                      sizeof status->trace.stack);
    }
    return false;
}

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    Function *function = state;
    const Model *model = function->model = &subject->model;
    const TargetIdentity *identity = function->identity;
    LIST_EACH (node, model->graph.nodes)
        if (identity->dtypes[node->op] && !dtype_in(node_data_dtype(model, node), function->dtypes))
            return FAIL(status, STATUS_UNSUPPORTED, "%s is not tested in %s", identity->name,
                        dtype_name(node_data_dtype(model, node)));
    function->unsent_model = onnx_write_model(model, arena);
    function->layout = options->form ? identity->traits.forms[options->form - 1].name : "";
    return true;
}

static bool run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    Function *function = state;
    const Model *model = function->model;
    Message message = {arena};
    put_text(&message, function->layout);
    message_put_bytes(&message, function->unsent_model);
    function->unsent_model = (Bytes){0};
    LIST_EACH (input, *inputs)
        message_put_bytes(&message, onnx_write_tensor(input, "", arena));
    if (!ask(function->socket, &message, status))
        return false;
    const char *word = get_text(&message);
    if (strcmp(word, "ok") != 0)
        return take_refusal(word, &message, status);
    LIST_EACH (id, model->graph.outputs) {
        Bytes bytes = {0};
        Tensor tensor;
        const char *name;
        if (!message_get_bytes(&message, &bytes) ||
            !onnx_read_tensor(bytes, arena, &tensor, &name, status) || !tensor.data)
            return FAIL(status, STATUS_REJECTED,
                        "the result %s is no tensor of a type that ONNX has",
                        model_value(model, *id)->name);
        LIST_PUSH(arena, *outputs, tensor);
    }
    return true;
}

static void release(void *state) {
    ((Function *)state)->model = NULL;
}

static void close_function(void *state) {
    close(((Function *)state)->socket);
    free(state);
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void take_description(const json_t *object, Function *function, TargetIdentity *identity) {
    size_t index;
    const json_t *item;
    g_strlcpy(identity->name, text_at(object, "name"), sizeof identity->name);
    text_clean(identity->name);
    identity->traits.is_fused = json_is_true(json_object_get(object, "fused"));
    json_array_foreach(json_object_get(object, "layouts"), index,
                       item) if (index < MOST_FORMS && json_is_string(item))
        traits_add_form(&identity->traits, (int)index + 1, json_string_value(item), PRECISION_FULL);
    if (identity->traits.is_fused)
        return;
    target_declare_op(identity, text_at(object, "op"), DTYPES_ALL);
    json_array_foreach(json_object_get(object, "dtypes"), index, item) function->dtypes |=
        json_is_string(item) ? DTYPE_BIT(dtype_named(json_string_value(item))) : 0;
    Signature *signature = &identity->signature;
    *signature = (Signature){true, (size_t)json_integer_value(json_object_get(object, "inputs"))};
    snprintf(signature->attributes, sizeof signature->attributes, " %s ",
             text_at(object, "attributes"));
}

static bool greet(Function *function, const TargetConfig *config, TargetIdentity *identity,
                  Status *status) {
    Arena arena = {0};
    Message message = {&arena};
    put_text(&message, config->gpu_log ? config->gpu_log->file.path : "");
    const char *word = ask(function->socket, &message, status) ? get_text(&message) : NULL;
    Bytes text = {0};
    json_t *object = NULL;
    if (word && strcmp(word, "ok") != 0)
        take_refusal(word, &message, status);
    else if (word && message_get_bytes(&message, &text))
        object = json_parse(text, status);
    bool is_described = object != NULL;
    if (is_described)
        take_description(object, function, identity);
    json_decref(object);
    arena_free(&arena);
    return is_described;
}

static bool connect_to_program(int socket, Status *status) {
    const char *name = getenv(SOCKET_VARIABLE);
    struct sockaddr_un address = {AF_UNIX};
    if (!name || g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1) >=
                     sizeof address.sun_path - 1)
        return FAIL(
            status, STATUS_MISSING,
            "only opsieve.assert_op and its kin start it; run that test again, and it tries "
            "its saved example first");
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
    return connect(socket, (struct sockaddr *)&address, (socklen_t)size) == 0 ||
           FAIL(status, STATUS_MISSING, "the Python program does not answer: %s", strerror(errno));
}

static void *open_function(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    Function *function = calloc(1, sizeof *function);
    if (!function)
        return NULL;
    *function = (Function){socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), identity};
    if (settings_check(config, identity->name, "", status) &&
        connect_to_program(function->socket, status) && greet(function, config, identity, status))
        return function;
    close_function(function);
    return NULL;
}

const TargetKind python_target = {
    "python",
    NULL,
    "a Python function, under opsieve.assert_op, assert_graph or assert_same",
    TARGET_HAS_PRECONDITIONS,
    open_function,
    build,
    run,
    release,
    close_function,
    .large_cases = 4};
