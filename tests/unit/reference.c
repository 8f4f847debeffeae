/* The radii hold what sound float32 code gives, and little more. */
#include "reference/evaluate.h"
#include "tests/unit/support.h"

static Ball first_output(Case *subject, Arena *arena) {
    finish_case(subject, arena);
    Evaluation evaluation;
    Status status;
    assert_succeeds(reference_evaluate(&subject->model, case_run(subject, 0), (ReferenceOptions){0},
                                       arena, &evaluation, &status),
                    status);
    return evaluation_value(&evaluation, subject->model.graph.outputs.items[0])->balls[0];
}

static Tensor scalar(Arena *arena, double value) {
    Tensor tensor = tensor_new(arena, DTYPE_FLOAT32, &(Shape){0});
    tensor_set_real(&tensor, 0, value);
    return tensor;
}

static void a_long_sum_of_equal_terms_is_within_its_radius(void **state) {
    (void)state;
    Arena arena = {0};
    Tensor terms = tensor_new(&arena, DTYPE_FLOAT32, &SHAPE(16384));
    float running = 0;
    for (int64_t i = 0; i < 16384; i++) {
        tensor_set_real(&terms, i, 0.1F);
        running += 0.1F;
    }
    Case subject = case_with_input(&arena, terms);
    append_node(&subject, &arena, OP_REDUCE_SUM, NULL);
    Ball sum = first_output(&subject, &arena);
    assert_true(fabs(running - sum.value) > 0.1);
    assert_true(ball_holds(sum, running));
    assert_false(ball_holds(sum, sum.value * 1.002));
    arena_free(&arena);
}

static void a_bias_may_be_added_first(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        Arena arena = {0};
        Tensor row = random_tensor(&arena, SHAPE(64), seed);
        Tensor column = random_tensor(&arena, SHAPE(64), seed + 100);
        Tensor bias = scalar(&arena, 1e4);
        Case subject = case_with_input(&arena, row);
        append_node(&subject, &arena, OP_MATMUL, &column);
        append_node(&subject, &arena, OP_ADD, &bias);
        float sum = 1e4F;
        for (int64_t k = 0; k < 64; k++)
            sum = fmaf((float)tensor_real(&row, k), (float)tensor_real(&column, k), sum);
        Ball result = first_output(&subject, &arena);
        assert_true(ball_holds(result, sum));
        assert_true(result.radius < 1e-5 * result.value);
        arena_free(&arena);
    }
}

static Ball apply(OpKind op, double left, double right) {
    Arena arena = {0};
    Tensor constant = scalar(&arena, right);
    Case subject = case_with_input(&arena, scalar(&arena, left));
    append_node(&subject, &arena, op, op == OP_SQRT || op == OP_RELU ? NULL : &constant);
    Ball result = first_output(&subject, &arena);
    arena_free(&arena);
    return result;
}

static void exact_inputs_decide_special_results(void **state) {
    (void)state;
    assert_false(ball_holds(apply(OP_DIV, 1, -0.0), INFINITY));
    assert_true(ball_holds(apply(OP_DIV, 1, -0.0), -INFINITY));
    assert_true(isnan(apply(OP_MUL, INFINITY, 0).value));
    assert_false(ball_holds(apply(OP_SQRT, -1, 0), 0));
    assert_true(apply(OP_ADD, 2, 3).radius == 0);
}

static void what_runtimes_may_differ_on_is_undecided(void **state) {
    (void)state;
    assert_false(ball_is_decided(apply(OP_MUL, 1e30, 1e30)));
    assert_false(ball_is_decided(apply(OP_DIV, 1, 1e-40)));
    assert_false(ball_is_decided(apply(OP_RELU, NAN, 0)));
    assert_false(ball_is_decided(apply(OP_CLIP, NAN, 0)));
}

static void a_step_is_undecided_only_where_the_ball_straddles_it(void **state) {
    (void)state;
    Arena arena = {0};
    Tensor three = scalar(&arena, 3);
    for (int dividend = 6; dividend <= 7; dividend++) {
        Case subject = case_with_input(&arena, scalar(&arena, dividend));
        append_node(&subject, &arena, OP_DIV, &three);
        node_set_int(append_node(&subject, &arena, OP_CAST, NULL), &arena, "to", DTYPE_INT32);
        assert_int_equal(ball_is_decided(first_output(&subject, &arena)), dividend == 7);
    }
    arena_free(&arena);
}

int test_reference(void) {
    const struct CMUnitTest reference[] = {
        cmocka_unit_test(a_long_sum_of_equal_terms_is_within_its_radius),
        cmocka_unit_test(a_bias_may_be_added_first),
        cmocka_unit_test(exact_inputs_decide_special_results),
        cmocka_unit_test(what_runtimes_may_differ_on_is_undecided),
        cmocka_unit_test(a_step_is_undecided_only_where_the_ball_straddles_it),
    };
    return cmocka_run_group_tests(reference, NULL, NULL);
}
