#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <glib.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAIL_ERRNO(status, path) FAIL(status, STATUS_IO, "%s: %s", path, strerror(errno))

/* A clone that was made without Git LFS has a few lines of text in each large file's place. */
static bool is_lfs_pointer(int file, size_t size) {
    static const char start[] = "version https://git-lfs.github.com/spec/";
    const size_t largest = 1024;
    char own[sizeof start] = "";
    return size <= largest && pread(file, own, sizeof own - 1, 0) > 0 && strcmp(own, start) == 0;
}

/* Returns -1 on failure. */
static int open_regular(const char *path, size_t *size, Status *status) {
    /* Opening a named pipe must not wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    if (file >= 0 && fstat(file, &facts) == 0 && S_ISREG(facts.st_mode)) {
        *size = (size_t)facts.st_size;
        if (!is_lfs_pointer(file, *size))
            return file;
        status_set(status, STATUS_INVALID,
                   "%s: is a Git LFS pointer, and not the file itself; run `git lfs pull`", path);
    } else {
        status_set(status, STATUS_IO, "%s: %s", path,
                   file < 0 ? strerror(errno) : "not a regular file");
    }
    if (file >= 0)
        close(file);
    return -1;
}

static bool read_open_file(int file, const char *path, size_t size, Arena *arena, Bytes *contents,
                           Status *status) {
    if (size > MAX_FILE_BYTES)
        return FAIL(status, STATUS_INVALID, "%s: past the limit of 2 GiB a file", path);
    if (!arena_admit(arena, size, 1, status))
        return FAIL_IN(status, "%s", path);
    *contents = (Bytes){arena_take(arena, size), 0};
    while (contents->size < size) {
        ssize_t got = read(file, contents->data + contents->size, size - contents->size);
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(status, path);
        if (got == 0)
            break;
        contents->size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool file_read(const char *path, Arena *arena, Bytes *contents, Status *status) {
    size_t size;
    int file = open_regular(path, &size, status);
    if (file < 0)
        return false;
    bool done = read_open_file(file, path, size, arena, contents, status);
    close(file);
    return done;
}

bool file_map(const char *path, Arena *arena, Bytes *contents, Status *status) {
    return file_map_with_room(path, 0, arena, contents, status);
}

bool file_map_with_room(const char *path, size_t room, Arena *arena, Bytes *contents,
                        Status *status) {
    int file = open_regular(path, &contents->size, status);
    if (file < 0)
        return false;
    contents->data =
        contents->size > 0 ? arena_map(arena, file, contents->size, room) : arena_take(arena, room);
    bool done = contents->data || FAIL_ERRNO(status, path);
    close(file);
    return done;
}

/* Closes the file, which may be -1 with the cause in errno. */
static bool write_and_close(int file, Bytes contents) {
    FILE *stream = file < 0 ? NULL : fdopen(file, "wb");
    if (!stream)
        return false;
    bool written =
        contents.size == 0 || fwrite(contents.data, 1, contents.size, stream) == contents.size;
    return fclose(stream) == 0 && written;
}

/* /dev/stdout may lead to a log that has our earlier output in it, which must not be cut off. */
static int open_through(const char *path) {
    struct stat named;
    struct stat held;
    for (int file = STDOUT_FILENO; file <= STDERR_FILENO && stat(path, &named) == 0; file++) {
        if (fstat(file, &held) != 0 || held.st_dev != named.st_dev || held.st_ino != named.st_ino)
            continue;
        fflush(NULL);
        return dup(file);
    }
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666);
}

/* `former` is the regular file at the path, or NULL. */
static bool replace_file(const char *path, const struct stat *former, Bytes contents,
                         Status *status) {
    Arena arena = {0};
    char *partial = path_join(&arena, path_folder(path, &arena), PARTIAL_FILE("XXXXXX"));
    int file = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
    if (file >= 0 && former)
        fchmod(file, former->st_mode & ACCESSPERMS);
    bool written =
        (write_and_close(file, contents) && rename(partial, path) == 0) || FAIL_ERRNO(status, path);
    if (!written && file >= 0)
        unlink(partial);
    arena_free(&arena);
    return written;
}

bool file_write(const char *path, Bytes contents, Status *status) {
    struct stat facts;
    bool exists = lstat(path, &facts) == 0;
    if (!exists || S_ISREG(facts.st_mode))
        return replace_file(path, exists ? &facts : NULL, contents, status);
    return write_and_close(open_through(path), contents) || FAIL_ERRNO(status, path);
}

bool path_move(const char *from, const char *to, Status *status) {
    return rename(from, to) == 0 || FAIL_ERRNO(status, to);
}

bool name_matches(const char *name, const char *pattern) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

char *path_folder(const char *path, Arena *arena) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_format(arena, "%.*s", (int)(slash - path + 1), path)
                 : arena_format(arena, ".");
}

bool path_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

bool path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

char *path_join(Arena *arena, const char *folder, const char *name) {
    size_t length = strlen(folder);
    while (length > 0 && folder[length - 1] == '/')
        length--;
    return arena_format(arena, "%.*s/%s", (int)length, folder, name);
}

bool folder_make(const char *path, Status *status) {
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof partial)
        return FAIL(status, STATUS_IO, "\"%s\": not a usable path", path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        snprintf(partial, sizeof partial, "%.*s", (int)end, path);
        if (path_is_folder(partial) || mkdir(partial, 0777) == 0)
            continue;
        if (errno != EEXIST)
            return FAIL_ERRNO(status, partial);
        /* Another job may have made it meanwhile. */
        if (!path_is_folder(partial))
            return FAIL(status, STATUS_IO, "%s: not a folder", partial);
    }
    return true;
}

int compare_names(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

bool folder_list(const char *path, Arena *arena, Strings *names, Status *status) {
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL_ERRNO(status, path);
    *names = (Strings){0};
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            LIST_PUSH(arena, *names, arena_format(arena, "%s", entry->d_name));
    closedir(folder);
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return true;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

bool folder_remove(const char *path, Status *status) {
    const int open_folders = 16;
    return nftw(path, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS) == 0 ||
           FAIL_ERRNO(status, path);
}

bool strings_contain(const Strings *strings, const char *text) {
    LIST_EACH (own, *strings)
        if (strcmp(*own, text) == 0)
            return true;
    return false;
}

bool name_is_clutter(const char *name) {
    return *name == '.' || strcmp(name, "__MACOSX") == 0;
}
