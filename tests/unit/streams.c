/* The quick ways to evaluate a large model agree with the plain one. */
#include <string.h>

#include "reference/dots.h"
#include "reference/stream.h"
#include "tests/unit/chain.h"
#include "tests/unit/support.h"

typedef struct {
    Sum *sums;
    int64_t columns;
} Table;

static void keep_sum(const void *context, int64_t row, int64_t column, Sum *sum) {
    const Table *table = context;
    table->sums[row * table->columns + column] = *sum;
}

/* Stored or as balls, either way round, and at times with radii and special values. */
static Factor draw_matrix(uint64_t *random, int64_t lines, int64_t terms, Arena *arena) {
    static const float special[] = {0, INFINITY, -INFINITY, NAN, 0x1p-140F};
    Tensor tensor = random_tensor(arena, SHAPE(lines, terms), random_next(random));
    for (int i = random_below(random, 3) == 0 ? 3 : 0; i > 0; i--)
        tensor_set_real(&tensor, random_below(random, (int)(lines * terms)),
                        special[random_below(random, COUNT_OF(special))]);
    BallTensor *balls = ARENA_NEW(arena, BallTensor, 1);
    *balls = ball_tensor_exact(arena, &tensor, PRECISION_FULL);
    int form = random_below(random, 4);
    if (form == 0)
        balls->stored = arena_copy(arena, &tensor, sizeof tensor);
    for (int64_t i = 0; form == 1 && i < lines * terms; i++)
        if (isfinite(balls->balls[i].value))
            balls->balls[i].radius = random_below(random, 999) ? 0x1p-20 : INFINITY;
    return random_below(random, 2) ? (Factor){balls, lines, 0, terms, 1}
                                   : (Factor){balls, lines, 0, 1, lines};
}

static bool is_same(double first, double second) {
    return first == second || (isnan(first) && isnan(second));
}

static void dots_give_the_bits_of_a_plain_sum(void **state) {
    (void)state;
    const Format *format = format_of(DTYPE_FLOAT32, PRECISION_FULL);
    for (uint64_t seed = 0; seed < 200; seed++) {
        Arena arena = {0};
        uint64_t random = random_next(&(uint64_t){seed});
        /* The first are large enough for threads. */
        int least = seed < 2 ? 150 : 1;
        int64_t rows = least + random_below(&random, 20);
        int64_t columns = least + random_below(&random, 70);
        int64_t terms = 2 * least + random_below(&random, 300);
        Table table = {ARENA_NEW(&arena, Sum, (size_t)(rows * columns)), columns};
        Dots dots = {draw_matrix(&random, rows, terms, &arena), .terms = terms, keep_sum, &table};
        dots.columns = draw_matrix(&random, columns, terms, &arena);
        dots_compute(&dots);
        for (int64_t i = 0; i < rows * columns; i++) {
            Sum plain = {0};
            for (int64_t k = 0; k < terms; k++)
                sum_add(&plain,
                        ball_tensor_at(dots.rows.tensor, factor_offset(&dots.rows, i / columns, k)),
                        ball_tensor_at(dots.columns.tensor,
                                       factor_offset(&dots.columns, i % columns, k)));
            Ball wanted = sum_ball(&plain, terms, format);
            Ball got = sum_ball(&table.sums[i], terms, format);
            if (!is_same(got.value, wanted.value) || !is_same(got.radius, wanted.radius))
                fail_msg("seed %lu: %a ± %a, not %a ± %a", seed, got.value, got.radius,
                         wanted.value, wanted.radius);
        }
        arena_free(&arena);
    }
}

typedef struct {
    bool has_moved;   /* some element from its exact value */
    bool has_strayed; /* past its radius */
} Movement;

static Movement movement_of(const Evaluation *whole, const BallTensor *outputs) {
    const ValueIds *ids = &whole->inference.model->graph.outputs;
    Movement movement = {0};
    for (size_t i = 0; i < ids->count; i++) {
        const BallTensor *bounds = evaluation_value(whole, ids->items[i]);
        assert_true(shape_equal(&bounds->shape, &outputs[i].shape));
        for (int64_t k = shape_count(&bounds->shape); k-- > 0;) {
            Ball bound = bounds->balls[k];
            Ball point = outputs[i].balls[k];
            movement.has_moved |= ball_is_decided(bound) && !is_same(point.value, bound.value);
            movement.has_strayed |= ball_is_decided(point) && !ball_holds(bound, point.value);
        }
    }
    return movement;
}

/* A trial may stray a little, since a moved value is no longer exact for the nodes that read it. */
static void a_stream_stays_within_the_radii_and_a_trial_moves_it(void **state) {
    (void)state;
    enum { CASES = 400 };
    GeneratorOptions options = generator_defaults();
    int moved_cases = 0;
    int strayed_cases = 0;
    for (uint64_t number = 0; number < (uint64_t)seed_count(CASES); number++) {
        Arena arena = {0};
        Tape tape = tape_from_seed(11, number);
        Case subject;
        Evaluation whole;
        BallTensor *outputs;
        Status status;
        assert_succeeds(generate_case(&options, &tape, &arena, &subject, &status), status);
        assert_succeeds(reference_evaluate(&subject.model, case_run(&subject, 0),
                                           (ReferenceOptions){0}, &arena, &whole, &status),
                        status);
        for (unsigned trial = 0; trial < 2; trial++) {
            assert_succeeds(reference_stream(&subject.model, case_run(&subject, 0),
                                             &(Stream){.trial = trial}, &arena, &outputs, &status),
                            status);
            Movement movement = movement_of(&whole, outputs);
            if (trial == 0 && movement.has_strayed)
                fail_msg("case %lu: the exact stream is outside the radii", number);
            moved_cases += trial == 1 && movement.has_moved;
            strayed_cases += movement.has_strayed;
        }
        arena_free(&arena);
    }
    assert_in_range(moved_cases, seed_count(CASES) / 3, seed_count(CASES));
    assert_in_range(strayed_cases, 0, seed_count(CASES) / 20);
}

static void a_stream_holds_only_what_is_yet_to_be_read(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(4096), 1));
    for (int i = 0; i < 200; i++)
        append_node(&subject, &arena, OP_NEG, NULL);
    finish_case(&subject, &arena);
    Arena small = {.limit = 1 << 20};
    BallTensor *outputs;
    Status status;
    assert_succeeds(reference_stream(&subject.model, case_run(&subject, 0), &(Stream){0}, &small,
                                     &outputs, &status),
                    status);
    assert_true(outputs->balls[7].value == tensor_real(case_run(&subject, 0)->items, 7));
    assert_false(reference_evaluate(&subject.model, case_run(&subject, 0), (ReferenceOptions){0},
                                    &small, &(Evaluation){0}, &status));
    arena_free(&small);
    arena_free(&arena);
}

int test_streams(void) {
    const struct CMUnitTest streams[] = {
        cmocka_unit_test(dots_give_the_bits_of_a_plain_sum),
        cmocka_unit_test(a_stream_stays_within_the_radii_and_a_trial_moves_it),
        cmocka_unit_test(a_stream_holds_only_what_is_yet_to_be_read),
    };
    return cmocka_run_group_tests(streams, NULL, NULL);
}
