#include "graph/ops/cache.h"

static const Choice modes[] = {{"linear"}, {"circular"}, {NULL}};

const AttributeSpec tensor_scatter_attributes[] = {
    {"axis", ATTRIBUTE_INT}, {"mode", ATTRIBUTE_STRING, .choices = modes}, {NULL}};

CacheForm cache_form(const Inference *inference, const Node *node) {
    const Shape *cache = inference_shape(inference, node, 0);
    int axis = (int)(node_int(node, "axis", -2) + cache->rank) % cache->rank;
    return (CacheForm){shape_lines(cache, axis, axis + 1),
                       inference_shape(inference, node, 1)->dims[axis], shape_span(cache, 1, axis),
                       node_choice(node, "mode") != 0};
}

bool infer_tensor_scatter(const Inference *inference, const Node *node) {
    const Shape *cache = inference_shape(inference, node, 0);
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", -2), cache->rank, &axis) ||
        !inference_expect_rank(inference, node, 1, cache->rank, cache->rank))
        return false;
    Shape update = *cache;
    update.dims[axis] = inference_shape(inference, node, 1)->dims[axis];
    if (axis == 0 || update.dims[axis] > cache->dims[axis])
        return INFER_FAIL(inference, "cannot write %s into %s along axis %d",
                          shape_text(&update).text, shape_text(cache).text, axis);
    return inference_expect_shape(inference, node, 1, update) &&
           inference_expect_shape(inference, node, 2, (Shape){1, {cache->dims[0]}}) &&
           inference_set_shape(inference, node, 0, cache);
}
