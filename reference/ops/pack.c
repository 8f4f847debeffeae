/* Pack and Unpack, a bit at a time. A code or a number out of range leaves what it touches open. */
#include "graph/ops/pack.h"
#include "reference/ops.h"

typedef struct {
    PackForm form;
    int64_t first_code; /* of the row */
    int64_t first_word;
} Row;

static Row row_at(const PackForm *form, int64_t row) {
    return (Row){*form, lines_start(&(Lines){form->outer, form->codes, form->inner}, row),
                 lines_start(&(Lines){form->outer, form->words, form->inner}, row)};
}

static int64_t word_of_bit(const Row *row, int64_t bit) {
    return row->first_word + bit / row->form.word_bits * row->form.inner;
}

static void pack_group(const Row *row, int64_t first, const BallTensor *codes, BallTensor *words) {
    const PackForm *form = &row->form;
    Wide number = 0;
    bool is_decided = true;
    for (int64_t k = first + form->group; k-- > first;) {
        int64_t at = row->first_code + k * form->inner;
        is_decided &= k >= form->codes ||
                      (ball_is_decided(codes->balls[at]) && codes->integers[at] < form->radix);
        number = number * form->radix + (k < form->codes && is_decided ? codes->integers[at] : 0);
    }
    /* A code that is too large may spill into the next eight bits. */
    int64_t start = first / form->group * form->width;
    int64_t end = start + form->width + (is_decided ? 0 : 8);
    for (int64_t bit = start; bit < end && bit < form->words * form->word_bits; bit++) {
        int64_t at = word_of_bit(row, bit);
        ball_tensor_set_integer(
            words, at, words->integers[at] | (number >> (bit - start) & 1) << bit % form->word_bits,
            is_decided && ball_is_decided(words->balls[at]));
    }
}

static void unpack_group(const Row *row, int64_t first, const BallTensor *words,
                         BallTensor *codes) {
    const PackForm *form = &row->form;
    int64_t number = 0;
    int64_t numbers = 1;
    bool is_decided = true;
    for (int k = 0; k < form->width; k++) {
        int64_t bit = first / form->group * form->width + k;
        is_decided &= ball_is_decided(words->balls[word_of_bit(row, bit)]);
        number |= (words->integers[word_of_bit(row, bit)] >> bit % form->word_bits & 1) << k;
    }
    for (int64_t k = 0; k < form->group; k++)
        numbers *= form->radix;
    is_decided &= number < numbers;
    for (int64_t k = first; k < first + form->group && k < form->codes; k++, number /= form->radix)
        ball_tensor_set_integer(codes, row->first_code + k * form->inner, number % form->radix,
                                is_decided);
}

bool evaluate_pack(Evaluation *evaluation, const Node *node) {
    PackForm form;
    if (!pack_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    for (int64_t i = shape_count(&output->shape); i-- > 0;)
        ball_tensor_set_exact(output, i, 0);
    for (int64_t index = 0; index < form.outer * form.inner; index++) {
        Row row = row_at(&form, index);
        for (int64_t first = 0; first < form.codes; first += form.group)
            (node->op == OP_PACK ? pack_group : unpack_group)(&row, first, input, output);
    }
    return true;
}
