#include "fuzz/campaign/folder/store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/campaign/folder/notes.h"
#include "fuzz/jobs.h"
#include "reports/out_folder.h"

#define DRAFT_PREFIX ".draft-"
#define FORMER_PREFIX ".former-"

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
        int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (file < 0)
            return FAIL(status, STATUS_IO, "%s: %s", path, strerror(errno));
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
    /* One that holds anything is somebody else's file. */
    struct stat facts;
    if (fstat(lock->file, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size == 0)
        unlink(lock->path);
    close(lock->file);
    lock->path = NULL;
}

const char *store_finding_path(const char *folder, const char *id, Arena *arena) {
    return path_join(arena, folder, finding_dir(id).text);
}

const char *store_draft_path(const char *folder, int writer, Arena *arena) {
    const char *draft = store_finding_path(folder, phrase(DRAFT_PREFIX "%d", writer).text, arena);
    Status ignored;
    folder_remove(draft, &ignored);
    return draft;
}

static bool list_findings(const char *folder, Arena *arena, Strings *names, Status *status) {
    const char *path = path_join(arena, folder, "findings");
    *names = (Strings){0};
    return !path_exists(path) || folder_list(path, arena, names, status);
}

/* Only what bears the very names that opsieve gives is taken to be its own. */
static bool recover_entry(const char *folder, const char *name, Arena *arena, Status *status) {
    const char *path = store_finding_path(folder, name, arena);
    if (name_matches(name, DRAFT_PREFIX "+([0-9])"))
        return folder_remove(path, status);
    if (!name_matches(name, FORMER_PREFIX "+([a-z0-9])-+([a-z0-9-])"))
        return true;
    const char *heir = store_finding_path(folder, name + strlen(FORMER_PREFIX), arena);
    return path_exists(heir) ? notes_carry_over(path, heir, status) : path_move(path, heir, status);
}

static void remove_partial_files(const char *folder, Arena *arena) {
    Status ignored;
    Strings names = {0};
    folder_list(folder, arena, &names, &ignored);
    LIST_EACH (name, names)
        if (name_matches(*name, PARTIAL_FILE("??????")))
            unlink(path_join(arena, folder, *name));
}

bool store_recover(const char *folder, Status *status) {
    Arena arena = {0};
    Strings names;
    bool done = list_findings(folder, &arena, &names, status);
    LIST_EACH (name, names)
        done = done && recover_entry(folder, *name, &arena, status);
    remove_partial_files(folder, &arena);
    arena_free(&arena);
    return done;
}

static bool sync_all(const char *path, Status *status) {
    Arena arena = {0};
    Strings names = {0};
    bool done = !path_is_folder(path) || folder_list(path, &arena, &names, status);
    LIST_EACH (name, names)
        done = done && sync_all(path_join(&arena, path, *name), status);
    arena_free(&arena);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    /* A network file system may tell only now that it is full. Some cannot sync a folder. */
    done = done && ((file >= 0 && (fsync(file) == 0 || errno == EINVAL)) ||
                    FAIL(status, STATUS_IO, "%s: %s", path, strerror(errno)));
    if (file >= 0)
        close(file);
    return done;
}

bool store_finish_draft(const char *draft, Status *status) {
    return notes_seal(draft, status) && sync_all(draft, status);
}

/* The former finding never stands under a draft's name, since recovery removes drafts unread. */
static bool swap_in(const char *draft, const char *path, const char *former, Status *status) {
    if (!path_move(draft, former, status))
        return false;
    return renameat2(AT_FDCWD, former, AT_FDCWD, path, RENAME_EXCHANGE) == 0 ||
           (path_move(former, draft, status) && path_move(path, former, status) &&
            path_move(draft, path, status));
}

bool store_publish(const char *folder, const char *draft, const char *id, Status *status) {
    Arena arena = {0};
    const char *path = store_finding_path(folder, id, &arena);
    const char *former = store_finding_path(folder, phrase(FORMER_PREFIX "%s", id).text, &arena);
    /* A job that died may have left one. */
    bool done = !path_exists(former) || recover_entry(folder, basename(former), &arena, status);
    if (path_exists(path))
        done =
            done && swap_in(draft, path, former, status) && notes_carry_over(former, path, status);
    else
        done = done && path_move(draft, path, status);
    arena_free(&arena);
    return done;
}

static bool copy_folder(const char *from, const char *to, Status *status);

/* A link to a file gives that file, and any other stays a link. A FIFO or the like holds nothing.
 */
static bool copy_entry(const char *from, const char *to, Status *status) {
    if (g_file_test(from, G_FILE_TEST_IS_REGULAR)) {
        Arena arena = {0};
        Bytes contents;
        bool done = file_read(from, &arena, &contents, status) && file_write(to, contents, status);
        arena_free(&arena);
        return done;
    }
    g_autofree char *link = g_file_read_link(from, NULL);
    if (link && !(name_matches(basename(from), RUN_FOLDERS) && path_is_folder(from)))
        return symlink(link, to) == 0 || FAIL(status, STATUS_IO, "%s: %s", to, strerror(errno));
    return !path_is_folder(from) || copy_folder(from, to, status);
}

static bool copy_folder(const char *from, const char *to, Status *status) {
    Arena arena = {0};
    Strings names = {0};
    bool done = folder_make(to, status) && folder_list(from, &arena, &names, status);
    LIST_EACH (name, names)
        done = done &&
               copy_entry(path_join(&arena, from, *name), path_join(&arena, to, *name), status);
    arena_free(&arena);
    return done;
}

bool store_export(const char *folder, const char *id, const char *path, Status *status) {
    if (path_exists(path))
        return true;
    Arena arena = {0};
    const char *home = path_folder(path, &arena);
    const char *draft =
        folder_make(home, status) ? out_folder_start_draft(home, &arena, status) : NULL;
    const char *copy = draft ? path_join(&arena, draft, "case") : NULL;
    bool done = copy && copy_folder(store_finding_path(folder, id, &arena), copy, status) &&
                path_move(copy, path, status);
    Status ignored;
    if (draft)
        folder_remove(draft, &ignored);
    arena_free(&arena);
    return done;
}

bool store_copy(const char *from, const char *former_id, const char *folder, const char *id,
                Status *status) {
    Arena arena = {0};
    const char *draft = store_draft_path(folder, 0, &arena);
    bool done = copy_folder(store_finding_path(from, former_id, &arena), draft, status) &&
                store_publish(folder, draft, id, status);
    arena_free(&arena);
    return done;
}

static bool read_entry(const char *path, const char *id, Arena *arena, FindingEntry *entry,
                       Status *status) {
    return entry_read(path, arena, entry, status) &&
           (strcmp(entry->id, id) == 0 ||
            FAIL(status, STATUS_INVALID, "%s: holds the finding %s; give the folder that name",
                 path, entry->id));
}

bool store_read_findings(const char *folder, const Summary *summary, Arena *arena,
                         FindingEntries *entries, Status *status) {
    Strings names;
    *entries = (FindingEntries){0};
    if (!list_findings(folder, arena, &names, status))
        return false;
    NameMap ids = entries_index(&summary->findings, arena);
    LIST_EACH (name, names) {
        const char *path = store_finding_path(folder, *name, arena);
        if (name_is_clutter(*name) || !path_is_folder(path))
            continue;
        const FindingEntry *listed = entries_find(&summary->findings, &ids, *name);
        FindingEntry entry;
        /* An unlisted folder that does not hold the finding of its name is a person's own. */
        if (!read_entry(path, *name, arena, &entry, status)) {
            if (listed)
                return false;
            continue;
        }
        if (listed) {
            entry.count = listed->count;
            entry.first_case = listed->first_case;
            entry.found_after = listed->found_after;
            entry.also_on = listed->also_on;
        }
        LIST_PUSH(arena, *entries, entry);
    }
    return true;
}
