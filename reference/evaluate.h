/* The reference: evaluates one run of a model, every element as a ball. */
#pragma once

#include "graph/infer.h"
#include "reference/rewrites/rules.h"

/* Where the specification can be read in several ways, an operator asks which reading to take. The
 * commonest is 0. */
typedef enum {
    QUESTION_RESIZE_SCALES,
    QUESTION_POOL_DIVISOR,
    QUESTION_GRID_BORDER,
    QUESTION_CELL_CLIP,
    QUESTION_COUPLED_GATES,
    QUESTION_REGION_MAXIMUM,
    QUESTION_EQUAL_SCORES,
    QUESTION_SCORE_AT_THRESHOLD,
    QUESTION_OVERLAP_AT_THRESHOLD,
    QUESTION_WINDOW_EDGE,
    QUESTION_PROMPT_POSITIONS,
    QUESTION_EXPERT_GELU,
    QUESTION_CUT_ACTIVATIONS,
    QUESTION_COUNT
} Question;

/* A run's first questions get an answer each. After them, a question that comes again gets the same
 * answer, or the combinations would be too many to try. */
enum { SEPARATE_ANSWERS = 3, MOST_ANSWERS = SEPARATE_ANSWERS + QUESTION_COUNT };

/* Textbook mistakes, which are evaluated as hypotheses and never for a verdict. */
typedef enum {
    SLIP_NONE,
    SLIP_LAX_CASTS,         /* a Cast to a narrower float need not round */
    SLIP_UNBIASED_VARIANCE, /* a norm divides by n - 1 */
    SLIP_EPSILON_OUTSIDE,   /* it adds epsilon after the root */
} Slip;

typedef struct {
    Precision precision;
    bool one_pass_variance;         /* widen the radii to allow E[x²] - E[x]² */
    bool untaken_branches;          /* evaluate them too, as far as they can run */
    uint8_t readings[MOST_ANSWERS]; /* the answers, in the order of first use */
    Slip slip;
    double most_work; /* operations that one node may take; 0 to go by the arena's limit */
    /* Optional, by ValueId: stored values that are only roundings of what a target went on with. */
    const bool *rounded;
    RuleSet rules_left_out; /* for the tests that show each to be needed */
} ReferenceOptions;

typedef struct {
    Inference inference;
    BallTensor *values; /* by ValueId; `balls` is NULL where nothing was computed */
    ReferenceOptions options;
    int answers;                          /* how many of options.readings were used */
    uint8_t questions[MOST_ANSWERS];      /* what each of them answers */
    uint8_t reading_counts[MOST_ANSWERS]; /* and how many readings that has */
    int iterations;                       /* of Loops, so far */
    double work_in_loops;                 /* the operations since the first iteration */
    bool has_variance;                    /* whether one_pass_variance would change anything */
} Evaluation;

/* Evaluates a checked model. Fails as STATUS_UNDECIDED if a shape or a branch cannot be decided,
 * and as STATUS_INVALID if computed shapes do not fit or the arena's limit is reached. */
bool reference_evaluate(const Model *model, const TensorList *inputs, ReferenceOptions options,
                        Arena *arena, Evaluation *evaluation, Status *status);

/* An evaluation that has done no node yet. */
Evaluation evaluation_start(const Model *model, const TensorList *inputs, ReferenceOptions options,
                            Arena *arena, Status *status);

/* Evaluates one more node, for a caller that builds a model as it goes. */
bool reference_evaluate_node(Evaluation *evaluation, const Node *node);

/* A value that was computed or is stored, or NULL. */
const BallTensor *evaluation_value(const Evaluation *evaluation, ValueId id);

/* A node's input, or NULL if it is left out. */
const BallTensor *evaluation_input(const Evaluation *evaluation, const Node *node, size_t position);

/* An input that is there, for an operator that reads it only with ball_tensor_at or
 * ball_tensor_move. Stored floats then take no memory as balls. */
const BallTensor *evaluation_weights(const Evaluation *evaluation, const Node *node,
                                     size_t position);

/* The same for any type, read only with ball_tensor_at. NULL if it is left out. */
const BallTensor *evaluation_stored(const Evaluation *evaluation, const Node *node,
                                    size_t position);

/* The branch that an evaluated If took. */
const Graph *evaluation_branch(const Evaluation *evaluation, const Node *node);

/* Gives a Loop's body its inputs for one iteration. */
void evaluation_enter_body(Evaluation *evaluation, const Graph *body, int64_t iteration,
                           const BallTensor *carried);

/* Gives the body of a node that maps its inputs for one step, from `first` on. */
void evaluation_enter_step(Evaluation *evaluation, const Node *node, const Graph *body,
                           size_t first, int64_t step);

/* The rest is for the operators' own functions. */

/* Evaluates a subgraph whose inputs are set. */
bool evaluate_graph(Evaluation *evaluation, const Graph *graph);

/* Gives inference the contents of a value that steers the graph. It must be exact, having no radius
 * to hide in: else this fails as STATUS_UNDECIDED. */
bool evaluation_settle(const Evaluation *evaluation, const Node *node, ValueId id);

/* Fails if so many more balls would pass the arena's limit. */
bool evaluation_admit(const Evaluation *evaluation, double elements);

/* Fails, as STATUS_UNSUPPORTED, if a node's work is more than the options allow. An operation is
 * one term of a sum. */
bool evaluation_afford(Evaluation *evaluation, double operations);

/* Allocates an output at its inferred shape. NULL if the node lacks that output. */
BallTensor *evaluation_new_output(Evaluation *evaluation, const Node *node, size_t position);

/* The same at a shape that only the data tells. Fails past the arena's limit. */
bool evaluation_shape_output(Evaluation *evaluation, const Node *node, size_t position, Shape shape,
                             BallTensor **output);

/* The same for an operator that moves data. The output takes on the origins of the operands that
 * its schema names as moved. */
BallTensor *evaluation_new_moved(Evaluation *evaluation, const Node *node, size_t position);

/* Notes that an output comes from a sum of so many roundings, whose sizes are yet to be set. */
void evaluation_record_sum(Evaluation *evaluation, BallTensor *output, double roundings);

/* An operation that gives `output`, with the rules that fit it. Its operands may be NULL where its
 * kind has none. */
Operation evaluation_operation(const Evaluation *evaluation, OperationKind kind,
                               const BallTensor *left, const BallTensor *right,
                               const BallTensor *output);

/* Widens an output whose elements are sums of products of those of `left` and `right`. */
void evaluation_widen_dots(const Evaluation *evaluation, const BallTensor *left,
                           const BallTensor *right, BallTensor *output);

/* Asks which of `count` readings of the specification to take. */
int evaluation_reading(Evaluation *evaluation, Question question, int count);
