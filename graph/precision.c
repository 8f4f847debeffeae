#include "graph/precision.h"

#include <strings.h>

static const char *const names[PRECISION_COUNT][3] = {
    [PRECISION_FULL] = {"fp32", "float32", "f32"},
    [PRECISION_TF32] = {"tf32"},
    [PRECISION_FP16] = {"fp16", "float16", "f16"},
    [PRECISION_BF16] = {"bf16", "bfloat16"},
    [PRECISION_FP16_SUMS] = {"fp16-sums"},
    [PRECISION_INT8_ACTIVATIONS] = {"int8-activations"},
};

const char *precision_name(Precision precision) {
    return names[precision][0];
}

bool precision_named(const char *name, Precision *precision) {
    for (Precision candidate = 0; candidate < PRECISION_COUNT; candidate++) {
        for (int i = 0; i < 3 && names[candidate][i]; i++) {
            if (strcasecmp(names[candidate][i], name) == 0) {
                *precision = candidate;
                return true;
            }
        }
    }
    return false;
}
