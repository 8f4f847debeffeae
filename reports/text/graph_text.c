/* A model's graph as text. */
#include <inttypes.h>

#include "reports/text/case_text.h"
#include "reports/text/result.h"
#include "reports/text/tensor_text.h"

typedef struct {
    FILE *stream;
    const Model *model;
    const Inference *shapes;
} Printer;

static void print_graph(const Printer *printer, const Graph *graph, int indent);

static void print_names(const Printer *printer, const ValueIds *ids) {
    LIST_EACH (id, *ids)
        print_clean(printer->stream, "%s%s", id > ids->items ? ", " : "",
                    *id == NO_VALUE ? "_" : model_value(printer->model, *id)->name);
}

static void print_input(const Printer *printer, const Value *value, int indent) {
    print_clean(printer->stream, "%*sinput %s: %s", indent, "", value->name,
                dtype_name(value->dtype));
    const Declaration *declared = value->declared;
    bool has_shape = declared && declared->has_shape;
    fputs(has_shape ? "[" : "", printer->stream);
    for (int axis = 0; has_shape && axis < declared->shape.rank; axis++) {
        fputs(axis > 0 ? "," : "", printer->stream);
        if (declared->shape.dims[axis] == DYNAMIC_EXTENT)
            print_clean(printer->stream, "%s",
                        declared->symbols[axis] ? declared->symbols[axis] : "?");
        else
            fprintf(printer->stream, "%" PRId64, declared->shape.dims[axis]);
    }
    fputs(has_shape ? "]\n" : "\n", printer->stream);
}

static void print_attribute(FILE *stream, const Attribute *attribute) {
    print_clean(stream, " %s=", attribute->name);
    if (attribute->type == ATTRIBUTE_INT)
        fprintf(stream, "%" PRId64, attribute->integer);
    else if (attribute->type == ATTRIBUTE_FLOAT)
        fprintf(stream, "%g", attribute->real);
    else if (attribute->text)
        print_clean(stream, "%s", attribute->text);
    else if (attribute->tensor)
        tensor_print_values(stream, attribute->tensor);
    else if (attribute->declared)
        fputs(dtype_name(attribute->declared->dtype), stream);
    else if (attribute->texts.count == 0)
        fputs("...", stream);
    LIST_EACH (text, attribute->texts)
        print_clean(stream, "%s%s", text > attribute->texts.items ? "," : "", *text);
}

static void print_node(const Printer *printer, const Node *node, int indent) {
    FILE *stream = printer->stream;
    fprintf(stream, "%*s", indent, "");
    print_names(printer, &node->outputs);
    print_clean(stream, " = %s(", node_op_name(node));
    print_names(printer, &node->inputs);
    fputc(')', stream);
    LIST_EACH (attribute, node->attributes)
        if (!attribute->graph)
            print_attribute(stream, attribute);
    const char *separator = "  -> ";
    LIST_EACH (id, node->outputs) {
        if (!printer->shapes || *id == NO_VALUE || !printer->shapes->facts[*id].known)
            continue;
        fprintf(stream, "%s%s", separator,
                tensor_type_text(&printer->shapes->facts[*id].tensor).text);
        separator = ", ";
    }
    fputc('\n', stream);
    LIST_EACH (attribute, node->attributes) {
        if (!attribute->graph)
            continue;
        print_clean_line(stream, "%*s%s:", indent + 2, "", attribute->name);
        print_graph(printer, attribute->graph, indent + 4);
    }
}

static void print_graph(const Printer *printer, const Graph *graph, int indent) {
    LIST_EACH (id, graph->inputs)
        print_input(printer, model_value(printer->model, *id), indent);
    LIST_EACH (id, graph->initializers) {
        const Value *value = model_value(printer->model, *id);
        fprintf(printer->stream, "%*sconst ", indent, "");
        tensor_print(printer->stream, value->name, value->initializer);
    }
    LIST_EACH (node, graph->nodes)
        print_node(printer, node, indent);
    fprintf(printer->stream, "%*sreturn ", indent, "");
    print_names(printer, &graph->outputs);
    fputc('\n', printer->stream);
}

void model_print(FILE *stream, const Model *model, const Inference *shapes) {
    size_t nodes = graph_node_count(&model->graph);
    fprintf(stream, "graph (opset %d, %zu node%s)\n", model->opset, nodes, plural(nodes));
    print_graph(&(Printer){stream, model, shapes}, &model->graph, 2);
}
