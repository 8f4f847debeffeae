#include "reports/out_folder.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

bool out_folder_make(const char *folder, Status *status) {
    const char *results =
        "@(" CASE_FILES "|" RUN_FOLDERS "|case_[0-9][0-9][0-9][0-9][0-9]+([0-9])|findings|"
        "summary.json|.engine)";
    Arena arena = {0};
    Strings names = {0};
    bool usable = folder_make(folder, status) && folder_list(folder, &arena, &names, status);
    LIST_EACH (name, names)
        if (usable && name_matches(*name, results))
            usable = FAIL(status, STATUS_IO, "%s: holds results already (%s); name another folder",
                          folder, *name);
    arena_free(&arena);
    return usable;
}

bool out_folder_check_name(const char *folder, const char *name, Status *status) {
    Arena arena = {0};
    const char *path = path_join(&arena, folder, name);
    bool is_free =
        !path_exists(path) ||
        FAIL(status, STATUS_IO, "%s: would be overwritten; move it, or name another folder", path);
    arena_free(&arena);
    return is_free;
}

bool out_folder_check_signed(const char *folder, const char *name, const char *signature,
                             Status *status) {
    Arena arena = {0};
    Bytes text;
    /* A machine that failed may have left a file of ours empty. */
    bool is_ours = file_read(path_join(&arena, folder, name), &arena, &text, status) &&
                   (text.size == 0 || memmem(text.data, text.size, signature, strlen(signature)));
    arena_free(&arena);
    return is_ours || out_folder_check_name(folder, name, status);
}

const char *out_folder_start_draft(const char *folder, Arena *arena, Status *status) {
    const char *draft = g_mkdtemp(path_join(arena, folder, PARTIAL_FILE("XXXXXX")));
    if (!draft)
        status_set(status, STATUS_IO, "%s: %s", folder, strerror(errno));
    return draft;
}

static bool move_name(const char *from, const char *to, const char *name, Arena *arena,
                      Status *status) {
    return out_folder_check_name(to, name, status) &&
           path_move(path_join(arena, from, name), path_join(arena, to, name), status);
}

static bool take_draft(const char *folder, const char *draft, Status *status) {
    Arena arena = {0};
    Strings names = {0};
    size_t moved = 0;
    bool is_listed = folder_list(draft, &arena, &names, status);
    while (moved < names.count && move_name(draft, folder, names.items[moved], &arena, status))
        moved++;
    bool is_whole = is_listed && moved == names.count;
    Status ignored;
    while (!is_whole && moved > 0)
        move_name(folder, draft, names.items[--moved], &arena, &ignored);
    arena_free(&arena);
    return is_whole;
}

bool out_folder_end_draft(const char *folder, const char *draft, bool is_whole, Status *status) {
    bool is_taken = is_whole && take_draft(folder, draft, status);
    Status ignored;
    if (draft)
        folder_remove(draft, &ignored);
    return is_taken;
}
