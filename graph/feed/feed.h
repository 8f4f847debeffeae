/* Runs and a profile for a bare model: from the user's files, shapes and ranges, or made up. */
#pragma once
#include "graph/case.h"
#include "graph/formats/arrays/arrays.h"

/* "X:[4,1,19,31]". The numbers of a shape input are its values. */
typedef struct {
    const char *name; /* "" stands for a model's only input, or in a range for all */
    LIST(double) numbers;
} NamedNumbers;

typedef LIST(NamedNumbers) NumberLists;

typedef struct {
    Strings files;      /* each FILE or NAME=FILE */
    NumberLists shapes; /* a name that comes again is for the next run */
    NumberLists profile[FIRST_RUN_LANE];
    NumberLists ranges;
    uint64_t seed;
    /* Optional. Told of each tensor that only its place among the files has named. */
    void (*on_guess)(void *context, const NamedTensor *tensor);
    void *context;
} InputOptions;

/* Whether any of the options but the seed is given. */
bool input_options_given(const InputOptions *options);

/* Gives a case, whose model is read, its lanes. The caller checks it. */
bool feed_case(const InputOptions *options, Arena *arena, Case *subject, Status *status);

/* lists.c: reads lists as Polygraphy and trtexec take them, and adds them. */
bool number_lists_parse(const char *text, Arena *arena, NumberLists *lists, Status *status);

/* lists.c: fails unless each range has two ends in order, and names no input but the model's. The
 * model may be NULL. */
bool ranges_check(const NumberLists *ranges, const Model *model, Status *status);

/* lists.c: the range of an input, or NULL. One with its name holds over one with none. */
const NamedNumbers *range_for(const NumberLists *ranges, const char *name);

/* files.c: reads the files, joining those of one run each. A tensor goes to the value among `ids`
 * that it or its file is named after, or else that its number gives, or else to the next left. */
bool feed_read_files(const InputOptions *options, const Model *model, const ValueIds *ids,
                     Arena *arena, Recordings *recordings, Status *status);

/* values.c: fills the inputs of a run that have no data, keeping indices within their range. */
bool feed_make_values(const InputOptions *options, const Model *model, size_t run,
                      TensorList *inputs, Arena *arena, Status *status);

/* values.c: a tensor of evenly spread values from `low` to `high`. */
Tensor tensor_random(Arena *arena, DType dtype, const Shape *shape, double low, double high,
                     uint64_t seed);
