/* Messages between opsieve and its worker. Both are one binary, so structs go as they lie. */
#pragma once

#include "base/files.h"
#include "graph/case.h"

/* Bytes that are put at the end and got from the front. A zeroed one with an arena is empty. */
typedef struct {
    Arena *arena;
    uint8_t *data;
    size_t size;
    size_t capacity;
    size_t read;
} Message;

typedef enum { RECEIVED, RECEIVE_CLOSED, RECEIVE_LATE, RECEIVE_BROKEN } Reception;

void message_put(Message *message, const void *bytes, size_t size);
void message_put_bytes(Message *message, Bytes bytes); /* after their size */
void message_put_tensors(Message *message, const TensorList *tensors);
void message_put_case(Message *message, const Case *subject);

/* All that was put, as the other side will get it. */
Bytes message_payload(const Message *message);

/* These return false if the message is too short or makes no sense. */
bool message_get(Message *message, void *bytes, size_t size);
bool message_get_bytes(Message *message, Bytes *bytes); /* which stay where they lie */
bool message_get_tensors(Message *message, TensorList *tensors);
bool message_get_case(Message *message, Case *subject, Status *status);

/* Returns false if the other end has gone, or has not taken it all by the deadline. */
bool message_send(int socket, const Message *message, double deadline);

/* Whether the start of a message, or the end of the stream, comes within so long. */
bool message_comes(int socket, int milliseconds);

/* Waits until `deadline` on clock_seconds, which may be infinite, for one whole message. */
Reception message_receive(int socket, double deadline, Arena *arena, Message *message);
