#include "fuzz/campaign/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/clock.h"
#include "fuzz/jobs.h"
#include "reports/fields.h"
#include "reports/finding.h"

static const char draft_prefix[] = ".draft-";
static const char former_prefix[] = ".former-";

static bool is_file_at(int file, const char *path) {
    struct stat held;
    struct stat named;
    return fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

bool store_lock(const char *folder, Arena *arena, FolderLock *lock, Status *status) {
    /* The jobs of a campaign that was just killed take a moment to follow it. */
    const double patience = 1;
    if (!folder_make(folder, status))
        return false;
    const char *path = path_join(arena, folder, ".lock");
    for (double start = clock_seconds(); clock_seconds() - start < patience; job_pause()) {
        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0)
            return FAIL(status, STATUS_IO, "%s: %s", folder, strerror(errno));
        /* Some clusters' file systems have no locks, which is no reason to refuse them. */
        if ((flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
            is_file_at(file, path)) {
            *lock = (FolderLock){path, file};
            return true;
        }
        close(file);
    }
    return FAIL(status, STATUS_IO,
                "%s: is in use by another opsieve; wait for it, or name another folder", folder);
}

void store_unlock(FolderLock *lock) {
    if (!lock->path)
        return;
    unlink(lock->path);
    close(lock->file);
    lock->path = NULL;
}

const char *store_finding_path(const char *folder, const char *id, Arena *arena) {
    return path_join(arena, folder, finding_dir(id).text);
}

const char *store_draft_path(const char *folder, int writer, Arena *arena) {
    const char *draft =
        store_finding_path(folder, phrase("%s%d", draft_prefix, writer).text, arena);
    Status ignored;
    folder_remove(draft, &ignored);
    return draft;
}

static bool move(const char *from, const char *to, Status *status) {
    return rename(from, to) == 0 || FAIL(status, STATUS_IO, "%s: %s", to, strerror(errno));
}

static bool list_findings(const char *folder, Arena *arena, Strings *names, Status *status) {
    const char *path = path_join(arena, folder, "findings");
    *names = (Strings){0};
    return !path_exists(path) || folder_list(path, arena, names, status);
}

/* The id of a finding that was moved aside for a smaller one, if that never took its place. */
static const char *stranded_id(const char *folder, const char *name, Arena *arena) {
    size_t length = strlen(former_prefix);
    return strncmp(name, former_prefix, length) == 0 &&
                   !path_exists(store_finding_path(folder, name + length, arena))
               ? name + length
               : NULL;
}

bool store_recover(const char *folder, Status *status) {
    Arena arena = {0};
    Strings names;
    bool done = list_findings(folder, &arena, &names, status);
    LIST_EACH (name, names) {
        const char *path = store_finding_path(folder, *name, &arena);
        const char *id = stranded_id(folder, *name, &arena);
        if (id)
            done = done && move(path, store_finding_path(folder, id, &arena), status);
        else if (strstr(*name, draft_prefix) == *name || strstr(*name, former_prefix) == *name)
            done = done && folder_remove(path, status);
    }
    arena_free(&arena);
    return done;
}

/* Calls `visit` on all that a folder holds, innermost first, with the same place below `twin`. */
static bool walk(const char *path, const char *twin,
                 bool (*visit)(const char *path, const char *twin, Status *status),
                 Status *status) {
    Arena arena = {0};
    Strings names = {0};
    bool done = !path_is_folder(path) ||
                (folder_make(twin, status) && folder_list(path, &arena, &names, status));
    LIST_EACH (name, names)
        done = done &&
               walk(path_join(&arena, path, *name), path_join(&arena, twin, *name), visit, status);
    arena_free(&arena);
    return done && visit(path, twin, status);
}

static bool sync_one(const char *path, const char *twin, Status *status) {
    (void)twin;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    /* A network file system may tell only now that it is full. Some cannot sync a folder. */
    bool done = (file >= 0 && (fsync(file) == 0 || errno == EINVAL)) ||
                FAIL(status, STATUS_IO, "%s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return done;
}

bool store_sync(const char *draft, Status *status) {
    return walk(draft, draft, sync_one, status);
}

bool store_publish(const char *folder, const char *draft, const char *id, Status *status) {
    Arena arena = {0};
    const char *path = store_finding_path(folder, id, &arena);
    const char *former = store_finding_path(folder, phrase("%s%s", former_prefix, id).text, &arena);
    bool done;
    if (!path_exists(path))
        done = move(draft, path, status);
    else if (renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        done = folder_remove(draft, status);
    else
        done = move(path, former, status) && move(draft, path, status) &&
               folder_remove(former, status);
    arena_free(&arena);
    return done;
}

static bool copy_one(const char *path, const char *twin, Status *status) {
    Arena arena = {0};
    Bytes contents;
    bool done = path_is_folder(path) ||
                (file_read(path, &arena, &contents, status) && file_write(twin, contents, status));
    arena_free(&arena);
    return done;
}

bool store_copy(const char *from, const char *folder, const char *id, Status *status) {
    Arena arena = {0};
    const char *draft = store_draft_path(folder, 0, &arena);
    bool done = walk(store_finding_path(from, id, &arena), draft, copy_one, status) &&
                store_publish(folder, draft, id, status);
    arena_free(&arena);
    return done;
}

/* `listed` is its entry in the summary, or NULL. */
static bool read_entry(const char *path, const char *id, const json_t *listed, json_t *entries,
                       Status *status) {
    static const char *const counts[] = {"count", "first_case", "found_after", "also_on"};
    json_t *entry = finding_read(path, status);
    if (!entry)
        return false;
    json_array_append_new(entries, entry);
    json_object_del(entry, "format");
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (json_object_get(listed, counts[i]))
            json_object_set(entry, counts[i], json_object_get(listed, counts[i]));
    return strcmp(field_text(entry, "id"), id) == 0 ||
           FAIL(status, STATUS_INVALID, "%s: holds the finding %s; give the folder that name", path,
                field_text(entry, "id"));
}

json_t *store_read_findings(const char *folder, const json_t *summary, Status *status) {
    Arena arena = {0};
    Strings names;
    json_t *entries = json_array();
    bool done = list_findings(folder, &arena, &names, status);
    LIST_EACH (name, names) {
        const char *path = store_finding_path(folder, *name, &arena);
        if (done && **name != '.' && path_is_folder(path))
            done = read_entry(path, *name,
                              item_with(json_object_get(summary, "findings"), "id", *name), entries,
                              status);
    }
    arena_free(&arena);
    if (done)
        return entries;
    json_decref(entries);
    return NULL;
}
