#include "gpu/log/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static SharedFile *map(int descriptor, size_t bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *shared_file_new(size_t bytes, Status *status) {
    int descriptor = memfd_create("opsieve", MFD_CLOEXEC);
    SharedFile *file =
        descriptor >= 0 && ftruncate(descriptor, (off_t)bytes) == 0 ? map(descriptor, bytes) : NULL;
    if (!file) {
        status_set(status, STATUS_IO, "cannot share memory with the simulated GPU: %s",
                   strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    file->maker = getpid();
    file->descriptor = descriptor;
    /* Not an inherited descriptor, which Python and others close before they start a program. */
    snprintf(file->path, sizeof file->path, "/proc/%d/fd/%d", file->maker, descriptor);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&file->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return file;
}

void *shared_file_open(const char *path, size_t bytes, Status *status) {
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        status_set(status, STATUS_IO, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct stat facts;
    bool fits = fstat(descriptor, &facts) == 0 && (size_t)facts.st_size == bytes;
    SharedFile *file = fits ? map(descriptor, bytes) : NULL;
    if (!file)
        status_set(status, STATUS_IO, "%s: %s", path,
                   fits ? strerror(errno) : "this version of opsieve did not make it");
    close(descriptor);
    return file;
}

void shared_file_close(SharedFile *file, size_t bytes) {
    if (file->maker == getpid())
        close(file->descriptor);
    munmap(file, bytes);
}

void shared_file_lock(SharedFile *file) {
    if (pthread_mutex_lock(&file->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&file->lock);
}

void shared_file_unlock(SharedFile *file) {
    pthread_mutex_unlock(&file->lock);
}
