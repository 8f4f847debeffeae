/* Properties of any output. */
#include <inttypes.h>

#include "props/checks.h"

bool shape_and_type_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    Tensor expected = {seen->expected->dtype, seen->expected->shape};
    if (tensor_matches(&expected, &seen->actual))
        return true;
    return BREACH(breach, "%s is %s; expected %s", seen->name, tensor_type_text(&seen->actual).text,
                  tensor_type_text(&expected).text);
}

typedef bool (*ElementTest)(const SeenValue *seen, int64_t element);

/* How many elements fail a test, and the first of them. */
typedef struct {
    int64_t count;
    int64_t first;
} Offenders;

static inline Offenders find_offenders(const SeenValue *seen, ElementTest offends) {
    Offenders offenders = {0};
    for (int64_t i = tensor_count(&seen->actual); i-- > 0;)
        if (offends(seen, i))
            offenders = (Offenders){offenders.count + 1, i};
    return offenders;
}

static Phrase share_text(const SeenValue *seen, Offenders offenders) {
    return phrase("%" PRId64 " of %" PRId64 " elements", offenders.count,
                  tensor_count(&seen->actual));
}

/* An element that the reference leaves open may be an input's own bits, passed through. */
static bool is_unwritten(const SeenValue *seen, int64_t element) {
    if (!tensor_is_unwritten(&seen->actual, element))
        return false;
    /* In one byte, the pattern may be a result that is only a level off. Its second byte alone is
     * what an int8 saturates at, and a float8's NaN. */
    if (seen->actual.dtype != DTYPE_BOOL && dtype_info(seen->actual.dtype)->size == 1 &&
        (fabs(tensor_real(&seen->actual, element) - seen->expected->balls[element].value) <= 1 ||
         !tensor_is_unwritten(&seen->actual, element - element % 2)))
        return false;
    return seen->actual.dtype == DTYPE_BOOL ||
           !ball_tensor_holds(seen->expected, &seen->actual, element);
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

bool all_written(const Trial *trial, const SeenValue *seen, Breach *breach) {
    Offenders offenders = find_offenders(seen, is_unwritten);
    return offenders.count == 0 || input_holds_pattern(trial->subject, seen->actual.dtype) ||
           BREACH(breach, "%s%s was never written; expected %s (%s)", seen->name,
                  shape_index_text(&seen->actual.shape, offenders.first).text,
                  expected_text(seen, offenders.first).text, share_text(seen, offenders).text);
}

static bool is_needlessly_special(const SeenValue *seen, int64_t element) {
    return ball_is_finite(seen->expected->balls[element]) &&
           !isfinite(tensor_real(&seen->actual, element));
}

bool nan_free(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    Offenders offenders = find_offenders(seen, is_needlessly_special);
    return offenders.count == 0 ||
           BREACH(breach, "%s; expected %s (%s are NaN or infinite)",
                  actual_text(seen, offenders.first).text,
                  expected_text(seen, offenders.first).text, share_text(seen, offenders).text);
}

static bool disagrees(const SeenValue *seen, int64_t element) {
    return !ball_tensor_holds(seen->expected, &seen->actual, element);
}

static double distance(const SeenValue *seen, int64_t element) {
    if (seen->expected->integers)
        return fabs((double)(tensor_wide(&seen->actual, element) -
                             ball_tensor_integer(seen->expected, element)));
    return fabs(tensor_real(&seen->actual, element) - seen->expected->balls[element].value);
}

bool agrees_with_reference(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    Offenders offenders = find_offenders(seen, disagrees);
    if (offenders.count == 0)
        return true;
    int64_t worst = offenders.first;
    for (int64_t i = worst; i < tensor_count(&seen->actual); i++)
        if (disagrees(seen, i) && distance(seen, i) > distance(seen, worst))
            worst = i;
    double gap = distance(seen, worst);
    return BREACH(breach, "%s%s; expected %s (%s are wrong)", actual_text(seen, worst).text,
                  isfinite(gap) ? phrase(", off by %.3g", gap).text : "",
                  expected_text(seen, worst).text, share_text(seen, offenders).text);
}
