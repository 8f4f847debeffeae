/* From the files that a user names to the tensors of each run. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "graph/feed/feed.h"

enum { NO_NUMBER = -1 };

typedef struct {
    const InputOptions *options;
    const Model *model;
    const ValueIds *ids;
    Arena *arena;
} Namer;

static const char *name_at(const Namer *namer, size_t position) {
    return model_value(namer->model, namer->ids->items[position])->name;
}

/* The model's own spelling of a name, or NULL. */
static const char *own_name(const Namer *namer, const char *name) {
    const char *found = NULL;
    for (size_t i = 0; i < namer->ids->count; i++)
        if (strcmp(name_at(namer, i), name) == 0 ||
            (!found && strcasecmp(name_at(namer, i), name) == 0))
            found = name_at(namer, i);
    return found;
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

/* The K of input_K or output_K, or of the arr_K that numpy.savez calls an array with no keyword. */
static long number_of(const Namer *namer, const NamedTensor *tensor) {
    const char *label = *tensor->name ? tensor->name : file_stem(tensor->file, namer->arena);
    const char *pattern = *tensor->name ? "arr_+([0-9])" : "@([Ii]nput|[Oo]utput)?([_-])+([0-9])";
    return name_matches(label, pattern) && !own_name(namer, label)
               ? strtol(label + strcspn(label, "0123456789"), NULL, 10)
               : NO_NUMBER;
}

static bool is_unnamed(const Namer *namer, const NamedTensor *tensor) {
    return !*tensor->name || number_of(namer, tensor) != NO_NUMBER;
}

/* An initializer may be given too, and its name is its own. */
static void match_name(const Namer *namer, NamedTensor *tensor) {
    const Graph *graph = &namer->model->graph;
    const char *own =
        own_name(namer, *tensor->name ? tensor->name : file_stem(tensor->file, namer->arena));
    if (own && model_find_named(namer->model, &graph->initializers, tensor->name) == NO_VALUE)
        tensor->name = own;
}

static bool repeats(const Namer *namer, const NamedTensors *run, const NamedTensor *tensor) {
    long number = number_of(namer, tensor);
    LIST_EACH (earlier, *run)
        if (number != NO_NUMBER && number_of(namer, earlier) == number)
            return true;
    return !is_unnamed(namer, tensor) && holds_name(run, tensor->name);
}

/* The unnamed tensor with the least number, or else the first; or NULL. */
static NamedTensor *next_unnamed(const Namer *namer, const NamedTensors *run) {
    NamedTensor *next = NULL;
    LIST_EACH (tensor, *run)
        if (is_unnamed(namer, tensor) && (!next || (unsigned long)number_of(namer, tensor) <
                                                       (unsigned long)number_of(namer, next)))
            next = tensor;
    return next;
}

/* Numbers count only if all are positions, since some people start from 1. */
static bool name_the_rest(const Namer *namer, const NamedTensors *run, Status *status) {
    bool are_positions = true;
    LIST_EACH (tensor, *run)
        are_positions &= number_of(namer, tensor) < (long)namer->ids->count;
    LIST_EACH (tensor, *run) {
        long number = are_positions ? number_of(namer, tensor) : NO_NUMBER;
        if (number != NO_NUMBER && !holds_name(run, name_at(namer, (size_t)number)))
            tensor->name = name_at(namer, (size_t)number);
    }
    size_t position = 0;
    for (NamedTensor *tensor; (tensor = next_unnamed(namer, run));) {
        while (position < namer->ids->count && holds_name(run, name_at(namer, position)))
            position++;
        if (position == namer->ids->count)
            return FAIL(status, STATUS_INVALID,
                        "%s: holds more arrays than the model takes, which is %zu", tensor->file,
                        namer->ids->count);
        tensor->name = name_at(namer, position);
        if (namer->options->on_guess)
            namer->options->on_guess(namer->options->context, tensor);
    }
    return true;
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

/* Tensors join the run before them if it has room, and none of the same names. */
static void add_run(const Namer *namer, Recording *recording, NamedTensors tensors, bool may_join) {
    NamedTensors *last = may_join && recording->runs.count > 0
                             ? &recording->runs.items[recording->runs.count - 1]
                             : NULL;
    bool joins = last && last->count < namer->ids->count;
    LIST_EACH (tensor, tensors) {
        match_name(namer, tensor);
        joins = joins && !repeats(namer, last, tensor);
    }
    if (!joins)
        LIST_PUSH(namer->arena, recording->runs, tensors);
    for (size_t i = 0; joins && i < tensors.count; i++)
        LIST_PUSH(namer->arena, *last, tensors.items[i]);
}

bool feed_read_files(const InputOptions *options, const Model *model, const ValueIds *ids,
                     Arena *arena, Recordings *recordings, Status *status) {
    Namer namer = {options, model, ids, arena};
    Recording plain = {0};
    *recordings = (Recordings){0};
    LIST_EACH (word, options->files) {
        Recordings own;
        if (!read_one(*word, arena, &own, status))
            return false;
        LIST_EACH (recording, own) {
            if (recording->runner)
                LIST_PUSH(arena, *recordings, *recording);
            for (size_t run = 0; !recording->runner && run < recording->runs.count; run++)
                add_run(&namer, &plain, recording->runs.items[run], recording->runs.count == 1);
        }
    }
    LIST_EACH (run, plain.runs)
        if (!name_the_rest(&namer, run, status))
            return false;
    if (plain.runs.count > 0)
        LIST_PUSH(arena, *recordings, plain);
    return true;
}
