#include "graph/formats/case_json.h"

#include <math.h>
#include <string.h>

#include "graph/check/case_check.h"
#include "graph/profile.h"

static bool read_integer(const json_t *number, int64_t *result) {
    double real = json_number_value(number);
    if (json_is_integer(number))
        *result = json_integer_value(number);
    else if (json_is_real(number) && real == floor(real) && fabs(real) < 0x1p53)
        *result = (int64_t)real;
    else
        return false;
    return true;
}

static bool read_extents(const json_t *array, Tensor *tensor, Status *status) {
    tensor->data = NULL;
    if (json_array_size(array) != (size_t)tensor->shape.rank)
        return FAIL(status, STATUS_INVALID, "has %zu extents, and the input has rank %d",
                    json_array_size(array), tensor->shape.rank);
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        if (!read_integer(json_array_get(array, (size_t)axis), &tensor->shape.dims[axis]))
            return FAIL(status, STATUS_INVALID, "must hold whole numbers");
    return shape_check(&tensor->shape, status);
}

static bool read_values(const json_t *array, Tensor *tensor, Arena *arena, Status *status) {
    if (json_array_size(array) != (size_t)tensor_count(tensor))
        return FAIL(status, STATUS_INVALID, "has %zu values, and the input is %s",
                    json_array_size(array), tensor_type_text(tensor).text);
    *tensor = tensor_new(arena, tensor->dtype, &tensor->shape);
    for (int64_t i = 0; i < tensor_count(tensor); i++) {
        const json_t *number = json_array_get(array, (size_t)i);
        int64_t integer;
        if (dtype_is_float(tensor->dtype) && json_is_number(number))
            tensor_set_real(tensor, i, json_number_value(number));
        else if (read_integer(number, &integer) && dtype_wrap(tensor->dtype, integer) == integer)
            tensor_set_integer(tensor, i, integer);
        else
            return FAIL(status, STATUS_INVALID, "must hold numbers of the type %s",
                        dtype_name(tensor->dtype));
    }
    return true;
}

static bool read_range(const json_t *entry, Case *subject, size_t input, Arena *arena,
                       Status *status) {
    const json_t *values = json_object_get(entry, "values");
    if (values && !json_is_boolean(values))
        return FAIL(status, STATUS_INVALID, "\"values\" must be true or false");
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++) {
        const json_t *array = json_object_get(entry, profile_lane_names[lane]);
        if (!json_is_array(array))
            return FAIL(status, STATUS_INVALID, "needs a list \"%s\"", profile_lane_names[lane]);
        Tensor *tensor = case_input(subject, lane, input);
        *tensor = *case_input(subject, FIRST_RUN_LANE, input);
        const Value *value = model_value(&subject->model, subject->model.graph.inputs.items[input]);
        bool read = json_is_true(values) ? read_values(array, tensor, arena, status)
                                         : read_extents(array, tensor, status);
        if (!read || !tensor_fits_declaration(tensor, value, status))
            return FAIL_IN(status, "\"%s\"", profile_lane_names[lane]);
    }
    return true;
}

static bool read_root(json_t *root, Case *subject, Arena *arena, Status *status) {
    const json_t *format = json_object_get(root, "format");
    json_t *profile = json_object_get(root, "profile");
    if (!json_is_object(root))
        return FAIL(status, STATUS_INVALID, "must hold an object");
    if (format && json_number_value(format) != CASE_FORMAT)
        return FAIL(status, STATUS_INVALID,
                    "\"format\" is not %d, the only format that this version reads", CASE_FORMAT);
    if (!profile || json_is_null(profile))
        return true;
    if (!json_is_object(profile))
        return FAIL(status, STATUS_INVALID, "\"profile\" must be an object");
    const ValueIds *inputs = &subject->model.graph.inputs;
    for (void *at = json_object_iter(profile); at; at = json_object_iter_next(profile, at)) {
        const char *name = json_object_iter_key(at);
        size_t input = 0;
        while (input < inputs->count &&
               strcmp(model_value(&subject->model, inputs->items[input])->name, name) != 0)
            input++;
        if (input == inputs->count)
            return FAIL(status, STATUS_INVALID,
                        "the profile names \"%s\", which is not an input of the model", name);
        if (!read_range(json_object_iter_value(at), subject, input, arena, status))
            return FAIL_IN(status, "the profile of %s", name);
        subject->states_profile = true;
    }
    return profile_check(subject, status);
}

bool case_json_read(Bytes text, Case *subject, Arena *arena, Status *status) {
    json_t *root = json_parse(text, status);
    bool read = root && read_root(root, subject, arena, status);
    json_decref(root);
    return read;
}

static json_t *point_json(const Tensor *tensor) {
    json_t *array = json_array();
    for (int axis = 0; !tensor->data && axis < tensor->shape.rank; axis++)
        json_array_append_new(array, json_integer(tensor->shape.dims[axis]));
    for (int64_t i = 0; tensor->data && i < tensor_count(tensor); i++)
        json_array_append_new(array, dtype_is_float(tensor->dtype)
                                         ? json_real(tensor_real(tensor, i))
                                         : json_integer(tensor_integer(tensor, i)));
    return array;
}

json_t *case_profile_json(const Case *subject) {
    json_t *profile = json_object();
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++) {
        if (!profile_is_informative(subject, i))
            continue;
        json_t *entry = json_object();
        if (case_input(subject, LANE_MIN, i)->data)
            json_object_set_new(entry, "values", json_true());
        for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++)
            json_object_set_new(entry, profile_lane_names[lane],
                                point_json(case_input(subject, lane, i)));
        json_object_set_new(
            profile, model_value(&subject->model, subject->model.graph.inputs.items[i])->name,
            entry);
    }
    return profile;
}
