#include "fuzz/shrink/size.h"

#include "fuzz/shrink/passes/passes.h"
#include "graph/ops.h"

/* 0 is the plainest, then 1, then whole numbers by size, then all else. */
static double value_cost(double value) {
    const double of_any_fraction = 200;
    if (value == 0 && !signbit(value))
        return 0;
    if (!isfinite(value))
        return 2 * of_any_fraction;
    return value == trunc(value) ? 1 + (value <= 0) + log2(fmax(fabs(value), 1)) : of_any_fraction;
}

static void measure_shape(const Shape *shape, CaseSize *size) {
    size->of[SIZE_ELEMENTS] += (double)shape_count(shape);
    for (int axis = 0; axis < shape->rank; axis++)
        size->of[SIZE_EXTENTS] += 1 + (double)shape->dims[axis];
}

static void measure_stored(const Tensor *tensor, CaseSize *size) {
    measure_shape(&tensor->shape, size);
    size->of[SIZE_RARE_TYPES] += !dtype_in(tensor->dtype, PLAIN_DTYPES);
    int64_t count = tensor_count(tensor);
    for (int64_t i = 0; i < count; i++)
        size->of[SIZE_VALUES] += value_cost(tensor_real(tensor, i));
}

static double profile_sum(const Tensor *tensor) {
    double sum = 0;
    for (int axis = 0; !tensor->data && axis < tensor->shape.rank; axis++)
        sum += (double)tensor->shape.dims[axis];
    for (int64_t i = 0; tensor->data && i < tensor_count(tensor); i++)
        sum += tensor_real(tensor, i);
    return sum;
}

static void measure_input(const Case *subject, const Source *source, CaseSize *size) {
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++)
        measure_stored(source_tensor(subject, source, lane), size);
    if (subject->states_profile) {
        double least = profile_sum(source_tensor(subject, source, LANE_MIN));
        double most = profile_sum(source_tensor(subject, source, LANE_MAX));
        size->of[SIZE_PROFILE] +=
            1 + 2 * fabs(profile_sum(source_tensor(subject, source, LANE_OPT))) + most - least;
    }
    const Declaration *declared = model_value(&subject->model, source->id)->declared;
    size->of[SIZE_DYNAMISM]++;
    for (int axis = 0; declared && axis < declared->shape.rank; axis++)
        size->of[SIZE_DYNAMISM] += declared->shape.dims[axis] == DYNAMIC_EXTENT;
}

static void measure_node(const Node *node, CaseSize *size) {
    size->of[SIZE_NODES] += !op_has(node->op, TRAIT_LITERAL);
    size->of[SIZE_COMPUTING_NODES] += !op_has(node->op, TRAIT_PASSES_ON);
    LIST_EACH (id, node->inputs)
        size->of[SIZE_OPERANDS] += *id != NO_VALUE;
    size->of[SIZE_OPERANDS] += (double)node->outputs.count;
    LIST_EACH (attribute, node->attributes) {
        const double of_being_set = 1000;
        bool names_type = op_attribute(node->op, attribute->name)->names_type;
        size->of[SIZE_ATTRIBUTES] += of_being_set +
                                     (names_type ? 0 : value_cost((double)attribute->integer)) +
                                     value_cost(attribute->real);
        size->of[SIZE_RARE_TYPES] +=
            names_type && !dtype_in((DType)(attribute->integer & (DTYPE_LIMIT - 1)), PLAIN_DTYPES);
        for (int64_t i = 0;
             attribute->type == ATTRIBUTE_INTS && i < tensor_count(attribute->tensor); i++)
            size->of[SIZE_ATTRIBUTES] += value_cost(tensor_real(attribute->tensor, i));
    }
}

CaseSize case_size(Case *subject, Arena *arena) {
    CaseSize size = {{[SIZE_NO_INPUT] = subject->model.graph.inputs.count == 0,
                      [SIZE_RUNS] = (double)case_run_count(subject),
                      [SIZE_OPERANDS] = (double)subject->model.graph.outputs.count}};
    Sources sources = case_sources(subject, arena);
    LIST_EACH (source, sources) {
        if (source->constant)
            measure_stored(source->constant, &size);
        else
            measure_input(subject, source, &size);
    }
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        measure_node(site->node, &size);
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++) {
        Inference inference;
        Status ignored;
        case_infer(subject, lane, arena, &inference, &ignored);
        LIST_EACH (site, sites)
            LIST_EACH (id, site->node->outputs)
                if (*id != NO_VALUE && inference.facts[*id].known)
                    measure_shape(&inference.facts[*id].tensor.shape, &size);
    }
    return size;
}

bool size_is_less(const CaseSize *left, const CaseSize *right) {
    for (Measure measure = 0; measure < SIZE_MEASURES; measure++)
        if (left->of[measure] != right->of[measure])
            return left->of[measure] < right->of[measure];
    return false;
}
