#include "reports/summary.h"

#include <inttypes.h>
#include <math.h>

void tally_add(Tally *tally, const Judgement *judgement) {
    tally->cases++;
    tally->verdicts[judgement->verdict]++;
    if (judgement->verdict == VERDICT_UNSUPPORTED)
        return;
    tally->elements += judgement->elements;
    tally->tight += judgement->tight;
}

double tight_share(int64_t tight, int64_t elements) {
    return elements > 0 ? (double)tight / (double)elements : 1;
}

Phrase tally_text(const Tally *tally) {
    Phrase counts = {""};
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally->verdicts[verdict] > 0)
            counts = phrase("%s%s%" PRIu64 " %s", counts.text, *counts.text ? ", " : "",
                            tally->verdicts[verdict], verdict_name(verdict));
    if (tally->elements == 0)
        return *counts.text ? counts : phrase("none judged");
    return phrase("%s; %.1f%% of elements tight", counts.text,
                  floor(1000 * tight_share(tally->tight, tally->elements)) / 10);
}

Phrase summary_finding_dir(const Finding *finding) {
    return phrase("findings/%s", finding->id);
}

json_t *summary_json(const Summary *summary) {
    const Tally *tally = &summary->tally;
    json_t *verdicts = json_object();
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally->verdicts[verdict] > 0)
            json_object_set_new(verdicts, verdict_name(verdict),
                                json_integer((json_int_t)tally->verdicts[verdict]));
    json_t *findings = json_array();
    LIST_EACH (finding, summary->findings)
        json_array_append_new(findings, finding_json(finding, summary_finding_dir(finding).text));
    json_t *root = json_pack("{s:i}", "format", REPORT_FORMAT);
    json_add_target(root, summary->target);
    json_object_set_new(root, "engine", json_string(summary->engine ? summary->engine : "random"));
    json_object_set_new(root, "seed", json_integer((json_int_t)summary->seed));
    json_object_set_new(root, "cases", json_integer((json_int_t)tally->cases));
    json_object_set_new(root, "seconds", json_real(round(summary->seconds * 1000) / 1000));
    json_object_set_new(root, "verdicts", verdicts);
    json_object_set_new(root, "elements", json_integer(tally->elements));
    json_object_set_new(root, "tight", json_integer(tally->tight));
    json_object_set_new(root, "findings", findings);
    return root;
}
