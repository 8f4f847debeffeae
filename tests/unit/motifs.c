#include "fuzz/gen/motifs/catalog.h"
#include "fuzz/gen/motifs/instance.h"
#include "tests/unit/support.h"

#include <string.h>

/* A float32 case of one run that holds only the motif. Returns false if that did not fit. */
static bool instantiate(const char *text, int opset, int misses, uint64_t number, Arena *arena,
                        Case *subject) {
    GeneratorOptions options = generator_defaults();
    Tape tape = tape_from_seed(7, number);
    Builder builder = {
        &options, &tape, arena,
        .features = {.op_weights[OP_NEG] = 1, .dtype = DTYPE_FLOAT32, .element_limit = 1024},
        .lanes = FIRST_RUN_LANE + 1};
    builder_start(&builder, subject, opset);
    return motif_add(&builder, text, misses) != NO_VALUE;
}

static void every_text_is_well_formed_whatever_is_chosen(void **state) {
    (void)state;
    for (size_t i = 0; i < motif_count; i++) {
        for (uint64_t number = 0; number < 300; number++) {
            Arena arena = {0};
            Tape tape = tape_from_seed(3, number);
            tape_next_record(&tape);
            Pattern pattern;
            Status status;
            if (!pattern_read(motifs[i].text, &tape, &arena, &pattern, &status))
                fail_msg("%s: %s", motifs[i].name, status.message);
            arena_free(&arena);
        }
    }
}

static void a_malformed_text_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"",
                                        "take[1]",
                                        "take[1]; Frobnicate(x);",
                                        "take[1]; Relu(y);",
                                        "take[1]; Relu(x, alpha=1);",
                                        "take[1]; <missing>",
                                        "take[1]; Add(x, weight[y.last]);",
                                        "take[1]; Add(x, stuff[1]);",
                                        "take[1]; {Relu(x",
                                        "take[1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Arena arena = {0};
        Tape tape = tape_from_bytes(NULL, 0);
        Pattern pattern;
        Status status;
        assert_false(pattern_read(texts[i], &tape, &arena, &pattern, &status));
        arena_free(&arena);
    }
}

static void every_motif_is_often_built(void **state) {
    (void)state;
    enum { TRIES = 60 };
    for (size_t i = 0; i < motif_count; i++) {
        int built = 0;
        for (uint64_t number = 0; number < TRIES; number++) {
            Arena arena = {0};
            Case subject;
            built += instantiate(motifs[i].text, 21, 0, number, &arena, &subject);
            arena_free(&arena);
        }

        if (built < TRIES / 4)
            fail_msg("%s was built %d times in %d", motifs[i].name, built, TRIES);
    }
}

static void an_operand_is_an_attribute_where_the_opset_has_it_so(void **state) {
    (void)state;
    const char *text = "input[2, 3]; Clip(ReduceSum(x, [-1]), 0, 6);";
    Arena arena = {0};
    Case old;
    Case recent;
    assert_true(instantiate(text, 9, 0, 1, &arena, &old));
    assert_true(instantiate(text, 13, 0, 1, &arena, &recent));
    const Node *nodes = old.model.graph.nodes.items;
    assert_int_equal(tensor_integer(node_tensor(&nodes[0], "axes"), 0), 1);
    assert_true(node_float(&nodes[1], "max", 0) == 6 && nodes[1].inputs.count == 1);
    const Node *clip = &recent.model.graph.nodes.items[recent.model.graph.nodes.count - 1];
    assert_true(clip->inputs.count == 3 && clip->attributes.count == 0);
    arena_free(&arena);
}

enum {
    KEPT_NO_AXIS = 1,
    OTHER_AXIS = 2,
    SWAPPED = 4,
    OTHER_NUMBER = 8,
    HIGHER_RANK = 16,
    MANY_NUMBERS = 32,
    FED = 64,
    SIBLING = 128,
    EXPOSED = 256,
    IN_A_BRANCH = 512,
    EVERY_DIFFERENCE = 1023,
};

static int constant_differences(const Model *model, ValueId id) {
    const Tensor *tensor = model_value(model, id)->initializer;
    if (!tensor)
        return value_ids_contain(&model->graph.inputs, id) ? FED : 0;
    return (tensor_real(tensor, 0) != 2 ? OTHER_NUMBER : 0) |
           (tensor->shape.rank > 2 ? HIGHER_RANK : 0) |
           (tensor_count(tensor) > 1 ? MANY_NUMBERS : 0);
}

/* How a graph of two nodes differs from Div(ReduceMean(x, [-1]), 2). */
static int differences(const Model *model) {
    const Node *nodes = model->graph.nodes.items;
    if (model->graph.nodes.count == 1 && nodes[0].op == OP_IF)
        return IN_A_BRANCH;
    if (model->graph.nodes.count != 2 || !node_tensor(&nodes[0], "axes"))
        return 0;
    bool swapped = node_input(&nodes[1], 1) == node_output(&nodes[0], 0);
    return (node_int(&nodes[0], "keepdims", 1) == 0 ? KEPT_NO_AXIS : 0) |
           (tensor_integer(node_tensor(&nodes[0], "axes"), 0) % 2 == 0 ? OTHER_AXIS : 0) |
           (swapped ? SWAPPED : 0) | (nodes[1].op != OP_DIV ? SIBLING : 0) |
           (model->graph.outputs.count > 0 ? EXPOSED : 0) |
           constant_differences(model, node_input(&nodes[1], !swapped));
}

static void near_misses_differ_in_each_way_and_whole_motifs_in_none(void **state) {
    (void)state;
    int seen[2] = {0};
    for (uint64_t number = 0; number < 1000; number++) {
        Arena arena = {0};
        Case subject;
        int misses = number % 4 != 0;
        if (instantiate("input[3, 3]; Div(ReduceMean(x, [-1]), 2);", 13, misses, number, &arena,
                        &subject))
            seen[misses] |= differences(&subject.model);
        arena_free(&arena);
    }
    assert_int_equal(seen[0], 0);
    assert_int_equal(seen[1], EVERY_DIFFERENCE);
}

int test_motifs(void) {
    const struct CMUnitTest motif[] = {
        cmocka_unit_test(every_text_is_well_formed_whatever_is_chosen),
        cmocka_unit_test(a_malformed_text_is_refused),
        cmocka_unit_test(every_motif_is_often_built),
        cmocka_unit_test(an_operand_is_an_attribute_where_the_opset_has_it_so),
        cmocka_unit_test(near_misses_differ_in_each_way_and_whole_motifs_in_none),
    };
    return cmocka_run_group_tests(motif, NULL, NULL);
}
