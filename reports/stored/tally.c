#include "reports/stored/tally.h"

#include <inttypes.h>
#include <math.h>

#include "graph/node.h"

void tally_add(Tally *tally, const Judgement *judgement) {
    tally->cases++;
    tally->verdicts[judgement->verdict]++;
    tally->passed_in_part +=
        judgement->verdict == VERDICT_PASS && judgement->pieces.lacks_an_operator;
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
    return phrase("%s; %.1f%% of elements tight", counts.text, tight_percent(tally));
}

double tight_percent(const Tally *tally) {
    return floor(1000 * tight_share(tally->tight, tally->elements)) / 10;
}

void tally_merge(Tally *tally, const Tally *other) {
    tally->cases += other->cases;
    tally->passed_in_part += other->passed_in_part;
    tally->elements += other->elements;
    tally->tight += other->tight;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        tally->verdicts[verdict] += other->verdicts[verdict];
}

void operator_counts_add(OperatorCounts *counts, const Case *subject, Arena *arena) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        counts->nodes[site->node->op][node_data_dtype(&subject->model, site->node)]++;
}
