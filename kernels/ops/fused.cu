#include "kernels/elements.cuh"

KERNEL sum_embeddings(const EmbedParams params) {
    for (int64_t i = grid_thread(); i < params.samples * params.length * params.hidden;
         i += grid_threads()) {
        int64_t token = i / params.hidden;
        float sum = 0;
        for (int table = 0; table < 3; table++) {
            int64_t row = params.ids[table].array.address
                              ? load_integer_operand(&params.ids[table], token)
                              : token % params.length;
            sum += load_or_zero(params.tables[table], row * params.hidden + i % params.hidden);
        }
        store_real(params.sums, i, sum);
    }
    for (int64_t sample = grid_thread(); params.word_counts.address && sample < params.samples;
         sample += grid_threads()) {
        int64_t words = 0;
        while (words < params.length &&
               (!params.mask.address ||
                load_integer(params.mask, sample * params.length + words) != 0))
            words++;
        store_integer(params.word_counts, sample, words);
    }
}
