#include "fuzz/triage/evidence.h"

#include <string.h>

#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/ops/nodes.h"
#include "props/explain/lengthen.h"
#include "props/explain/options.h"
#include "props/explain/probes.h"
#include "props/tidy.h"

static NodeSites sites_of(const Case *subject, Arena *arena) {
    return graph_all_nodes(&subject->model.graph, arena);
}

const Node *inquest_node(const Inquest *inquest, size_t place) {
    return sites_of(&inquest->subject, inquest->arena).items[place].node;
}

typedef enum { NOT_JUDGED, PASSES, FAILS_ALIKE } Outcome;

static Outcome try_edit(const Inquest *inquest, const Case *edited, Judgement *judgement) {
    judge_plainly(edited, inquest->runner, inquest->arena, judgement);
    if (judgement->verdict == VERDICT_PASS)
        return PASSES;
    return fails_alike(inquest->failure, judgement) &&
                   cure_holds(&inquest->cure, (Failing){edited, judgement}, inquest->runner,
                              inquest->arena->limit)
               ? FAILS_ALIKE
               : NOT_JUDGED;
}

static bool still_fails(const Inquest *inquest, const Case *edited) {
    Judgement judgement;
    return try_edit(inquest, edited, &judgement) == FAILS_ALIKE;
}

/* Two that compute and two that move, so that a node of either kind has one that is not itself. */
enum { SUBSTITUTES = 4 };

static Node substitute(size_t choice, ValueId input, ValueId output, Model *model, Arena *arena) {
    if (choice < 2)
        return (choice == 0 ? negation_node : relu_node)(arena, input, output);
    if (choice == 2)
        return reversal_node(arena, input, output);
    ValueId flat = model_add_initializer(model, &model->graph, arena, "flat",
                                         tensor_of_integers(arena, (int64_t[]){-1}, 1));
    return reshape_node(arena, input, flat, output);
}

/* NO_VALUE if the graph uses several of the node's results. */
static ValueId only_used_result(Inquest *inquest, const Node *node) {
    ValueId used = NO_VALUE;
    LIST_EACH (id, node->outputs) {
        if (*id == NO_VALUE || !is_read(&(Edit){&inquest->subject, NULL, inquest->arena}, *id))
            continue;
        if (used != NO_VALUE)
            return NO_VALUE;
        used = *id;
    }
    return used;
}

/* The node may read the others through either of its first two inputs. */
static bool can_be_swapped(Inquest *inquest, size_t place) {
    Arena *arena = inquest->arena;
    const Node *own = inquest_node(inquest, place);
    size_t nodes = graph_node_count(&inquest->subject.model.graph);
    ValueId result = only_used_result(inquest, own);
    for (size_t choice = 0; result != NO_VALUE && choice < 2 * (size_t)SUBSTITUTES; choice++) {
        ValueId input = node_input(own, choice / SUBSTITUTES);
        if (input == NO_VALUE || model_value(&inquest->subject.model, input)->initializer)
            continue;
        Case edited = case_fork(&inquest->subject, arena);
        Node *node = sites_of(&edited, arena).items[place].node;
        *node = substitute(choice % SUBSTITUTES, input, result, &edited.model, arena);
        if (node->op != own->op && tidy_variant(&edited, &inquest->subject, arena) &&
            graph_node_count(&edited.model.graph) == nodes && still_fails(inquest, &edited))
            return true;
    }
    return false;
}

/* Whether the failure stays when a negation gives the node's very values. */
static bool only_feeds(Inquest *inquest, size_t place) {
    Arena *arena = inquest->arena;
    ValueId result = only_used_result(inquest, inquest_node(inquest, place));
    Case edited = case_fork(&inquest->subject, arena);
    Knowledge knowledge = {&inquest->subject, arena};
    ValueId input =
        result == NO_VALUE ? NO_VALUE : input_for(&(Edit){&edited, &knowledge, arena}, result);
    if (input == NO_VALUE)
        return false;
    for (size_t run = 0; run < case_run_count(&edited); run++) {
        Tensor *values = &case_run(&edited, run)->items[edited.model.graph.inputs.count - 1];
        for (int64_t i = 0; i < tensor_count(values); i++)
            tensor_set_real(values, i, -tensor_real(values, i));
    }
    Node *node = sites_of(&edited, arena).items[place].node;
    OpKind own = node->op;
    *node = negation_node(arena, input, result);
    return node->op != own && tidy_variant(&edited, &inquest->subject, arena) &&
           still_fails(inquest, &edited);
}

NodePlaces find_core(Inquest *inquest) {
    const size_t most_nodes = 16;
    NodeSites sites = sites_of(&inquest->subject, inquest->arena);
    bool experiments = inquest->runner && sites.count > 1 && sites.count <= most_nodes;
    NodePlaces core = {0};
    for (size_t place = 0; place < sites.count; place++) {
        OpKind op = sites.items[place].node->op;
        if (!op_has(op, TRAITS_IDLE) &&
            !(experiments && !op_has(op, TRAITS_CONTROL) &&
              (can_be_swapped(inquest, place) || only_feeds(inquest, place))))
            LIST_PUSH(inquest->arena, core, place);
    }
    return core;
}

/* It keeps the attributes that it shares by name, in the first opset that has them all. */
static bool use_sibling(const Inquest *inquest, size_t place, OpKind sibling, Case *edited) {
    for (int opset = inquest->subject.model.opset; opset <= NEWEST_OPSET; opset++) {
        *edited = case_fork(&inquest->subject, inquest->arena);
        edited->model.opset = opset;
        if (edited->model.ir_version < ir_version_for_opset(opset))
            edited->model.ir_version = ir_version_for_opset(opset);
        Node *node = sites_of(edited, inquest->arena).items[place].node;
        node_become(node, sibling);
        if (tidy_variant(edited, &inquest->subject, inquest->arena))
            return true;
    }
    return false;
}

/* A sibling may have a bug of its own, whose error is then seldom of the same size. */
static bool is_as_far_off(const Judgement *one, const Judgement *other) {
    const double ratio = 100;
    return one->excess <= ratio * other->excess && other->excess <= ratio * one->excess;
}

bool is_of_large_family(OpKind op) {
    const size_t large = 12;
    size_t members = 0;
    for (OpKind other = OP_FIRST; other < OP_COUNT; other++)
        members += op_family(other) == op_family(op);
    return members >= large;
}

bool is_shared_by_family(const Inquest *inquest, size_t place) {
    const size_t most_judged = 8;
    OpKind own = inquest_node(inquest, place)->op;
    size_t judged = 0;
    size_t failed = 0;
    if (!inquest->runner || own == OP_UNKNOWN || op_has(own, TRAITS_CONTROL))
        return false;
    bool is_large = is_of_large_family(own);
    size_t needed = is_large ? most_judged / 2 + 1 : 1;
    for (OpKind op = OP_FIRST; op < OP_COUNT && failed < needed; op++) {
        Case edited;
        Judgement judgement;
        if (op == own || op_family(op) != op_family(own) ||
            (is_large && judged - failed > most_judged - needed) ||
            !use_sibling(inquest, place, op, &edited))
            continue;
        Outcome outcome = try_edit(inquest, &edited, &judgement);
        judged += outcome != NOT_JUDGED;
        failed += outcome == FAILS_ALIKE && is_as_far_off(inquest->failure, &judgement);
    }
    return failed >= needed;
}

static void take_first_mode(Inquest *inquest, size_t place, const char *name) {
    const Node *own = inquest_node(inquest, place);
    const Choice *choices = op_attribute(own->op, name)->choices;
    for (int choice = 1; inquest->runner && choice < node_choice(own, name); choice++) {
        Case edited = case_fork(&inquest->subject, inquest->arena);
        node_attribute(sites_of(&edited, inquest->arena).items[place].node, name)->text =
            choices[choice].name;
        if (tidy_variant(&edited, &inquest->subject, inquest->arena) &&
            still_fails(inquest, &edited)) {
            inquest->subject = edited;
            return;
        }
    }
}

static void add_word(Phrase *list, const char *separator, const char *word) {
    *list = phrase("%s%s%s", list->text, *list->text ? separator : "", word);
}

static int compare_options(const void *left, const void *right) {
    return strcmp(((const NodeOption *)left)->name, ((const NodeOption *)right)->name);
}

typedef enum { OPTION_SPARE, OPTION_NEEDED, OPTION_UNTRIED } Need;

/* The case with its last axis longer, and other values in it. */
static bool make_roomier(const Inquest *inquest, Lengthening way, Case *roomier) {
    size_t run = inquest->failure->run;
    const TensorList *inputs = case_run(&inquest->subject, run);
    int axis = inputs->count > 0 ? inputs->items[0].shape.rank - 1 : -1;
    if (!inquest->runner || axis < 0 ||
        !case_lengthen(&inquest->subject, run, axis, way, inquest->arena, roomier))
        return false;
    case_redraw_floats(roomier, run, 1, 9, inquest->arena);
    return true;
}

/* The smallest shapes may need an option that the failure does not. */
static Need try_without(Inquest *inquest, NodeOption option) {
    static const Lengthening ways[] = {{1, 0}, {1, 3}, {1, 4}};
    Need need = OPTION_UNTRIED;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Case base = inquest->subject;
        Case edited;
        if ((i > 0 && !make_roomier(inquest, ways[i], &base)) ||
            !case_without_option(&base, option, inquest->arena, &edited) ||
            graph_node_count(&edited.model.graph) != graph_node_count(&base.model.graph))
            continue;
        need = OPTION_NEEDED;
        if (inquest->runner && still_fails(inquest, &edited)) {
            inquest->subject = edited;
            return OPTION_SPARE;
        }
    }
    return need;
}

static NodeOptions options_of(const Inquest *inquest, size_t place) {
    NodeOptions all = case_options(&inquest->subject, inquest->arena);
    NodeOptions own = {0};
    LIST_EACH (option, all)
        if (option->node == place)
            LIST_PUSH(inquest->arena, own, *option);
    LIST_SORT(own, compare_options);
    return own;
}

static bool is_mode(const Node *node, const Attribute *attribute) {
    return attribute && attribute->type == ATTRIBUTE_STRING &&
           op_attribute(node->op, attribute->name)->choices;
}

static Phrase option_text(const Node *node, const Attribute *attribute, const char *name) {
    return is_mode(node, attribute) ? phrase("%s=%s", name, attribute->text)
           : attribute && attribute->type == ATTRIBUTE_INT
               ? phrase("%s=%ld", name, (long)attribute->integer)
               : phrase("%s", name);
}

/* A real number such as epsilon is mostly there to make the error large, and an option that the
 * shapes cannot do without is mostly there because the first case had it. */
static void note_option(Inquest *inquest, NodeOption option, const char *blamed, Needs *needs) {
    Need need = try_without(inquest, option);
    const Node *node = inquest_node(inquest, option.node);
    const Attribute *attribute = option.is_input ? NULL : node_attribute(node, option.name);
    bool is_blamed = strcmp(option.name, blamed) == 0;
    if (need == OPTION_SPARE || (need == OPTION_UNTRIED && !is_mode(node, attribute)) ||
        (attribute && !is_blamed &&
         (attribute->type == ATTRIBUTE_FLOAT || attribute->type == ATTRIBUTE_FLOATS)))
        return;
    add_word(&needs->words, " and ", option_text(node, attribute, option.name).text);
    if (need == OPTION_UNTRIED || (*blamed && !is_blamed))
        return;
    add_word(&needs->names, " ", option.name);
    if (!is_mode(node, attribute))
        return;
    take_first_mode(inquest, option.node, option.name);
    add_word(&needs->names, "=",
             node_attribute(inquest_node(inquest, option.node), option.name)->text);
}

/* One option may be needed only as long as another is there, so the spare ones go first. */
Needs find_needs(Inquest *inquest, size_t place, const char *blamed) {
    Needs needs = {0};
    NodeOptions options = options_of(inquest, place);
    bool is_option = false;
    for (size_t i = 0; options.count > 1 && i < options.count; i++)
        try_without(inquest, options.items[i]);
    options = options_of(inquest, place);
    LIST_EACH (option, options)
        is_option |= strcmp(option->name, blamed) == 0;
    LIST_EACH (option, options)
        note_option(inquest, *option, is_option ? blamed : "", &needs);
    /* Runtimes have paths of their own for one group. */
    const Node *node = inquest_node(inquest, place);
    LIST_EACH (attribute, node->attributes) {
        if (!attribute_counts_one(node, attribute) || !strstr(attribute->name, "group"))
            continue;
        add_word(&needs.names, " ", attribute->name);
        add_word(&needs.words, " and ", option_text(node, attribute, attribute->name).text);
    }
    return needs;
}
