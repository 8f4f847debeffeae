/* Made-up values for a bare model's inputs. */
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "graph/feed/feed.h"
#include "graph/ops.h"
#include "graph/types/sequence.h"

Tensor tensor_random(Arena *arena, DType dtype, const Shape *shape, double low, double high,
                     uint64_t seed) {
    Tensor tensor = tensor_new(arena, dtype, shape);
    bool is_float = dtype_is_float(dtype);
    int64_t count = tensor_count(&tensor);
    for (int64_t i = 0; i < count; i++) {
        double share = (double)(XXH3_64bits_withSeed(&i, sizeof i, seed) >> 11) * 0x1p-53;
        tensor_set_real(&tensor, i,
                        is_float ? low + share * (high - low)
                                 : fmin(floor(low + share * (high - low + 1)), high));
    }
    return tensor;
}

/* The operators whose second input indexes their first. */
static int64_t index_limit(const Node *node, const Shape *data) {
    int64_t limit = INT64_MAX;
    int64_t chosen =
        op_operand_has(node->op, 1, OPERAND_INDEXES_AXIS) ? node_int(node, "axis", 0) : MAX_RANK;
    for (int axis = 0; axis < data->rank; axis++)
        if ((op_operand_has(node->op, 1, OPERAND_INDEXES_ALL) || axis == chosen ||
             axis - data->rank == chosen) &&
            data->dims[axis] < limit)
            limit = data->dims[axis];
    return limit;
}

/* How many values an integer input may take as an index; INT64_MAX if it is none. After
 * arithmetic, nothing says how its values map to indices, so it keeps to the fewest. */
static int64_t count_indices(const Inference *inference, const NodeSites *sites, ValueId input) {
    enum { UNRELATED, COPIED, COMPUTED };
    char *relation = arena_zeroed(inference->arena, inference->model->values.count);
    relation[input] = COPIED;
    int64_t count = INT64_MAX;
    LIST_EACH (site, *sites) {
        const Node *node = site->node;
        ValueId data = node_input(node, 0);
        ValueId indices = node_input(node, 1);
        if (indices != NO_VALUE && data != NO_VALUE && relation[indices] != UNRELATED) {
            /* A table whose shape is not known has at least one row. */
            int64_t limit = index_limit(node, inference->facts[data].known
                                                  ? &inference->facts[data].tensor.shape
                                                  : &(Shape){MAX_RANK, {1, 1, 1, 1, 1, 1, 1, 1}});
            if (limit < INT64_MAX && relation[indices] == COMPUTED && limit > 2)
                limit = 2;
            count = limit < count ? limit : count;
        }
        char result = UNRELATED;
        for (size_t i = 0; i < node->inputs.count && !op_has(node->op, TRAIT_READS_SHAPE); i++) {
            ValueId id = node_input(node, i);
            bool copies = op_operand_has(node->op, i, OPERAND_MOVED) ||
                          (i == 0 && op_has(node->op, TRAIT_CONVERTS));
            if (id != NO_VALUE && relation[id] != UNRELATED && result != COMPUTED)
                result = (char)(relation[id] == COPIED && copies ? COPIED : COMPUTED);
        }
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE && !dtype_is_float(model_value(inference->model, *id)->dtype))
                relation[*id] = result;
    }
    return count;
}

static bool choose_range(const NamedNumbers *given, const Value *value, int64_t indices,
                         double range[2], Status *status) {
    range[0] = given ? given->numbers.items[0] : dtype_is_float(value->dtype) ? -1 : 0;
    range[1] = given ? given->numbers.items[1] : indices < INT64_MAX ? (double)(indices - 1) : 1;
    if (dtype_is_float(value->dtype))
        return true;
    const DTypeInfo *info = dtype_info(value->dtype);
    bool is_own = given && *given->name;
    const double widest = 0x1p62;
    double least = indices < INT64_MAX && !is_own ? 0 : fmax((double)info->lowest, -widest);
    double most = fmin(indices < INT64_MAX && !is_own ? (double)(indices - 1) : widest,
                       (double)info->highest);
    range[0] = fmax(ceil(range[0]), least);
    range[1] = fmin(floor(range[1]), most);
    if (range[0] <= range[1])
        return true;
    range[0] = range[1] = 0;
    return !is_own || FAIL(status, STATUS_INVALID, "--val-range: no %s lies in the range of %s",
                           info->name, value->name);
}

bool feed_make_values(const InputOptions *options, const Model *model, size_t run,
                      TensorList *inputs, Arena *arena, Status *status) {
    Status ignored;
    Inference inference = inference_start(model, inputs, arena, &ignored);
    if (!model->has_foreign_ops)
        infer_graph(&inference, &model->graph);
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    for (size_t i = 0; i < inputs->count; i++) {
        Tensor *input = &inputs->items[i];
        ValueId id = model->graph.inputs.items[i];
        const Value *value = model_value(model, id);
        if (input->data)
            continue;
        if (!dtype_in(input->dtype, DTYPES_ALL))
            continue;
        double range[2];
        if (!arena_admit(arena, tensor_bytes(input), 1, status))
            return FAIL_IN(status, "%s", value->name);
        if (!choose_range(range_for(&options->ranges, value->name), value,
                          dtype_is_float(input->dtype) ? INT64_MAX
                                                       : count_indices(&inference, &sites, id),
                          range, status))
            return false;
        const uint64_t stream[] = {options->seed, run, i};
        *input = tensor_random(arena, input->dtype, &input->shape, range[0], range[1],
                               XXH3_64bits(stream, sizeof stream));
        if (value->container & CONTAINER_SEQUENCE &&
            !sequence_join(input->dtype, &(TensorList){(Tensor[]){*input, *input}, 2}, arena, input,
                           status))
            return false;
    }
    return true;
}
