/* A graph in rows, each box below those that it reads. A subgraph's nodes are drawn dashed among
 * the others, and feed the node that holds them. */
#include <math.h>
#include <string.h>

#include "graph/node.h"
#include "reports/html/html.h"
#include "reports/text/tensor_text.h"

enum {
    MOST_BOXES = 80,
    MOST_LINES = 8,
    LONGEST_LINE = 36,
    LINE_HEIGHT = 15,
    ROW_GAP = 26,
    BOX_GAP = 12,
    NO_BOX = -1
};

typedef struct {
    const char *kind;
    const char *lines[MOST_LINES];
    int line_count;
    int row;
    double middle;
    double top;
    double width;
} Box;

typedef struct {
    int from;
    int to;
} Edge;

typedef struct {
    const Model *model;
    const Inference *shapes;
    const TensorList *inputs;
    Arena *arena;
    LIST(Box) boxes;
    LIST(Edge) edges;
    int *box_of; /* by ValueId */
    int rows;
} Drawing;

static double box_height(const Box *box) {
    return box->line_count * LINE_HEIGHT + 10;
}

static void add_line(const Drawing *drawing, Box *box, const char *text) {
    const double letter_width = 7.2;
    int length = 0;
    int letters = 0;
    for (; text[length] && (letters < LONGEST_LINE || (text[length] & 0xc0) == 0x80); length++)
        letters += (text[length] & 0xc0) != 0x80;
    if (box->line_count == MOST_LINES)
        return;
    box->lines[box->line_count++] =
        arena_format(drawing->arena, "%.*s%s", length, text, text[length] ? "…" : "");
    box->width = fmax(box->width, letters * letter_width + 20);
}

static void add_shape(const Drawing *drawing, Box *box, ValueId id) {
    if (id != NO_VALUE && drawing->shapes->facts[id].known)
        add_line(drawing, box, tensor_type_text(&drawing->shapes->facts[id].tensor).text);
}

static const char *values_text(const Drawing *drawing, const char *name, const Tensor *tensor) {
    Capture text;
    fprintf(capture_start(&text), "%s = ", name);
    tensor_print_values(text.stream, tensor);
    return capture_end(&text, drawing->arena);
}

static int add_box(Drawing *drawing, const Box *box) {
    LIST_PUSH(drawing->arena, drawing->boxes, *box);
    return (int)drawing->boxes.count - 1;
}

/* An input or a constant gets its box when it is first read. */
static int source_box(Drawing *drawing, ValueId id) {
    if (drawing->box_of[id] != NO_BOX)
        return drawing->box_of[id];
    const Value *value = model_value(drawing->model, id);
    Box box = {"value", .row = -1};
    const Tensor *tensor = value->initializer;
    for (size_t i = 0; i < drawing->inputs->count; i++)
        if (drawing->model->graph.inputs.items[i] == id)
            tensor = &drawing->inputs->items[i];
    const char *name =
        arena_format(drawing->arena, "%s%s", value->initializer ? "" : "input ", value->name);
    add_line(drawing, &box, tensor ? values_text(drawing, name, tensor) : name);
    add_shape(drawing, &box, id);
    return drawing->box_of[id] = add_box(drawing, &box);
}

/* Adds a box below all that it reads. */
static int add_reader(Drawing *drawing, Box box, const ValueIds *reads) {
    LIST_EACH (id, *reads) {
        int source = source_box(drawing, *id);
        int row = drawing->boxes.items ? drawing->boxes.items[source].row : -1;
        box.row = (int)fmax(box.row, row < 0 ? 1 : row + 1);
    }
    int reader = add_box(drawing, &box);
    LIST_EACH (id, *reads)
        LIST_PUSH(drawing->arena, drawing->edges, ((Edge){drawing->box_of[*id], reader}));
    drawing->rows = (int)fmax(drawing->rows, box.row + 1);
    return reader;
}

static const char *attribute_line(const Drawing *drawing, const Attribute *attribute) {
    if (attribute->tensor)
        return values_text(drawing, attribute->name, attribute->tensor);
    if (attribute->text)
        return arena_format(drawing->arena, "%s = %s", attribute->name, attribute->text);
    return arena_format(drawing->arena, "%s = %g", attribute->name,
                        attribute->type == ATTRIBUTE_INT ? (double)attribute->integer
                                                         : attribute->real);
}

/* `within` names the attribute that holds the graph, or is NULL. */
static void add_graph(Drawing *drawing, const Graph *graph, const char *within) {
    LIST_EACH (node, graph->nodes) {
        Box box = {within ? "op inner" : "op"};
        ValueIds reads = {0};
        add_line(drawing, &box, node_op_name(node));
        if (within)
            add_line(drawing, &box, arena_format(drawing->arena, "in %s", within));
        LIST_EACH (id, node->inputs)
            if (*id != NO_VALUE)
                LIST_PUSH(drawing->arena, reads, *id);
        LIST_EACH (attribute, node->attributes) {
            if (!attribute->graph) {
                add_line(drawing, &box, attribute_line(drawing, attribute));
                continue;
            }
            add_graph(drawing, attribute->graph, attribute->name);
            LIST_EACH (id, attribute->graph->outputs)
                LIST_PUSH(drawing->arena, reads, *id);
        }
        LIST_EACH (id, node->outputs)
            add_shape(drawing, &box, *id);
        int index = add_reader(drawing, box, &reads);
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE)
                drawing->box_of[*id] = index;
    }
}

/* Puts each input just above its first reader. */
static void place_sources(const Drawing *drawing) {
    for (int i = 0; i < (int)drawing->boxes.count; i++) {
        Box *box = &drawing->boxes.items[i];
        if (box->row >= 0)
            continue;
        box->row = drawing->rows;
        LIST_EACH (edge, drawing->edges)
            if (edge->from == i)
                box->row = (int)fmin(box->row, drawing->boxes.items[edge->to].row - 1);
    }
}

/* Centres each row on 0. Returns the width of the widest, and sets the height of all. */
static double place_rows(const Drawing *drawing, double *height) {
    double widest = 0;
    *height = 0;
    for (int row = 0; row < drawing->rows; row++) {
        double width = 0;
        double tallest = 0;
        LIST_EACH (box, drawing->boxes) {
            if (box->row != row)
                continue;
            box->middle = width + (box->width + BOX_GAP) / 2;
            box->top = *height + 1;
            width += box->width + BOX_GAP;
            tallest = fmax(tallest, box_height(box));
        }
        LIST_EACH (box, drawing->boxes)
            box->middle -= box->row == row ? width / 2 : 0;
        widest = fmax(widest, width);
        *height += tallest + (row + 1 < drawing->rows ? ROW_GAP : 2);
    }
    return widest;
}

/* Operands arrive from left to right, in their order. An edge that skips rows goes round them. */
static void print_edge(FILE *stream, const Drawing *drawing, const Edge *edge, double side) {
    const Box *from = &drawing->boxes.items[edge->from];
    const Box *to = &drawing->boxes.items[edge->to];
    double before = 0;
    double all = 0;
    LIST_EACH (other, drawing->edges) {
        all += other->to == edge->to;
        before += other->to == edge->to && other < edge;
    }
    double start = from->top + box_height(from);
    double end = to->middle + to->width * ((before + 1) / (all + 1) - 0.5);
    double leaves = from->middle;
    double bend = ROW_GAP / 2.0;
    markup(stream, "<path d=\"M%.0f %.0f", leaves, start);
    if (to->row > from->row + 1) {
        double below = to->top;
        LIST_EACH (box, drawing->boxes)
            if (box->row == from->row + 1)
                below = box->top;
        leaves = copysign(side - 3 * (double)(edge->from % 3), from->middle + end - to->middle);
        markup(stream, "C%.0f %.0f %.0f %.0f %.0f %.0fV%.0f", from->middle, below, leaves,
               below - bend, leaves, below + bend, to->top - 3 * bend);
    }
    markup(stream, "C%.0f %.0f %.0f %.0f %.0f %.0fm-3 -6l3 6l3 -6\"/>", leaves, to->top - bend, end,
           to->top - 1.6 * bend, end, to->top);
}

static void print_box(FILE *stream, const Box *box) {
    markup(stream,
           "<g class=\"%s\"><rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" rx=\"6\"/>",
           box->kind, box->middle - box->width / 2, box->top, box->width, box_height(box));
    for (int line = 0; line < box->line_count; line++)
        markup(stream, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\">%s</text>", line > 0 ? "dim" : "",
               box->middle, box->top + 1 + (line + 1) * LINE_HEIGHT, box->lines[line]);
    fputs("</g>", stream);
}

void html_graph(FILE *stream, const Case *subject, size_t run, Arena *arena) {
    const double margin = 24;
    const double widest_scaled = 520;
    const Model *model = &subject->model;
    Status ignored;
    Inference shapes;
    case_infer(subject, FIRST_RUN_LANE + run, arena, &shapes, &ignored);
    Drawing drawing = {model, &shapes, case_run(subject, run), arena,
                       .box_of = ARENA_NEW(arena, int, model->values.count)};
    for (size_t id = 0; id < model->values.count; id++)
        drawing.box_of[id] = NO_BOX;
    add_graph(&drawing, &model->graph, NULL);
    LIST_EACH (id, model->graph.outputs) {
        Box box = {"output"};
        add_line(&drawing, &box, arena_format(arena, "output %s", model_value(model, *id)->name));
        add_reader(&drawing, box, &(ValueIds){id, 1});
    }
    if (drawing.boxes.count > MOST_BOXES) {
        fputs("<p class=\"dim\">It is too large to draw; see the text below.</p>", stream);
        return;
    }
    place_sources(&drawing);
    double height;
    double width = place_rows(&drawing, &height) + margin;
    /* A wide one scrolls, since its text would be too small to read if it were scaled to fit. */
    markup(stream,
           "<div class=\"scroll\"><svg class=\"graph\" role=\"img\" aria-label=\"The graph\" "
           "width=\"%.0f\" viewBox=\"%.0f 0 %.0f %.0f\" style=\"min-width:%.0fpx\">",
           width, -width / 2, width, height, width > widest_scaled ? 0.7 * width : 0);
    LIST_EACH (edge, drawing.edges)
        print_edge(stream, &drawing, edge, width / 2 - 2);
    LIST_EACH (box, drawing.boxes)
        print_box(stream, box);
    fputs("</svg></div>", stream);
}
