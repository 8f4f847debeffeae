#include "fuzz/targets/worker/channel.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "graph/check/model_check.h"
#include "graph/formats/onnx.h"
#include "graph/types/sequence.h"

typedef uint64_t Length;

void message_put(Message *message, const void *bytes, size_t size) {
    /* Room is kept in front for the length, so that one call sends both. */
    if (message->size == 0)
        message->size = sizeof(Length);
    if (!message->data || message->size + size > message->capacity) {
        message->capacity = 2 * message->size + size + size / 4 + 4096;
        uint8_t *larger = arena_take(message->arena, message->capacity);
        if (message->data)
            memcpy(larger, message->data, message->size);
        message->data = larger;
    }
    if (size > 0)
        memcpy(message->data + message->size, bytes, size);
    message->size += size;
}

Bytes message_payload(const Message *message) {
    return (Bytes){message->data + sizeof(Length), message->size - sizeof(Length)};
}

bool message_get(Message *message, void *bytes, size_t size) {
    if (size > message->size - message->read)
        return false;
    memcpy(bytes, message->data + message->read, size);
    message->read += size;
    return true;
}

void message_put_tensors(Message *message, const TensorList *tensors) {
    message_put(message, &tensors->count, sizeof tensors->count);
    LIST_EACH (tensor, *tensors) {
        message_put(message, tensor, sizeof *tensor);
        message_put(message, &(size_t){parts_size(tensor->shape.parts)}, sizeof(size_t));
        message_put(message, tensor->shape.parts, parts_size(tensor->shape.parts));
        if (tensor->data)
            message_put(message, tensor->data, tensor_bytes(tensor));
    }
}

/* A target that writes out of bounds may have spoiled what it sends. */
static bool is_sound(const Shape *shape) {
    Status ignored;
    return shape->rank >= 0 && shape->rank <= MAX_RANK && shape_check(shape, &ignored);
}

static bool get_parts(Message *message, Shape *shape) {
    size_t size;
    shape->parts = NULL;
    if (!message_get(message, &size, sizeof size) || size > message->size)
        return false;
    if (size == 0)
        return true;
    Parts *parts = arena_zeroed(message->arena, size + sizeof *parts);
    if (!message_get(message, parts, size) || parts->count > MAX_SEQUENCE_LENGTH ||
        parts_size(parts) != size)
        return false;
    for (size_t i = 0; i < parts->count; i++)
        if (parts->shapes[i].parts || !is_sound(&parts->shapes[i]))
            return false;
    shape->parts = parts;
    return sequence_offset(shape, parts->count) == shape_count(shape);
}

static bool get_tensor(Message *message, Tensor *tensor) {
    if (!message_get(message, tensor, sizeof *tensor) || tensor->dtype >= DTYPE_LIMIT ||
        !is_sound(&tensor->shape) || !get_parts(message, &tensor->shape))
        return false;
    if (!tensor->data)
        return true;
    if (tensor_bytes(tensor) > message->size)
        return false;
    tensor->data = arena_take(message->arena, tensor_bytes(tensor));
    return message_get(message, tensor->data, tensor_bytes(tensor));
}

bool message_get_tensors(Message *message, TensorList *tensors) {
    size_t count;
    *tensors = (TensorList){0};
    if (!message_get(message, &count, sizeof count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Tensor tensor;
        if (!get_tensor(message, &tensor))
            return false;
        LIST_PUSH(message->arena, *tensors, tensor);
    }
    return true;
}

void message_put_bytes(Message *message, Bytes bytes) {
    message_put(message, &bytes.size, sizeof bytes.size);
    message_put(message, bytes.data, bytes.size);
}

bool message_get_bytes(Message *message, Bytes *bytes) {
    if (!message_get(message, &bytes->size, sizeof bytes->size) ||
        bytes->size > message->size - message->read)
        return false;
    bytes->data = message->data + message->read;
    message->read += bytes->size;
    return true;
}

/* A model that is as its file has it goes by its path, and the worker maps it too. */
void message_put_case(Message *message, const Case *subject) {
    const ModelFile *file = subject->model.file;
    message_put(message, &subject->states_profile, sizeof subject->states_profile);
    message_put_bytes(message,
                      file ? (Bytes){(uint8_t *)file->path, strlen(file->path) + 1} : (Bytes){0});
    message_put(message, file ? &file->outputs : &(size_t){0}, sizeof(size_t));
    message_put_bytes(message, (file ? onnx_write_more_outputs : onnx_write_model)(&subject->model,
                                                                                   message->arena));
    LIST_EACH (lane, subject->lanes)
        message_put_tensors(message, lane);
}

static bool read_model(Bytes path, size_t outputs, Bytes encoded, Arena *arena, Model *model,
                       Status *status) {
    if (path.size == 0) {
        if (!onnx_read_model(encoded, arena, model, status))
            return false;
        /* The target gets these bytes, so they need not be made again. */
        ModelFile sent = {.bytes = encoded, .outputs = model->graph.outputs.count};
        model->file = arena_copy(arena, &sent, sizeof sent);
        return true;
    }
    if (!onnx_read_model_file((const char *)path.data, encoded, arena, model, status))
        return false;
    ModelFile *file = arena_copy(arena, model->file, sizeof *file);
    file->outputs = outputs;
    model->file = file;
    return outputs <= model->graph.outputs.count ||
           FAIL(status, STATUS_IO, "%s: changed while it was read", file->path);
}

bool message_get_case(Message *message, Case *subject, Status *status) {
    *subject = (Case){0};
    Bytes path;
    size_t outputs;
    Bytes model;
    if (!message_get(message, &subject->states_profile, sizeof subject->states_profile) ||
        !message_get_bytes(message, &path) || !message_get(message, &outputs, sizeof outputs) ||
        !message_get_bytes(message, &model))
        return FAIL(status, STATUS_IO, "the worker got a broken message");
    while (message->read < message->size) {
        TensorList lane;
        if (!message_get_tensors(message, &lane))
            return FAIL(status, STATUS_IO, "the worker got a broken tensor");
        LIST_PUSH(message->arena, subject->lanes, lane);
    }
    return read_model(path, outputs, model, message->arena, &subject->model, status) &&
           model_check_known(&subject->model, status);
}

static bool wait_for(int socket, short event, double deadline) {
    const double longest_wait = 3600;
    double left = deadline - clock_seconds();
    struct pollfd watched = {socket, event, 0};
    return poll(&watched, 1, (int)ceil(1000 * fmax(fmin(left, longest_wait), 0))) > 0 || left > 0;
}

bool message_send(int socket, const Message *message, double deadline) {
    Length length = message->size - sizeof length;
    memcpy(message->data, &length, sizeof length);
    for (size_t sent = 0; sent < message->size;) {
        ssize_t step =
            send(socket, message->data + sent, message->size - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (step < 0 &&
            ((errno != EAGAIN && errno != EINTR) || !wait_for(socket, POLLOUT, deadline)))
            return false;
        sent += step > 0 ? (size_t)step : 0;
    }
    return true;
}

bool message_comes(int socket, int milliseconds) {
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, milliseconds) > 0;
}

static Reception receive_bytes(int socket, double deadline, void *bytes, size_t size) {
    for (size_t got = 0; got < size;) {
        ssize_t step =
            recv(socket, (char *)bytes + got, size - got, isinf(deadline) ? 0 : MSG_DONTWAIT);
        if (step == 0 || (step < 0 && errno != EAGAIN && errno != EINTR))
            return RECEIVE_CLOSED;
        if (step < 0 && !wait_for(socket, POLLIN, deadline))
            return RECEIVE_LATE;
        got += step > 0 ? (size_t)step : 0;
    }
    return RECEIVED;
}

Reception message_receive(int socket, double deadline, Arena *arena, Message *message) {
    const Length longest = (Length)1 << 36;
    Length length;
    Reception reception = receive_bytes(socket, deadline, &length, sizeof length);
    if (reception != RECEIVED)
        return reception;
    if (length > longest)
        return RECEIVE_BROKEN;
    *message = (Message){arena, arena_take(arena, length), length, length};
    return receive_bytes(socket, deadline, message->data, length);
}
