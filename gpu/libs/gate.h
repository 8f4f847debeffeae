/* The one way into the simulated GPU. Each symbol of a stand-in library passes its call to the
 * gate, which takes the lock, checks what every such call needs, and keeps the last error.
 *
 * The calls that are simulated take only integers, pointers and structs of those. On the 64-bit
 * ABIs that CUDA has, these lie in the same words whether or not a function is variadic, so the
 * gate hands them on without knowing their types. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { LIBCUDART, LIBCUDA, LIBCUBLAS } Library;

typedef uintptr_t Word;

typedef struct {
    const char *name;
    Library library;
    unsigned release; /* the soname's number */
    /* The gate fills these in at the first call. */
    const struct Call *call;
    bool is_per_thread; /* the null stream is the thread's own */
} Export;

__attribute__((visibility("default"))) Word opsieve_gate(Export *symbol, const void *return_address,
                                                         Word first, va_list rest);

#define EXPORT(symbol)                                                                             \
    Word symbol(Word first, ...) {                                                                 \
        static Export own = {#symbol, LIBRARY, RELEASE};                                           \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        Word result = opsieve_gate(&own, __builtin_return_address(0), first, rest);                \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
