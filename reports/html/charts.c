/* Progress over time, and coverage. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/ops.h"
#include "reports/html/html.h"

enum { CHART_LEFT = 48, CHART_TOP = 10, CHART_WIDTH = 380, CHART_HEIGHT = 120 };

typedef struct {
    FILE *stream;
    double seconds;
    double most;
} Chart;

/* Writes "950", "12k" or "1.2M". */
static Phrase short_count(double count) {
    if (count < 1e3)
        return phrase("%.0f", count);
    return count < 999.5e3 ? phrase("%.3g"
                                    "k",
                                    count / 1e3)
                           : phrase("%.*fM", count < 1e8, count / 1e6);
}

/* Draws the axes, and leaves a path open at the origin. */
static Chart chart_start(FILE *stream, const char *title, const char *kind, double seconds,
                         double count) {
    double step = pow(10, floor(log10(fmax(count / 2, 1))));
    Chart chart = {stream, fmax(seconds, 1e-3), 2 * step * ceil(fmax(count / 2, 1) / step)};
    markup(stream,
           "<figure class=\"card\"><figcaption>%s</figcaption><svg class=\"chart %s\" role=\"img\" "
           "aria-label=\"%s over time\" viewBox=\"0 0 %d %d\">",
           title, kind, title, CHART_LEFT + CHART_WIDTH + 4, CHART_TOP + CHART_HEIGHT + 20);
    static const char *const anchors[] = {"start", "middle", "end"};
    for (int tick = 0; tick < 3; tick++) {
        int level = CHART_TOP + CHART_HEIGHT * (2 - tick) / 2;
        markup(stream,
               "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/><text class=\"dim\" x=\"%d\" "
               "y=\"%d\" text-anchor=\"end\">%s</text>",
               CHART_LEFT, CHART_LEFT + CHART_WIDTH, level, level, CHART_LEFT - 6, level + 4,
               short_count(chart.most * tick / 2).text);
        markup(stream, "<text class=\"dim\" x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>",
               CHART_LEFT + CHART_WIDTH * tick / 2, CHART_TOP + CHART_HEIGHT + 16, anchors[tick],
               duration_text(seconds * tick / 2).text);
    }
    markup(stream, "<path d=\"M%d %d", CHART_LEFT, CHART_TOP + CHART_HEIGHT);
    return chart;
}

static void chart_line_to(const Chart *chart, double seconds, double count) {
    markup(chart->stream, "L%.1f %.1f",
           CHART_LEFT + CHART_WIDTH * fmin(1, seconds / chart->seconds),
           CHART_TOP + CHART_HEIGHT * (1 - count / chart->most));
}

static void chart_end(const Chart *chart, double count) {
    chart_line_to(chart, chart->seconds, count);
    fputs("\"/></svg></figure>\n", chart->stream);
}

static int compare_times(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

void html_progress(FILE *stream, const Summary *summary) {
    double seconds = summary->seconds;
    fputs("<h2 id=\"progress\">Progress</h2><div class=\"panels charts\">", stream);
    Chart chart = chart_start(stream, "Cases", "cases", seconds, (double)summary->tally.cases);
    LIST_EACH (point, summary->progress)
        chart_line_to(&chart, point->seconds, (double)point->cases);
    chart_end(&chart, (double)summary->tally.cases);

    Arena arena = {0};
    size_t count = 0;
    double *times = ARENA_NEW(&arena, double, summary->findings.count);
    LIST_EACH (entry, summary->findings)
        times[count++] = entry->found_after;
    qsort(times, count, sizeof *times, compare_times);
    chart = chart_start(stream, "Distinct findings", count > 0 ? "new" : "fixed", seconds,
                        (double)count);
    for (size_t i = 0; i < count; i++) {
        chart_line_to(&chart, times[i], (double)i);
        chart_line_to(&chart, times[i], (double)i + 1);
    }
    chart_end(&chart, (double)count);
    fputs("</div>\n", stream);
    arena_free(&arena);
}

static bool is_unsupported(const Summary *summary, const char *op, const char *dtype) {
    LIST_EACH (item, summary->unsupported.operators)
        if (strcmp(item->op, op) == 0 && strcmp(item->dtype, dtype) == 0)
            return true;
    return false;
}

typedef LIST(DType) Columns;

/* Floats first, and bool last. */
static Columns order_columns(DTypeSet reached, Arena *arena) {
    static const DTypeSet groups[] = {DTYPES_FLOAT, DTYPES_SIGNED, DTYPES_UNSIGNED, ~DTYPES_NUMBER};
    Columns columns = {0};
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
            if (dtype_in(dtype, reached & groups[group]))
                LIST_PUSH(arena, columns, dtype);
    return columns;
}

static uint64_t count_in(const OperatorRow *row, DType dtype) {
    LIST_EACH (nodes, row->dtypes)
        if (strcmp(nodes->dtype, dtype_name(dtype)) == 0)
            return nodes->count;
    return 0;
}

static void print_row(FILE *stream, const Summary *summary, const OperatorRow *row,
                      Columns columns) {
    const char *op = row->op;
    DTypeSet allowed = op_named(op) == OP_UNKNOWN ? 0 : op_dtypes(op_named(op), NEWEST_OPSET);
    size_t findings = 0;
    LIST_EACH (entry, summary->findings)
        LIST_EACH (name, entry->ops)
            findings += strcmp(*name, op) == 0;
    markup(stream, "<tr><th>%s<td class=\"new\">%s", op,
           findings > 0 ? count_text(findings).text : "");
    LIST_EACH (column, columns) {
        DType dtype = *column;
        double count = (double)count_in(row, dtype);
        if (count > 0)
            markup(stream, "<td class=\"heat%d\">%s", (int)fmin(4, 1 + log10(count)),
                   short_count(count).text);
        else if (is_unsupported(summary, op, dtype_name(dtype)))
            fputs("<td class=\"dim\">lacks", stream);
        else
            fputs(dtype_in(dtype, allowed) ? "<td class=\"known\">0" : "<td>", stream);
    }
    fputc('\n', stream);
}

static void print_never_reached(FILE *stream, const Strings *missing, const char *what) {
    const size_t most_listed = 200;
    if (missing->count == 0)
        return;
    markup(stream, "<details><summary>Never reached: %s %s</summary><p class=\"dim\">",
           count_text(missing->count).text, what);
    for (size_t i = 0; i < missing->count && i < most_listed; i++)
        markup(stream, "%s%s", i > 0 ? "; " : "", missing->items[i]);
    markup(stream, "%s</p></details>\n",
           missing->count > most_listed ? "; the rest are in summary.json." : "");
}

static void print_kernels(FILE *stream, const Summary *summary) {
    if (summary->stand_ins.count > 0)
        fputs("<p>", stream);
    for (size_t i = 0; i < summary->stand_ins.count; i++)
        markup(stream, "%s%s%s", i == 0 ? "Computed by stand-ins, and so not tested: " : ", ",
               summary->stand_ins.items[i], i + 1 == summary->stand_ins.count ? "." : "");
    if (summary->stand_ins.count > 0)
        fputs("</p>\n", stream);
    if (summary->kernels.count == 0)
        return;
    markup(stream,
           "<details><summary>Ran on the simulated GPU: %s kernels</summary>"
           "<table><tr><th>Kernel</th><th>Launches</th></tr>\n",
           count_text(summary->kernels.count).text);
    LIST_EACH (row, summary->kernels)
        markup(stream, "<tr><td>%s</td><td>%s</td></tr>\n", row->name,
               count_text(row->launches).text);
    fputs("</table></details>\n", stream);
}

static int compare_rows(const void *left, const void *right) {
    return strcmp(((const OperatorRow *)left)->op, ((const OperatorRow *)right)->op);
}

void html_coverage(FILE *stream, const Summary *summary) {
    Arena arena = {0};
    size_t count = summary->operators.count;
    OperatorRow *rows = arena_copy(&arena, summary->operators.items, count * sizeof *rows);
    size_t reached = 0;
    DTypeSet dtypes = 0;
    LIST_EACH (row, summary->operators) {
        reached += row->dtypes.count > 0;
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
            dtypes |= count_in(row, dtype) > 0 ? DTYPE_BIT(dtype) : 0;
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    markup(
        stream,
        "<h2 id=\"coverage\">Coverage</h2><p class=\"dim\">%zu of %zu operators ran. A cell counts "
        "nodes by the type of their data, and is blank where ONNX has no such form.</p>\n<div "
        "class=\"card tall\"><table class=\"coverage\"><thead><tr><th>operator<th>findings",
        reached, count);
    Columns columns = order_columns(dtypes, &arena);
    LIST_EACH (dtype, columns)
        markup(stream, "<th>%s", dtype_name(*dtype));
    fputs("<tbody>\n", stream);
    for (size_t i = 0; i < count; i++)
        print_row(stream, summary, &rows[i], columns);
    fputs("</table></div><p></p>\n", stream);
    const NeverReached *missing = &summary->never_reached;
    print_never_reached(stream, &missing->operators, "types, sizes or attributes of an operator");
    print_never_reached(stream, &missing->pairs, "pairs of operators");
    print_never_reached(stream, &missing->fusions, "fusions of opsieve's own engine");
    print_never_reached(stream, &missing->kernels, "kernels");
    print_never_reached(stream, &missing->lines, "source lines of kernels");
    print_kernels(stream, summary);
    arena_free(&arena);
}
