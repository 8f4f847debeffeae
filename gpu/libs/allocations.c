#include "gpu/libs/allocations.h"

#include <glib.h>

static GHashTable *allocations(void) {
    static GHashTable *by_start;
    if (!by_start)
        by_start = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)region_free);
    return by_start;
}

static CudaError keep(Region *region) {
    if (region)
        g_hash_table_insert(allocations(), region->start, region);
    return region ? CUDA_OK : CUDA_OUT_OF_MEMORY;
}

CudaError allocation_new(MemoryKind kind, size_t bytes, void **start) {
    if (!start)
        return CUDA_INVALID_VALUE;
    Region *region = bytes ? region_allocate(kind, bytes) : NULL;
    *start = region ? region->start : NULL;
    return bytes ? keep(region) : CUDA_OK;
}

CudaError allocation_register(void *start, size_t bytes) {
    if (!start || bytes == 0 || memory_is_simulated(start))
        return CUDA_INVALID_VALUE;
    if (region_near(start) || region_near((char *)start + bytes - 1))
        return CUDA_ALREADY_REGISTERED;
    return keep(region_register(start, bytes));
}

Region *allocation_at(const void *start) {
    return g_hash_table_lookup(allocations(), start);
}

void allocation_free(Region *region) {
    g_hash_table_remove(allocations(), region->start);
}

void allocations_free_all(void) {
    g_hash_table_remove_all(allocations());
}
