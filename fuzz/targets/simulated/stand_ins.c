#include "fuzz/targets/simulated/stand_ins.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "fuzz/resources.h"

static const char *const libraries[] = {"libcuda.so.1",      "libcudart.so.12", "libcudart.so.13",
                                        "libcublas.so.12",   "libcublas.so.13", "libcublasLt.so.12",
                                        "libcublasLt.so.13", "libcudnn.so.9",   "libcufft.so.11",
                                        "libcufft.so.12",    "libcurand.so.10"};

/* A list of paths has no way to quote a space or a colon, so such a folder gets another name. */
static const char *listable_path(const char *folder, Arena *arena) {
    int descriptor = strpbrk(folder, " :;") ? open(folder, O_PATH | O_CLOEXEC) : -1;
    return descriptor < 0 ? folder : arena_format(arena, "/proc/%d/fd/%d", getpid(), descriptor);
}

static void add_to_variable(const char *name, const char *item, bool goes_first, Arena *arena) {
    const char *former = getenv(name);
    if (former && *former)
        item = arena_format(arena, "%s:%s", goes_first ? item : former, goes_first ? former : item);
    setenv(name, item, 1);
}

/* A library that is loaded already wins over any RPATH, which a search path does not. */
static bool set_environment(const GpuLog *log, const char *folder, Arena *arena, Status *status) {
    const char *listable = listable_path(folder, arena);
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        const char *path = path_join(arena, folder, libraries[i]);
        if (!path_exists(path))
            return FAIL(status, STATUS_MISSING,
                        "%s: is not there, so no GPU can be simulated; `make` builds it", path);
        add_to_variable("LD_PRELOAD", path_join(arena, listable, libraries[i]), false, arena);
    }
    /* ASan's shared runtime would else refuse to come after them. */
    add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", true, arena);
    setenv(GPU_LOG_VARIABLE, log->file.path, 1);
    return true;
}

bool stand_ins_preload(const GpuLog *log, Status *status) {
    Arena arena = {0};
    bool is_set = set_environment(log, resource_path("gpu", &arena), &arena, status);
    arena_free(&arena);
    return is_set;
}

bool stand_ins_load(const GpuLog *log, Status *status) {
    Arena arena = {0};
    const char *folder = resource_path("gpu", &arena);
    bool loaded = set_environment(log, folder, &arena, status);
    for (size_t i = 0; loaded && i < COUNT_OF(libraries); i++)
        loaded = dlopen(path_join(&arena, folder, libraries[i]), RTLD_NOW | RTLD_GLOBAL) ||
                 FAIL(status, STATUS_MISSING, "%s", dlerror());
    arena_free(&arena);
    return loaded;
}
