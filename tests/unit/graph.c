#include <math.h>
#include <string.h>

#include "graph/check/model_check.h"
#include "graph/formats/onnx.h"
#include "graph/names.h"
#include "tests/unit/support.h"

static void every_half_survives_a_round_trip(void **state) {
    (void)state;
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++)
        if (!isnan(half_to_double((uint16_t)bits)))
            assert_int_equal(half_from_double(half_to_double((uint16_t)bits)), bits);
    assert_true(half_to_double(0x3c00) == 1 && half_to_double(1) == 0x1p-24 &&
                half_to_double(0x7bff) == 65504);
}

static void halves_round_to_nearest_and_ties_to_even(void **state) {
    (void)state;
    for (uint16_t below = 0; below < 0x7bff; below++) {
        double tie = (half_to_double(below) + half_to_double(below + 1)) / 2;
        assert_int_equal(half_from_double(tie), below + below % 2);
        assert_int_equal(half_from_double(nextafter(tie, 0)), below);
        assert_int_equal(half_from_double(nextafter(tie, INFINITY)), below + 1);
    }
    assert_true(dtype_round(DTYPE_FLOAT16, 65519.9) == 65504 &&
                isinf(dtype_round(DTYPE_FLOAT16, 65520)));
}

static void cleaning_keeps_unicode_and_drops_controls(void **state) {
    (void)state;
    char text[] = "a\x1b[2J\n±日\xff\xc2\x9b\xe2\x82";
    text_clean(text);
    assert_string_equal(text, "a?[2J?±日?????");
}

static Bytes generated_model(uint64_t number, Arena *arena) {
    GeneratorOptions options = generator_defaults();
    Tape tape = tape_from_seed(3, number);
    Case subject;
    Status status;
    assert_succeeds(generate_case(&options, &tape, arena, &subject, &status), status);
    return onnx_write_model(&subject.model, arena);
}

static void a_model_is_written_as_it_was_read(void **state) {
    (void)state;
    for (uint64_t number = 0; number < 200; number++) {
        Arena arena = {0};
        Status status;
        Model model;
        Bytes first = generated_model(number, &arena);
        assert_succeeds(onnx_read_model(first, &arena, &model, &status) &&
                            model_check(&model, &status),
                        status);
        Bytes second = onnx_write_model(&model, &arena);
        assert_int_equal(first.size, second.size);
        assert_memory_equal(first.data, second.data, first.size);
        arena_free(&arena);
    }
}

static bool reads_and_checks(Bytes bytes, Status *status) {
    Arena arena = {.limit = 64 << 20};
    Model model;
    bool valid = onnx_read_model(bytes, &arena, &model, status) && model_check(&model, status);
    arena_free(&arena);
    return valid;
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    Arena arena = {0};
    for (uint64_t number = 0; number < 5; number++) {
        Bytes whole = generated_model(number, &arena);
        for (size_t size = 0; size < whole.size; size++) {
            Status status;
            assert_false(reads_and_checks((Bytes){whole.data, size}, &status));
            assert_non_null(strstr(status.message, "truncated"));
        }
    }
    arena_free(&arena);
}

static void a_spoiled_byte_gives_a_model_or_a_message(void **state) {
    (void)state;
    uint64_t random = 0;
    int refused = 0;
    for (uint64_t number = 0; number < 40; number++) {
        Arena arena = {0};
        Bytes bytes = generated_model(number, &arena);
        for (int attempt = 0; attempt < 100; attempt++) {
            size_t at = random_next(&random) % bytes.size;
            uint8_t original = bytes.data[at];
            bytes.data[at] = (uint8_t)random_next(&random);
            Status status = {0};
            bool valid = reads_and_checks(bytes, &status);
            assert_true(valid || (status.code != STATUS_OK && status.message[0]));
            refused += !valid;
            bytes.data[at] = original;
        }
        arena_free(&arena);
    }
    assert_in_range(refused, 1000, 3999);
}

static void a_name_map_takes_more_names_than_expected(void **state) {
    (void)state;
    const ValueId count = 1000;
    Arena arena = {0};
    NameMap names = name_map_new(&arena, 0);
    for (ValueId id = 0; id < count; id++)
        assert_true(name_map_add(&names, arena_format(&arena, "v%d", id), id));
    for (ValueId id = 0; id < count; id++)
        assert_int_equal(name_map_find(&names, phrase("v%d", id).text), id);
    assert_int_equal(name_map_find(&names, "w"), NO_VALUE);
    arena_free(&arena);
}

int test_graph(void) {
    const struct CMUnitTest graph[] = {
        cmocka_unit_test(every_half_survives_a_round_trip),
        cmocka_unit_test(halves_round_to_nearest_and_ties_to_even),
        cmocka_unit_test(cleaning_keeps_unicode_and_drops_controls),
        cmocka_unit_test(a_name_map_takes_more_names_than_expected),
        cmocka_unit_test(a_model_is_written_as_it_was_read),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_spoiled_byte_gives_a_model_or_a_message),
    };
    return cmocka_run_group_tests(graph, NULL, NULL);
}
