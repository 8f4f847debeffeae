/* Chains that runtimes fuse or rewrite. Most optimizer bugs are near misses of one. */
#include "fuzz/gen/steps.h"

enum { LONGEST_MOTIF = 3, MOST_ALTERNATIVES = 4, ATTEMPTS = 2 };

/* Each link is one of its operators; an empty link is any of the case's. */
typedef struct {
    int weight;
    int length;
    OpKind links[LONGEST_MOTIF][MOST_ALTERNATIVES];
} Motif;

/* clang-format off */
#define ANYTHING {OP_UNKNOWN}
#define ACTIVATION {OP_RELU, OP_CLIP, OP_SIGMOID, OP_TANH}
#define NORM {OP_LAYER_NORM, OP_INSTANCE_NORM, OP_GROUP_NORM}
#define SCALING {OP_MUL, OP_DIV}

static const Motif motifs[] = {
    {4, 3, {{OP_MATMUL}, {OP_ADD}, ACTIVATION}},
    {1, 2, {{OP_GEMM, OP_MATMUL}, ACTIVATION}},
    {1, 2, {{OP_GEMM}, {OP_ADD, OP_TRANSPOSE}}},
    {1, 2, {{OP_TRANSPOSE, OP_MUL, OP_DIV}, {OP_MATMUL, OP_GEMM}}},
    {1, 3, {{OP_MATMUL}, SCALING, {OP_SOFTMAX}}},
    {1, 3, {{OP_ADD}, NORM, ACTIVATION}},
    {1, 3, {{OP_RESHAPE}, {OP_INSTANCE_NORM}, {OP_RESHAPE}}},
    {1, 2, {{OP_RELU, OP_CLIP}, {OP_CLIP, OP_RELU}}},
    {1, 3, {{OP_CAST}, {OP_CAST}, ANYTHING}},
    /* Runtimes push layout changes into and through their neighbours. */
    {6, 3, {ANYTHING, {OP_TRANSPOSE}, ANYTHING}},
    {2, 3, {{OP_TRANSPOSE}, ANYTHING, {OP_TRANSPOSE}}},
    {2, 3, {ANYTHING, {OP_RESHAPE}, ANYTHING}},
};
/* clang-format on */

static bool draw_link(Builder *builder, const OpKind alternatives[MOST_ALTERNATIVES], OpKind *op) {
    int weights[MOST_ALTERNATIVES];
    bool possible = alternatives[0] == OP_UNKNOWN;
    for (int i = 0; i < MOST_ALTERNATIVES; i++) {
        weights[i] = alternatives[i] != OP_UNKNOWN &&
                     op_is_generated(builder->options, alternatives[i], builder->model->opset);
        possible |= weights[i] > 0;
    }
    *op = alternatives[tape_weighted(builder->tape, weights, MOST_ALTERNATIVES)];
    return possible;
}

void step_add_motif(Builder *builder) {
    int weights[COUNT_OF(motifs)];
    for (size_t i = 0; i < COUNT_OF(motifs); i++)
        weights[i] = motifs[i].weight;
    const Motif *motif = &motifs[tape_weighted(builder->tape, weights, COUNT_OF(motifs))];
    int near_miss = tape_chance(builder->tape, 50) ? tape_below(builder->tape, motif->length) : -1;
    OpKind ops[LONGEST_MOTIF];
    for (int link = 0; link < motif->length; link++)
        if (!draw_link(builder, motif->links[link], &ops[link]))
            return;
    ValueId last = NO_VALUE;
    for (int link = 0; link < motif->length; link++) {
        ValueId output = NO_VALUE;
        for (int attempt = 0; attempt < ATTEMPTS && output == NO_VALUE; attempt++) {
            builder->typical = link != near_miss && ops[link] != OP_UNKNOWN;
            output = step_add(builder, ops[link], last);
        }
        builder->typical = false;
        if (output == NO_VALUE || !value_ids_contain(&builder->visible, output))
            return;
        last = output;
    }
}
