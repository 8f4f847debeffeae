#include "fuzz/resources.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

const char *resource_path(const char *name, Arena *arena) {
    char program[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    if (slash)
        *slash = '\0';
    return path_join(arena, slash ? program : ".", name);
}

const char *own_python(void) {
    const char *python = getenv("OPSIEVE_PYTHON");
    return python && *python ? python : "python3";
}
