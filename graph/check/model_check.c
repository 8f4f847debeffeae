#include "graph/check/model_check.h"

#include "graph/ops.h"

static bool check_implemented(DType dtype, const char *name, Status *status) {
    if (dtype == DTYPE_NONE)
        return FAIL(status, STATUS_INVALID, "%s has no element type", name);
    if (!dtype_in(dtype, DTYPES_ALL))
        return FAIL(status, STATUS_UNSUPPORTED, "the type %s, of %s, is not implemented",
                    dtype_name(dtype), name);
    return true;
}

static bool check_arity(const Model *model, const Node *node, Status *status) {
    const OpSchema *schema = op_schema(node->op);
    for (size_t position = 0; position < MAX_OPERAND_SPECS || position < node->inputs.count;
         position++) {
        const OperandSpec *spec = op_operand(node->op, position);
        bool exists = spec && model->opset >= spec->since;
        if (!exists && position < node->inputs.count)
            return FAIL(status, STATUS_INVALID, "has %zu inputs; opset %d allows %zu",
                        node->inputs.count, model->opset, position);
        if (!exists || node_input(node, position) != NO_VALUE)
            continue;
        bool optional = spec->flags & OPERAND_OPTIONAL && model->opset >= spec->optional_since;
        bool past_variadic =
            spec->flags & OPERAND_VARIADIC && position > 0 && position >= node->inputs.count;
        if (!optional && !past_variadic)
            return FAIL(status, STATUS_INVALID, "lacks its input %s", spec->name);
    }
    if (node->outputs.count == 0 ||
        (schema->optional_outputs >= 0 && !op_has(node->op, TRAIT_ANY_OUTPUT) &&
         node_output(node, 0) == NO_VALUE))
        return FAIL(status, STATUS_INVALID, "has no output");
    if (schema->optional_outputs >= 0 && node->outputs.count > (size_t)schema->optional_outputs + 1)
        return FAIL(status, STATUS_INVALID, "has %zu outputs; it allows %d", node->outputs.count,
                    schema->optional_outputs + 1);
    return true;
}

static bool check_attribute(int opset, const Node *node, const Attribute *attribute,
                            Status *status) {
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    if (!spec || !opset_within(opset, spec->since, spec->before))
        return FAIL(status, STATUS_INVALID, "has no attribute %s at opset %d", attribute->name,
                    opset);
    if (node_attribute(node, attribute->name) != attribute)
        return FAIL(status, STATUS_INVALID, "sets the attribute %s twice", attribute->name);
    if (spec->type != attribute->type)
        return FAIL(status, STATUS_INVALID, "the attribute %s has the wrong type", attribute->name);
    /* Only an edit can make one, and it would be written as another value. */
    if (attribute->tensor && attribute->type != ATTRIBUTE_TENSOR &&
        attribute->tensor->shape.rank != 1)
        return FAIL(status, STATUS_INVALID, "the attribute %s is not a list", attribute->name);
    if (!spec->choices || attribute->type == ATTRIBUTE_STRINGS)
        return true;
    int choice = attribute_choice(spec, attribute->text);
    if (choice < 0 ||
        !opset_within(opset, spec->choices[choice].since, spec->choices[choice].before))
        return FAIL(status, STATUS_INVALID, "%s cannot be \"%s\" at opset %d", attribute->name,
                    attribute->text, opset);
    return true;
}

static bool check_attributes(int opset, const Node *node, Status *status) {
    LIST_EACH (attribute, node->attributes)
        if (!check_attribute(opset, node, attribute, status))
            return false;
    for (const AttributeSpec *spec = op_schema(node->op)->attributes; spec && spec->name; spec++)
        if (spec->required && opset_within(opset, spec->since, spec->before) &&
            !node_attribute(node, spec->name))
            return FAIL(status, STATUS_INVALID, "lacks its attribute %s", spec->name);
    return true;
}

/* Finds the operator's own type among the inputs. */
static bool check_input_types(const Model *model, const Node *node, DType *own, Status *status) {
    const Value *first = NULL;
    for (size_t position = 0; position < node->inputs.count; position++) {
        if (node->inputs.items[position] == NO_VALUE)
            continue;
        const OperandSpec *spec = op_operand(node->op, position);
        const Value *value = model_value(model, node->inputs.items[position]);
        if (!dtype_in(value->dtype, op_operand_dtypes(node->op, position, model->opset)))
            return FAIL(status, STATUS_INVALID,
                        "%s has the type %s, which its input %s cannot have at opset %d",
                        value->name, dtype_name(value->dtype), spec->name, model->opset);
        if (!(spec->flags & OPERAND_ANY_CONTAINER) &&
            value->container !=
                (spec->flags & OPERAND_SEQUENCE ? CONTAINER_SEQUENCE : CONTAINER_NONE))
            return FAIL(status, STATUS_INVALID, "%s is %s, which its input %s cannot be",
                        value->name, container_name(value->container), spec->name);
        const Value *partner = operand_has_own_type(spec) ? first : NULL;
        if (spec->typed_as > 0 && node_input(node, spec->typed_as) != NO_VALUE)
            partner = model_value(model, node_input(node, spec->typed_as));
        if (partner && partner->dtype != value->dtype)
            return FAIL(status, STATUS_INVALID,
                        "its inputs must have one type, but %s is %s and %s is %s", partner->name,
                        dtype_name(partner->dtype), value->name, dtype_name(value->dtype));
        if (operand_has_own_type(spec))
            first = value;
    }
    *own = first ? first->dtype : DTYPE_NONE;
    return true;
}

/* Runtimes take a value for an optional that holds it, and the other way round. */
static bool take_declared_container(Value *value, Status *status) {
    if ((value->container ^ value->declared->container) & CONTAINER_SEQUENCE)
        return FAIL(status, STATUS_INVALID, "gives %s, but %s is declared as %s",
                    container_name(value->container), value->name,
                    container_name(value->declared->container));
    value->container |= value->declared->container;
    return true;
}

static bool assign_types(Model *model, const Node *node, Status *status) {
    const OpSchema *schema = op_schema(node->op);
    DType own;
    if (!check_input_types(model, node, &own, status))
        return false;
    for (size_t position = 0; position < node->outputs.count; position++) {
        DType fixed = position < MAX_TYPED_OUTPUTS ? schema->output_types[position] : DTYPE_NONE;
        node_set_output_dtype(model, node, position, fixed ? fixed : own);
        node_set_output_container(model, node, position, CONTAINER_NONE);
    }
    if (schema->assign_types && !schema->assign_types(model, node, status))
        return false;
    LIST_EACH (output, node->outputs) {
        if (*output == NO_VALUE)
            continue;
        Value *value = model_value(model, *output);
        if (value->declared && value->declared->dtype && !take_declared_container(value, status))
            return false;
        if (value->declared && value->declared->dtype && value->declared->dtype != value->dtype)
            return FAIL(status, STATUS_INVALID, "gives the type %s, but %s is declared as %s",
                        dtype_name(value->dtype), value->name, dtype_name(value->declared->dtype));
        if (!check_implemented(value->dtype, value->name, status))
            return false;
    }
    return true;
}

bool node_check(Model *model, const Node *node, Status *status) {
    const OpSchema *schema = op_schema(node->op);
    if (model->opset < schema->since)
        return FAIL(status, STATUS_UNSUPPORTED,
                    "%s is implemented from opset %d, and the model has %d", schema->name,
                    schema->since, model->opset);
    if (!check_arity(model, node, status) || !check_attributes(model->opset, node, status) ||
        !assign_types(model, node, status))
        return FAIL_IN(status, "%s", node_label(model, node).text);
    return true;
}

static bool check_sources(const Model *model, const ValueIds *ids, Status *status) {
    LIST_EACH (id, *ids) {
        const Value *value = model_value(model, *id);
        if (!check_implemented(value->dtype, value->name, status))
            return false;
        if (value->declared && value->declared->dtype && value->declared->dtype != value->dtype)
            return FAIL(status, STATUS_INVALID, "%s has the type %s, but is declared as %s",
                        value->name, dtype_name(value->dtype), dtype_name(value->declared->dtype));
    }
    return true;
}

static void type_body_inputs(Model *model, const Node *node, const Graph *body) {
    for (size_t i = 0; op_schema(node->op)->body_input && i < body->inputs.count; i++) {
        Value *value = model_value(model, body->inputs.items[i]);
        if (value->declared && value->declared->dtype)
            continue;
        Value given = op_schema(node->op)->body_input(model, node, i);
        value->dtype = given.dtype;
        value->container = given.container;
    }
}

static bool check_graph(Model *model, const Graph *graph, Status *status) {
    if (!check_sources(model, &graph->inputs, status) ||
        !check_sources(model, &graph->initializers, status))
        return false;
    LIST_EACH (node, graph->nodes) {
        LIST_EACH (attribute, node->attributes) {
            if (!attribute->graph)
                continue;
            type_body_inputs(model, node, attribute->graph);
            if (!check_graph(model, attribute->graph, status))
                return false;
        }
        if (!node_check(model, node, status))
            return false;
    }
    return true;
}

bool model_check(Model *model, Status *status) {
    if (!model_lacks_nothing(model, status))
        return false;
    if (model->opset == 0)
        return FAIL(status, STATUS_INVALID, "imports no opset of the default domain");
    if (model->opset > NEWEST_OPSET)
        return FAIL(status, STATUS_UNSUPPORTED,
                    "opset %d is newer than %d, the last that is implemented", model->opset,
                    NEWEST_OPSET);
    if (model->graph.outputs.count == 0)
        return FAIL(status, STATUS_INVALID, "the graph has no output");
    return check_graph(model, &model->graph, status);
}

static bool check_form(Model *model, const Graph *graph, Status *status) {
    LIST_EACH (node, graph->nodes) {
        LIST_EACH (attribute, node->attributes) {
            if (!attribute->graph)
                continue;
            if (!check_form(model, attribute->graph, status))
                return false;
            if (op_has(node->op, TRAIT_BRANCHES) &&
                attribute->graph->outputs.count != node->outputs.count)
                return FAIL(status, STATUS_INVALID, "%s: a branch has another number of outputs",
                            node_label(model, node).text);
        }
        if (node->op == OP_UNKNOWN)
            continue;
        if (op_has(node->op, TRAIT_LITERAL)) {
            if (!node_check(model, node, status))
                return false;
        } else if (!check_arity(model, node, status) ||
                   !check_attributes(model->opset, node, status))
            return FAIL_IN(status, "%s", node_label(model, node).text);
    }
    return true;
}

static bool inputs_have_types(const Model *model, Status *status) {
    LIST_EACH (id, model->graph.inputs)
        if (model_value(model, *id)->dtype == DTYPE_NONE)
            return FAIL(status, STATUS_INVALID, "%s has no element type",
                        model_value(model, *id)->name);
    return true;
}

bool model_check_known(Model *model, Status *status) {
    if (!model->has_foreign_ops)
        return model_check(model, status);
    bool can_be_judged =
        model->opset > 0 && model->opset <= NEWEST_OPSET && model->graph.outputs.count > 0;
    if (can_be_judged && inputs_have_types(model, status) &&
        check_form(model, &model->graph, status))
        return true;
    return !can_be_judged && model_check(model, status);
}
