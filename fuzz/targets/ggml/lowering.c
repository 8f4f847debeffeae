#include "fuzz/targets/ggml/lowering.h"

#include <string.h>

/* Keeps the rows of a padded tensor as well aligned as those of the dense one. */
enum { PADDING = 16 };

Extents extents_of(const Shape *shape) {
    Extents extents = {{1, 1, 1, 1}};
    for (int axis = 0; axis < shape->rank; axis++)
        extents.ne[axis < AXES ? axis : AXES - 1] *= shape->dims[shape->rank - 1 - axis];
    return extents;
}

unsigned type_of(DType dtype) {
    return dtype == DTYPE_FLOAT16 ? TYPE_F16 : dtype == DTYPE_BFLOAT16 ? TYPE_BF16 : TYPE_F32;
}

bool is_old_ggml(const Lowering *lowering) {
    return strverscmp(lowering->ggml->version(), "0.9.5") < 0;
}

const Form *form_in_use(const Lowering *lowering) {
    return lowering->care == CARE_PLAINEST ? form_numbered(0) : lowering->form;
}

const Shape *input_shape(const Lowering *lowering, size_t position) {
    return inference_shape(&lowering->inference, lowering->node, position);
}

const Shape *output_shape(const Lowering *lowering, size_t position) {
    return &lowering->inference.facts[node_output(lowering->node, position)].tensor.shape;
}

Operand *leaf_of_bytes(Lowering *lowering, unsigned type, Extents extents, const void *data) {
    const int64_t *ne = extents.ne;
    Operand *leaf = GGML(new_tensor_4d, type, ne[0], ne[1], ne[2], ne[3]);
    LIST_PUSH(lowering->inference.arena, lowering->uploads, ((Upload){leaf, data}));
    return leaf;
}

/* What lies around the elements is NaN in each type, so that a kernel which uses it shows. */
static Operand *leaf_as_view(Lowering *lowering, const Tensor *tensor, ViewKind kind) {
    Extents extents = extents_of(&tensor->shape);
    Extents stored = extents;
    int turned = kind == VIEW_PERMUTED;
    size_t size = dtype_info(tensor->dtype)->size;
    if (kind == VIEW_PADDED) {
        stored.ne[0] += 2 * (int64_t)PADDING;
        stored.ne[1] += stored.ne[2] * stored.ne[3] > 1;
    } else {
        stored.ne[turned] = extents.ne[turned + 1];
        stored.ne[turned + 1] = extents.ne[turned];
    }
    size_t bytes = (size_t)(stored.ne[0] * stored.ne[1] * stored.ne[2] * stored.ne[3]) * size;
    char *data = memset(arena_take(lowering->inference.arena, bytes), 0xff, bytes);
    Operand *whole = leaf_of_bytes(lowering, type_of(tensor->dtype), stored, data);
    Operand *view = kind == VIEW_PADDED ? corner(lowering, whole, extents, PADDING * size)
                                        : swapped(lowering, whole, turned);
    Walk walk = {.shape = {AXES}};
    for (int axis = 0; axis < AXES; axis++) {
        walk.shape.dims[axis] = view->ne[AXES - 1 - axis];
        walk.strides[0][axis] = (int64_t)view->nb[AXES - 1 - axis];
    }
    for (size_t done = 0, all = tensor_bytes(tensor); done < all; done += size, walk_next(&walk))
        memcpy(data + view->view_offs + walk.offset[0], (const char *)tensor->data + done, size);
    return view;
}

Operand *leaf_of(Lowering *lowering, const Tensor *tensor) {
    const int64_t most_padded_rows = 1 << 14;
    Extents extents = extents_of(&tensor->shape);
    const int64_t *ne = extents.ne;
    lowering->features |= MET_OPERAND | (ne[0] > 1 && ne[1] > 1 ? MET_MATRIX : 0) |
                          (ne[1] > 1 && ne[2] > 1 ? MET_BATCH : 0);
    ViewKind kind = lowering->form->view;
    return kind == VIEW_NONE || (kind == VIEW_PADDED && ne[1] * ne[2] * ne[3] > most_padded_rows)
               ? leaf_of_bytes(lowering, type_of(tensor->dtype), extents, tensor->data)
               : leaf_as_view(lowering, tensor, kind);
}

Operand *input_of(Lowering *lowering, size_t position) {
    ValueId id = node_input(lowering->node, position);
    if (!lowering->operands[id])
        lowering->operands[id] = leaf_of(lowering, &lowering->inference.facts[id].tensor);
    return lowering->operands[id];
}

static bool has_layout(const Lowering *lowering, const Operand *operand, unsigned takes) {
    const GgmlFunctions *ggml = lowering->ggml;
    takes = lowering->care == CARE_NONE ? takes : TAKES_DENSE;
    if (operand->nb[0] != ggml->get_type_traits(operand->type)->type_size)
        return takes & TAKES_ANY_VIEW;
    return takes & (TAKES_ANY_VIEW | TAKES_ANY_ROWS) ||
           (takes & TAKES_SPACED_ROWS ? ggml->is_contiguous_1 : ggml->is_contiguous)(operand);
}

/* ggml calls a tensor contiguous whatever strides its axes of extent 1 have, and yet its kernels
 * read those. A graph that llama.cpp builds has the plain ones there. */
static bool has_idle_strides(const Lowering *lowering, const Operand *operand) {
    const TypeTraits *traits = lowering->ggml->get_type_traits(operand->type);
    bool is_plain = operand->nb[0] == traits->type_size;
    for (int axis = 1; axis < AXES; axis++)
        is_plain &= operand->nb[axis] == operand->nb[axis - 1] * (size_t)operand->ne[axis - 1];
    return !is_plain && !traits->is_quantized && lowering->ggml->is_contiguous(operand);
}

static Operand *laid_out(Lowering *lowering, Operand *operand, unsigned takes) {
    if (has_idle_strides(lowering, operand))
        operand = GGML(reshape_4d, operand, operand->ne[0], operand->ne[1], operand->ne[2],
                       operand->ne[3]);
    return has_layout(lowering, operand, takes) ? operand : GGML(cont, operand);
}

Operand *fit(Lowering *lowering, Operand *operand, unsigned takes) {
    unsigned needed = operand->type == TYPE_F16    ? TAKES_F16
                      : operand->type == TYPE_BF16 ? TAKES_BF16
                                                   : 0;
    return needed && (!(takes & needed) || lowering->care == CARE_PLAINEST)
               ? converted(lowering, operand, TYPE_F32)
               : laid_out(lowering, operand, takes);
}

static bool has_extents(const Operand *operand, Extents extents) {
    return memcmp(operand->ne, extents.ne, sizeof extents.ne) == 0;
}

Operand *reshaped(Lowering *lowering, Operand *operand, Extents extents) {
    const int64_t *ne = extents.ne;
    return has_extents(operand, extents)
               ? operand
               : GGML(reshape_4d, laid_out(lowering, operand, TAKES_DENSE), ne[0], ne[1], ne[2],
                      ne[3]);
}

Operand *converted(Lowering *lowering, Operand *operand, unsigned type) {
    return operand->type == type ? operand
                                 : GGML(cast, laid_out(lowering, operand, TAKES_ANY_VIEW), type);
}

Operand *repeated(Lowering *lowering, Operand *operand, Extents extents) {
    const int64_t *ne = extents.ne;
    return has_extents(operand, extents)
               ? operand
               : GGML(repeat_4d, fit(lowering, operand, TAKES_ANY_ROWS | TAKES_F16), ne[0], ne[1],
                      ne[2], ne[3]);
}

Operand *corner(Lowering *lowering, Operand *operand, Extents extents, size_t offset) {
    const int64_t *ne = extents.ne;
    return has_extents(operand, extents)
               ? operand
               : GGML(view_4d, operand, ne[0], ne[1], ne[2], ne[3], operand->nb[1], operand->nb[2],
                      operand->nb[3], offset);
}

Operand *swapped(Lowering *lowering, Operand *operand, int axis) {
    int order[AXES] = {0, 1, 2, 3};
    order[axis] = axis + 1;
    order[axis + 1] = axis;
    return GGML(permute, operand, order[0], order[1], order[2], order[3]);
}

void set_output(Lowering *lowering, size_t position, Operand *result) {
    ValueId id = node_output(lowering->node, position);
    if (id == NO_VALUE)
        return;
    const Tensor *output = &lowering->inference.facts[id].tensor;
    lowering->operands[id] = converted(
        lowering, reshaped(lowering, result, extents_of(&output->shape)), type_of(output->dtype));
}
