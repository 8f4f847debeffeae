#include "fuzz/targets/ggml/forms.h"

#include "fuzz/targets/ggml/api.h"

#define QUANTIZED(type)                                                                            \
    { "weights in " #type, MET_WEIGHTS, PRECISION_FP16 | ALLOWS_Q8_BLOCKS, .weights = TYPE_##type }

/* A failure ends a case, so the forms that few cases have come first. Those of one precision stand
 * together, so that the reference is computed once for them. */
static const Form forms[] = {
    {"dense tensors"},
    {"weights and sums in float16", MET_PRODUCT, PRECISION_FP16_SUMS, .weights = TYPE_F16},
    {"flash attention", MET_ATTENTION, PRECISION_FP16_SUMS, .attention = ATTENTION_FLASH},
    {"flash attention on a padded cache", MET_ATTENTION, PRECISION_FP16_SUMS,
     .attention = ATTENTION_FLASH_ON_CACHE},
    {"ggml_rope", MET_ROTATION, PRECISION_FP16 | ALLOWS_COMPUTED_ANGLES, .computes_angles = true},
    {"ggml_rope on padded tensors", MET_ROTATION, PRECISION_FP16 | ALLOWS_COMPUTED_ANGLES,
     VIEW_PADDED, .computes_angles = true},
    QUANTIZED(Q4_0),
    QUANTIZED(Q8_0),
    QUANTIZED(Q2_K),
    QUANTIZED(Q3_K),
    QUANTIZED(Q4_K),
    QUANTIZED(Q5_K),
    QUANTIZED(Q6_K),
    {"operands sliced from padded tensors", MET_OPERAND, .view = VIEW_PADDED},
    {"permuted operands", MET_BATCH, .view = VIEW_PERMUTED},
    {"transposed operands", MET_MATRIX, .view = VIEW_TRANSPOSED},
};

_Static_assert(COUNT_OF(forms) <= MOST_FORMS, "all may be offered");

const Form *form_numbered(int number) {
    return &forms[(size_t)number < COUNT_OF(forms) ? number : 0];
}

static Precision precision_in(const Form *form, Precision usual) {
    if (form->precision == PRECISION_FULL)
        return PRECISION_FULL;
    return precision_kind(usual) == PRECISION_FP16_SUMS
               ? usual | precision_allowances(form->precision)
               : form->precision | precision_allowances(usual);
}

void forms_offer(unsigned features, TargetTraits *traits) {
    traits->form_count = 0;
    for (int number = 1; number < (int)COUNT_OF(forms); number++)
        if (features & forms[number].needs)
            traits_add_form(traits, number, forms[number].name,
                            precision_in(&forms[number], traits->precision));
}
