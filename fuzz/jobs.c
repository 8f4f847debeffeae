#include "fuzz/jobs.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

void *shared_memory_new(size_t size, Status *status) {
    void *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    status_set(status, STATUS_IO, "no memory for the jobs to share: %s", strerror(errno));
    return NULL;
}

void shared_memory_free(void *memory, size_t size) {
    if (memory)
        munmap(memory, size + 1);
}

pid_t job_fork(Status *status) {
    fflush(NULL);
    pid_t parent = getpid();
    pid_t process = fork();
    if (process < 0)
        status_set(status, STATUS_IO, "cannot start a job: %s", strerror(errno));
    if (process != 0)
        return process;
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(0);
    return 0;
}

void job_pause(void) {
    const useconds_t pause = 5000;
    usleep(pause);
}
