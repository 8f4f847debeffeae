/* Where the wrong elements lie. */
#include <inttypes.h>
#include <math.h>

#include "props/explain/explain.h"
#include "props/property.h"

/* The smallest box that holds an output's wrong elements. */
typedef struct {
    int64_t count;
    int64_t first[MAX_RANK];
    int64_t last[MAX_RANK];
    int64_t example;
    bool are_all_alike;
} Box;

static Box box_errors(const BallTensor *expected, const Tensor *actual) {
    Box box = {.are_all_alike = true};
    if (!ball_tensor_matches(expected, actual))
        return box;
    Walk walk = {.shape = actual->shape};
    for (int64_t i = 0; i < tensor_count(actual); i++, walk_next(&walk)) {
        if (ball_tensor_holds(expected, actual, i))
            continue;
        for (int axis = 0; axis < actual->shape.rank; axis++) {
            if (box.count == 0 || walk.index[axis] < box.first[axis])
                box.first[axis] = walk.index[axis];
            if (walk.index[axis] > box.last[axis])
                box.last[axis] = walk.index[axis];
        }
        if (box.count++ == 0)
            box.example = i;
        double value = tensor_real(actual, i);
        double example = tensor_real(actual, box.example);
        box.are_all_alike &= value == example || (isnan(value) && isnan(example));
    }
    return box;
}

static Phrase span_text(const Shape *shape, int axis, int64_t first, int64_t last) {
    Phrase noun = phrase("%s", axis == shape->rank - 1 ? (axis == 0 ? "element" : "column")
                               : axis == 0             ? "batch row"
                                                       : "position");
    Phrase place =
        axis == 0 || axis == shape->rank - 1 ? phrase("%s", "") : phrase(" of axis %d", axis);
    bool reaches_end = last == shape->dims[axis] - 1;
    if (first == last && (reaches_end || first == 0))
        return phrase("the %s %s%s", reaches_end ? "last" : "first", noun.text, place.text);
    if (first == last)
        return phrase("%s %" PRId64 "%s", noun.text, first, place.text);
    if (first == 1 && reaches_end)
        return phrase("%ss%s after the first", noun.text, place.text);
    return phrase("%ss %" PRId64 " to %" PRId64 "%s", noun.text, first, last, place.text);
}

/* Errors that fall at random miss some end of an axis too, so a span counts only if chance would
 * seldom give it. */
static Phrase box_text(const Box *box, const Shape *shape) {
    const double seldom = 0.05;
    Phrase text = {""};
    for (int axis = 0; box->count > 1 && axis < shape->rank; axis++) {
        double share = (double)(box->last[axis] - box->first[axis] + 1) / (double)shape->dims[axis];
        if (pow(share, (double)box->count) < seldom)
            text = phrase("%s%s%s", text.text, *text.text ? ", in " : "",
                          span_text(shape, axis, box->first[axis], box->last[axis]).text);
    }
    return text;
}

static Phrase runs_text(const Case *subject, const Evaluation *runs, const Judgement *failure) {
    for (size_t run = 0; run < case_run_count(subject); run++)
        if (run != failure->run &&
            (failure->actual[run].count == 0 || !outputs_agree(&runs[run], &failure->actual[run])))
            return phrase("%s", "");
    return case_run_count(subject) > 1
               ? phrase("run %zu of %zu", failure->run, case_run_count(subject))
               : phrase("%s", "");
}

Phrase locate_errors(const Case *subject, const Judgement *failure, Arena *arena) {
    Status ignored;
    const Evaluation *runs =
        reference_runs(subject, (ReferenceOptions){failure->precision}, arena, &ignored);
    const TensorList *outputs = &failure->actual[failure->run];
    for (size_t i = 0; runs && i < outputs->count; i++) {
        const Tensor *actual = &outputs->items[i];
        Box box = box_errors(
            evaluation_value(&runs[failure->run], subject->model.graph.outputs.items[i]), actual);
        if (box.count == 0)
            continue;
        Phrase run = runs_text(subject, runs, failure);
        Phrase span = box_text(&box, &actual->shape);
        Phrase text = *run.text || *span.text
                          ? phrase("wrong only in %s%s%s", run.text,
                                   *run.text && *span.text ? ", in " : "", span.text)
                          : phrase("%s", "");
        if (box.are_all_alike && box.count > 2)
            text = phrase("%s%sall %" PRId64 " wrong elements are %s", text.text,
                          *text.text ? "; " : "", box.count,
                          tensor_element_text(actual, box.example).text);
        return text;
    }
    return phrase("%s", "");
}
