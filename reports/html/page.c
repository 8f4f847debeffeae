#include <inttypes.h>
#include <string.h>

#include "reports/embed.h"
#include "reports/html/html.h"
#include "reports/stored/fields.h"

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

Phrase count_text(uint64_t count) {
    return count < 1000 ? phrase("%" PRIu64, count)
                        : phrase("%s,%03" PRIu64, count_text(count / 1000).text, count % 1000);
}

Phrase duration_text(double seconds) {
    if (seconds < 120)
        return phrase("%.3g s", seconds);
    return seconds < 7200 ? phrase("%.3g min", seconds / 60) : phrase("%.3g h", seconds / 3600);
}

static Phrase title_of(const json_t *object) {
    return *field_text(object, "target")
               ? phrase("%s %s", field_text(object, "target"), field_text(object, "version"))
               : phrase("several targets");
}

static Phrase source_text(const json_t *object) {
    const json_t *shard = json_object_get(object, "shard");
    Phrase text = json_is_integer(json_object_get(object, "seed"))
                      ? phrase("seed %" PRIu64, field_count(object, "seed"))
                      : phrase("several seeds");
    if (*field_text(object, "engine"))
        text = phrase("%s engine, %s", field_text(object, "engine"), text.text);
    return field_count(shard, "count") < 2
               ? text
               : phrase("%s, shard %" PRIu64 "/%" PRIu64, text.text, field_count(shard, "index"),
                        field_count(shard, "count"));
}

static void print_heading(FILE *stream, const json_t *summary) {
    size_t fresh = summary_new_findings(summary);
    Phrase headline = fresh > 0
                          ? phrase("%zu new finding%s", fresh, fresh == 1 ? "" : "s")
                          : phrase("%s", summary_trouble(summary) ? "No new findings, but trouble"
                                                                  : "No new findings");
    /* Nothing is loaded from anywhere, whatever a model's text may hold. */
    markup(stream,
           "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
           "<title>%s on %s: opsieve</title>\n",
           headline.text, title_of(summary).text);
    fprintf(stream, "<style>\n%s</style></head><body>\n", page_style);
    markup(stream, "<h1>%s on %s</h1>\n<p class=\"dim\">Started %s", headline.text,
           title_of(summary).text, field_text(summary, "started"));
    if (*field_text(summary, "device"))
        markup(stream, " on %s", field_text(summary, "device"));
    markup(stream, " · %s", source_text(summary).text);
    FIELD_EACH (fault, summary, "inject")
        markup(stream, " · fault %s", text_of(fault));
    markup(stream, " · opsieve %s</p>\n", field_text(summary, "opsieve"));
}

static void print_notes(FILE *stream, const json_t *summary) {
    const char *state = field_text(summary, "state");
    if (strcmp(state, "finished") != 0)
        markup(stream, "<p class=\"card\">%s <code>--resume</code> goes on with it.</p>\n",
               strcmp(state, "running") == 0
                   ? "A campaign was still running, or had been killed, when this was written."
               : strcmp(state, "stopped") == 0 ? "A campaign was stopped by a signal."
                                               : "A campaign ended on an error.");
    FIELD_EACH (note, summary, "notes")
        markup(stream, "<p class=\"card trouble\">Note: %s.</p>\n", text_of(note));
    if (field_size(summary, "errors") == 0 && summary_trouble(summary))
        markup(stream, "<p class=\"card trouble\">Trouble: %s.</p>\n", summary_trouble(summary));
    FIELD_EACH (error, summary, "errors")
        markup(stream, "<p class=\"card trouble\">Error%s: %s</p>\n",
               json_object_get(error, "case")
                   ? phrase(" at case %" PRIu64, field_count(error, "case")).text
                   : "",
               field_text(error, "message"));
}

static void print_tile(FILE *stream, const char *section, const char *kind, const char *value,
                       const char *label) {
    markup(stream, "<a href=\"#%s\" class=\"%s\"><b>%s</b>%s</a>", section, kind, value, label);
}

static void print_totals(FILE *stream, const json_t *summary) {
    static const char *const kinds[] = {"new", "known", "fixed"};
    Tally tally = summary_tally(summary);
    size_t fresh = summary_new_findings(summary);
    const size_t counts[] = {fresh, field_size(summary, "findings") - fresh,
                             field_size(summary, "fixed")};
    fputs("<nav class=\"tiles\">", stream);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        print_tile(stream, counts[i] > 0 ? kinds[i] : "", counts[i] > 0 ? kinds[i] : "",
                   count_text(counts[i]).text, kinds[i]);
    print_tile(stream, "coverage", "", count_text(tally.cases).text, "cases");
    print_tile(stream, "coverage", "",
               tally.elements > 0 ? phrase("%.1f%%", tight_percent(&tally)).text : "none", "tight");
    print_tile(stream, "progress", "", duration_text(field_number(summary, "seconds")).text,
               "of fuzzing");
    fputs("</nav>\n<p class=\"dim\">", stream);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally.verdicts[verdict] > 0)
            markup(stream, "%s %s · ", count_text(tally.verdicts[verdict]).text,
                   verdict_name(verdict));
    if (field_count(summary, "cases_steered_from") > 0)
        markup(stream, "%s skipped to avoid a costly finding · ",
               count_text(field_count(summary, "cases_steered_from")).text);
    markup(stream,
           "%s of %s elements were tight: judged exactly, or closely enough for a pass to mean "
           "something.</p>\n",
           count_text((uint64_t)tally.tight).text, count_text((uint64_t)tally.elements).text);
}

static void print_findings(FILE *stream, const char *folder, const json_t *summary, bool known) {
    const size_t most_open = 3;
    size_t fresh = summary_new_findings(summary);
    size_t count = known ? field_size(summary, "findings") - fresh : fresh;
    if (count == 0)
        return;
    markup(stream, "<h2 id=\"%s\">%s (%zu)</h2>\n", known ? "known" : "new",
           known ? "Known" : "New", count);
    /* What is unsafe or crashes stands beside its kind. */
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        FIELD_EACH (entry, summary, "findings")
            if (field_flag(entry, "known") == known &&
                verdict_named(field_text(entry, "verdict")) == verdict)
                html_finding(stream, folder, entry, !known && count <= most_open);
}

/* The entries of the known file that no finding stands for. */
static void print_absent(FILE *stream, const json_t *summary, bool fixed) {
    bool has_heading = false;
    FIELD_EACH (row, summary, "known") {
        const char *state = field_text(row, "state");
        if (strcmp(state, "found") == 0 || (strcmp(state, "fixed") == 0) != fixed)
            continue;
        if (!has_heading)
            fputs(
                fixed
                    ? "<h2 id=\"fixed\">Fixed</h2><div class=\"card\"><p class=\"dim\">The stored "
                      "case of each passes now, so its line can leave the known file.</p>\n"
                    : "<h2>Known, and not found this time</h2><div class=\"card\">\n",
                stream);
        has_heading = true;
        markup(stream, "<p><code class=\"%s\">%s</code> %s <span class=\"dim\">%s</span></p>\n",
               fixed ? "fixed" : "known", field_text(row, "id"), field_text(row, "comment"),
               fixed                            ? field_text(row, "case")
               : strcmp(state, "not seen") == 0 ? "(no stored case was tried)"
                                                : phrase("(stored case: %s)", state).text);
    }
    fputs(has_heading ? "</div>\n" : "", stream);
}

static void print_campaigns(FILE *stream, const json_t *summary) {
    if (field_size(summary, "campaigns") == 0)
        return;
    fputs("<h2>Campaigns merged</h2><div class=\"card "
          "scroll\"><table>\n<tr><th>folder<th>target<th>device<th>cases "
          "from<th>cases<th>time<th>state\n",
          stream);
    FIELD_EACH (row, summary, "campaigns")
        markup(stream, "<tr><td>%s<td>%s<td>%s<td>%s<td>%s<td>%s<td>%s\n", field_text(row, "dir"),
               title_of(row).text, field_text(row, "device"), source_text(row).text,
               count_text(field_count(row, "cases")).text,
               duration_text(field_number(row, "seconds")).text, field_text(row, "state"));
    fputs("</table></div>\n", stream);
}

void html_page(FILE *stream, const char *folder, const json_t *summary) {
    const size_t least_filtered = 8;
    bool has_filter = field_size(summary, "findings") >= least_filtered;
    print_heading(stream, summary);
    print_notes(stream, summary);
    print_totals(stream, summary);
    if (has_filter)
        fputs("<input id=\"filter\" class=\"card\" type=\"search\" hidden aria-label=\"Filter the "
              "findings\" placeholder=\"Filter by id, operator, type or message\">\n",
              stream);
    print_findings(stream, folder, summary, false);
    print_absent(stream, summary, true);
    print_findings(stream, folder, summary, true);
    print_absent(stream, summary, false);
    html_progress(stream, summary);
    html_coverage(stream, summary);
    print_campaigns(stream, summary);
    if (has_filter)
        fprintf(stream, "<script>\n%s</script>\n", script);
    fputs("</body></html>\n", stream);
}
