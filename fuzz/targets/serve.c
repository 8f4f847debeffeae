#include "fuzz/targets/serve.h"

#include <math.h>
#include <stdio.h>

#include "fuzz/targets/channel.h"

/* `failure` is NULL for a success. */
static Message start_answer(Arena *arena, const Status *failure) {
    Message answer = {arena};
    StatusCode code = failure ? failure->code : STATUS_OK;
    message_put(&answer, &code, sizeof code);
    if (failure)
        message_put(&answer, failure, sizeof *failure);
    return answer;
}

static void serve_case(const TargetKind *kind, void *target, Message *request, int socket) {
    Arena *arena = request->arena;
    Status status = {0};
    Case subject;
    bool thorough = true;
    message_get(request, &thorough, sizeof thorough);
    bool read = message_get_case(request, &subject, &status);
    bool working = read && kind->build(target, &subject, thorough, arena, &status);
    Message answer = start_answer(arena, working ? NULL : &status);
    message_send(socket, &answer, INFINITY);
    for (size_t run = 0; working && run < case_run_count(&subject); run++) {
        Arena run_arena = {0};
        TensorList outputs = {0};
        working = kind->run(target, case_run(&subject, run), &run_arena, &outputs, &status);
        answer = start_answer(&run_arena, working ? NULL : &status);
        if (working)
            message_put_tensors(&answer, &outputs);
        message_send(socket, &answer, INFINITY);
        arena_free(&run_arena);
    }
    if (read)
        kind->release(target);
}

void serve_cases(const TargetKind *kind, const TargetConfig *config, int socket) {
    Arena arena = {0};
    Status status = {0};
    TargetIdentity identity = {0};
    snprintf(identity.name, sizeof identity.name, "%s", kind->name);
    void *target = kind->open(config, &identity, &status);
    Message message = start_answer(&arena, target ? NULL : &status);
    message_put(&message, &identity, sizeof identity);
    message_send(socket, &message, INFINITY);
    while (target && message_receive(socket, INFINITY, &arena, &message) == RECEIVED) {
        serve_case(kind, target, &message, socket);
        arena_free(&arena);
    }
    arena_free(&arena);
    if (target)
        kind->close(target);
}
