/* Every operator that only moves data passes on where that data came from. */
#include "graph/ops.h"
#include "tests/unit/moves.h"

/* Each step count and each size differs from the others, and from any that the move has itself. */
static TensorOrigin marked_origin(Arena *arena) {
    TensorOrigin origin = {0};
    for (OriginSource source = 0; source < SOURCE_COUNT; source++)
        origin_add(&origin, source, source < SIZED_SOURCES ? 100 + source : 1, ELEMENTS, arena);
    for (OriginSource source = 0; source < SIZED_SOURCES; source++)
        for (int i = 0; i < ELEMENTS; i++)
            origin.sizes[source][i] = 1000.0 * (source + 1) + i;
    return origin;
}

static void check_move(const Move *move, uint64_t seed) {
    Arena arena = {0};
    Draft draft = draft_new(&arena, seed);
    ValueId square = draft_source(&draft, random_tensor(&arena, SQUARE, seed), false);
    int sources[ELEMENTS];
    ValueId result = move_apply(move, &draft, square, DTYPE_FLOAT32, sources);
    Evaluation evaluation = draft_start(&draft, (ReferenceOptions){0});
    TensorOrigin given = marked_origin(&arena);
    assert_non_null(evaluation_value(&evaluation, square));
    evaluation.values[square].origin = given;
    TensorOrigin passed = draft_finish(&draft, &evaluation, result).origin;
    const char *name = op_schema(move->op)->name;
    for (OriginSource source = 0; source < SOURCE_COUNT; source++)
        if (passed.steps[source] != given.steps[source])
            fail_msg("%s changes the steps of source %d", name, source);
    for (OriginSource source = 0; source < SIZED_SOURCES; source++)
        for (int i = 0; i < ELEMENTS; i++) {
            double size = origin_size(&passed, source, i);
            if (sources[i] != PADDING    ? size != origin_size(&given, source, sources[i])
                : source == FROM_PRODUCT ? size < origin_size(&given, source, 0)
                                         : size != 0)
                fail_msg("%s changes the size of element %d under source %d", name, i, source);
        }
    arena_free(&arena);
}

static void a_move_passes_the_origin_on(void **state) {
    (void)state;
    for (int move = 0; move < MOVE_COUNT; move++)
        for (uint64_t seed = 0; seed < 12; seed++)
            check_move(&MOVES[move], seed);
}

static void a_constant_that_is_joined_with_an_input_is_none(void **state) {
    (void)state;
    for (int constants = 0; constants < 4; constants++) {
        Arena arena = {0};
        Draft draft = draft_new(&arena, 0);
        Tensor part = random_tensor(&arena, SHAPE(2), 0);
        ValueId first = draft_source(&draft, part, constants & 1);
        ValueId whole = NODE(&draft, OP_CONCAT, first, draft_source(&draft, part, constants & 2));
        draft_int(&draft, "axis", 0);
        TensorOrigin origin = draft_evaluate(&draft, (ReferenceOptions){0}, whole).origin;
        assert_int_equal(origin_has(&origin, FROM_CONSTANTS), constants == 3);
        arena_free(&arena);
    }
}

static bool reads_value(const Evaluation *evaluation, const Node *node, double value) {
    for (size_t position = 0; position < node->inputs.count; position++) {
        const BallTensor *input = evaluation_input(evaluation, node, position);
        for (int64_t i = input ? shape_count(&input->shape) : 0; i-- > 0;)
            if (input->balls[i].value == value)
                return true;
    }
    return false;
}

/* Counts the fractions in a node's result that it copied, and those that it computed. */
static void count_copies(const Evaluation *evaluation, const Node *node, int *copied,
                         int *computed) {
    const BallTensor *output = evaluation_value(evaluation, node_output(node, 0));
    for (int64_t i = 0; i < shape_count(&output->shape) && i < ELEMENTS; i++) {
        double value = output->balls[i].value;
        if (isfinite(value) && value != trunc(value))
            ++*(reads_value(evaluation, node, value) ? copied : computed);
    }
}

static bool is_seen_only_to_copy(OpKind op) {
    GeneratorOptions options = {.aim = &no_aim, .dtypes = DTYPE_BIT(DTYPE_FLOAT32), .max_nodes = 1};
    options.ops[op] = true;
    int copied = 0;
    int computed = 0;
    for (uint64_t number = 0; number < 30 && computed == 0; number++) {
        Arena arena = {0};
        Tape tape = tape_from_seed(op, number);
        Case subject;
        Status status;
        Evaluation evaluation;
        if (generate_case(&options, &tape, &arena, &subject, &status) &&
            reference_evaluate(&subject.model, case_run(&subject, 0), (ReferenceOptions){0}, &arena,
                               &evaluation, &status))
            LIST_EACH (node, subject.model.graph.nodes)
                if (node->op == op && node_output(node, 0) != NO_VALUE)
                    count_copies(&evaluation, node, &copied, &computed);
        arena_free(&arena);
    }
    return copied > 0 && computed == 0;
}

/* So that a new operator cannot be forgotten. */
static void every_operator_that_only_copies_is_among_the_moves(void **state) {
    (void)state;
    /* These choose by value, so no scale or bias passes them freely. */
    bool is_known[OP_COUNT] = {
        [OP_RELU] = true,
        [OP_CLIP] = true,
        [OP_THRESHOLDED_RELU] = true,
        [OP_REDUCE_MAX] = true,
        [OP_REDUCE_MIN] = true,
        [OP_TOP_K] = true,
        [OP_MAX_POOL] = true,
        [OP_GLOBAL_MAX_POOL] = true,
        [OP_UNIQUE] = true,
        [OP_ROI_POOL] = true,
        /* These are within another's move, */
        [OP_SEQUENCE_CONSTRUCT] = true,
        [OP_SEQUENCE_ERASE] = true,
        [OP_SPLIT_TO_SEQUENCE] = true,
        [OP_CONCAT_FROM_SEQUENCE] = true,
        [OP_OPTIONAL_GET] = true,
        /* and these are older names of one. */
        [OP_SCATTER] = true,
        [OP_UPSAMPLE] = true,
    };
    for (int move = 0; move < MOVE_COUNT; move++)
        is_known[MOVES[move].op] = true;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        for (size_t position = 0; position < MAX_OPERAND_SPECS; position++)
            assert_true(is_known[op] ||
                        !op_operand_has(op, position, OPERAND_MOVED | OPERAND_MAY_MOVE));
    assert_true(is_seen_only_to_copy(OP_GATHER));
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        if (!is_known[op] && is_seen_only_to_copy(op))
            fail_msg("%s only copies elements, and has no row in MOVES", op_schema(op)->name);
}

int test_origins(void) {
    const struct CMUnitTest origins[] = {
        cmocka_unit_test(a_move_passes_the_origin_on),
        cmocka_unit_test(a_constant_that_is_joined_with_an_input_is_none),
        cmocka_unit_test(every_operator_that_only_copies_is_among_the_moves),
    };
    return cmocka_run_group_tests(origins, NULL, NULL);
}
