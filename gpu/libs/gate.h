/* The one way into the simulated GPU. Each symbol of a stand-in library passes its call to the
 * gate, which takes the lock, checks what every such call needs, and keeps the last error.
 *
 * The calls that are simulated take integers, pointers, structs of those, and at most two doubles.
 * On the 64-bit ABIs that CUDA has, the doubles have registers of their own, and the others lie in
 * the same words whether or not a function is variadic. So the gate hands them on without knowing
 * their types. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { LIBCUDART, LIBCUDA, LIBCUBLAS, LIBCUBLASLT, LIBCUDNN, LIBCUFFT, LIBCURAND } Library;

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
                                                         Word first, const double reals[2],
                                                         va_list rest);

#define EXPORT(symbol)                                                                             \
    Word symbol(Word first, double real, double next_real, ...) {                                  \
        static Export own = {#symbol, LIBRARY, RELEASE};                                           \
        va_list rest;                                                                              \
        va_start(rest, next_real);                                                                 \
        Word result = opsieve_gate(&own, __builtin_return_address(0), first,                       \
                                   (double[]){real, next_real}, rest);                             \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
