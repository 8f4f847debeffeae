/* Allocators in the place of the library's arenas, which hand out memory as they last held it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/param.h>

#include "fuzz/targets/ort/ort.h"

/* The first version of OrtAllocator, and what its functions need. */
typedef struct Allocator {
    uint32_t version;
    void *(*allocate)(struct Allocator *allocator, size_t bytes);
    void (*release)(struct Allocator *allocator, void *start);
    const OrtMemoryInfo *(*describe)(const struct Allocator *allocator);
    OrtMemoryInfo *memory;
    int (*cuda_malloc)(void **start, size_t bytes);
    int (*cuda_free)(void *start);
    int (*cuda_memset)(void *start, int value, size_t bytes);
    int (*cuda_wait)(void *stream);
} Allocator;

/* An atomic operation on a byte or a half takes the whole word around it, which CUDA's alignment
 * makes safe. */
static void *allocate_on_gpu(Allocator *allocator, size_t bytes) {
    size_t room = roundup(bytes, sizeof(uint32_t));
    void *start;
    if (allocator->cuda_malloc(&start, room) != 0)
        return NULL;
    if (room > bytes) {
        allocator->cuda_memset((char *)start + bytes, 0, room - bytes);
        allocator->cuda_wait(NULL);
    }
    return start;
}

static void release_on_gpu(Allocator *allocator, void *start) {
    allocator->cuda_free(start);
}

static const OrtMemoryInfo *describe(const Allocator *allocator) {
    return allocator->memory;
}

/* The provider has no switch for its arena, but a session may use its environment's allocator. */
bool ort_bypass_arena(OrtTarget *target, Status *status) {
    Allocator *allocator = ARENA_NEW(&target->arena, Allocator, 1);
    *allocator = (Allocator){1,
                             allocate_on_gpu,
                             release_on_gpu,
                             describe,
                             NULL,
                             dlsym(RTLD_DEFAULT, "cudaMalloc"),
                             dlsym(RTLD_DEFAULT, "cudaFree"),
                             dlsym(RTLD_DEFAULT, "cudaMemset"),
                             dlsym(RTLD_DEFAULT, "cudaStreamSynchronize")};
    return ORT_CALL(target, status, CreateMemoryInfo, "Cuda", ORT_PLAIN_ALLOCATOR, 0,
                    ORT_PLAIN_MEMORY, &allocator->memory) &&
           ORT_CALL(target, status, RegisterAllocator, target->env, (OrtAllocator *)allocator);
}

/* Some kernels read whole vectors past a tensor's end, which the arena's rounding allows. */
static void *allocate_marked(Allocator *allocator, size_t bytes) {
    (void)allocator;
    const size_t alignment = 64;
    const size_t slack = 256;
    if (bytes == 0 || bytes > PTRDIFF_MAX)
        return NULL;
    size_t room = roundup(bytes, alignment) + slack;
    uint16_t *pairs = aligned_alloc(alignment, room);
    /* A size that a kernel computed wrongly must not fill the machine's memory. */
    size_t marked = MIN(room, (size_t)1 << 28);
    for (size_t i = 0; pairs && i < marked / sizeof *pairs; i++)
        pairs[i] = UNWRITTEN_PATTERN;
    return pairs;
}

static void release_marked(Allocator *allocator, void *start) {
    (void)allocator;
    free(start);
}

bool ort_mark_fresh_memory(OrtTarget *target, Status *status) {
    Allocator *allocator = ARENA_NEW(&target->arena, Allocator, 1);
    *allocator = (Allocator){1, allocate_marked, release_marked, describe, target->memory};
    return ORT_CALL(target, status, RegisterAllocator, target->env, (OrtAllocator *)allocator);
}
