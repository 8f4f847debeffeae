#include "graph/feed/feed.h"

#include <math.h>
#include <string.h>

#include "graph/check/case_check.h"
#include "graph/profile.h"

typedef struct {
    const InputOptions *options;
    Model *model;
    const bool *shape_values;
    Arena *arena;
    Status *status;
} Feeder;

static const char *const lane_flags[FIRST_RUN_LANE] = {"--min-shapes", "--opt-shapes",
                                                       "--max-shapes"};

static bool has_profile(const InputOptions *options) {
    return options->profile[LANE_MIN].count + options->profile[LANE_OPT].count +
               options->profile[LANE_MAX].count >
           0;
}

bool input_options_given(const InputOptions *options) {
    return options->files.count + options->shapes.count + options->ranges.count > 0 ||
           has_profile(options);
}

static const Value *input_value(const Feeder *feeder, size_t input) {
    return model_value(feeder->model, feeder->model->graph.inputs.items[input]);
}

/* Its declared shape is fixed, and its values steer the shapes of others. */
static bool is_shape_input(const Feeder *feeder, size_t input) {
    const Declaration *declared = input_value(feeder, input)->declared;
    return feeder->shape_values[feeder->model->graph.inputs.items[input]] && declared->has_shape &&
           (declared->shape.rank == 0 ||
            (declared->shape.rank == 1 && declared->shape.dims[0] != DYNAMIC_EXTENT));
}

static bool apply_numbers(const Feeder *feeder, const NamedNumbers *list, size_t input,
                          Tensor *tensor) {
    const Value *value = input_value(feeder, input);
    size_t count = list->numbers.count;
    bool are_values = is_shape_input(feeder, input);
    if (are_values && (int64_t)count != shape_count(&value->declared->shape))
        return FAIL(feeder->status, STATUS_INVALID,
                    "%s is a shape input, so its numbers are its values, and it is %s", value->name,
                    shape_text(&value->declared->shape).text);
    if (!are_values && count > MAX_RANK)
        return FAIL(feeder->status, STATUS_INVALID, "the rank of %s is past the limit of %d",
                    value->name, MAX_RANK);
    *tensor = are_values ? tensor_new(feeder->arena, value->dtype, &value->declared->shape)
                         : (Tensor){value->dtype, {(int)count}};
    for (size_t i = 0; i < count; i++) {
        double number = list->numbers.items[i];
        if (!(are_values && dtype_is_float(value->dtype)) &&
            (number != floor(number) || fabs(number) > 0x1p62))
            return FAIL(feeder->status, STATUS_INVALID,
                        "%g, for %s, is not a whole number in range", number, value->name);
        if (are_values)
            tensor_set_real(tensor, (int64_t)i, number);
        else
            tensor->shape.dims[i] = (int64_t)number;
    }
    return (shape_check(&tensor->shape, feeder->status) &&
            tensor_fits_declaration(tensor, value, feeder->status)) ||
           FAIL_IN(feeder->status, "%s", value->name);
}

/* In these lanes, an input that nothing is said of has no type yet. */
static TensorList empty_lane(const Feeder *feeder) {
    size_t count = feeder->model->graph.inputs.count;
    return (TensorList){ARENA_NEW(feeder->arena, Tensor, count), count, count};
}

typedef LIST(TensorList) Lanes;

static bool lanes_from_numbers(const Feeder *feeder, const NumberLists *lists, const char *flag,
                               Lanes *lanes) {
    LIST_EACH (list, *lists) {
        size_t input;
        if (!model_find_input(feeder->model, list->name, &input, feeder->status))
            return FAIL_IN(feeder->status, "%s", flag);
        size_t lane = 0;
        while (lane < lanes->count && lanes->items[lane].items[input].dtype != DTYPE_NONE)
            lane++;
        if (lane == lanes->count)
            LIST_PUSH(feeder->arena, *lanes, empty_lane(feeder));
        if (!apply_numbers(feeder, list, input, &lanes->items[lane].items[input]))
            return FAIL_IN(feeder->status, "%s", flag);
    }
    return true;
}

static Value *initializer_named(const Model *model, const char *name) {
    LIST_EACH (id, model->graph.initializers)
        if (strcmp(model_value(model, *id)->name, name) == 0)
            return model_value(model, *id);
    return NULL;
}

/* An initializer that is listed as an input is its default. It stays a constant, for all runs. */
static bool replace_initializer(const Feeder *feeder, Value *value, const Tensor *given,
                                bool is_first_run) {
    if (given->dtype != value->dtype || !shape_equal(&given->shape, &value->initializer->shape))
        return FAIL(feeder->status, STATUS_INVALID, "%s is %s, and the initializer is %s",
                    value->name, tensor_type_text(given).text,
                    tensor_type_text(value->initializer).text);
    feeder->model->file = NULL;
    if (is_first_run)
        value->initializer = arena_copy(feeder->arena, given, sizeof *given);
    return tensor_identical(given, value->initializer) ||
           FAIL(feeder->status, STATUS_UNSUPPORTED, "the initializer %s changes between runs",
                value->name);
}

static bool apply_file(const Feeder *feeder, const NamedTensor *named, bool is_first_run,
                       TensorList *lane) {
    size_t input;
    Value *constant = initializer_named(feeder->model, named->name);
    if (constant)
        return replace_initializer(feeder, constant, &named->tensor, is_first_run);
    if (!model_find_input(feeder->model, named->name, &input, feeder->status) ||
        !tensor_fits_declaration(&named->tensor, input_value(feeder, input), feeder->status))
        return false;
    Tensor *tensor = &lane->items[input];
    if (tensor->dtype != DTYPE_NONE && !tensor->data &&
        !shape_equal(&tensor->shape, &named->tensor.shape))
        return FAIL(feeder->status, STATUS_INVALID, "%s is %s, and --shapes says %s", named->name,
                    shape_text(&named->tensor.shape).text, shape_text(&tensor->shape).text);
    *tensor = named->tensor;
    return true;
}

static bool apply_files(const Feeder *feeder, Lanes *runs) {
    Recordings recordings;
    if (!feed_read_files(feeder->options, feeder->model, &feeder->model->graph.inputs,
                         feeder->arena, &recordings, feeder->status))
        return false;
    LIST_EACH (recording, recordings) {
        if (recording->runner)
            return FAIL(
                feeder->status, STATUS_INVALID,
                "--inputs: these are Polygraphy's results; its --save-inputs writes the inputs");
        for (size_t run = 0; run < recording->runs.count; run++) {
            if (run == runs->count)
                LIST_PUSH(feeder->arena, *runs, empty_lane(feeder));
            LIST_EACH (named, recording->runs.items[run])
                if (!apply_file(feeder, named, run == 0, &runs->items[run]))
                    return FAIL_IN(feeder->status, "%s", named->file);
        }
    }
    return true;
}

/* The extent that some input of the lane gives a symbol, or DYNAMIC_EXTENT. */
static int64_t extent_of_symbol(const Feeder *feeder, const TensorList *lane, const char *symbol) {
    for (size_t input = 0; symbol && input < lane->count; input++) {
        const Declaration *declared = input_value(feeder, input)->declared;
        for (int axis = 0; lane->items[input].dtype != DTYPE_NONE && declared->has_shape &&
                           !declared->container && axis < declared->shape.rank;
             axis++)
            if (declared->symbols[axis] && strcmp(declared->symbols[axis], symbol) == 0)
                return lane->items[input].shape.dims[axis];
    }
    return DYNAMIC_EXTENT;
}

/* An open extent follows its symbol, or else `like`, which may be NULL, or else the guess. */
static bool complete_lane(const Feeder *feeder, TensorList *lane, const TensorList *like,
                          const int64_t guess[2]) {
    for (size_t input = 0; input < lane->count; input++) {
        const Value *value = input_value(feeder, input);
        const Tensor *model = like && !value->container && like->items[input].dtype != DTYPE_NONE
                                  ? &like->items[input]
                                  : NULL;
        if (lane->items[input].dtype != DTYPE_NONE)
            continue;
        if (!model && value->dtype != DTYPE_OPAQUE &&
            (!value->declared->has_shape || is_shape_input(feeder, input)))
            return FAIL(feeder->status, STATUS_INVALID,
                        "the input %s %s; give it with --shapes or --inputs", value->name,
                        value->declared->has_shape ? "holds a shape" : "has no declared rank");
        Tensor tensor = {value->dtype, model ? model->shape : value->declared->shape,
                         model && is_shape_input(feeder, input) ? model->data : NULL};
        for (int axis = 0; value->declared->has_shape && axis < tensor.shape.rank; axis++) {
            int64_t tied = extent_of_symbol(feeder, lane, value->declared->symbols[axis]);
            if (tied != DYNAMIC_EXTENT)
                tensor.shape.dims[axis] = tied;
            else if (tensor.shape.dims[axis] == DYNAMIC_EXTENT)
                tensor.shape.dims[axis] = guess[axis > 0];
        }
        if (!shape_check(&tensor.shape, feeder->status))
            return FAIL_IN(feeder->status, "%s", value->name);
        lane->items[input] = tensor;
    }
    return true;
}

static TensorList lane_copy(const Feeder *feeder, TensorList lane) {
    LIST_DETACH(feeder->arena, lane);
    return lane;
}

/* Takes the first guess at the batch and the other extents that the model's shapes allow. */
static bool complete_run(const Feeder *feeder, TensorList *run, const TensorList *like) {
    static const int64_t guesses[][2] = {{2, 8}, {2, 32}, {1, 32}, {1, 224}, {1, 1}};
    TensorList given = *run;
    for (size_t i = 0; i <= COUNT_OF(guesses); i++) {
        *run = lane_copy(feeder, given);
        if (!complete_lane(feeder, run, like, guesses[i % COUNT_OF(guesses)]))
            return false;
        Status ignored;
        Inference inference = inference_start(feeder->model, run, feeder->arena, &ignored);
        if (feeder->model->has_foreign_ops || infer_graph(&inference, &feeder->model->graph))
            break;
    }
    return true;
}

/* What the user leaves out of a lane of the profile spans the runs. */
static bool state_profile(const Feeder *feeder, const Lanes profile[FIRST_RUN_LANE],
                          Case *subject) {
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++) {
        if (profile[lane].count == 0)
            continue;
        TensorList *spanned = &subject->lanes.items[lane];
        TensorList stated = profile[lane].items[0];
        if (!complete_lane(feeder, &stated, spanned, (int64_t[]){1, 1}))
            return false;
        for (size_t input = 0; input < stated.count; input++)
            if (!stated.items[input].data == !spanned->items[input].data)
                spanned->items[input] = stated.items[input];
        subject->states_profile = true;
    }
    return true;
}

bool feed_case(const InputOptions *options, Arena *arena, Case *subject, Status *status) {
    Model *model = &subject->model;
    Feeder feeder = {options, model, model_shape_values(model, arena), arena, status};
    Lanes runs = {0};
    Lanes profile[FIRST_RUN_LANE] = {0};
    if (!ranges_check(&options->ranges, model, status) ||
        !lanes_from_numbers(&feeder, &options->shapes, "--shapes", &runs) ||
        !apply_files(&feeder, &runs))
        return false;
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++) {
        if (!lanes_from_numbers(&feeder, &options->profile[lane], lane_flags[lane], &profile[lane]))
            return false;
        if (profile[lane].count > 1)
            return FAIL(status, STATUS_INVALID, "%s: names an input twice", lane_flags[lane]);
    }
    /* With only a profile, each of its points is run, opt first. */
    static const size_t order[] = {LANE_OPT, LANE_MIN, LANE_MAX};
    bool runs_profile = runs.count == 0;
    for (size_t i = 0; runs_profile && i < COUNT_OF(order); i++)
        if (profile[order[i]].count > 0)
            LIST_PUSH(arena, runs, lane_copy(&feeder, profile[order[i]].items[0]));
    if (runs.count == 0)
        LIST_PUSH(arena, runs, empty_lane(&feeder));
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++)
        LIST_PUSH(arena, subject->lanes, (TensorList){0});
    for (size_t run = 0; run < runs.count; run++) {
        TensorList *inputs = &runs.items[run];
        const TensorList *like = run > 0 ? &runs.items[0] : profile[LANE_OPT].items;
        if (!complete_run(&feeder, inputs, like))
            return false;
        LIST_EACH (input, *inputs)
            subject->has_made_up_values |= !input->data;
        if (!feed_make_values(options, model, run, inputs, arena, status))
            return false;
        for (size_t input = 0; input < inputs->count; input++)
            if (inputs->items[input].shape.rank != runs.items[0].items[input].shape.rank)
                return FAIL(status, STATUS_UNSUPPORTED,
                            "an input whose rank changes between runs is not implemented");
        LIST_PUSH(arena, subject->lanes, *inputs);
    }
    profile_span_runs(subject, arena);
    return state_profile(&feeder, profile, subject);
}
