#include "fuzz/targets/library.h"

#include <dlfcn.h>
#include <glib.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/resources.h"

static const char *escape_glob(const char *path, Arena *arena) {
    char *escaped = arena_zeroed(arena, 2 * strlen(path) + 1);
    for (char *next = escaped; *path; path++) {
        if (strchr("*?[\\", *path))
            *next++ = '\\';
        *next++ = *path;
    }
    return escaped;
}

const char *library_match(const char *folder, const char *pattern, Arena *arena) {
    if (!folder || !*folder)
        return NULL;
    glob_t matches;
    const char *whole = arena_format(arena, "%s/%s", escape_glob(folder, arena), pattern);
    const char *found =
        glob(whole, 0, NULL, &matches) == 0 ? arena_format(arena, "%s", matches.gl_pathv[0]) : NULL;
    globfree(&matches);
    return found;
}

const char *library_file(void *library) {
    struct link_map *map;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

/* `folder` may be a prefix, a folder of packages, the package, or the library's own folder. */
static const char *find_in(const LibraryName *name, const char *folder, Arena *arena) {
    const char *packaged = path_join(arena, name->package, name->folder);
    const char *const places[] = {
        ".",   name->folder, packaged,        path_join(arena, "lib/python3*/*-packages", packaged),
        "lib", "lib64",      "runtime/lib/*", "bin"};
    const char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(places); i++)
        found = library_match(folder, arena_format(arena, "%s/%s*", places[i], name->stem), arena);
    return found;
}

/* The package is found without being imported. */
static const char *ask_python(const LibraryName *name, const char *python, Arena *arena) {
    char *quoted = g_shell_quote(python);
    const char *command =
        arena_format(arena,
                     "%s -c \"import importlib.util, sys; found = "
                     "importlib.util.find_spec('%s'); print(*(found.submodule_search_locations if "
                     "found else []), sys.prefix, sep='\\n')\" 2>/dev/null </dev/null",
                     quoted, name->package);
    g_free(quoted);
    FILE *answer = popen(command, "re"); /* NOLINT(cert-env33-c): the path is quoted */
    const char *found = NULL;
    char folder[PATH_MAX];
    while (answer && fgets(folder, sizeof folder, answer)) {
        folder[strcspn(folder, "\n")] = '\0';
        found = found ? found : find_in(name, folder, arena);
    }
    if (answer)
        pclose(answer);
    return found;
}

const char *library_path(const char *path, Arena *arena) {
    return !strchr(path, '/') && path_exists(path) ? path_join(arena, ".", path) : path;
}

void *library_open(const LibraryName *name, const char *place, Status *status) {
    Arena arena = {0};
    bool is_named = place && *place;
    const char *path;
    if (is_named) {
        path = path_is_folder(place) ? find_in(name, place, &arena) : library_path(place, &arena);
    } else {
        path = strchr(own_python(), '/') ? ask_python(name, own_python(), &arena) : NULL;
        path = path ? path : find_in(name, getenv("VIRTUAL_ENV"), &arena);
        path = path ? path : ask_python(name, "python3", &arena);
        path = path ? path : find_in(name, getenv("CONDA_PREFIX"), &arena);
    }
    void *library =
        path || !is_named ? dlopen(path ? path : name->stem, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library && path)
        status_set(status, STATUS_MISSING, "%s", dlerror());
    else if (!library)
        status_set(status, STATUS_MISSING, "there is no %s in %s; %s", name->stem,
                   is_named ? place
                            : "python3's packages, the conda environment or the library path",
                   name->advice);
    arena_free(&arena);
    return library;
}
