/* From the files that a user names to the tensors of each run. */
#include <string.h>

#include "graph/feed/feed.h"

static bool is_named_among(const char *name, const Model *model, const ValueIds *ids) {
    LIST_EACH (id, *ids)
        if (strcmp(model_value(model, *id)->name, name) == 0)
            return true;
    return false;
}

static bool holds_name(const NamedTensors *tensors, const char *name) {
    LIST_EACH (tensor, *tensors)
        if (strcmp(tensor->name, name) == 0)
            return true;
    return false;
}

static const char *file_stem(const char *path, Arena *arena) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return arena_format(
        arena, "%.*s",
        (int)(strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name)), name);
}

/* numpy.savez calls what it is given without a keyword arr_0, arr_1 and so on. */
static void name_tensor(NamedTensor *tensor, const NamedTensors *earlier, const Model *model,
                        const ValueIds *ids, Arena *arena) {
    if (is_named_among(tensor->name, model, ids) ||
        (*tensor->name && strncmp(tensor->name, "arr_", strlen("arr_")) != 0))
        return;
    const char *stem = file_stem(tensor->file, arena);
    if (!*tensor->name && is_named_among(stem, model, ids)) {
        tensor->name = stem;
        return;
    }
    LIST_EACH (id, *ids) {
        tensor->name = model_value(model, *id)->name;
        if (!holds_name(earlier, tensor->name))
            return;
    }
}

/* NAME=FILE, unless a file has that very name. */
static bool read_one(const char *word, Arena *arena, Recordings *recordings, Status *status) {
    const char *equals = strchr(word, '=');
    while (equals && !path_exists(equals + 1) && strchr(equals + 1, '='))
        equals = strchr(equals + 1, '=');
    bool is_named = equals && !path_exists(word);
    if (!arrays_read(is_named ? equals + 1 : word, arena, recordings, status))
        return false;
    NamedTensors *tensors = recordings->items[0].runs.items;
    if (is_named && tensors->count != 1)
        return FAIL(status, STATUS_INVALID, "%s: holds %zu arrays, and one name is given",
                    equals + 1, tensors->count);
    if (is_named)
        tensors->items[0].name = arena_format(arena, "%.*s", (int)(equals - word), word);
    return true;
}

/* A run joins the one before if it has none of the same names. */
static void add_run(Recording *recording, NamedTensors tensors, bool may_join, const Model *model,
                    const ValueIds *ids, Arena *arena) {
    NamedTensors *last = may_join && recording->runs.count > 0
                             ? &recording->runs.items[recording->runs.count - 1]
                             : NULL;
    NamedTensors joined = last && last->count < ids->count ? *last : (NamedTensors){0};
    size_t before = joined.count;
    bool repeats = false;
    LIST_DETACH(arena, joined);
    LIST_EACH (tensor, tensors) {
        name_tensor(tensor, &joined, model, ids, arena);
        repeats |= holds_name(&joined, tensor->name);
        LIST_PUSH(arena, joined, *tensor);
    }
    if (before > 0 && !repeats)
        *last = joined;
    else
        LIST_PUSH(arena, recording->runs, tensors);
}

bool feed_read_files(const Strings *files, const Model *model, const ValueIds *ids, Arena *arena,
                     Recordings *recordings, Status *status) {
    Recording plain = {0};
    *recordings = (Recordings){0};
    LIST_EACH (word, *files) {
        Recordings own;
        if (!read_one(*word, arena, &own, status))
            return false;
        LIST_EACH (recording, own) {
            if (recording->runner)
                LIST_PUSH(arena, *recordings, *recording);
            for (size_t run = 0; !recording->runner && run < recording->runs.count; run++)
                add_run(&plain, recording->runs.items[run], recording->runs.count == 1, model, ids,
                        arena);
        }
    }
    if (plain.runs.count > 0)
        LIST_PUSH(arena, *recordings, plain);
    return true;
}
