/* One wrong output of a finding: its elements beside the reference's, and a map of them. */
#include <inttypes.h>
#include <math.h>

#include "graph/formats/onnx.h"
#include "props/checks.h"
#include "reports/html/html.h"

enum { MOST_LISTED = 10, MAP_COLUMNS = 64, MAP_ROWS = 48 };

typedef struct {
    SeenValue seen;
    bool is_alike;  /* in type and shape */
    bool is_within; /* all are within their bounds, so those that differ at all are marked */
    int64_t wrong;
} Comparison;

static bool is_wrong(const Comparison *comparison, int64_t element) {
    const SeenValue *seen = &comparison->seen;
    double actual = tensor_real(&seen->actual, element);
    double expected = dtype_is_float(seen->actual.dtype)
                          ? dtype_round(seen->actual.dtype, seen->expected->balls[element].value)
                          : actual;
    return comparison->is_within ? actual != expected && !(isnan(actual) && isnan(expected))
                                 : !ball_tensor_holds(seen->expected, &seen->actual, element);
}

/* Returns false if the target gave no such output. */
static bool compare(const char *folder, const Model *model, const Evaluation *runs, Arena *arena,
                    Comparison *comparison) {
    SeenValue *seen = &comparison->seen;
    Status ignored;
    Bytes bytes;
    ValueId id = model->graph.outputs.items[seen->output];
    const char *path = path_join(
        arena, folder, phrase("test_data_set_%zu/actual_%zu.pb", seen->run, seen->output).text);
    if (!file_read(path, arena, &bytes, &ignored) ||
        !onnx_read_value(bytes, model_value(model, id), arena, &seen->actual, &seen->name,
                         &ignored))
        return false;
    seen->name = model_value(model, id)->name;
    seen->expected = evaluation_value(&runs[seen->run], id);
    comparison->is_alike = ball_tensor_matches(seen->expected, &seen->actual);
    for (int64_t i = 0; comparison->is_alike && i < tensor_count(&seen->actual); i++)
        comparison->wrong += is_wrong(comparison, i);
    return true;
}

static bool find_wrong_output(const char *folder, const Case *subject, const Evaluation *runs,
                              Arena *arena, Comparison *comparison) {
    for (int is_within = 0; is_within < 2; is_within++)
        for (size_t run = 0; run < case_run_count(subject); run++)
            for (size_t output = 0; output < subject->model.graph.outputs.count; output++) {
                *comparison = (Comparison){{.run = run, .output = output}, .is_within = is_within};
                if (compare(folder, &subject->model, runs, arena, comparison) &&
                    (!comparison->is_alike || comparison->wrong > 0))
                    return true;
            }
    return false;
}

/* All of a small tensor; of a larger one, the first wrong elements, each run of them with the right
 * one before it. */
static void print_table(FILE *stream, const Comparison *comparison) {
    const SeenValue *seen = &comparison->seen;
    int64_t count = tensor_count(&seen->actual);
    int listed = 0;
    fputs("<div class=\"scroll\"><table class=\"elements\"><tr><th>index<th>expected<th>actual",
          stream);
    for (int64_t i = 0; i < count && listed < MOST_LISTED; i++) {
        if (count > MOST_LISTED && !is_wrong(comparison, i) &&
            !(i + 1 < count && is_wrong(comparison, i + 1)))
            continue;
        listed++;
        markup(
            stream, "<tr class=\"%s\"><td>%s<td>%s<td>%s", is_wrong(comparison, i) ? "wrong" : "",
            shape_index_text(&seen->actual.shape, i).text,
            ball_is_decided(seen->expected->balls[i]) ? expected_text(seen, i).text : "undecided",
            tensor_element_text(&seen->actual, i).text);
    }
    fputs("</table></div>", stream);
    if (listed < count)
        markup(stream, "<p class=\"dim\">%d of %s elements are listed.</p>", listed,
               count_text((uint64_t)count).text);
}

/* The last axis that is longer than 1 runs across, and all before it run down. */
static void print_map(FILE *stream, const Comparison *comparison) {
    const Shape *shape = &comparison->seen.actual.shape;
    int axis = shape->rank - 1;
    while (axis > 0 && shape->dims[axis] == 1)
        axis--;
    int64_t count = shape_count(shape);
    int64_t across = axis < 0 ? 1 : shape->dims[axis];
    int64_t down = count / across;
    int columns = (int)(across < MAP_COLUMNS ? across : MAP_COLUMNS);
    int rows = (int)(down < MAP_ROWS ? down : MAP_ROWS);
    bool marked[MAP_ROWS][MAP_COLUMNS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
        marked[i / across * rows / down][i % across * columns / across] |= is_wrong(comparison, i);
    int width = (int)fmin(24, 320.0 / columns);
    int height = (int)fmin(24, 240.0 / rows);
    markup(stream,
           "<svg class=\"map\" role=\"img\" aria-label=\"A map of the wrong elements\" "
           "width=\"%d\" viewBox=\"0 0 %d %d\"><rect class=\"ground\" width=\"100%%\" "
           "height=\"100%%\"/><path class=\"wrong\" d=\"",
           columns * width, columns * width, rows * height);
    for (int row = 0; row < rows; row++)
        for (int column = 0, first = 0; column <= columns; column++) {
            if (!marked[row][column] && first < column)
                markup(stream, "M%d %dH%dv%dH%dz", first * width, row * height, column * width,
                       height, first * width);
            first = marked[row][column] ? first : column + 1;
        }
    fputs("\"/><path class=\"grid\" d=\"", stream);
    for (int row = 1; row < rows; row++)
        markup(stream, "M0 %dh%d", row * height, columns * width);
    for (int column = 1; column < columns; column++)
        markup(stream, "M%d 0v%d", column * width, rows * height);
    markup(stream, "\"/></svg><p class=\"dim\">%s of %s %s.",
           count_text((uint64_t)comparison->wrong).text, count_text((uint64_t)count).text,
           comparison->is_within ? "differ, each within its bound" : "wrong");
    if (count > 1)
        markup(stream, " Axis %d runs across%s.%s", axis,
               down > 1 ? ", and those before it run down" : "",
               columns < across || rows < down
                   ? " A cell stands for several elements, and is marked if any is."
                   : "");
    fputs("</p>", stream);
}

size_t html_elements(FILE *stream, const char *folder, const Case *subject, Precision precision,
                     Arena *arena) {
    Status *status = ARENA_NEW(arena, Status, 1);
    const Evaluation *runs = reference_runs(subject, (ReferenceOptions){precision}, arena, status);
    Comparison comparison;
    if (!runs || !find_wrong_output(folder, subject, runs, arena, &comparison)) {
        markup(stream, "<div><h3>Expected and actual</h3><p class=\"dim\">%s</p></div>",
               runs ? "The target gave no wrong output to compare." : status->message);
        return 0;
    }
    const SeenValue *seen = &comparison.seen;
    markup(stream, "<div><h3>Expected and actual: %s%s</h3>", seen->name,
           case_run_count(subject) > 1 ? phrase(", in run %zu", seen->run).text : "");
    if (comparison.is_alike) {
        print_table(stream, &comparison);
        markup(stream, "<h3>Where, in %s</h3>", tensor_type_text(&seen->actual).text);
        print_map(stream, &comparison);
    } else {
        markup(stream,
               "<table class=\"elements\"><tr><th>expected<th>actual<tr "
               "class=\"wrong\"><td>%s<td>%s</table>",
               tensor_type_text(&(Tensor){seen->expected->dtype, seen->expected->shape}).text,
               tensor_type_text(&seen->actual).text);
    }
    fputs("</div>", stream);
    return seen->run;
}
