#include "props/explain/mistakes.h"

#include <inttypes.h>
#include <string.h>

#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/ops/nodes.h"

static const Tensor *operand_of(const MistakeSite *at, size_t position) {
    ValueId id = node_input(at->site.node, position);
    return id != NO_VALUE && at->shapes->facts[id].known ? &at->shapes->facts[id].tensor : NULL;
}

static const char *operand_name(const Node *node, size_t position) {
    return op_operand(node->op, position)->name;
}

static MistakeResult drop_optional_input(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    if (index >= node->inputs.count)
        return NO_MORE_MISTAKES;
    if (node_input(node, index) == NO_VALUE ||
        !(op_operand(node->op, index)->flags & OPERAND_OPTIONAL))
        return MISTAKE_NOT_APPLICABLE;
    node->inputs.items[index] = NO_VALUE;
    *at->option = phrase("%s", operand_name(node, index));
    *at->text = phrase("%s without its %s", at->name.text, operand_name(node, index));
    return MISTAKE_MADE;
}

/* By the schema, so that an index means the same in a probe that lacks another attribute. */
static const AttributeSpec *attribute_spec_at(const Node *node, size_t index) {
    const AttributeSpec *spec = op_schema(node->op)->attributes;
    for (size_t skipped = 0; spec && spec->name && skipped < index; skipped++)
        spec++;
    return spec && spec->name ? spec : NULL;
}

static MistakeResult ignore_attribute(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    const AttributeSpec *spec = attribute_spec_at(node, index);
    if (!spec)
        return NO_MORE_MISTAKES;
    const Attribute *attribute = node_attribute(node, spec->name);
    if (!attribute)
        return MISTAKE_NOT_APPLICABLE;
    *at->text = phrase("%s with its %s ignored", at->name.text, spec->name);
    *at->option = phrase("%s", spec->name);
    size_t place = (size_t)(attribute - node->attributes.items);
    LIST_REMOVE(node->attributes, place);
    return MISTAKE_MADE;
}

enum { VALUES_TRIED = 2 * MAX_RANK + 4 };

/* Flags and axes, the neighbours of the right value, and the input's extents. */
static bool other_integer(const MistakeSite *at, int64_t right, size_t choice, int64_t *value) {
    const Tensor *input = operand_of(at, 0);
    size_t rank = input ? (size_t)input->shape.rank : 0;
    const int64_t plain[] = {1, 0, (int64_t)((uint64_t)right + 1), (int64_t)((uint64_t)right - 1)};
    if (choice < COUNT_OF(plain)) {
        *value = plain[choice];
        return true;
    }
    choice -= COUNT_OF(plain);
    if (choice >= 2 * rank)
        return false;
    *value = choice < rank ? input->shape.dims[choice] : (int64_t)(choice - rank);
    return true;
}

static bool change_value(const MistakeSite *at, const AttributeSpec *spec, size_t choice,
                         Attribute *attribute, Phrase *right, Phrase *wrong) {
    if (spec->type == ATTRIBUTE_INT && !spec->names_type) {
        *right = phrase("%" PRId64, attribute->integer);
        bool exists = other_integer(at, attribute->integer, choice, &attribute->integer);
        *wrong = phrase("%" PRId64, attribute->integer);
        return exists;
    }
    if (spec->type == ATTRIBUTE_FLOAT) {
        const float others[] = {0, 1, -attribute->real, 1 / attribute->real,
                                attribute->real * attribute->real};
        *right = phrase("%g", attribute->real);
        attribute->real = others[choice % COUNT_OF(others)];
        *wrong = phrase("%g", attribute->real);
        return choice < COUNT_OF(others);
    }
    if (spec->type == ATTRIBUTE_INTS && attribute->tensor && choice < 3) {
        Tensor list = tensor_copy(at->arena, attribute->tensor);
        size_t count = (size_t)tensor_count(&list);
        for (size_t i = 0; i < count; i++)
            ((int64_t *)list.data)[i] =
                choice < 2 ? (int64_t)choice
                           : tensor_integer(attribute->tensor, (int64_t)(count - 1 - i));
        *right = integers_text(attribute->tensor->data, count);
        *wrong = integers_text(list.data, count);
        attribute->tensor = arena_copy(at->arena, &list, sizeof list);
        return true;
    }
    for (size_t i = 0; spec->choices && spec->choices[i].name; i++) {
        if (i != choice)
            continue;
        *right = phrase("%s", attribute->text ? attribute->text : "");
        attribute->text = spec->choices[i].name;
        *wrong = phrase("%s", attribute->text);
        return true;
    }
    return false;
}

/* Seen through later nodes, some axis or setting that the model never mentions fits by chance. */
static bool is_last(const MistakeSite *at) {
    return at->site.node == &at->site.graph->nodes.items[at->site.graph->nodes.count - 1];
}

static MistakeResult change_attribute(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    const AttributeSpec *spec = attribute_spec_at(node, index / VALUES_TRIED);
    if (!spec)
        return NO_MORE_MISTAKES;
    *at->option = phrase("%s", spec->name);
    bool was_set = node_attribute(node, spec->name) != NULL;
    if (!was_set && !is_last(at))
        return MISTAKE_NOT_APPLICABLE;
    if (!was_set)
        LIST_PUSH(at->arena, node->attributes, ((Attribute){spec->name, spec->type}));
    Phrase right;
    Phrase wrong;
    if (!change_value(at, spec, index % VALUES_TRIED, node_attribute(node, spec->name), &right,
                      &wrong) ||
        (was_set && strcmp(right.text, wrong.text) == 0))
        return MISTAKE_NOT_APPLICABLE;
    *at->text = phrase("%s with %s=%s, not %s", at->name.text, spec->name, wrong.text,
                       was_set ? right.text : "its default");
    return MISTAKE_MADE;
}

static MistakeResult take_other_branch(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    if (index > 0 || !op_has(node->op, TRAIT_BRANCHES))
        return NO_MORE_MISTAKES;
    /* A runtime folds a constant condition. The other branch then fits by chance. */
    if (model_value(at->model, node_input(node, 0))->initializer)
        return MISTAKE_NOT_APPLICABLE;
    Graph first = *node_branch(node, true);
    *node_branch(node, true) = *node_branch(node, false);
    *node_branch(node, false) = first;
    *at->text = phrase("%s taking its other branch", at->name.text);
    return MISTAKE_MADE;
}

static MistakeResult skip_node(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    if (index >= node->inputs.count || node->outputs.count > 1)
        return NO_MORE_MISTAKES;
    if (node_input(node, index) == NO_VALUE || op_has(node->op, TRAIT_PASSES_ON) ||
        op_operand_has(node->op, index, OPERAND_SHAPE))
        return MISTAKE_NOT_APPLICABLE;
    *at->text = index == 0
                    ? phrase("the graph with %s skipped", at->name.text)
                    : phrase("the graph with %s passing on its input %zu", at->name.text, index);
    *node = identity_node(at->arena, node_input(node, index), node_output(node, 0));
    return MISTAKE_MADE;
}

static MistakeResult swap_operands(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    if (index + 1 >= node->inputs.count)
        return NO_MORE_MISTAKES;
    ValueId first = node->inputs.items[index];
    node->inputs.items[index] = node->inputs.items[index + 1];
    node->inputs.items[index + 1] = first;
    *at->text = phrase("%s with its inputs %zu and %zu swapped", at->name.text, index, index + 1);
    return MISTAKE_MADE;
}

/* A few flags or small integers fit some other operator or constant by chance. */
static bool gives_reals(const Model *model) {
    LIST_EACH (id, model->graph.outputs)
        if (!dtype_is_float(model_value(model, *id)->dtype))
            return false;
    return true;
}

/* A fusion takes for granted the constant that its pattern usually has. */
static MistakeResult assume_constant(const MistakeSite *at, size_t index) {
    enum { USUAL_VALUES = 2 };
    Node *node = at->site.node;
    size_t position = index / USUAL_VALUES;
    if (position >= node->inputs.count || !gives_reals(at->model))
        return NO_MORE_MISTAKES;
    ValueId id = node_input(node, position);
    const Tensor *stored = id != NO_VALUE ? model_value(at->model, id)->initializer : NULL;
    if (!stored || tensor_count(stored) != 1 || !dtype_in(stored->dtype, DTYPES_FLOAT))
        return MISTAKE_NOT_APPLICABLE;
    Tensor usual = tensor_copy(at->arena, stored);
    tensor_set_real(&usual, 0, (double)(1 + index % USUAL_VALUES));
    node->inputs.items[position] =
        model_add_initializer(at->model, &at->model->graph, at->arena, "usual", usual);
    *at->option = phrase("%s", operand_name(node, position));
    *at->text = phrase("%s with its %s taken as %zu", at->name.text, at->option->text,
                       1 + index % USUAL_VALUES);
    return MISTAKE_MADE;
}

static MistakeResult use_sibling(const MistakeSite *at, size_t index) {
    Node *node = at->site.node;
    OpKind sibling = (OpKind)(OP_FIRST + index);
    if (sibling >= OP_COUNT || op_has(node->op, TRAITS_CONTROL) || !gives_reals(at->model))
        return NO_MORE_MISTAKES;
    /* Any other operator that fits, such as Relu for a Transpose, fits by chance. */
    if (sibling == node->op || !op_operand(sibling, 0) || op_has(node->op, TRAIT_PASSES_ON) ||
        op_family(sibling) != op_family(node->op))
        return MISTAKE_NOT_APPLICABLE;
    node_become(node, sibling);
    *at->text = phrase("%s in place of %s", op_schema(sibling)->name, at->name.text);
    return MISTAKE_MADE;
}

static void insert_node(const MistakeSite *at, size_t position, Node node) {
    Graph *graph = at->site.graph;
    LIST_PUSH(at->arena, graph->nodes, node);
    memmove(graph->nodes.items + position + 1, graph->nodes.items + position,
            (graph->nodes.count - 1 - position) * sizeof node);
    graph->nodes.items[position] = node;
}

/* Two axes of the first or the second input are swapped, or of the first and of the result. */
static MistakeResult swap_axes(const MistakeSite *at, size_t index) {
    enum { OF_FIRST, OF_SECOND, THERE_AND_BACK, WAYS };
    int one = (int)(index % MAX_RANK);
    int other = (int)(index / MAX_RANK % MAX_RANK);
    size_t way = index / MAX_RANK / MAX_RANK;
    if (way >= WAYS)
        return NO_MORE_MISTAKES;
    Node *node = at->site.node;
    size_t position = way == OF_SECOND;
    const Tensor *input = operand_of(at, position);
    if (!input || one >= other || other >= input->shape.rank || node_output(node, 0) == NO_VALUE ||
        !is_last(at))
        return MISTAKE_NOT_APPLICABLE;
    *at->text = way == THERE_AND_BACK
                    ? phrase("%s taking axis %d for axis %d", at->name.text, other, one)
                    : phrase("%s with axes %d and %d of its %s swapped", at->name.text, one, other,
                             operand_name(node, position));
    size_t place = (size_t)(node - at->site.graph->nodes.items);
    ValueId source = node->inputs.items[position];
    ValueId swapped = node->inputs.items[position] =
        model_add_value(at->model, at->arena, "swapped", DTYPE_NONE);
    if (way == THERE_AND_BACK) {
        ValueId result = node->outputs.items[0];
        ValueId inner = node->outputs.items[0] =
            model_add_value(at->model, at->arena, "inner", DTYPE_NONE);
        insert_node(at, place + 1,
                    transposition_node(at->arena, inner, result, input->shape.rank, one, other));
    }
    insert_node(at, place,
                transposition_node(at->arena, source, swapped, input->shape.rank, one, other));
    return MISTAKE_MADE;
}

const MistakeKind mistakes[] = {{"an input dropped", drop_optional_input, true},
                                {"an attribute misread", ignore_attribute, true},
                                {"the other branch", take_other_branch},
                                {"a node skipped", skip_node, true},
                                {"an attribute misread", change_attribute},
                                {"inputs swapped", swap_operands, true},
                                {"axes swapped", swap_axes},
                                {"a constant assumed", assume_constant, true},
                                {"another operator", use_sibling}};
const size_t mistake_count = COUNT_OF(mistakes);
