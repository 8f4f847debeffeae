#include "fuzz/targets/worker/fork_server.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* One byte, with a file descriptor. */
typedef struct {
    char byte;
    struct iovec part;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
} Request;

static void request_start(Request *request) {
    *request = (Request){.part = {&request->byte, 1}};
    request->header = (struct msghdr){.msg_iov = &request->part,
                                      .msg_iovlen = 1,
                                      .msg_control = request->control,
                                      .msg_controllen = sizeof request->control};
}

bool fork_server_is_possible(void) {
    /* The folder has a link for each thread, besides the two of any folder. */
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 3;
}

/* Returns -1 once the other end has gone. */
static int receive_socket(int lifeline) {
    Request request;
    request_start(&request);
    int socket = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(lifeline, &request.header, MSG_CMSG_CLOEXEC)) == 1 &&
        CMSG_FIRSTHDR(&request.header))
        memcpy(&socket, CMSG_DATA(CMSG_FIRSTHDR(&request.header)), sizeof socket);
    return socket;
}

bool fork_server_run(int lifeline) {
    pid_t parent = getppid();
    for (int socket; (socket = receive_socket(lifeline)) >= 0;) {
        /* As fork, but the process that watches workers can wait for this one too. */
        pid_t copy = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
        if (copy == 0) {
            setpgid(0, 0);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            dup3(socket, lifeline, O_CLOEXEC);
            close(socket);
            return getppid() == parent;
        }
        close(socket);
        send(lifeline, &copy, sizeof copy, MSG_NOSIGNAL);
    }
    return false;
}

pid_t fork_server_request(int control, int socket) {
    Request request;
    request_start(&request);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&request.header);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof socket), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &socket, sizeof socket);
    pid_t copy;
    bool answered =
        TEMP_FAILURE_RETRY(sendmsg(control, &request.header, MSG_NOSIGNAL)) == 1 &&
        TEMP_FAILURE_RETRY(recv(control, &copy, sizeof copy, MSG_WAITALL)) == sizeof copy;
    return answered && copy > 0 ? copy : 0;
}
