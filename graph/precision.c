#include "graph/precision.h"

#include <glib.h>

#include "base/arena.h"

/* The first name of each is the one that is written. */
static const struct {
    const char *name;
    Precision part;
} parts[] = {
    {"fp32", PRECISION_FULL},
    {"float32", PRECISION_FULL},
    {"f32", PRECISION_FULL},
    {"tf32", PRECISION_TF32},
    {"fp16", PRECISION_FP16},
    {"float16", PRECISION_FP16},
    {"f16", PRECISION_FP16},
    {"bf16", PRECISION_BF16},
    {"bfloat16", PRECISION_BF16},
    {"fp16-sums", PRECISION_FP16_SUMS},
    {"int8-activations", PRECISION_INT8_ACTIVATIONS},
    {"half-steps", ALLOWS_HALF_STEPS},
    {"half-sums", ALLOWS_HALF_SUMS},
    {"shader-functions", ALLOWS_SHADER_FUNCTIONS},
    {"finite-math", ALLOWS_FINITE_MATH},
    {"winograd", ALLOWS_WINOGRAD},
    {"q8-blocks", ALLOWS_Q8_BLOCKS},
    {"computed-angles", ALLOWS_COMPUTED_ANGLES},
};

const char *precision_name(Precision precision) {
    g_autoptr(GString) name = g_string_new("");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Precision part = parts[i].part;
        if (part < PRECISION_KINDS ? name->len == 0 && part == precision_kind(precision)
                                   : precision & part)
            g_string_append_printf(name, "%s%s", name->len > 0 ? "+" : "", parts[i].name);
    }
    return g_intern_string(name->str);
}

bool precision_named(const char *name, Precision *precision) {
    g_auto(GStrv) words = g_strsplit(name, "+", 0);
    Precision sum = PRECISION_FULL;
    for (char **word = words; *word; word++) {
        size_t i = 0;
        while (i < COUNT_OF(parts) && g_ascii_strcasecmp(parts[i].name, *word) != 0)
            i++;
        if (i == COUNT_OF(parts) || (parts[i].part < PRECISION_KINDS && word != words))
            return false;
        sum |= parts[i].part;
    }
    if (*words)
        *precision = sum;
    return *words != NULL;
}
