#include "graph/ops.h"

#include <string.h>

#include "graph/ops/schemas.h"

const OpSchema *op_schema(OpKind op) {
    return &op_schemas[op];
}

bool op_has(OpKind op, unsigned traits) {
    return op_schemas[op].traits & traits;
}

OpKind op_first_with(OpTraits trait) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (op_has(op, trait))
            return op;
    return OP_UNKNOWN;
}

bool op_operand_has(OpKind op, size_t position, unsigned flags) {
    const OperandSpec *spec = op_operand(op, position);
    return spec && spec->flags & flags;
}

OpKind op_family(OpKind op) {
    OpKind first = OP_FIRST;
    while (op_schemas[first].infer != op_schemas[op].infer ||
           !op_schemas[first].inputs[1].name != !op_schemas[op].inputs[1].name)
        first++;
    return first;
}

OpKind op_named(const char *name) {
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (strcmp(op_schemas[op].name, name) == 0)
            return op;
    return OP_UNKNOWN;
}

static DTypeSet dtypes_at(const TypeSpan spans[MAX_TYPE_SPANS], int opset) {
    DTypeSet dtypes = 0;
    for (int i = 0; i < MAX_TYPE_SPANS; i++)
        if (opset_within(opset, spans[i].since, spans[i].before))
            dtypes |= spans[i].dtypes;
    return dtypes;
}

DTypeSet op_dtypes(OpKind op, int opset) {
    return opset < op_schemas[op].since ? 0 : dtypes_at(op_schemas[op].types, opset);
}

DTypeSet op_operand_dtypes(OpKind op, size_t position, int opset) {
    const OperandSpec *spec = op_operand(op, position);
    return operand_has_own_type(spec) ? op_dtypes(op, opset) : dtypes_at(spec->types, opset);
}

const OperandSpec *op_operand(OpKind op, size_t position) {
    const OperandSpec *inputs = op_schemas[op].inputs;
    for (size_t i = 0; i < MAX_OPERAND_SPECS && inputs[i].name; i++)
        if (i == position || inputs[i].flags & OPERAND_VARIADIC)
            return &inputs[i];
    return NULL;
}

const AttributeSpec *op_attribute(OpKind op, const char *name) {
    for (const AttributeSpec *spec = op_schemas[op].attributes; spec && spec->name; spec++)
        if (strcmp(spec->name, name) == 0)
            return spec;
    return NULL;
}

int attribute_choice(const AttributeSpec *spec, const char *text) {
    for (int i = 0; spec->choices[i].name; i++)
        if (strcmp(spec->choices[i].name, text) == 0)
            return i;
    return -1;
}

Phrase op_name_domain(const char *name) {
    const char *dot = strrchr(name, '.');
    return phrase("%.*s", dot ? (int)(dot - name) : 0, name);
}

const char *op_name_type(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

size_t op_operand_named(OpKind op, const char *name) {
    size_t position = 0;
    while (position < MAX_OPERAND_SPECS &&
           !(op_schemas[op].inputs[position].name &&
             strcmp(op_schemas[op].inputs[position].name, name) == 0))
        position++;
    return position;
}
