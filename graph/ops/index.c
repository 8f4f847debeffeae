#include "graph/ops/index.h"

#include <inttypes.h>

#include "graph/ops/elementwise.h"
#include "graph/ops/layout.h"

static const Choice reductions[] = {
    {"none"}, {"add"}, {"mul"}, {"max", .since = 18}, {"min", .since = 18}, {"mean", .since = 29},
    {NULL}};

const AttributeSpec gather_nd_attributes[] = {{"batch_dims", ATTRIBUTE_INT, .since = 12}, {NULL}};
const AttributeSpec scatter_elements_attributes[] = {
    {"axis", ATTRIBUTE_INT},
    {"reduction", ATTRIBUTE_STRING, .since = 16, .choices = reductions},
    {NULL},
};
const AttributeSpec scatter_nd_attributes[] = {
    {"reduction", ATTRIBUTE_STRING, .since = 16, .choices = reductions}, {NULL}};

const AttributeSpec unique_attributes[] = {
    {"axis", ATTRIBUTE_INT}, {"sorted", ATTRIBUTE_INT}, {NULL}};

int index_axis(const Inference *inference, const Node *node) {
    return concat_axis(node, inference_shape(inference, node, 0)->rank);
}

/* Sets the output to `whole`, with its axes [first, end) replaced by `part`. */
static bool set_spliced(const Inference *inference, const Node *node, const Shape *whole, int first,
                        int end, const Shape *part) {
    Shape shape = {0};
    return inference_append(inference, &shape, whole->dims, first) &&
           inference_append(inference, &shape, part->dims, part->rank) &&
           inference_append(inference, &shape, whole->dims + end, whole->rank - end) &&
           inference_set_shape(inference, node, 0, &shape);
}

bool infer_gather(const Inference *inference, const Node *node) {
    const Shape *data = inference_shape(inference, node, 0);
    int axis;
    return inference_axis(inference, node_int(node, "axis", 0), data->rank, &axis) &&
           set_spliced(inference, node, data, axis, axis + 1, inference_shape(inference, node, 1));
}

void fold_gather(const Inference *inference, const Node *node) {
    const Tensor *data = inference_input(inference, node, 0);
    const Tensor *indices = inference_input(inference, node, 1);
    int axis = index_axis(inference, node);
    Lines lines = shape_lines(&data->shape, axis, axis + 1);
    Tensor *output = inference_new_contents(inference, node);
    for (int64_t i = 0; i < tensor_count(output); i++) {
        int64_t index = tensor_integer(indices, i / lines.inner % tensor_count(indices));
        if (index < -lines.length || index >= lines.length) {
            output->data = NULL;
            return;
        }
        int64_t row = i / lines.inner / tensor_count(indices) * lines.length +
                      (index + lines.length) % lines.length;
        tensor_copy_element(output, i, data, row * lines.inner + i % lines.inner);
    }
}

static bool check_element_indices(const Inference *inference, const Node *node) {
    const Shape *data = inference_shape(inference, node, 0);
    const Shape *indices = inference_shape(inference, node, 1);
    int along;
    if (!inference_axis(inference, node_int(node, "axis", 0), data->rank, &along) ||
        !inference_expect_rank(inference, node, 1, data->rank, data->rank))
        return false;
    for (int axis = 0; axis < data->rank; axis++)
        if (axis != along && indices->dims[axis] > data->dims[axis])
            return INFER_FAIL(inference, "indices of shape %s reach outside %s",
                              shape_text(indices).text, shape_text(data).text);
    return true;
}

bool infer_gather_elements(const Inference *inference, const Node *node) {
    return check_element_indices(inference, node) &&
           inference_set_shape(inference, node, 0, inference_shape(inference, node, 1));
}

bool infer_scatter_elements(const Inference *inference, const Node *node) {
    return check_element_indices(inference, node) &&
           inference_expect_shape(inference, node, 2, *inference_shape(inference, node, 1)) &&
           infer_same_shape(inference, node);
}

bool tuple_form(const Inference *inference, const Node *node, TupleForm *form) {
    const Shape *data = inference_shape(inference, node, 0);
    const Shape *indices = inference_shape(inference, node, 1);
    int64_t batch_rank = node_int(node, "batch_dims", 0);
    int64_t depth = indices->rank > 0 ? indices->dims[indices->rank - 1] : -1;
    bool fits = batch_rank >= 0 && batch_rank < indices->rank && batch_rank < data->rank &&
                depth >= (node->op == OP_GATHER_ND) && batch_rank + depth <= data->rank;
    for (int axis = 0; fits && axis < batch_rank; axis++)
        fits = data->dims[axis] == indices->dims[axis];
    if (!fits)
        return INFER_FAIL(inference,
                          "indices of shape %s do not fit %s with %" PRId64 " batch axes",
                          shape_text(indices).text, shape_text(data).text, batch_rank);
    int end = (int)(batch_rank + depth);
    *form = (TupleForm){(int)batch_rank,
                        (int)depth,
                        shape_span(indices, 0, indices->rank - 1),
                        shape_span(indices, (int)batch_rank, indices->rank - 1),
                        shape_span(data, end, data->rank),
                        *indices};
    form->gathered.rank--;
    return inference_append(inference, &form->gathered, data->dims + end, data->rank - end);
}

bool infer_gather_nd(const Inference *inference, const Node *node) {
    TupleForm form;
    return tuple_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.gathered);
}

bool infer_scatter_nd(const Inference *inference, const Node *node) {
    TupleForm form;
    return tuple_form(inference, node, &form) &&
           inference_expect_shape(inference, node, 2, form.gathered) &&
           infer_same_shape(inference, node);
}

Lines one_hot_lines(const Inference *inference, const Node *node) {
    const Shape *output = &inference->facts[node_output(node, 0)].tensor.shape;
    int axis = (int)(node_int(node, "axis", -1) + output->rank) % output->rank;
    return shape_lines(output, axis, axis + 1);
}

bool infer_one_hot(const Inference *inference, const Node *node) {
    const Shape *indices = inference_shape(inference, node, 0);
    int axis;
    if (!inference_expect_rank(inference, node, 0, 1, MAX_RANK) ||
        !inference_expect_scalar(inference, node, 1) ||
        !inference_expect_shape(inference, node, 2, (Shape){1, {2}}) ||
        !inference_axis(inference, node_int(node, "axis", -1), indices->rank + 1, &axis))
        return false;
    double depth = tensor_real(inference_input(inference, node, 1), 0);
    if (!(depth >= 0 && depth <= 0x1p48))
        return INFER_FAIL(inference, "the depth %g is out of range", depth);
    return set_spliced(inference, node, indices, axis, axis, &(Shape){1, {(int64_t)depth}});
}

static int64_t count_non_zero(const Tensor *tensor, int64_t first) {
    int64_t count = 0;
    for (int64_t i = tensor_count(tensor); i-- > first;)
        count += tensor_real(tensor, i) != 0;
    return count;
}

bool infer_non_zero(const Inference *inference, const Node *node) {
    const Tensor *input = inference_input(inference, node, 0);
    return inference_set_shape(inference, node, 0,
                               &(Shape){2, {input->shape.rank, count_non_zero(input, 0)}});
}

Lines compress_lines(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    if (!node_attribute(node, "axis"))
        return shape_lines(input, 0, input->rank);
    int axis = index_axis(inference, node);
    return shape_lines(input, axis, axis + 1);
}

bool infer_compress(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    const Tensor *condition = inference_input(inference, node, 1);
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", 0), input->rank, &axis) ||
        !inference_expect_rank(inference, node, 1, 1, 1))
        return false;
    if (count_non_zero(condition, compress_lines(inference, node).length) > 0)
        return INFER_FAIL(inference, "the condition selects past the end of the input");
    return set_spliced(inference, node, input, axis,
                       node_attribute(node, "axis") ? axis + 1 : input->rank,
                       &(Shape){1, {count_non_zero(condition, 0)}});
}

Shape unique_shape(const Inference *inference, const Node *node, int64_t found) {
    if (!node_attribute(node, "axis"))
        return (Shape){1, {found}};
    Shape shape = *inference_shape(inference, node, 0);
    shape.dims[index_axis(inference, node)] = found;
    return shape;
}

bool infer_unique(const Inference *inference, const Node *node) {
    int axis;
    return !node_attribute(node, "axis") ||
           inference_axis(inference, node_int(node, "axis", 0),
                          inference_shape(inference, node, 0)->rank, &axis);
}
