/* NonMaxSuppression. Where one comparison could go either way, each way is a reading. */
#include "reference/ops/suppression.h"

#include <stdlib.h>

#include "graph/ops/vision.h"
#include "reference/ops.h"

typedef struct {
    Ball low;
    Ball high;
} Interval;

static Ball extreme_of(Ball first, Ball second, Extreme extreme) {
    return (Ball){first.value * (int)extreme > second.value * (int)extreme ? first.value
                                                                           : second.value,
                  fmax(first.radius, second.radius)};
}

static Interval side_of(const Ball *box, int axis, bool by_centers, const Format *format) {
    Ball first = box[axis];
    Ball second = box[axis + 2];
    if (!by_centers)
        return (Interval){extreme_of(first, second, LEAST), extreme_of(first, second, GREATEST)};
    /* Nothing says what a negative width means. */
    Ball half = second.value < 0 ? BALL_UNDECIDED : (Ball){second.value / 2, second.radius / 2};
    return (Interval){ball_subtract(first, half, format), ball_add(first, half, format)};
}

Ball boxes_overlap(const Ball *first, const Ball *second, bool by_centers, const Format *format) {
    Ball areas[3] = {{1, 0}, {1, 0}, {1, 0}};
    bool are_apart = false;
    for (int axis = 0; axis < 2; axis++) {
        Interval sides[3] = {side_of(first, axis, by_centers, format),
                             side_of(second, axis, by_centers, format)};
        sides[2] = (Interval){extreme_of(sides[0].low, sides[1].low, GREATEST),
                              extreme_of(sides[0].high, sides[1].high, LEAST)};
        for (int k = 0; k < 3; k++) {
            Ball length = ball_subtract(sides[k].high, sides[k].low, format);
            if (!ball_is_finite(length))
                return BALL_UNDECIDED;
            are_apart |= length.value + (ball_is_exact(length) ? 0 : length.radius) <= 0;
            areas[k] =
                ball_multiply(areas[k], (Ball){fmax(length.value, 0), length.radius}, format);
        }
    }
    return are_apart
               ? (Ball){0, 0}
               : ball_divide(areas[2],
                             ball_subtract(ball_add(areas[0], areas[1], format), areas[2], format),
                             format);
}

typedef struct {
    Evaluation *evaluation;
    const Format *format;
    const Ball *boxes;  /* of the sample */
    const Ball *scores; /* of the class */
    int64_t count;
    int64_t most;
    Ball overlap;
    const BallTensor *least_score;
    bool by_centers;
    int answers[QUESTION_COUNT]; /* each plus 1, once it is asked */
    bool is_open;
    double widest;        /* of the radii of the class's scores */
    LIST(int64_t) chosen; /* three numbers a box */
} Suppression;

static bool takes_other_way(Suppression *work, Question question) {
    if (work->answers[question] == 0)
        work->answers[question] = 1 + evaluation_reading(work->evaluation, question, 2);
    return work->answers[question] > 1;
}

static int compare_scores(const void *first, const void *second, void *context) {
    const Ball *scores = context;
    int64_t left = *(const int64_t *)first;
    int64_t right = *(const int64_t *)second;
    return scores[left].value > scores[right].value ||
                   (scores[left].value == scores[right].value && left < right)
               ? -1
               : 1;
}

/* The text keeps a score that equals the threshold, and ONNX's own reference drops it. */
static bool is_candidate(Suppression *work, Ball score) {
    work->is_open |= !ball_is_decided(score) || isnan(score.value);
    if (!work->least_score)
        return !isnan(score.value);
    Ball least = work->least_score->balls[0];
    if (score.value == least.value && score.radius + least.radius == 0)
        return takes_other_way(work, QUESTION_SCORE_AT_THRESHOLD);
    work->is_open |= !(fabs(score.value - least.value) > score.radius + least.radius);
    return score.value > least.value;
}

static bool is_suppressed(Suppression *work, int64_t box, size_t first_chosen) {
    bool is_close = false;
    for (size_t i = first_chosen + 2; i < work->chosen.count; i += 3) {
        Ball overlap = boxes_overlap(work->boxes + 4 * box, work->boxes + 4 * work->chosen.items[i],
                                     work->by_centers, work->format);
        double reach = overlap.radius + work->overlap.radius;
        if (overlap.value - work->overlap.value > reach)
            return true;
        is_close |= !(work->overlap.value - overlap.value >= reach);
    }
    work->is_open |= is_close && work->answers[QUESTION_OVERLAP_AT_THRESHOLD] != 0;
    return is_close && takes_other_way(work, QUESTION_OVERLAP_AT_THRESHOLD);
}

/* Brings the winner among equal scores to `rank`: the first of them, or the last. */
static void settle_rank(Suppression *work, int64_t *order, int64_t rank, int64_t candidates) {
    Ball score = work->scores[order[rank]];
    int64_t last = rank;
    for (int64_t next = rank + 1; next < candidates; next++) {
        Ball rival = work->scores[order[next]];
        if (score.value - rival.value > score.radius + work->widest)
            break;
        if (score.value - rival.value > score.radius + rival.radius)
            continue;
        work->is_open |= score.radius + rival.radius > 0;
        last = next;
    }
    int64_t winner = last > rank && takes_other_way(work, QUESTION_EQUAL_SCORES) ? last : rank;
    for (int64_t held = order[winner]; winner > rank; order[--winner] = held)
        order[winner] = order[winner - 1];
}

static void suppress_class(Suppression *work, int64_t sample, int64_t class, int64_t *order) {
    int64_t candidates = 0;
    work->widest = 0;
    for (int64_t box = 0; box < work->count; box++) {
        work->widest = fmax(work->widest, work->scores[box].radius);
        if (is_candidate(work, work->scores[box]))
            order[candidates++] = box;
    }
    qsort_r(order, (size_t)candidates, sizeof *order, compare_scores, (void *)work->scores);
    size_t first = work->chosen.count;
    for (int64_t rank = 0;
         rank < candidates && (int64_t)(work->chosen.count - first) / 3 < work->most; rank++) {
        settle_rank(work, order, rank, candidates);
        if (is_suppressed(work, order[rank], first))
            continue;
        const int64_t numbers[] = {sample, class, order[rank]};
        for (size_t k = 0; k < COUNT_OF(numbers); k++)
            LIST_PUSH(work->evaluation->inference.arena, work->chosen, numbers[k]);
    }
}

bool evaluate_suppression(Evaluation *evaluation, const Node *node) {
    const BallTensor *scores = evaluation_input(evaluation, node, 1);
    const BallTensor *most = evaluation_input(evaluation, node, SUPPRESSION_MOST_BOXES);
    const BallTensor *overlap = evaluation_input(evaluation, node, SUPPRESSION_OVERLAP);
    const int64_t *dims = scores->shape.dims;
    Suppression work = {evaluation,
                        scores->format,
                        .count = dims[2],
                        most ? most->integers[0] : 0,
                        overlap ? overlap->balls[0] : (Ball){0, 0},
                        evaluation_input(evaluation, node, SUPPRESSION_LEAST_SCORE),
                        node_int(node, "center_point_box", 0) != 0};
    work.is_open = most && !ball_is_decided(most->balls[0]);
    if (!(work.overlap.value >= 0 && work.overlap.value <= 1))
        return INFER_FAIL(&evaluation->inference, "iou_threshold must be from 0 to 1");
    if (!evaluation_afford(evaluation, (double)shape_count(&scores->shape) *
                                           (64 * fmin((double)work.most, (double)work.count) + 1)))
        return false;
    int64_t *order = ARENA_NEW(evaluation->inference.arena, int64_t,
                               shape_count(&scores->shape) > 0 ? work.count : 0);
    for (int64_t row = 0; row * work.count < shape_count(&scores->shape); row++) {
        work.boxes = evaluation_input(evaluation, node, 0)->balls + row / dims[1] * work.count * 4;
        work.scores = scores->balls + row * work.count;
        suppress_class(&work, row / dims[1], row % dims[1], order);
    }
    BallTensor *output;
    if (work.is_open)
        return INFER_OPEN(&evaluation->inference, "rounding could change which boxes it keeps");
    if (!evaluation_shape_output(evaluation, node, 0,
                                 (Shape){2, {(int64_t)work.chosen.count / 3, 3}}, &output))
        return false;
    for (size_t i = 0; i < work.chosen.count; i++)
        ball_tensor_set_exact(output, (int64_t)i, work.chosen.items[i]);
    return true;
}
