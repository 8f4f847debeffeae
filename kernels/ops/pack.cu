#include "kernels/elements.cuh"

/* A thread a word, which takes its share of each group that reaches into it. */
KERNEL pack_codes(const PackParams params) {
    const PackForm *form = &params.form;
    for (int64_t i = grid_thread(); i < form->outer * form->words * form->inner;
         i += grid_threads()) {
        int64_t row = i / (form->words * form->inner) * form->codes * form->inner + i % form->inner;
        int64_t first_bit = i / form->inner % form->words * form->word_bits;
        uint64_t word = 0;
        for (int64_t group = first_bit / form->width;
             group * form->width < first_bit + form->word_bits; group++) {
            uint64_t number = 0;
            uint64_t weight = 1;
            for (int64_t k = group * form->group; k < (group + 1) * form->group && k < form->codes;
                 k++, weight *= (uint64_t)form->radix)
                number += weight * (uint64_t)load_integer(params.codes, row + k * form->inner);
            number &= ((uint64_t)1 << form->width) - 1;
            int64_t shift = group * form->width - first_bit;
            word |= shift < 0 ? number >> -shift : number << shift;
        }
        store_integer(params.words, i, (int64_t)word);
    }
}

KERNEL unpack_codes(const PackParams params) {
    const PackForm *form = &params.form;
    for (int64_t i = grid_thread(); i < form->outer * form->codes * form->inner;
         i += grid_threads()) {
        int64_t row = i / (form->codes * form->inner) * form->words * form->inner + i % form->inner;
        int64_t code = i / form->inner % form->codes;
        int64_t first_bit = code / form->group * form->width;
        uint64_t number = 0;
        for (int64_t word = first_bit / form->word_bits;
             word * form->word_bits < first_bit + form->width; word++) {
            uint64_t bits = (uint64_t)load_integer(params.words, row + word * form->inner);
            int64_t shift = word * form->word_bits - first_bit;
            number |= shift < 0 ? bits >> -shift : bits << shift;
        }
        number &= ((uint64_t)1 << form->width) - 1;
        for (int64_t digit = code % form->group; digit > 0; digit--)
            number /= (uint64_t)form->radix;
        store_integer(params.codes, i, (int64_t)(number % (uint64_t)form->radix));
    }
}

DEVICE float half_at(const uint8_t *bytes) {
    return widen_real(ELEMENT_HALF, (uint16_t)(bytes[0] | bytes[1] << 8));
}

/* Element `k` of 2 * `span`, whose first half is in the low nibbles. */
DEVICE int nibble_at(const uint8_t *bytes, int span, int k) {
    return bytes[k / (2 * span) * span + k % span] >> k / span % 2 * 4 & 15;
}

DEVICE int crumb_at(const uint8_t *bytes, int k) {
    return bytes[k / 128 * 32 + k % 32] >> k / 32 % 4 * 2 & 3;
}

DEVICE float nonlinear_level(int code) {
    uint64_t table = code < 8 ? 0xf6eaddcfbfad9881U : 0x7159453526190d01U;
    return (int8_t)(table >> code % 8 * 8);
}

/* Twice the 4-bit float. */
DEVICE float doubled_float4(int code) {
    int magnitude = (int)(0xc8643210U >> code % 8 * 4 & 15);
    return (float)(code < 8 ? magnitude : -magnitude);
}

DEVICE float decode_small_block(BlockFormat format, const uint8_t *block, int k) {
    float step = half_at(block);
    switch (format) {
    case BLOCK_Q4_0:
        return step * (float)(nibble_at(block + 2, 16, k) - 8);
    case BLOCK_Q4_1:
        return step * (float)nibble_at(block + 4, 16, k) + half_at(block + 2);
    case BLOCK_Q5_0:
        return step *
               (float)(nibble_at(block + 6, 16, k) + (block[2 + k / 8] >> k % 8 & 1) * 16 - 16);
    case BLOCK_Q5_1:
        return step * (float)(nibble_at(block + 8, 16, k) + (block[4 + k / 8] >> k % 8 & 1) * 16) +
               half_at(block + 2);
    case BLOCK_IQ4_NL:
        return step * nonlinear_level(nibble_at(block + 2, 16, k));
    case BLOCK_MXFP4:
        return __uint_as_float(block[0] < 2 ? 0x200000U << block[0]
                                            : (uint32_t)(block[0] - 1) << 23) *
               doubled_float4(nibble_at(block + 1, 16, k));
    case BLOCK_NVFP4: {
        int code = block[k / 16];
        int exponent = code >> 3 & 15;
        int steps = code == 127 ? 0 : exponent == 0 ? 2 * (code & 7) : (8 + (code & 7)) << exponent;
        return (float)steps / 2048 * doubled_float4(nibble_at(block + 4, 8, k));
    }
    case BLOCK_Q1_0:
        return block[2 + k / 8] >> k % 8 & 1 ? step : -step;
    case BLOCK_Q2_0:
        return step * (float)((block[2 + k / 4] >> k % 4 * 2 & 3) - 1);
    default:
        return step * (float)(int8_t)block[(format == BLOCK_Q8_0 ? 2 : 4) + k];
    }
}

DEVICE float decode_with_minimum(const uint8_t *block, int k, int level) {
    const uint8_t *packed = block + 4;
    int j = k / 32;
    int scale = j < 4 ? packed[j] & 63 : (packed[j + 4] & 15) | (packed[j - 4] >> 6) << 4;
    int least = j < 4 ? packed[j + 4] & 63 : packed[j + 4] >> 4 | (packed[j] >> 6) << 4;
    return half_at(block) * (float)scale * (float)level - half_at(block + 2) * (float)least;
}

DEVICE float decode_ternary(const uint8_t *block, int k) {
    int byte = k < 160 ? block[k % 32] : k < 240 ? block[32 + k % 16] : block[48 + k % 4];
    for (int digit = k < 160   ? k / 32
                     : k < 240 ? (k - 160) / 16
                               : (k - 240) / 4;
         digit > 0; digit--)
        byte = byte * 3 & 255;
    return half_at(block + 52) * (float)((byte * 3 >> 8) - 1);
}

DEVICE float decode_super_block(BlockFormat format, const uint8_t *block, int k) {
    int j = k / 16;
    switch (format) {
    case BLOCK_Q2_K:
        return half_at(block + 80) * (float)(block[j] & 15) * (float)crumb_at(block + 16, k) -
               half_at(block + 82) * (float)(block[j] >> 4);
    case BLOCK_Q3_K:
        return half_at(block + 108) *
               (float)(nibble_at(block + 96, 8, j) + (block[104 + j % 4] >> j / 4 * 2 & 3) * 16 -
                       32) *
               (float)(crumb_at(block + 32, k) - (block[k % 32] >> k / 32 & 1 ? 0 : 4));
    case BLOCK_Q4_K:
        return decode_with_minimum(block, k, nibble_at(block + 16, 32, k));
    case BLOCK_Q5_K:
        return decode_with_minimum(
            block, k, nibble_at(block + 48, 32, k) + (block[16 + k % 32] >> k / 32 & 1) * 16);
    case BLOCK_Q6_K:
        return half_at(block + 208) * (float)(int8_t)block[192 + j] *
               (float)(nibble_at(block, 64, k) + crumb_at(block + 128, k) * 16 - 32);
    case BLOCK_IQ4_XS:
        return half_at(block) *
               (float)(nibble_at(block + 4, 1, j / 2) +
                       (block[2 + j / 8] >> j / 2 % 4 * 2 & 3) * 16 - 32) *
               nonlinear_level(nibble_at(block + 8, 16, k));
    case BLOCK_TQ1_0:
        return decode_ternary(block, k);
    case BLOCK_TQ2_0:
        return half_at(block + 64) * (float)(crumb_at(block, k) - 1);
    default:
        return *(const float *)block * (float)(int8_t)block[4 + k];
    }
}

KERNEL decode_blocks(const BlockParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        const uint8_t *block =
            (const uint8_t *)params.input.address + i / params.size.elements * params.size.bytes;
        int k = (int)(i % params.size.elements);
        store_real(params.output, i,
                   params.size.elements == 256 ? decode_super_block(params.format, block, k)
                                               : decode_small_block(params.format, block, k));
    }
}
