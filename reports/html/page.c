#include <inttypes.h>
#include <string.h>

#include "base/embed.h"
#include "reports/html/html.h"
#include "reports/stored/bugs.h"

EMBED_TEXT(page_style, "reports/html/style.css");

/* The page reads well without it. */
static const char script[] =
    "const filter = document.getElementById('filter');\n"
    "filter.hidden = false;\n"
    "filter.oninput = () => {\n"
    "  const words = filter.value.toLowerCase().split(' ');\n"
    "  for (const finding of document.querySelectorAll('.finding')) {\n"
    "    const text = finding.textContent.toLowerCase();\n"
    "    finding.hidden = !words.every(word => text.includes(word));\n"
    "  }\n"
    "};\n"
    "(onhashchange = () => document.querySelector('.finding:target')?.setAttribute('open', "
    "''))();\n";

static Phrase title_of(const CampaignSetup *setup) {
    const TargetLabel *target = &setup->target;
    return *target->name ? phrase("%s %s", target->name, target->version)
                         : phrase("several targets");
}

static Phrase source_text(const CampaignSetup *setup) {
    Phrase text = strings_contain(&setup->mixed, "seed") ? phrase("several seeds")
                                                         : phrase("seed %" PRIu64, setup->seed);
    if (*setup->engine)
        text = phrase("%s engine, %s", setup->engine, text.text);
    return setup->shard.count < 2 ? text
                                  : phrase("%s, shard %" PRIu64 "/%" PRIu64, text.text,
                                           setup->shard.index, setup->shard.count);
}

/* Nothing is loaded from anywhere, whatever a model's text may hold. */
static void start_page(FILE *stream, const char *title) {
    markup(stream,
           "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
           "<title>%s: opsieve</title>\n",
           title);
    fprintf(stream, "<style>\n%s</style></head><body>\n", page_style);
}

void html_case_page(FILE *stream, const char *folder, const Case *subject,
                    const FindingEntry *finding, Arena *arena) {
    start_page(stream, finding ? finding->id : folder);
    html_panels(stream, folder, subject, finding, arena);
    fputs("</body></html>\n", stream);
}

static void print_heading(FILE *stream, const Summary *summary) {
    size_t fresh = summary_new_bugs(summary);
    Phrase headline = fresh > 0 ? phrase("%zu new bug%s", fresh, plural(fresh))
                                : phrase("%s", summary_trouble(summary) ? "No new bugs, but trouble"
                                                                        : "No new bugs");
    start_page(stream, phrase("%s on %s", headline.text, title_of(&summary->setup).text).text);
    markup(stream, "<h1>%s on %s</h1>\n<p class=\"dim\">Started %s", headline.text,
           title_of(&summary->setup).text, summary->started);
    if (*summary->setup.target.device)
        markup(stream, " on %s", summary->setup.target.device);
    markup(stream, " · %s", source_text(&summary->setup).text);
    LIST_EACH (fault, summary->setup.target.faults)
        markup(stream, " · fault %s", *fault);
    markup(stream, " · opsieve %s</p>\n", summary->opsieve);
}

static void print_notes(FILE *stream, const Summary *summary) {
    const char *state = summary->state;
    if (strcmp(state, "finished") != 0)
        markup(stream, "<p class=\"card\">%s <code>--resume</code> goes on with it.</p>\n",
               strcmp(state, "running") == 0
                   ? "A campaign was still running, or had been killed, when this was written."
               : strcmp(state, "stopped") == 0 ? "A campaign was stopped by a signal."
                                               : "A campaign ended on an error.");
    LIST_EACH (note, summary->notes)
        markup(stream, "<p class=\"card trouble\">Note: %s.</p>\n", *note);
    LIST_EACH (note, summary->known_notes)
        markup(stream, "<p class=\"card trouble\">Note: %s.</p>\n", *note);
    if (summary->errors.count == 0 && summary_trouble(summary))
        markup(stream, "<p class=\"card trouble\">Trouble: %s.</p>\n", summary_trouble(summary));
    LIST_EACH (error, summary->errors)
        markup(stream, "<p class=\"card trouble\">Error%s: %s</p>\n",
               error->number ? phrase(" at case %" PRIu64, *error->number).text : "",
               error->message);
}

static void print_tile(FILE *stream, const char *section, const char *kind, const char *value,
                       const char *label) {
    markup(stream, "<a href=\"#%s\" class=\"%s\"><b>%s</b>%s</a>", section, kind, value, label);
}

static void print_totals(FILE *stream, const Summary *summary) {
    static const char *const kinds[] = {"new", "known", "fixed"};
    Tally tally = summary->tally;
    size_t fresh = summary_new_bugs(summary);
    const size_t counts[] = {fresh, summary->bugs.count - fresh, summary->fixed.count};
    fputs("<nav class=\"tiles\">", stream);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        print_tile(stream, counts[i] > 0 ? kinds[i] : "", counts[i] > 0 ? kinds[i] : "",
                   count_text(counts[i]).text, kinds[i]);
    print_tile(stream, "coverage", "", count_text(tally.cases).text, "cases");
    print_tile(stream, "coverage", "",
               tally.elements > 0 ? phrase("%.1f%%", tight_percent(&tally)).text : "none", "tight");
    print_tile(stream, "progress", "", duration_text(summary->seconds).text, "of fuzzing");
    fputs("</nav>\n<p class=\"dim\">", stream);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally.verdicts[verdict] > 0)
            markup(stream, "%s %s · ", count_text(tally.verdicts[verdict]).text,
                   verdict_name(verdict));
    if (summary->cases_steered_from > 0)
        markup(stream, "%s skipped to avoid a costly finding · ",
               count_text(summary->cases_steered_from).text);
    markup(stream,
           "%s of %s elements were tight: judged exactly, or closely enough for a pass to mean "
           "something.</p>\n",
           count_text((uint64_t)tally.tight).text, count_text((uint64_t)tally.elements).text);
}

static size_t count_bugs(const Summary *summary, bool known, Harm harm) {
    size_t count = 0;
    LIST_EACH (bug, summary->bugs)
        count += bug->is_known == known && harm_of(bug->lead) == harm;
    return count;
}

static void print_next_steps(FILE *stream, const Summary *summary) {
    if (summary_new_bugs(summary) + summary->fixed.count == 0)
        return;
    fputs("<div class=\"card steps\"><b>What to do</b><ol>\n", stream);
    if (summary_new_bugs(summary) > 0) {
        const char *separator = "<li>Read the new bugs, the most harmful first: ";
        for (Harm harm = 0; harm < HARMS; harm++) {
            if (count_bugs(summary, false, harm) == 0)
                continue;
            fputs(separator, stream);
            markup(stream, "<a href=\"#new-%d\">%s (%zu)</a>", (int)harm, harm_name(harm),
                   count_bugs(summary, false, harm));
            separator = ", ";
        }
        fputs(".\n<li>Open one for its smallest case and its replay command. Its folder has a "
              "<code>report.md</code> and a <code>repro.py</code> to send to the maintainers.\n",
              stream);
    }
    markup(stream,
           "<li>In this page's folder, run <code class=\"command\">opsieve report . --accept "
           "PATH/known.txt</code>. It %s, so a campaign with <code>--known</code> on that file "
           "fails only for "
           "what is new.</ol></div>\n",
           summary->fixed.count == 0        ? "lists these bugs"
           : summary_new_bugs(summary) == 0 ? "marks the fixed bugs"
                                            : "lists these bugs and marks the fixed ones");
}

static void print_bugs(FILE *stream, const char *folder, const Summary *summary, bool known) {
    const size_t most_open = 3;
    size_t fresh = summary_new_bugs(summary);
    size_t count = known ? summary->bugs.count - fresh : fresh;
    const char *name = known ? "known" : "new";
    if (count == 0)
        return;
    markup(stream, "<h2 id=\"%s\">%s (%zu)</h2>\n", name, known ? "Known" : "New", count);
    Harm heading = HARMS;
    LIST_EACH (bug, summary->bugs) {
        Harm harm = harm_of(bug->lead);
        if (bug->is_known != known)
            continue;
        if (harm != heading)
            markup(stream, "<h3 class=\"harm\" id=\"%s-%d\">%s (%zu)</h3>\n", name, (int)harm,
                   harm_name(harm), count_bugs(summary, known, harm));
        heading = harm;
        html_bug(stream, folder, bug, !known && count <= most_open);
    }
}

/* The entries of the known file that no finding stands for. */
static void print_absent(FILE *stream, const Summary *summary, bool fixed) {
    bool has_heading = false;
    LIST_EACH (row, summary->known) {
        const char *state = row->state;
        if (strcmp(state, "found") == 0 || (strcmp(state, "fixed") == 0) != fixed)
            continue;
        if (!has_heading)
            fputs(
                fixed
                    ? "<h2 id=\"fixed\">Fixed</h2><div class=\"card\"><p class=\"dim\">The stored "
                      "case of each passes now.</p>\n"
                    : "<h2>Known, and not found this time</h2><div class=\"card\">\n",
                stream);
        has_heading = true;
        markup(stream, "<p><code class=\"%s\">%s</code> %s <span class=\"dim\">%s</span></p>\n",
               fixed ? "fixed" : "known", row->id, row->comment,
               fixed                            ? row->folder
               : strcmp(state, "not seen") == 0 ? "(no stored case was tried)"
                                                : phrase("(stored case: %s)", state).text);
    }
    fputs(has_heading ? "</div>\n" : "", stream);
}

static void print_campaigns(FILE *stream, const Summary *summary) {
    if (summary->parts.count == 0)
        return;
    fputs("<h2>Campaigns merged</h2><div class=\"card "
          "scroll\"><table>\n<tr><th>folder<th>target<th>device<th>cases "
          "from<th>cases<th>time<th>state\n",
          stream);
    LIST_EACH (row, summary->parts)
        markup(stream, "<tr><td>%s<td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n", row->dir,
               title_of(&row->setup).text, row->setup.target.device, source_text(&row->setup).text,
               count_text(row->cases).text, duration_text(row->seconds).text, row->state);
    fputs("</table></div>\n", stream);
}

void html_page(FILE *stream, const char *folder, const Summary *summary) {
    const size_t least_filtered = 8;
    bool has_filter = summary->bugs.count >= least_filtered;
    print_heading(stream, summary);
    print_notes(stream, summary);
    print_totals(stream, summary);
    print_next_steps(stream, summary);
    if (has_filter)
        fputs("<input id=\"filter\" class=\"card\" type=\"search\" hidden aria-label=\"Filter the "
              "bugs\" placeholder=\"Filter by name, operator, type or message\">\n",
              stream);
    print_bugs(stream, folder, summary, false);
    print_absent(stream, summary, true);
    print_bugs(stream, folder, summary, true);
    print_absent(stream, summary, false);
    html_progress(stream, summary);
    html_coverage(stream, summary);
    print_campaigns(stream, summary);
    if (has_filter)
        fprintf(stream, "<script>\n%s</script>\n", script);
    fputs("</body></html>\n", stream);
}
