#include "gpu/check/site.h"

#include <glib.h>
#include <stdio.h>

#include "base/arena.h"

typedef struct {
    const void *subject;
    Phrase (*describe)(const void *subject);
} Place;

static struct {
    Arena arena;
    LIST(Place) places;
    GHashTable *by_text;
    GHashTable *by_address;
} sites;

static Phrase copy_text(const void *text) {
    return phrase("%s", (const char *)text);
}

static Site add_place(GHashTable *index, Place place) {
    LIST_PUSH(&sites.arena, sites.places, place);
    Site site = (Site)sites.places.count;
    g_hash_table_insert(index, (void *)place.subject, arena_copy(&sites.arena, &site, sizeof site));
    return site;
}

Site site_named(const char *text) {
    if (!sites.by_text)
        sites.by_text = g_hash_table_new(g_str_hash, g_str_equal);
    const Site *known = g_hash_table_lookup(sites.by_text, text);
    return known ? *known
                 : add_place(sites.by_text,
                             (Place){arena_format(&sites.arena, "%s", text), copy_text});
}

Site site_of_code(const void *address, Phrase (*describe)(const void *address)) {
    if (!sites.by_address)
        sites.by_address = g_hash_table_new(NULL, NULL);
    const Site *known = g_hash_table_lookup(sites.by_address, address);
    return known ? *known : add_place(sites.by_address, (Place){address, describe});
}

Phrase site_text(Site site) {
    if (site == 0)
        return (Phrase){""};
    const Place *place = &sites.places.items[site - 1];
    return place->describe(place->subject);
}

const char *lasting_name(const char *name) {
    static GStringChunk *names;
    if (!names)
        names = g_string_chunk_new(BUFSIZ);
    return g_string_chunk_insert_const(names, name);
}
