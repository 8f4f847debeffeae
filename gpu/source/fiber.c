#include "gpu/source/fiber.h"

#include <stddef.h>
#include <sys/mman.h>

/* Boost.Context's entry points have C linkage, and no C header. */
typedef struct {
    void *context;
    void *data;
} Transfer;
Transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*entry)(Transfer));

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define BEFORE_SWITCH(saved, bottom, size) __sanitizer_start_switch_fiber(saved, bottom, size)
#define AFTER_SWITCH(saved, bottom, size) __sanitizer_finish_switch_fiber(saved, bottom, size)
#define FORGET_FRAMES(bottom, size) __asan_unpoison_memory_region(bottom, size)
#else
#define BEFORE_SWITCH(saved, bottom, size) (void)(saved)
#define AFTER_SWITCH(saved, bottom, size) (void)(saved)
#define FORGET_FRAMES(bottom, size) (void)0
#endif

/* A stack has room for reading the debug information, when the checker reports. */
enum { GUARD_BYTES = 4096, STACK_BYTES = 256 * 1024, CACHE_LINE = 64 };

typedef struct {
    char *memory; /* a guard page, then the stack */
    void *context;
    void (*body)(void);
    bool unfinished;
} Fiber;

static struct {
    Fiber fibers[MOST_FIBERS];
    Fiber *current;
    void *caller;
    const void *caller_stack;
    size_t caller_stack_bytes;
} state;

static void enter(Transfer from) {
    AFTER_SWITCH(NULL, &state.caller_stack, &state.caller_stack_bytes);
    state.caller = from.context;
    state.current->body();
    state.current->unfinished = false;
    BEFORE_SWITCH(NULL, state.caller_stack, state.caller_stack_bytes);
    jump_fcontext(state.caller, NULL);
}

bool fiber_start(unsigned fiber, void (*body)(void)) {
    Fiber *started = &state.fibers[fiber];
    if (!started->memory) {
        void *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return false;
        mprotect(memory, GUARD_BYTES, PROT_NONE);
        started->memory = memory;
    }
    if (started->unfinished)
        FORGET_FRAMES(started->memory + GUARD_BYTES, STACK_BYTES);
    /* Staggered, or every stack's top would fall in the same few cache sets. */
    size_t size = STACK_BYTES - (size_t)(fiber % 64) * 7 * CACHE_LINE % 4096;
    started->context = make_fcontext(started->memory + GUARD_BYTES + size, size, enter);
    started->body = body;
    started->unfinished = true;
    return true;
}

void fiber_resume(unsigned fiber) {
    Fiber *resumed = state.current = &state.fibers[fiber];
    void *saved = NULL;
    BEFORE_SWITCH(&saved, resumed->memory + GUARD_BYTES, STACK_BYTES);
    resumed->context = jump_fcontext(resumed->context, NULL).context;
    AFTER_SWITCH(saved, NULL, NULL);
}

void fiber_yield(void) {
    void *saved = NULL;
    BEFORE_SWITCH(&saved, state.caller_stack, state.caller_stack_bytes);
    state.caller = jump_fcontext(state.caller, NULL).context;
    AFTER_SWITCH(saved, &state.caller_stack, &state.caller_stack_bytes);
}

void fiber_free_all(void) {
    for (Fiber *fiber = state.fibers; fiber < state.fibers + MOST_FIBERS && fiber->memory;
         fiber++) {
        FORGET_FRAMES(fiber->memory + GUARD_BYTES, STACK_BYTES);
        munmap(fiber->memory, GUARD_BYTES + STACK_BYTES);
        *fiber = (Fiber){0};
    }
}
