/* Each operator's reference. Shapes are inferred before it is called, and some output has elements.
 */
#pragma once

#include "graph/ops/region.h"
#include "graph/ops/sequence.h"
#include "reference/arithmetic.h"
#include "reference/evaluate.h"
#include "reference/extreme.h"
#include "reference/ops/function.h"
#include "reference/ops/unfused.h"

/* As an integer result, this is undecided. */
#define OUTSIDE_EVERY_TYPE ((Wide)1 << 100)

typedef struct {
    OperationKind kind;
    Ball (*real)(Ball x, Ball y, const Format *format);
    bool (*integer)(Wide left, Wide right, Wide *result); /* false where a processor may trap */
} Arithmetic;

typedef struct Pair Pair;
typedef struct Reduction Reduction;
typedef struct Window Window;

/* An operator's row. Operators that share an evaluator differ in the fields that it reads. */
typedef struct {
    bool (*evaluate)(Evaluation *evaluation, const Node *node);
    bool sets_shapes; /* it is called without inference */
    bool clamps;
    bool reads_weights[8]; /* by position: whether it takes that input without making it balls */
    Function function;
    Arithmetic arithmetic;
    bool (*combine)(const Pair *pair); /* false where a processor may trap */
    unsigned orders;                   /* those for which a comparison is true */
    Extreme extreme;
    void (*reduce)(Reduction *reduction);
    int64_t order; /* the power of the magnitudes that are summed; 0 for the elements themselves */
    void (*slide)(Evaluation *evaluation, Window *window, int64_t plane, int64_t element);
    bool (*strided_form)(const Inference *inference, const Node *node, StridedForm *form);
    bool (*locate)(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count);
    void (*define)(Unfused *unfused);
} ReferenceOp;

/* The row of any operator but OP_UNKNOWN. */
const ReferenceOp *reference_op(OpKind op);

/* A scalar operand that refers to a ball. To an operator on integers, it is 0. */
BallTensor ball_tensor_scalar(Ball *ball);

/* One element of a binary operator's work. */
struct Pair {
    const BallTensor *left;
    const BallTensor *right;
    BallTensor *output;
    const ReferenceOp *row;
    bool flag; /* the operator's one attribute */
    int opset;
    int64_t left_element;
    int64_t right_element;
    int64_t element;
    Ball x;
    Ball y;
};

static inline Wide pair_left(const Pair *pair) {
    return ball_tensor_integer(pair->left, pair->left_element);
}

static inline Wide pair_right(const Pair *pair) {
    return ball_tensor_integer(pair->right, pair->right_element);
}

/* Sets an integer result, which is undecided if either operand is. */
static inline void pair_set_integer(const Pair *pair, Wide result) {
    ball_tensor_set_integer(pair->output, pair->element, result,
                            ball_is_decided(pair->x) && ball_is_decided(pair->y));
}

/* ops/activation.c */
void define_gated(Unfused *unfused);
bool evaluate_relu(Evaluation *evaluation, const Node *node);
bool evaluate_clip(Evaluation *evaluation, const Node *node);

/* ops/attention.c */
typedef struct {
    const BallTensor *cosines;
    const BallTensor *sines;
    int64_t pairs;
    bool interleaved;
    bool computes_angles;
} Rotation;
/* Turns one head's vector in place, by a row of the caches. */
void rotate_vector(const Rotation *rotation, int64_t position, Ball *vector);
bool evaluate_attention(Evaluation *evaluation, const Node *node);
bool evaluate_rotary(Evaluation *evaluation, const Node *node);

/* ops/cast.c */
bool evaluate_bit_cast(Evaluation *evaluation, const Node *node);
bool evaluate_cast(Evaluation *evaluation, const Node *node);

/* ops/channel_norm.c */
bool evaluate_batch_norm(Evaluation *evaluation, const Node *node);
bool evaluate_lrn(Evaluation *evaluation, const Node *node);
bool evaluate_lp_norm(Evaluation *evaluation, const Node *node);
bool evaluate_dropout(Evaluation *evaluation, const Node *node);

/* ops/control.c */
bool evaluate_map(Evaluation *evaluation, const Node *node);
bool evaluate_if(Evaluation *evaluation, const Node *node);
bool evaluate_loop(Evaluation *evaluation, const Node *node);

/* ops/einsum.c */
bool evaluate_einsum(Evaluation *evaluation, const Node *node);

/* ops/elementwise.c */
bool add_integers(Wide left, Wide right, Wide *result);
bool subtract_integers(Wide left, Wide right, Wide *result);
bool multiply_integers(Wide left, Wide right, Wide *result);
bool divide_integers(Wide left, Wide right, Wide *result);
bool evaluate_arithmetic(Evaluation *evaluation, const Node *node);
bool evaluate_reciprocal(Evaluation *evaluation, const Node *node);
bool evaluate_sum(Evaluation *evaluation, const Node *node);
bool evaluate_mean(Evaluation *evaluation, const Node *node);
bool evaluate_extreme(Evaluation *evaluation, const Node *node);
bool evaluate_pairs(Evaluation *evaluation, const Node *node);
bool combine_pow(const Pair *pair);
bool combine_mod(const Pair *pair);
bool combine_prelu(const Pair *pair);

/* ops/function.c */
bool evaluate_function(Evaluation *evaluation, const Node *node);

/* ops/grid_sample.c */
bool evaluate_grid_sample(Evaluation *evaluation, const Node *node);

/* ops/index.c */
bool locate_slices(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count);
bool locate_elements(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count);
bool locate_tuples(Evaluation *evaluation, const Node *node, int64_t *places, int64_t count);
bool evaluate_gather(Evaluation *evaluation, const Node *node);
bool evaluate_scatter(Evaluation *evaluation, const Node *node);
bool evaluate_one_hot(Evaluation *evaluation, const Node *node);
bool evaluate_non_zero(Evaluation *evaluation, const Node *node);
bool evaluate_compress(Evaluation *evaluation, const Node *node);

/* Reads an index that cannot count from the end. Fails unless it is decided and below `extent`. */
bool read_position(const Evaluation *evaluation, const BallTensor *positions, int64_t element,
                   int64_t extent, int64_t *position);

/* ops/layout.c */
bool evaluate_constant(Evaluation *evaluation, const Node *node);
bool evaluate_same_elements(Evaluation *evaluation, const Node *node);
bool evaluate_transpose(Evaluation *evaluation, const Node *node);
bool evaluate_concat(Evaluation *evaluation, const Node *node);

/* ops/logic.c */
bool combine_comparison(const Pair *pair);
bool combine_and(const Pair *pair);
bool combine_or(const Pair *pair);
bool combine_xor(const Pair *pair);
bool combine_shift(const Pair *pair);
bool evaluate_not(Evaluation *evaluation, const Node *node);
bool evaluate_special_test(Evaluation *evaluation, const Node *node);
bool evaluate_where(Evaluation *evaluation, const Node *node);

/* ops/make.c */
bool evaluate_range(Evaluation *evaluation, const Node *node);
bool evaluate_constant_of_shape(Evaluation *evaluation, const Node *node);
bool evaluate_eye_like(Evaluation *evaluation, const Node *node);

/* ops/matmul.c */
bool evaluate_grouped_matmul(Evaluation *evaluation, const Node *node);
bool evaluate_matmul(Evaluation *evaluation, const Node *node);

/* A tensor whose rows may be quantized to int8, each `block` elements by their own scale. */
BallTensor cut_to_bytes(const BallTensor *rows, int64_t block, Arena *arena);
/* MatMul of the node's shapes, with other operands. `bias` may be NULL. */
bool multiply_matrices(Evaluation *evaluation, const Node *node, const BallTensor *left,
                       const BallTensor *right, const BallTensor *bias);

/* ops/norm.c */
bool evaluate_norm(Evaluation *evaluation, const Node *node);
bool evaluate_rms_norm(Evaluation *evaluation, const Node *node);
bool evaluate_mean_variance_norm(Evaluation *evaluation, const Node *node);

/* ops/quantize.c */
bool evaluate_quantize(Evaluation *evaluation, const Node *node);
bool evaluate_dequantize(Evaluation *evaluation, const Node *node);
bool evaluate_dynamic_quantize(Evaluation *evaluation, const Node *node);

/* ops/reduce.c */
void reduce_sum(Reduction *reduction);
void reduce_mean(Reduction *reduction);
void reduce_l2(Reduction *reduction);
void reduce_log_sum(Reduction *reduction);
void reduce_log_sum_exp(Reduction *reduction);
void reduce_extreme(Reduction *reduction);
void reduce_product(Reduction *reduction);
bool evaluate_reduce(Evaluation *evaluation, const Node *node);

/* ops/region.c */
bool evaluate_strided(Evaluation *evaluation, const Node *node);
bool evaluate_split(Evaluation *evaluation, const Node *node);
bool evaluate_pad(Evaluation *evaluation, const Node *node);
bool evaluate_trilu(Evaluation *evaluation, const Node *node);

/* Sets an output to a view of the first input. */
void move_strided(Evaluation *evaluation, const Node *node, const StridedForm *form,
                  size_t position);

/* ops/resize.c */
bool evaluate_resize(Evaluation *evaluation, const Node *node);

/* Keys' cubic filter, with the coefficient `a`. */
double cubic_weight(double a, double distance);

/* ops/scan.c */
bool evaluate_cum_prod(Evaluation *evaluation, const Node *node);
bool evaluate_log_cum_sum_exp(Evaluation *evaluation, const Node *node);
bool evaluate_arg_extreme(Evaluation *evaluation, const Node *node);
bool evaluate_cum_sum(Evaluation *evaluation, const Node *node);
bool evaluate_top_k(Evaluation *evaluation, const Node *node);

/* ops/softmax.c */
bool evaluate_softmax(Evaluation *evaluation, const Node *node);
bool evaluate_hardmax(Evaluation *evaluation, const Node *node);

/* ops/window.c */
void slide_convolution(Evaluation *evaluation, Window *window, int64_t plane, int64_t element);
void slide_max(Evaluation *evaluation, Window *window, int64_t plane, int64_t element);
void slide_average(Evaluation *evaluation, Window *window, int64_t plane, int64_t element);
void slide_norm(Evaluation *evaluation, Window *window, int64_t plane, int64_t element);
bool evaluate_window(Evaluation *evaluation, const Node *node);

/* ops/sequence.c */
bool evaluate_sequence(Evaluation *evaluation, const Node *node);

void move_stretch(BallTensor *to, const BallTensor *from, const Stretch *stretch);

/* ops/unique.c */
bool evaluate_unique(Evaluation *evaluation, const Node *node);

/* ops/loss.c */
bool evaluate_likelihood_loss(Evaluation *evaluation, const Node *node);
void define_cross_entropy_loss(Unfused *unfused);

/* ops/determinant.c */
bool evaluate_determinant(Evaluation *evaluation, const Node *node);

/* ops/integer.c */
void define_matmul_to_float(Unfused *unfused);
bool evaluate_matmul_integer(Evaluation *evaluation, const Node *node);
void define_conv_integer(Unfused *unfused);
void define_requantized(Unfused *unfused);

/* ops/pack.c */
bool evaluate_pack(Evaluation *evaluation, const Node *node);

/* ops/blocks.c */
bool evaluate_dequantize_packed(Evaluation *evaluation, const Node *node);

/* ops/recurrent.c */
bool evaluate_recurrent(Evaluation *evaluation, const Node *node);
bool evaluate_reverse_sequence(Evaluation *evaluation, const Node *node);

/* ops/state.c */
bool evaluate_causal_conv(Evaluation *evaluation, const Node *node);
bool evaluate_linear_attention(Evaluation *evaluation, const Node *node);
bool evaluate_tensor_scatter(Evaluation *evaluation, const Node *node);

/* ops/signal.c */
bool evaluate_fourier(Evaluation *evaluation, const Node *node);
bool evaluate_window_function(Evaluation *evaluation, const Node *node);
bool evaluate_mel(Evaluation *evaluation, const Node *node);

/* ops/random.c */
bool evaluate_random(Evaluation *evaluation, const Node *node);

/* ops/suppression.c */
bool evaluate_suppression(Evaluation *evaluation, const Node *node);

/* ops/sampling.c */
bool evaluate_roi_align(Evaluation *evaluation, const Node *node);
bool evaluate_deform_conv(Evaluation *evaluation, const Node *node);

/* ops/vision.c */
bool evaluate_roi_pool(Evaluation *evaluation, const Node *node);
bool evaluate_max_unpool(Evaluation *evaluation, const Node *node);
bool evaluate_col2im(Evaluation *evaluation, const Node *node);
bool evaluate_affine_grid(Evaluation *evaluation, const Node *node);

/* ops/fused.c */
void define_biased_gelu(Unfused *unfused);
void define_quick_gelu(Unfused *unfused);
void define_fused_product(Unfused *unfused);
void define_fused_matmul(Unfused *unfused);
void define_skip_norm(Unfused *unfused);
void define_embed_norm(Unfused *unfused);
void define_fused_group_norm(Unfused *unfused);

/* ops/blocked.c */
bool evaluate_nbits(Evaluation *evaluation, const Node *node);
bool evaluate_table(Evaluation *evaluation, const Node *node);

/* ops/experts.c */
bool evaluate_experts(Evaluation *evaluation, const Node *node);

/* ops/fused_attention.c */
void define_fused_attention(Unfused *unfused);
