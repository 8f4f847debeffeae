/* A worker that has opened its target may serve as a fork server: each later worker is a copy of
 * it, and so skips the loading of a library, which takes as long as a hundred cases. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whether this process has one thread, since a copy would lack the others. */
bool fork_server_is_possible(void);

/* Makes a copy for each request on `lifeline`, as a child of this process's parent. Returns true in
 * each copy, whose `lifeline` is then a socket of its own, and false once no more are wanted. */
bool fork_server_run(int lifeline);

/* Asks the fork server behind `control` for a copy that serves `socket`. Returns 0 for none. */
pid_t fork_server_request(int control, int socket);
