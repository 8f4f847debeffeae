#include "fuzz/campaign/folder/notes.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "reports/out_folder.h"

static const char seal_name[] = ".checksums";

typedef struct {
    Arena arena;
    const char *former;
    const char *heir;
    bool is_finding; /* else a person made the former folder, and all in it is theirs */
    Status *status;
} Handover;

/* Of a link itself, and not of what it leads to. */
static bool has_type(const char *path, mode_t type) {
    struct stat facts;
    return lstat(path, &facts) == 0 && (facts.st_mode & S_IFMT) == type;
}

/* A regular file's line, as sha256sum writes it; NULL for anything else. */
static const char *checksum_line(const char *folder, const char *name, Arena *arena) {
    Arena scratch = {0};
    Status ignored;
    Bytes contents;
    const char *path = path_join(&scratch, folder, name);
    g_autofree char *sum =
        has_type(path, S_IFREG) && file_read(path, &scratch, &contents, &ignored)
            ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, contents.data, contents.size)
            : NULL;
    arena_free(&scratch);
    return sum ? arena_format(arena, "%s  %s\n", sum, name) : NULL;
}

bool notes_seal(const char *folder, Status *status) {
    Arena arena = {0};
    Strings names = {0};
    bool is_listed = folder_list(folder, &arena, &names, status);
    const char *seal = "";
    LIST_EACH (name, names) {
        const char *line =
            name_matches(*name, CASE_FILES) ? NULL : checksum_line(folder, *name, &arena);
        seal = arena_format(&arena, "%s%s", seal, line ? line : "");
    }
    bool written = is_listed && file_write(path_join(&arena, folder, seal_name),
                                           (Bytes){(uint8_t *)seal, strlen(seal)}, status);
    arena_free(&arena);
    return written;
}

static bool is_sealed(const char *folder, const char *name, Arena *arena) {
    Status ignored;
    Bytes seal;
    const char *line = checksum_line(folder, name, arena);
    return line && file_read(path_join(arena, folder, seal_name), arena, &seal, &ignored) &&
           memmem(seal.data, seal.size, line, strlen(line));
}

static bool are_alike(const char *first, const char *second) {
    if (has_type(first, S_IFLNK) || has_type(second, S_IFLNK)) {
        g_autofree char *one = g_file_read_link(first, NULL);
        g_autofree char *other = g_file_read_link(second, NULL);
        if (g_strcmp0(one, other) == 0)
            return true;
    }
    Arena arena = {0};
    Status ignored;
    Bytes one;
    Bytes other;
    bool alike = file_read(first, &arena, &one, &ignored) &&
                 file_read(second, &arena, &other, &ignored) && one.size == other.size &&
                 memcmp(one.data, other.data, one.size) == 0;
    arena_free(&arena);
    return alike;
}

/* A folder goes only if it is empty. */
static bool discard(const char *path, Status *status) {
    return remove(path) == 0 || FAIL(status, STATUS_IO, "%s: %s", path, strerror(errno));
}

/* Moves a note to the first of PLACE.1, PLACE.2 and so on that is free or holds the same. */
static bool keep_numbered(Handover *handover, const char *note, const char *place) {
    for (int number = 1;; number++) {
        const char *path = arena_format(&handover->arena, "%s.%d", place, number);
        if (!path_exists(path))
            return path_move(note, path, handover->status);
        if (are_alike(note, path))
            return discard(note, handover->status);
    }
}

static bool keep(Handover *handover, const char *note, const char *folder, const char *name) {
    Arena *arena = &handover->arena;
    const char *place = path_join(arena, folder, name);
    /* Under these names it would be read as a part of the case. */
    if (name_matches(name, "@(" CASE_FILES "|" RUN_FOLDERS ")") && folder == handover->heir)
        return keep_numbered(handover, note, place);
    if (!path_exists(place))
        return path_move(note, place, handover->status);
    if (are_alike(note, place))
        return discard(note, handover->status);
    if (is_sealed(folder, name, arena))
        return keep_numbered(handover, note, place);
    /* A merge has copied a note of that name. The one that was edited here keeps it. */
    if (!has_type(note, S_IFDIR) || !has_type(place, S_IFDIR))
        return keep_numbered(handover, place, place) && path_move(note, place, handover->status);
    Strings names = {0};
    bool done = folder_list(note, arena, &names, handover->status);
    LIST_EACH (inner, names)
        done = done && keep(handover, path_join(arena, note, *inner), place, *inner);
    return done && discard(note, handover->status);
}

/* The notes of a run that the new case does not have go beside the case. */
static bool retire_run(Handover *handover, const char *name) {
    Arena *arena = &handover->arena;
    const char *run = path_join(arena, handover->former, name);
    const char *new_run = path_join(arena, handover->heir, name);
    Strings names = {0};
    bool done = folder_list(run, arena, &names, handover->status);
    LIST_EACH (inner, names) {
        const char *path = path_join(arena, run, *inner);
        done = done && (name_matches(*inner, RUN_FILES) && !has_type(path, S_IFDIR)
                            ? discard(path, handover->status)
                            : keep(handover, path,
                                   path_is_folder(new_run) ? new_run : handover->heir, *inner));
    }
    return done && discard(run, handover->status);
}

static bool retire(Handover *handover, const char *name) {
    const char *path = path_join(&handover->arena, handover->former, name);
    bool is_folder = has_type(path, S_IFDIR);
    if (handover->is_finding && is_folder && name_matches(name, RUN_FOLDERS))
        return retire_run(handover, name);
    if (handover->is_finding && is_folder && name_matches(name, EARLIER_FOLDERS))
        return folder_remove(path, handover->status);
    bool is_ours = (handover->is_finding && name_matches(name, CASE_FILES)) ||
                   name_matches(name, PARTIAL_FILE("*")) || strcmp(name, seal_name) == 0 ||
                   is_sealed(handover->former, name, &handover->arena);
    return is_ours && !is_folder ? discard(path, handover->status)
                                 : keep(handover, path, handover->heir, name);
}

/* The two files that say what is ours go last. */
static bool retire_folder(Handover *handover) {
    Strings names = {0};
    Strings last = {0};
    bool done = folder_list(handover->former, &handover->arena, &names, handover->status);
    LIST_EACH (name, names) {
        if (strcmp(*name, seal_name) == 0 || strcmp(*name, "finding.json") == 0)
            LIST_PUSH(&handover->arena, last, *name);
        else
            done = done && retire(handover, *name);
    }
    LIST_EACH (name, last)
        done = done && retire(handover, *name);
    return done && discard(handover->former, handover->status);
}

bool notes_carry_over(const char *former, const char *heir, Status *status) {
    Handover handover = {.former = former, .heir = heir, .status = status};
    handover.is_finding = path_exists(path_join(&handover.arena, former, "finding.json"));
    const char *note = former;
    bool done = has_type(former, S_IFDIR) ? retire_folder(&handover)
                                          : keep(&handover, note, heir, basename(heir));
    arena_free(&handover.arena);
    return done;
}
