#include "reports/stored/merge.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reports/stored/fields.h"

static void combine_fields(json_t *total, json_t *part);

/* The lists of what a target lacks have one item an operator and type. */
static json_t *find_item(const json_t *array, const json_t *wanted) {
    ITEM_EACH (item, array)
        if (json_equal(item, wanted) ||
            (json_equal(json_object_get(item, "op"), json_object_get(wanted, "op")) &&
             json_equal(json_object_get(item, "dtype"), json_object_get(wanted, "dtype"))))
            return item;
    return NULL;
}

/* Counts are summed, and lists united. */
static void combine(json_t *total, const char *key, json_t *value) {
    json_t *own = json_object_get(total, key);
    if (!own) {
        json_object_set_new(total, key, json_deep_copy(value));
    } else if (json_is_integer(own)) {
        field_set_count(total, key, field_count(total, key) + (uint64_t)json_integer_value(value));
    } else if (json_is_object(own)) {
        combine_fields(own, value);
    } else {
        ITEM_EACH (item, value) {
            json_t *match = find_item(own, item);
            if (!match)
                json_array_append_new(own, json_deep_copy(item));
            else if (json_object_get(item, "op"))
                combine_fields(match, item);
        }
    }
}

static void combine_fields(json_t *total, json_t *part) {
    const char *key;
    json_t *value;
    json_object_foreach (part, key, value)
        combine(total, key, value);
}

/* What was never reached is what no part reached. */
static void intersect(json_t *total, const json_t *part) {
    const char *key;
    json_t *list;
    json_object_foreach (total, key, list) {
        json_t *missing = json_object();
        json_t *kept = json_array();
        FIELD_EACH (item, part, key)
            json_object_set(missing, text_of(item), item);
        ITEM_EACH (item, list)
            if (json_object_get(missing, text_of(item)))
                json_array_append(kept, item);
        json_array_clear(list);
        json_array_extend(list, kept);
        json_decref(kept);
        json_decref(missing);
    }
}

void summary_add_counts(json_t *summary, const json_t *part) {
    static const char *const keys[] = {
        "cases",  "verdicts",  "elements", "tight", "cases_steered_from",
        "errors", "operators", "lacks"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(part, keys[i]))
            combine(summary, keys[i], json_object_get(part, keys[i]));
    json_t *missing = json_object_get(part, "never_reached");
    if (json_object_get(summary, "never_reached"))
        intersect(json_object_get(summary, "never_reached"), missing);
    else
        json_object_set_new(summary, "never_reached", json_deep_copy(missing));
}

/* The cases that had run by some time, between the points that were kept. */
static double cases_after(const json_t *summary, double seconds) {
    double earlier = 0;
    double cases = 0;
    FIELD_EACH (point, summary, "progress") {
        double later = field_number(point, "seconds");
        if (later > seconds)
            return cases +
                   (field_number(point, "cases") - cases) * (seconds - earlier) / (later - earlier);
        earlier = later;
        cases = field_number(point, "cases");
    }
    return field_number(summary, "cases");
}

/* The parts are taken to have run side by side. */
static void add_time(json_t *summary, const json_t *part) {
    const int points = 100;
    double seconds = fmax(field_number(summary, "seconds"), field_number(part, "seconds"));
    json_t *progress = json_array();
    for (int i = 1; i <= points; i++) {
        double then = i == points ? seconds : seconds * i / points;
        progress_add(
            progress, then,
            (uint64_t)fmax(0, fmin(0x1p62, cases_after(summary, then) + cases_after(part, then))));
    }
    json_object_set_new(summary, "progress", progress);
    field_set_seconds(summary, "seconds", seconds);
}

static json_t *pick(const json_t *object, const char *const *keys, size_t count) {
    json_t *picked = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set(picked, keys[i], json_object_get(object, keys[i]));
    return picked;
}

void summary_add_part(json_t *summary, const json_t *part, const char *folder) {
    static const char *const common[] = {"target",    "kind",     "version",  "device",
                                         "precision", "settings", "inject",   "target_flags",
                                         "engine",    "seed",     "generator"};
    static const char *const listed[] = {"campaign", "target", "kind",    "version",
                                         "device",   "engine", "seed",    "shard",
                                         "started",  "state",  "seconds", "cases"};
    bool is_first = !json_object_get(summary, "campaigns");
    json_t *name = json_text(folder);
    /* What the parts do not agree on is null. */
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        json_t *value = json_object_get(part, common[i]);
        json_object_set(summary, common[i],
                        value &&
                                (is_first || json_equal(value, json_object_get(summary, common[i])))
                            ? value
                            : json_null());
    }
    if (is_first || strcmp(field_text(part, "started"), field_text(summary, "started")) < 0)
        json_object_set(summary, "started", json_object_get(part, "started"));
    if (is_first || strcmp(field_text(part, "state"), "finished") != 0)
        json_object_set(summary, "state", json_object_get(part, "state"));
    /* A campaign that broke off must not pass for one that found nothing. */
    json_t *failure = json_pack("[{s:o}]", "message",
                                json_sprintf("%s: %s", text_of(name), field_text(part, "failure")));
    if (*field_text(part, "failure"))
        combine(summary, "errors", failure);
    json_decref(failure);
    add_time(summary, part);
    summary_add_counts(summary, part);
    if (is_first)
        json_object_set_new(summary, "campaigns", json_array());
    json_t *campaigns = json_object_get(summary, "campaigns");
    json_t *row = pick(part, listed, COUNT_OF(listed));
    json_object_set_new(row, "dir", name);
    if (json_array_extend(campaigns, json_object_get(part, "campaigns")) != 0)
        json_array_append(campaigns, row);
    json_decref(row);
}

void summary_finish_merge(json_t *summary, json_t *errors) {
    combine(summary, "errors", errors);
    json_t *by_seed = json_object();
    FIELD_EACH (row, summary, "campaigns") {
        const json_t *shard = json_object_get(row, "shard");
        Phrase split = phrase("%" PRIu64 " shards of seed %" PRIu64, field_count(shard, "count"),
                              field_count(row, "seed"));
        if (!json_object_get(by_seed, split.text))
            json_object_set_new(
                by_seed, split.text,
                json_pack("{s:O?, s:[]}", "of", json_object_get(shard, "count"), "there"));
        json_t *there = json_object_get(json_object_get(by_seed, split.text), "there");
        if (!find_item(there, json_object_get(shard, "index")))
            json_array_append(there, json_object_get(shard, "index"));
    }
    json_t *notes = json_array();
    const char *name;
    json_t *split;
    json_object_foreach (by_seed, name, split)
        if (field_size(split, "there") < field_count(split, "of"))
            json_array_append_new(notes, json_sprintf("only %zu of the %s are here",
                                                      field_size(split, "there"), name));
    json_object_set_new(summary, "notes", notes);
    json_decref(by_seed);
}

size_t summary_part_count(const json_t *summary) {
    return field_size(summary, "campaigns") > 0 ? field_size(summary, "campaigns") : 1;
}

/* A copy of a campaign's folder that was resumed apart has the same name, and is not told from it.
 */
static bool has_campaign(const json_t *merged, const json_t *row) {
    return *field_text(row, "campaign") &&
           item_with(json_object_get(merged, "campaigns"), "campaign", field_text(row, "campaign"));
}

size_t summary_parts_within(const json_t *summary, const json_t *merged) {
    size_t count = has_campaign(merged, summary);
    FIELD_EACH (row, summary, "campaigns")
        count += has_campaign(merged, row);
    return count;
}

void finding_absorb(json_t *entry, const json_t *other) {
    static const char *const keys[] = {"target", "kind", "version"};
    field_set_count(entry, "count", field_count(entry, "count") + field_count(other, "count"));
    if (field_count(other, "first_case") < field_count(entry, "first_case"))
        field_set_count(entry, "first_case", field_count(other, "first_case"));
    field_set_seconds(entry, "found_after",
                      fmin(field_number(entry, "found_after"), field_number(other, "found_after")));
    json_t *own = pick(entry, keys, COUNT_OF(keys));
    json_t *theirs = json_pack("[o]", pick(other, keys, COUNT_OF(keys)));
    json_array_extend(theirs, json_object_get(other, "also_on"));
    ITEM_EACH (target, theirs) {
        json_t *one = json_pack("[O]", target);
        if (!json_equal(target, own))
            combine(entry, "also_on", one);
        json_decref(one);
    }
    json_decref(theirs);
    json_decref(own);
}
