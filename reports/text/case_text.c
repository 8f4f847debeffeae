#include "reports/text/case_text.h"

#include "graph/formats/case_json.h"
#include "graph/profile.h"
#include "props/judge/judge.h"
#include "reports/text/result.h"
#include "reports/text/tensor_text.h"

static void print_profile(FILE *stream, const Case *subject) {
    const Model *model = &subject->model;
    bool has_heading = false;
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        if (!profile_is_informative(subject, i))
            continue;
        if (!has_heading)
            fputs(subject->states_profile ? "profile\n" : "profile (spanning the runs)\n", stream);
        has_heading = true;
        print_clean(stream, "  %s:%s", model_value(model, model->graph.inputs.items[i])->name,
                    case_input(subject, LANE_MIN, i)->data ? " values" : "");
        for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++) {
            const Tensor *point = case_input(subject, lane, i);
            fprintf(stream, " %s %s", profile_lane_names[lane],
                    point->data ? "" : shape_text(&point->shape).text);
            if (point->data)
                tensor_print_values(stream, point);
        }
        fputc('\n', stream);
    }
}

static void print_tensors(FILE *stream, const char *role, const Model *model, const ValueIds *ids,
                          const TensorList *tensors) {
    for (size_t i = 0; i < tensors->count; i++) {
        fprintf(stream, "  %s ", role);
        tensor_print(stream, model_value(model, ids->items[i])->name, &tensors->items[i]);
    }
}

void case_print(FILE *stream, const Case *subject, Arena *arena) {
    const Model *model = &subject->model;
    Status status;
    Inference first_run;
    if (!model->has_foreign_ops)
        case_infer(subject, FIRST_RUN_LANE, arena, &first_run, &status);
    model_print(stream, model, model->has_foreign_ops ? NULL : &first_run);
    print_profile(stream, subject);
    TensorList *expected = NULL;
    bool evaluated = reference_outputs(subject, arena, &expected, &status);
    for (size_t run = 0; run < case_run_count(subject); run++) {
        fprintf(stream, "run %zu\n", run);
        print_tensors(stream, "input", model, &model->graph.inputs, case_run(subject, run));
        if (evaluated)
            print_tensors(stream, "expected", model, &model->graph.outputs, &expected[run]);
    }
    if (!evaluated)
        fprintf(stream, "the reference has no outputs: %s\n", status.message);
}

static json_t *names_json(const Model *model, const ValueIds *ids) {
    json_t *names = json_array();
    LIST_EACH (id, *ids)
        json_array_append_new(names,
                              json_text(*id == NO_VALUE ? "" : model_value(model, *id)->name));
    return names;
}

static json_t *nodes_json(const Model *model, const Graph *graph) {
    json_t *nodes = json_array();
    LIST_EACH (node, graph->nodes) {
        json_t *entry = json_pack("{s:o, s:o, s:o}", "op", json_text(node_op_name(node)), "inputs",
                                  names_json(model, &node->inputs), "outputs",
                                  names_json(model, &node->outputs));
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                json_object_set_new(entry, attribute->name, nodes_json(model, attribute->graph));
        json_array_append_new(nodes, entry);
    }
    return nodes;
}

static json_t *tensors_json(const Model *model, const ValueIds *ids, const TensorList *tensors) {
    json_t *list = json_array();
    for (size_t i = 0; i < tensors->count; i++)
        json_array_append_new(
            list, tensor_json(model_value(model, ids->items[i])->name, &tensors->items[i]));
    return list;
}

json_t *case_description_json(const Case *subject, Arena *arena) {
    const Model *model = &subject->model;
    Status status;
    TensorList *expected = NULL;
    bool evaluated =
        case_run_count(subject) > 0 && reference_outputs(subject, arena, &expected, &status);
    json_t *runs = json_array();
    for (size_t run = 0; run < case_run_count(subject); run++)
        json_array_append_new(
            runs,
            json_pack("{s:o, s:o?}", "inputs",
                      tensors_json(model, &model->graph.inputs, case_run(subject, run)), "expected",
                      evaluated ? tensors_json(model, &model->graph.outputs, &expected[run])
                                : NULL));
    return json_pack("{s:i, s:I, s:o, s:o, s:o}", "opset", model->opset, "nodes",
                     (json_int_t)graph_node_count(&model->graph), "graph",
                     nodes_json(model, &model->graph), "profile",
                     case_run_count(subject) > 0 ? case_profile_json(subject) : json_object(),
                     "runs", runs);
}
