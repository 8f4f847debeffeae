#include "fuzz/targets/worker/serve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/targets/simulated/watch.h"
#include "fuzz/targets/worker/channel.h"
#include "fuzz/targets/worker/fork_server.h"
#include "graph/check/model_check.h"

typedef struct {
    const TargetKind *kind;
    void *target;
    int socket;
    char *activity;
    TargetIdentity identity;
    TargetIdentity told; /* as the other side knows it */
} Server;

/* `failure` is NULL for a success. */
static Message start_answer(Server *server, Arena *arena, const Status *failure) {
    Message answer = {arena};
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it is only ever copied whole */
    int difference = memcmp(&server->identity, &server->told, sizeof server->told);
    AnswerHead head = {failure ? failure->code : STATUS_OK, difference != 0};
    message_put(&answer, &head, sizeof head);
    if (head.has_identity) {
        message_put(&answer, &server->identity, sizeof server->identity);
        memcpy(&server->told, &server->identity, sizeof server->told);
    }
    if (failure)
        message_put(&answer, failure, sizeof *failure);
    return answer;
}

/* A spoiled heap often shows only when it is freed. The last answer waits for that, or the next
 * case would take the blame. */
static void send_answer(const Server *server, Message *answer, bool is_last) {
    if (is_last) {
        snprintf(server->activity, ACTIVITY_BYTES, "the release of the model");
        server->kind->release(server->target);
        server->activity[0] = '\0';
    }
    message_send(server->socket, answer, INFINITY);
}

static bool can_pass(const TargetKind *kind, const Model *model, const ValueIds *ids,
                     DTypeSet refused, Status *status) {
    refused |= kind->flags & TARGET_TAKES_SMALL_TYPES ? 0 : DTYPES_SMALL;
    LIST_EACH (id, *ids) {
        const Value *value = model_value(model, *id);
        bool is_refused = dtype_in(value->dtype, refused);
        if (is_refused || (value->container && !(kind->flags & TARGET_TAKES_CONTAINERS)))
            return FAIL(status, STATUS_UNSUPPORTED, "%s cannot be passed to or from %s as %s",
                        value->name, kind->name,
                        is_refused ? dtype_name(value->dtype) : container_name(value->container));
    }
    return true;
}

/* We hold no data of a type that we lack. Only a tool that rewrites needs none. */
static bool can_be_served(const TargetKind *kind, Model *model, Status *status) {
    if (!(kind->flags & TARGET_READS_ONNX) && model->has_foreign_ops && !model_check(model, status))
        return false;
    return kind->flags & TARGET_REWRITES ||
           (can_pass(kind, model, &model->graph.inputs, ~DTYPES_ALL, status) &&
            can_pass(kind, model, &model->graph.outputs, 0, status));
}

static void serve_case(Server *server, Message *request) {
    const TargetKind *kind = server->kind;
    Arena *arena = request->arena;
    Status status = {0};
    Case subject;
    BuildOptions options = {0};
    message_get(request, &options, sizeof options);
    bool read = message_get_case(request, &subject, &status) &&
                can_be_served(kind, &subject.model, &status);
    bool working = read && kind->build(server->target, &subject, &options, arena, &status);
    Message answer = start_answer(server, arena, working ? NULL : &status);
    send_answer(server, &answer, read && !working);
    size_t runs = !working || kind->flags & TARGET_REWRITES ? 1 : case_run_count(&subject);
    for (size_t run = 0; working && run < runs; run++) {
        Arena run_arena = {0};
        TensorList outputs = {0};
        working = kind->run(server->target, case_run(&subject, run), &run_arena, &outputs, &status);
        answer = start_answer(server, &run_arena, working ? NULL : &status);
        if (working)
            message_put_tensors(&answer, &outputs);
        send_answer(server, &answer, !working || run + 1 == runs);
        arena_free(&run_arena);
    }
}

void serve_cases(const TargetKind *kind, TargetConfig *config, CrashRecord *crash) {
    Arena settings = {0};
    Arena arena = {0};
    Status status = {STATUS_IO, "out of memory"};
    Server server = {kind, .socket = config->lifeline, .activity = config->activity};
    snprintf(server.identity.name, sizeof server.identity.name, "%s", kind->name);
    if (!config->gpu_log || watch_enter(config, &settings, &status))
        server.target = kind->open(config, &server.identity, &status);
    server.identity.may_be_copied &= fork_server_is_possible();
    Message message = start_answer(&server, &arena, server.target ? NULL : &status);
    message_send(server.socket, &message, INFINITY);
    bool serves = server.target != NULL;
    crash_watch(crash);
    if (serves && server.identity.may_be_copied) {
        serves = fork_server_run(server.socket);
        /* The other side knows what the copy before this one told it. */
        memset(&server.told, 0, sizeof server.told);
    }
    while (serves && message_receive(server.socket, INFINITY, &arena, &message) == RECEIVED) {
        serve_case(&server, &message);
        arena_free(&arena);
    }
    arena_free(&arena);
    if (server.target)
        kind->close(server.target);
    arena_free(&settings);
}
