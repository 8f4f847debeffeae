#include "gpu/libs/objects.h"

#include <glib.h>

static GHashTable *objects(void) {
    static GHashTable *made;
    if (!made)
        made = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    return made;
}

void *object_new(void) {
    void *object = g_malloc0(OBJECT_BYTES);
    g_hash_table_add(objects(), object);
    return object;
}

bool object_exists(const void *object) {
    return g_hash_table_contains(objects(), object);
}

bool object_free(void *object) {
    return g_hash_table_remove(objects(), object);
}
