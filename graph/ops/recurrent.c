#include "graph/ops/recurrent.h"

#include <math.h>
#include <strings.h>

#include "graph/ops/elementwise.h"

enum { FORWARD, REVERSE, BIDIRECTIONAL };
static const Choice directions[] = {{"forward"}, {"reverse"}, {"bidirectional"}, {NULL}};
static const Choice conv_activations[] = {{"none"}, {"silu"}, {"swish"}, {NULL}};
static const Choice update_rules[] = {{"gated_delta"}, {"gated"}, {"delta"}, {"linear"}, {NULL}};

/* clang-format off */
#define RECURRENT                                                                                  \
    {"hidden_size", ATTRIBUTE_INT}, {"direction", ATTRIBUTE_STRING, .choices = directions},        \
    {"activations", ATTRIBUTE_STRINGS}, {"activation_alpha", ATTRIBUTE_FLOATS},                    \
    {"activation_beta", ATTRIBUTE_FLOATS}, {"clip", ATTRIBUTE_FLOAT},                              \
    {"layout", ATTRIBUTE_INT, .since = 14}
/* clang-format on */

const AttributeSpec rnn_attributes[] = {RECURRENT, {NULL}};
const AttributeSpec gru_attributes[] = {RECURRENT, {"linear_before_reset", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec lstm_attributes[] = {RECURRENT, {"input_forget", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec reverse_sequence_attributes[] = {
    {"batch_axis", ATTRIBUTE_INT}, {"time_axis", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec causal_conv_attributes[] = {
    {"activation", ATTRIBUTE_STRING, .choices = conv_activations},
    {"dilation", ATTRIBUTE_INT, .since = 29},
    {NULL}};
const AttributeSpec linear_attention_attributes[] = {
    {"q_num_heads", ATTRIBUTE_INT, .required = true},
    {"kv_num_heads", ATTRIBUTE_INT, .required = true},
    {"v_num_heads", ATTRIBUTE_INT, .since = 29},
    {"update_rule", ATTRIBUTE_STRING, .choices = update_rules},
    {"scale", ATTRIBUTE_FLOAT},
    {"chunk_size", ATTRIBUTE_INT},
    {NULL},
};

/* A default is NaN where ONNX has no operator to take it from, or runtimes take another. */
static const struct {
    const char *name;
    int coefficients;
    float defaults[2];
} activations[ACTIVATION_KINDS] = {
    [ACTIVATION_SIGMOID] = {"Sigmoid"},
    [ACTIVATION_TANH] = {"Tanh"},
    [ACTIVATION_RELU] = {"Relu"},
    [ACTIVATION_SOFTSIGN] = {"Softsign"},
    [ACTIVATION_SOFTPLUS] = {"Softplus"},
    [ACTIVATION_LEAKY_RELU] = {"LeakyRelu", 1, {0.01F}},
    [ACTIVATION_THRESHOLDED_RELU] = {"ThresholdedRelu", 1, {1}},
    [ACTIVATION_ELU] = {"Elu", 1, {1}},
    [ACTIVATION_HARD_SIGMOID] = {"HardSigmoid", 2, {0.2F, 0.5F}},
    [ACTIVATION_AFFINE] = {"Affine", 2, {NAN, NAN}},
    [ACTIVATION_SCALED_TANH] = {"ScaledTanh", 2, {NAN, NAN}},
};

const char *activation_name(ActivationKind kind) {
    return activations[kind].name;
}

int activation_coefficients(ActivationKind kind) {
    return activations[kind].coefficients;
}

/* Each activation that takes a coefficient consumes the next one of the list. */
static bool consume(const Inference *inference, const Tensor *list, int which, int64_t *taken,
                    Activation *activation) {
    if (which >= activations[activation->kind].coefficients)
        return true;
    bool is_given = list && *taken < tensor_count(list);
    float *coefficient = which == 0 ? &activation->alpha : &activation->beta;
    *coefficient =
        is_given ? (float)tensor_real(list, *taken) : activations[activation->kind].defaults[which];
    ++*taken;
    return !isnan(*coefficient) || INFER_OPEN(inference, "the specification gives %s no default",
                                              activation_name(activation->kind));
}

static bool read_activations(const Inference *inference, const Node *node, RecurrentForm *form) {
    const Tensor *lists[] = {node_tensor(node, "activation_alpha"),
                             node_tensor(node, "activation_beta")};
    Strings names = node_texts(node, "activations");
    size_t each = form->gates == RNN_GATES ? 1 : (size_t)form->gates - 1;
    size_t count = each * (size_t)form->directions;
    /* RNN's default is written for two directions. */
    if (names.count > 0 && names.count != count && !(each == 1 && names.count == 2))
        return INFER_FAIL(inference, "activations must have %zu names", count);
    int64_t taken[2] = {0};
    for (size_t i = 0; i < count; i++) {
        Activation *activation = &form->activations[i / each][i % each];
        activation->kind =
            names.count > 0 || (each > 1 && i % each == 0) ? ACTIVATION_SIGMOID : ACTIVATION_TANH;
        while (names.count > 0 &&
               strcasecmp(names.items[i], activation_name(activation->kind)) != 0)
            if (++activation->kind == ACTIVATION_KINDS)
                return INFER_FAIL(inference, "there is no activation %s", names.items[i]);
        for (int which = 0; which < 2; which++)
            if (!consume(inference, lists[which], which, &taken[which], activation))
                return false;
    }
    for (int which = 0; which < 2; which++)
        if (lists[which] && taken[which] > 0 && tensor_count(lists[which]) > taken[which])
            return INFER_OPEN(inference, "the specification leaves open whether an activation "
                                         "consumes a coefficient that it does not use");
    return true;
}

static Shape state_shape(const RecurrentForm *form, bool batch_first) {
    return batch_first ? (Shape){3, {form->batch, form->directions, form->hidden}}
                       : (Shape){3, {form->directions, form->batch, form->hidden}};
}

static void set_strides(RecurrentForm *form, bool batch_first) {
    int64_t hidden = form->hidden;
    int64_t both = form->directions * hidden;
    form->input = batch_first
                      ? (RecurrentStrides){form->input_size, 0, form->steps * form->input_size}
                      : (RecurrentStrides){form->batch * form->input_size, 0, form->input_size};
    form->state = batch_first ? (RecurrentStrides){0, hidden, both}
                              : (RecurrentStrides){0, form->batch * hidden, hidden};
    form->output = batch_first
                       ? (RecurrentStrides){both, hidden, form->steps * both}
                       : (RecurrentStrides){form->batch * both, form->batch * hidden, hidden};
}

static Shape output_shape(const RecurrentForm *form, bool batch_first) {
    return batch_first ? (Shape){4, {form->batch, form->steps, form->directions, form->hidden}}
                       : (Shape){4, {form->steps, form->directions, form->batch, form->hidden}};
}

bool recurrent_form(const Inference *inference, const Node *node, RecurrentForm *form) {
    if (!inference_expect_rank(inference, node, 0, 3, 3) ||
        !inference_expect_rank(inference, node, 2, 3, 3))
        return false;
    const int64_t *input = inference_shape(inference, node, 0)->dims;
    bool batch_first = node_int(node, "layout", 0) != 0;
    int direction = node_choice(node, "direction");
    *form = (RecurrentForm){node->op == OP_LSTM  ? LSTM_GATES
                            : node->op == OP_GRU ? GRU_GATES
                                                 : RNN_GATES,
                            input[batch_first],
                            input[!batch_first],
                            input[2],
                            inference_shape(inference, node, 2)->dims[2],
                            direction == BIDIRECTIONAL ? 2 : 1,
                            {direction == REVERSE, true},
                            .clip = node_float(node, "clip", INFINITY),
                            node_int(node, "input_forget", 0) != 0,
                            node_int(node, "linear_before_reset", 0) != 0};
    if (!inference_read_attribute(inference, node, "hidden_size", 1, INT32_MAX, &form->hidden) ||
        !shape_check((Shape[]){output_shape(form, batch_first)}, inference->status))
        return false;
    if (!(form->clip > 0))
        return INFER_FAIL(inference, "clip must be positive");
    set_strides(form, batch_first);
    int64_t rows = form->gates * form->hidden;
    return inference_expect_shape(inference, node, 1,
                                  (Shape){3, {form->directions, rows, form->input_size}}) &&
           inference_expect_shape(inference, node, 2,
                                  (Shape){3, {form->directions, rows, form->hidden}}) &&
           inference_expect_shape(inference, node, RECURRENT_BIAS,
                                  (Shape){2, {form->directions, 2 * rows}}) &&
           inference_expect_shape(inference, node, RECURRENT_LENGTHS, (Shape){1, {form->batch}}) &&
           inference_expect_shape(inference, node, RECURRENT_HIDDEN,
                                  state_shape(form, batch_first)) &&
           inference_expect_shape(inference, node, RECURRENT_CELL,
                                  state_shape(form, batch_first)) &&
           inference_expect_shape(inference, node, RECURRENT_PEEPHOLES,
                                  (Shape){2, {form->directions, 3 * form->hidden}}) &&
           read_activations(inference, node, form);
}

bool infer_recurrent(const Inference *inference, const Node *node) {
    RecurrentForm form;
    if (!recurrent_form(inference, node, &form))
        return false;
    bool batch_first = node_int(node, "layout", 0) != 0;
    Shape output = output_shape(&form, batch_first);
    Shape state = state_shape(&form, batch_first);
    return inference_set_shape(inference, node, 0, &output) &&
           inference_set_shape(inference, node, 1, &state) &&
           inference_set_shape(inference, node, 2, &state);
}

bool infer_reverse_sequence(const Inference *inference, const Node *node) {
    int64_t batch_axis = 1;
    int64_t time_axis = 0;
    return inference_expect_rank(inference, node, 0, 2, MAX_RANK) &&
           inference_read_attribute(inference, node, "batch_axis", 0, 1, &batch_axis) &&
           inference_read_attribute(inference, node, "time_axis", !batch_axis, !batch_axis,
                                    &time_axis) &&
           inference_expect_shape(
               inference, node, 1,
               (Shape){1, {inference_shape(inference, node, 0)->dims[batch_axis]}}) &&
           infer_same_shape(inference, node);
}

bool infer_causal_conv(const Inference *inference, const Node *node) {
    int64_t dilation = 1;
    if (!inference_expect_rank(inference, node, 0, 3, 3) ||
        !inference_expect_rank(inference, node, 1, 3, 3) ||
        !inference_read_attribute(inference, node, "dilation", 1, INT32_MAX, &dilation))
        return false;
    const int64_t *input = inference_shape(inference, node, 0)->dims;
    int64_t kernel = inference_shape(inference, node, 1)->dims[2];
    if (kernel < 1 || kernel > INT32_MAX)
        return INFER_FAIL(inference, "the kernel's length is out of range");
    Shape state = {3, {input[0], input[1], (kernel - 1) * dilation}};
    return inference_expect_shape(inference, node, 1, (Shape){3, {input[1], 1, kernel}}) &&
           inference_expect_shape(inference, node, 2, (Shape){1, {input[1]}}) &&
           inference_expect_shape(inference, node, 3, state) && infer_same_shape(inference, node) &&
           inference_set_shape(inference, node, 1, &state);
}

bool type_linear_attention(Model *model, const Node *node, Status *status) {
    int rule = node_choice(node, "update_rule");
    if ((node_input(node, 4) != NO_VALUE) != (rule == UPDATE_GATED_DELTA || rule == UPDATE_GATED) ||
        (node_input(node, 5) != NO_VALUE) != (rule == UPDATE_GATED_DELTA || rule == UPDATE_DELTA))
        return FAIL(status, STATUS_INVALID, "decay and beta do not fit its update_rule");
    for (size_t position = 1; node_input(node, 3) != NO_VALUE && position <= 2; position++)
        node_set_output_dtype(model, node, position, node_input_dtype(model, node, 3));
    return true;
}

static int64_t last_extent(const Inference *inference, const Node *node, size_t position) {
    return node_input(node, position) == NO_VALUE
               ? 0
               : inference_shape(inference, node, position)->dims[2];
}

bool linear_attention_form(const Inference *inference, const Node *node,
                           LinearAttentionForm *form) {
    *form = (LinearAttentionForm){0};
    for (size_t position = 0; position < node->inputs.count; position++)
        if (position != 3 && !inference_expect_rank(inference, node, position, 3, 3))
            return false;
    int64_t value_heads = 0;
    if (!inference_read_attribute(inference, node, "q_num_heads", 1, INT16_MAX,
                                  &form->query_heads) ||
        !inference_read_attribute(inference, node, "kv_num_heads", 1, form->query_heads,
                                  &form->key_heads) ||
        !inference_read_attribute(inference, node, "v_num_heads", 0, INT16_MAX, &value_heads))
        return false;
    form->batch = inference_shape(inference, node, 0)->dims[0];
    form->steps = inference_shape(inference, node, 0)->dims[1];
    form->state_heads = value_heads > 0 ? value_heads : form->key_heads;
    form->output_heads = value_heads > 0 ? value_heads : form->query_heads;
    form->key_size = last_extent(inference, node, 0) / form->query_heads;
    form->value_size = last_extent(inference, node, 2) / form->state_heads;
    form->decays = last_extent(inference, node, 4) == form->state_heads
                       ? form->state_heads
                       : form->state_heads * form->key_size;
    form->rates = last_extent(inference, node, 5) == 1 ? 1 : form->state_heads;
    form->scale = node_float(node, "scale", 0) != 0 ? node_float(node, "scale", 0)
                                                    : 1 / sqrt((double)form->key_size);
    if (form->key_size == 0 || form->value_size == 0 || form->output_heads % form->key_heads != 0 ||
        (value_heads > 0 && form->query_heads != form->key_heads))
        return INFER_FAIL(inference, "its numbers of heads do not fit");
    const int64_t widths[] = {form->query_heads * form->key_size,
                              form->key_heads * form->key_size,
                              form->state_heads * form->value_size,
                              0,
                              form->decays,
                              form->rates};
    for (size_t position = 0; position < COUNT_OF(widths); position++)
        if (!inference_expect_shape(
                inference, node, position,
                position == 3
                    ? (Shape){4, {form->batch, form->state_heads, form->key_size, form->value_size}}
                    : (Shape){3, {form->batch, form->steps, widths[position]}}))
            return false;
    form->decays *= node_input(node, 4) != NO_VALUE;
    form->rates *= node_input(node, 5) != NO_VALUE;
    return true;
}

bool infer_linear_attention(const Inference *inference, const Node *node) {
    LinearAttentionForm form;
    /* ONNX's own operator must give its state. */
    if (!op_has(node->op, TRAIT_VENDOR) && node_output(node, 1) == NO_VALUE)
        inference_note_refusable(inference);
    return linear_attention_form(inference, node, &form) &&
           inference_set_shape(
               inference, node, 0,
               &(Shape){3, {form.batch, form.steps, form.output_heads * form.value_size}}) &&
           inference_set_shape(
               inference, node, 1,
               &(Shape){4, {form.batch, form.state_heads, form.key_size, form.value_size}}) &&
           inference_set_shape(
               inference, node, 2,
               &(Shape){
                   5, {form.batch, form.steps, form.state_heads, form.key_size, form.value_size}});
}
