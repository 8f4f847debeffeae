/* Properties of any output. */
#include <inttypes.h>

#include "props/checks.h"

bool shape_and_type_hold(const Trial *trial, const Sighting *sighting, Breach *breach) {
    (void)trial;
    Tensor expected = {sighting->expected->dtype, sighting->expected->shape};
    if (expected.dtype == sighting->actual.dtype &&
        shape_equal(&expected.shape, &sighting->actual.shape))
        return true;
    return BREACH(breach, "%s is %s; expected %s", sighting->name,
                  tensor_type_text(&sighting->actual).text, tensor_type_text(&expected).text);
}

typedef bool (*ElementTest)(const Sighting *sighting, int64_t element);

/* How many elements fail a test, and the first of them. */
typedef struct {
    int64_t count;
    int64_t first;
} Offenders;

static inline Offenders find_offenders(const Sighting *sighting, ElementTest offends) {
    Offenders offenders = {0};
    for (int64_t i = tensor_count(&sighting->actual); i-- > 0;)
        if (offends(sighting, i))
            offenders = (Offenders){offenders.count + 1, i};
    return offenders;
}

static Phrase share_text(const Sighting *sighting, Offenders offenders) {
    return phrase("%" PRId64 " of %" PRId64 " elements", offenders.count,
                  tensor_count(&sighting->actual));
}

/* An element that the reference leaves open may be an input's own bits, passed through. */
static bool is_unwritten(const Sighting *sighting, int64_t element) {
    if (!tensor_is_unwritten(&sighting->actual, element))
        return false;
    /* In one byte, the pattern may be a result that is only a level off. */
    if (sighting->actual.dtype != DTYPE_BOOL && dtype_info(sighting->actual.dtype)->size == 1 &&
        fabs(tensor_real(&sighting->actual, element) - sighting->expected->balls[element].value) <=
            1)
        return false;
    return sighting->actual.dtype == DTYPE_BOOL ||
           !ball_tensor_holds(sighting->expected, &sighting->actual, element);
}

/* In one byte the pattern is an ordinary number, which may have come from the wrong place. */
static bool input_holds_pattern(const Case *subject, DType dtype) {
    for (size_t run = 0; dtype_info(dtype)->size == 1 && run < case_run_count(subject); run++)
        LIST_EACH (input, *case_run(subject, run))
            for (int64_t i = 0; input->dtype == dtype && i < tensor_count(input); i++)
                if (tensor_is_unwritten(input, i))
                    return true;
    return false;
}

bool all_written(const Trial *trial, const Sighting *sighting, Breach *breach) {
    Offenders offenders = find_offenders(sighting, is_unwritten);
    return offenders.count == 0 || input_holds_pattern(trial->subject, sighting->actual.dtype) ||
           BREACH(breach, "%s%s was never written; expected %s (%s)", sighting->name,
                  shape_index_text(&sighting->actual.shape, offenders.first).text,
                  expected_text(sighting, offenders.first).text,
                  share_text(sighting, offenders).text);
}

static bool is_needlessly_special(const Sighting *sighting, int64_t element) {
    return ball_is_finite(sighting->expected->balls[element]) &&
           !isfinite(tensor_real(&sighting->actual, element));
}

bool nan_free(const Trial *trial, const Sighting *sighting, Breach *breach) {
    (void)trial;
    Offenders offenders = find_offenders(sighting, is_needlessly_special);
    return offenders.count == 0 || BREACH(breach, "%s; expected %s (%s are NaN or infinite)",
                                          actual_text(sighting, offenders.first).text,
                                          expected_text(sighting, offenders.first).text,
                                          share_text(sighting, offenders).text);
}

static bool disagrees(const Sighting *sighting, int64_t element) {
    return !ball_tensor_holds(sighting->expected, &sighting->actual, element);
}

static double distance(const Sighting *sighting, int64_t element) {
    if (sighting->expected->integers)
        return fabs((double)(tensor_wide(&sighting->actual, element) -
                             ball_tensor_integer(sighting->expected, element)));
    return fabs(tensor_real(&sighting->actual, element) - sighting->expected->balls[element].value);
}

bool agrees_with_reference(const Trial *trial, const Sighting *sighting, Breach *breach) {
    (void)trial;
    Offenders offenders = find_offenders(sighting, disagrees);
    if (offenders.count == 0)
        return true;
    int64_t worst = offenders.first;
    for (int64_t i = worst; i < tensor_count(&sighting->actual); i++)
        if (disagrees(sighting, i) && distance(sighting, i) > distance(sighting, worst))
            worst = i;
    double gap = distance(sighting, worst);
    return BREACH(breach, "%s%s; expected %s (%s are wrong)", actual_text(sighting, worst).text,
                  isfinite(gap) ? phrase(", off by %.3g", gap).text : "",
                  expected_text(sighting, worst).text, share_text(sighting, offenders).text);
}
