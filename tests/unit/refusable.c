/* Models that ONNX's checker refuses though they run, which shrinking must not make. */
#include "graph/check/case_check.h"
#include "graph/edit/edit.h"
#include "props/tidy.h"
#include "tests/unit/support.h"

/* A graph that gives one new value, an Identity of `source`. */
static Graph *passing_on(Model *model, ValueId source, const char *name, Arena *arena) {
    Graph *graph = ARENA_NEW(arena, Graph, 1);
    ValueId result = model_add_value(model, arena, name, DTYPE_NONE);
    LIST_PUSH(arena, graph->nodes, node_new(arena, OP_IDENTITY, source, result));
    LIST_PUSH(arena, graph->outputs, result);
    return graph;
}

static ValueId add_constant(Model *model, const char *name, Tensor value, Arena *arena) {
    return model_add_initializer(model, &model->graph, arena, name, value);
}

static size_t refusable(Case *subject, Arena *arena) {
    finish_case(subject, arena);
    case_declare(subject, arena);
    declare_missing_ranks(subject, arena);
    return case_count_refusable(subject, arena);
}

/* The input has the shape [2], and the branch that is never taken gives `other`. */
static size_t refusable_of_if(int opset, Shape other) {
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(2), 1));
    Model *model = &subject.model;
    model->opset = opset;
    ValueId never =
        add_constant(model, "never", tensor_new(&arena, DTYPE_BOOL, &(Shape){0}), &arena);
    ValueId unused = add_constant(model, "unused", random_tensor(&arena, other, 1), &arena);
    Node *node = append_node(&subject, &arena, OP_IF, NULL);
    node->inputs.items[0] = never;
    node_set_graph(node, &arena, "then_branch", passing_on(model, unused, "t", &arena));
    node_set_graph(node, &arena, "else_branch", passing_on(model, 0, "e", &arena));
    size_t count = refusable(&subject, &arena);
    arena_free(&arena);
    return count;
}

static void a_branch_that_is_never_taken_must_fit_the_other(void **state) {
    (void)state;
    assert_int_equal(refusable_of_if(9, SHAPE(2)), 0);
    assert_int_equal(refusable_of_if(9, SHAPE(3)), 1);
    assert_int_equal(refusable_of_if(11, SHAPE(3)), 0);
    assert_int_equal(refusable_of_if(11, SHAPE(2, 1)), 1);
}

/* Scans the input for as long as a condition holds, so inference does not know how often. */
static Case scanning_case(Arena *arena) {
    Case subject = case_with_input(arena, random_tensor(arena, SHAPE(2), 1));
    Model *model = &subject.model;
    Tensor yes = tensor_new(arena, DTYPE_BOOL, &(Shape){0});
    tensor_set_integer(&yes, 0, 1);
    ValueId start = add_constant(model, "start", yes, arena);
    Graph *body = ARENA_NEW(arena, Graph, 1);
    ValueId going = model_add_value(model, arena, "going", DTYPE_BOOL);
    ValueId goes_on = model_add_value(model, arena, "goes_on", DTYPE_NONE);
    ValueId each = model_add_value(model, arena, "each", DTYPE_NONE);
    LIST_PUSH(arena, body->inputs, model_add_value(model, arena, "i", DTYPE_INT64));
    LIST_PUSH(arena, body->inputs, going);
    LIST_PUSH(arena, body->nodes, node_new(arena, OP_NOT, going, goes_on));
    LIST_PUSH(arena, body->nodes, node_new(arena, OP_IDENTITY, 0, each));
    LIST_PUSH(arena, body->outputs, goes_on);
    LIST_PUSH(arena, body->outputs, each);
    Node *node = append_node(&subject, arena, OP_LOOP, NULL);
    node->inputs.items[0] = NO_VALUE;
    LIST_PUSH(arena, node->inputs, start);
    node_set_graph(node, arena, "body", body);
    return subject;
}

static void what_a_loop_scans_is_declared_with_its_rank(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = scanning_case(&arena);
    assert_int_equal(refusable(&subject, &arena), 0);
    const Model *model = &subject.model;
    assert_int_equal(model_value(model, model->graph.outputs.items[0])->declared->shape.rank, 2);
    arena_free(&arena);
}

static void an_old_loop_must_carry_a_value(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = scanning_case(&arena);
    subject.model.opset = 10;
    assert_int_equal(refusable(&subject, &arena), 1);
    arena_free(&arena);
}

static size_t refusable_of_einsum(Shape other) {
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(3, 2), 1));
    Tensor second = random_tensor(&arena, other, 2);
    node_set_text(append_node(&subject, &arena, OP_EINSUM, &second), &arena, "equation",
                  "...i,...i->...");
    size_t count = refusable(&subject, &arena);
    arena_free(&arena);
    return count;
}

static void only_ellipses_of_one_rank_broadcast(void **state) {
    (void)state;
    assert_int_equal(refusable_of_einsum(SHAPE(1, 2)), 0);
    assert_int_equal(refusable_of_einsum(SHAPE(2)), 1);
    assert_int_equal(refusable_of_einsum(SHAPE(3, 1)), 1);
}

static size_t refusable_of_quantizing(Shape input) {
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, input, 1));
    Tensor scale = random_tensor(&arena, SHAPE(1), 2);
    append_node(&subject, &arena, OP_QUANTIZE, &scale);
    size_t count = refusable(&subject, &arena);
    arena_free(&arena);
    return count;
}

static void a_vector_of_scales_needs_its_axis(void **state) {
    (void)state;
    assert_int_equal(refusable_of_quantizing(SHAPE(2, 1)), 0);
    assert_int_equal(refusable_of_quantizing(SHAPE(2)), 1);
}

static void a_sequence_is_declared_with_no_shape(void **state) {
    (void)state;
    Arena arena = {0};
    Case subject = case_with_input(&arena, random_tensor(&arena, SHAPE(2, 3), 1));
    append_node(&subject, &arena, OP_SEQUENCE_CONSTRUCT, NULL);
    assert_int_equal(refusable(&subject, &arena), 0);
    const Model *model = &subject.model;
    assert_false(model_value(model, model->graph.outputs.items[0])->declared->has_shape);
    arena_free(&arena);
}

int test_refusable(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_branch_that_is_never_taken_must_fit_the_other),
        cmocka_unit_test(what_a_loop_scans_is_declared_with_its_rank),
        cmocka_unit_test(an_old_loop_must_carry_a_value),
        cmocka_unit_test(only_ellipses_of_one_rank_broadcast),
        cmocka_unit_test(a_vector_of_scales_needs_its_axis),
        cmocka_unit_test(a_sequence_is_declared_with_no_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
