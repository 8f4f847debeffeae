/* Moves attributes to their defaults, and else them and shape operands to plainer values. */
#include "fuzz/shrink/passes/passes.h"
#include "graph/ops.h"

enum { TO_ZERO, TO_ONE, TO_TWO, HALVE, REMOVE, CHANGES };

/* The most elements that a list has one for each axis of, at each end. */
enum { LIST_PLACES = 2 * MAX_RANK };

static int64_t plainer(int64_t value, size_t how) {
    return how == HALVE ? value / 2 : (int64_t)how;
}

static Proposal change(Node *node, size_t position, size_t how) {
    Attribute *attribute = &node->attributes.items[position];
    const AttributeSpec *spec = op_attribute(node->op, attribute->name);
    if (op_has(node->op, TRAIT_LITERAL) || attribute->graph)
        return NOT_APPLICABLE;
    if (how == REMOVE)
        LIST_REMOVE(node->attributes, position);
    else if (attribute->type == ATTRIBUTE_INT && !spec->names_type)
        attribute->integer = plainer(attribute->integer, how);
    else if (attribute->type == ATTRIBUTE_FLOAT)
        attribute->real = how == HALVE ? roundf(attribute->real) : (float)how;
    else
        return NOT_APPLICABLE;
    return PROPOSED;
}

Proposal simplify_attribute(const Edit *edit, size_t index) {
    size_t how = (take_digit(&index, CHANGES) + REMOVE) % CHANGES;
    NodeSites sites = graph_all_nodes(&edit->candidate->model.graph, edit->arena);
    LIST_EACH (site, sites) {
        if (index < site->node->attributes.count)
            return change(site->node, index, how);
        index -= site->node->attributes.count;
    }
    return NO_MORE;
}

static bool change_place(Tensor *list, int64_t place, size_t how, Arena *arena) {
    if (!list->data || place >= tensor_count(list) || tensor_real(list, place) == (double)how)
        return false;
    *list = tensor_copy(arena, list);
    if (dtype_is_float(list->dtype))
        tensor_set_real(list, place, how == HALVE ? round(tensor_real(list, place)) : (double)how);
    else
        tensor_set_integer(list, place, plainer(tensor_integer(list, place), how));
    return true;
}

/* One number of an attribute such as strides or pads. */
Proposal simplify_list_attribute(const Edit *edit, size_t index) {
    size_t how = take_digit(&index, REMOVE);
    int64_t place = (int64_t)take_digit(&index, LIST_PLACES);
    NodeSites sites = graph_all_nodes(&edit->candidate->model.graph, edit->arena);
    LIST_EACH (site, sites)
        LIST_EACH (attribute, site->node->attributes)
            if (attribute->type == ATTRIBUTE_INTS && !op_has(site->node->op, TRAIT_LITERAL) &&
                index-- == 0)
                return change_place(own_tensor(&attribute->tensor, edit->arena), place, how,
                                    edit->arena)
                           ? PROPOSED
                           : NOT_APPLICABLE;
    return NO_MORE;
}

/* One number of a stored operand such as pads, starts or repeats, in every lane. */
Proposal simplify_shape_operand(const Edit *edit, size_t index) {
    size_t how = take_digit(&index, REMOVE);
    int64_t place = (int64_t)take_digit(&index, LIST_PLACES);
    Sources sources = case_sources(edit->candidate, edit->arena);
    LIST_EACH (source, sources) {
        if (!known_as_shape_value(edit->best, source->id) || index-- > 0)
            continue;
        bool changed = false;
        for (size_t lane = 0; lane < source_lanes(edit->candidate, source); lane++)
            changed |=
                change_place(source_tensor(edit->candidate, source, lane), place, how, edit->arena);
        return changed ? PROPOSED : NOT_APPLICABLE;
    }
    return NO_MORE;
}
