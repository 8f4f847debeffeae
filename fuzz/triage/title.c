#include "fuzz/triage/title.h"

#include <math.h>
#include <string.h>

#include "graph/ops.h"

Phrase optimizer_stem(const char *optimizer) {
    Phrase first = phrase("%.*s", (int)strcspn(optimizer, ","), optimizer);
    size_t level = name_matches(first.text, "*L[0-9]") ? 2 : 0;
    return phrase("%.*s", (int)(strlen(first.text) - level), first.text);
}

static Phrase ops_text(const Finding *finding) {
    const size_t most_named = 4;
    const char *names[OP_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < finding->op_count; i++)
        if (!op_has(finding->ops[i], TRAITS_IDLE) || (count == 0 && i + 1 == finding->op_count))
            names[count++] = op_name_type(op_schema(finding->ops[i])->name);
    if (count > most_named)
        return phrase("%s to %s (%zu nodes)", names[0], names[count - 1], finding->nodes);
    Phrase text = phrase("%s", count > 0 ? names[0] : "the model");
    for (size_t i = 1; i < count; i++)
        text = phrase("%s%s%s", text.text, i + 1 < count ? ", " : " and ", names[i]);
    return text;
}

static double gap_at(const Tensor *right, const Tensor *actual, int64_t element) {
    double wanted = tensor_real(right, element);
    double got = tensor_real(actual, element);
    if (!dtype_is_float(right->dtype))
        return fabs((double)(tensor_wide(right, element) - tensor_wide(actual, element)));
    if (wanted == got || (isnan(wanted) && isnan(got)))
        return 0;
    return isfinite(wanted - got) ? fabs(wanted - got) : INFINITY;
}

static Phrase wrong_output_text(const Case *subject, const Judgement *failure) {
    Arena arena = {0};
    Status ignored;
    const Evaluation *runs =
        reference_runs(subject, (ReferenceOptions){failure->precision}, &arena, &ignored);
    const TensorList *expected = &failure->expected[failure->run];
    Phrase text = {"the result is wrong"};
    double largest = 0;
    for (size_t i = 0; runs && i < expected->count; i++) {
        const Tensor *right = &expected->items[i];
        const Tensor *actual = &failure->actual[failure->run].items[i];
        if (!tensor_matches(right, actual)) {
            text = phrase("%s becomes %s", tensor_type_text(right).text,
                          tensor_type_text(actual).text);
            break;
        }
        const BallTensor *balls =
            evaluation_value(&runs[failure->run], subject->model.graph.outputs.items[i]);
        for (int64_t k = 0; k < tensor_count(right); k++) {
            if (ball_tensor_holds(balls, actual, k) || gap_at(right, actual, k) <= largest)
                continue;
            largest = gap_at(right, actual, k);
            text = phrase("%s becomes %s", tensor_element_text(right, k).text,
                          tensor_element_text(actual, k).text);
        }
    }
    arena_free(&arena);
    return text;
}

static Phrase crash_text(const Judgement *failure) {
    const char *lead = "the target ";
    const char *event = strstr(failure->message, lead);
    const char *place = failure->trace.place;
    bool has_symbol = *place &&
                      !strstr(phrase("%.*s", (int)strcspn(place, "<"), place).text, "+0x") &&
                      !strstr(failure->message, place);
    return phrase("%.120s%s%.*s", event ? event + strlen(lead) : failure->message,
                  has_symbol ? ", in " : "", has_symbol ? (int)strcspn(place, "<") : 0, place);
}

static Phrase symptom_text(const Finding *finding, Failing failing) {
    const Judgement *failure = failing.judgement;
    const Explanation *explanation = &finding->explanation;
    const Traceback *trace = &failure->trace;
    if (failure->verdict == VERDICT_CRASH || failure->verdict == VERDICT_TIMEOUT)
        return crash_text(failure);
    if (failure->verdict == VERDICT_REJECTED)
        return phrase("a valid model is refused: %.170s",
                      *trace->gist ? trace->gist : failure->message);
    if (failure->verdict == VERDICT_UNSAFE)
        return phrase("%.190s", *trace->place && !*trace->gist     ? trace->place
                                : failure_is_told_by_site(failure) ? failure->site
                                                                   : failure->message);
    if (failure->verdict == VERDICT_OVERFLOW)
        return phrase("the result overflows");
    if (failure_breaks(failure, "all-written"))
        return phrase("a part of the result is never written");
    if (explanation->start.loses_sign_of_zero)
        return phrase("%s loses the sign of a zero", op_schema(explanation->start.op)->name);
    if (*explanation->equal.text.text)
        return phrase("the output equals %.180s", explanation->equal.text.text);
    return failure->disagrees && !failure->is_within_whole
               ? wrong_output_text(failing.subject, failure)
               : phrase("%.190s", failure->message);
}

void title_write(Finding *finding, Failing failing, const char *cure, const char *options,
                 const char *setting) {
    Phrase optimizer = optimizer_stem(cure);
    Phrase ops = ops_text(finding);
    Phrase symptom = symptom_text(finding, failing);
    Phrase subject = phrase("%s%s%s", ops.text, *options ? ", with " : "", options);
    if (*optimizer.text)
        subject = phrase("%s, on %s", optimizer.text, subject.text);
    size_t length = strlen(symptom.text);
    while (length > 0 && strchr(". ", symptom.text[length - 1]))
        symptom.text[--length] = '\0';
    snprintf(finding->title, sizeof finding->title, "%s%s: %s", subject.text, setting,
             symptom.text);
    text_clean(finding->title);
}
