#include "gpu/libs/gate.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

#include "base/arena.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"

enum { MOST_WORDS = 24 };

static const Call *const tables[] = {allocation_calls, blas_calls,     copy_calls,
                                     device_calls,     launch_calls,   library_calls,
                                     module_calls,     property_calls, stream_calls};

/* A host function in a stream may make calls of its own. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static const Call *call_named(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Call *call = tables[i]; call->names; call++)
            for (const char *word = call->names; *word; word += strspn(word, " ")) {
                size_t word_length = strcspn(word, " ");
                if (word_length == length && strncmp(word, name, length) == 0)
                    return call;
                word += word_length;
            }
    return NULL;
}

static void look_up(Export *symbol) {
    const char *name = symbol->name;
    symbol->is_per_thread = g_str_has_suffix(name, "_ptsz") || g_str_has_suffix(name, "_ptds");
    size_t length = strlen(name) - (symbol->is_per_thread ? strlen("_ptsz") : 0);
    symbol->call = call_named(name, length);
    size_t stem = length - strlen("_v2");
    if (!symbol->call && g_str_has_prefix(name + stem, "_v2"))
        symbol->call = call_named(name, stem);
}

static Word invoke(const Call *call, Word first, va_list rest) {
    Word w[MOST_WORDS] = {first};
    for (size_t i = 1; i < MOST_WORDS; i++)
        w[i] = va_arg(rest, Word);
#define EIGHT(x) x, x, x, x, x, x, x, x
    return ((Word(*)(EIGHT(Word), EIGHT(Word), EIGHT(Word)))call->function)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23]);
}

/* Why a call cannot be made, or CUDA_OK. */
static CudaError obstacle(const Call *call) {
    if (!monitor_connect())
        return CUDA_NO_DEVICE;
    if (!call)
        return context_refuse("the simulated GPU does not have this call");
    return call->needs == NEEDS_HEALTHY_DEVICE ? context.sticky_error : CUDA_OK;
}

static BlasError blas_obstacle(CudaError error) {
    return error == CUDA_NO_DEVICE       ? BLAS_NOT_INITIALIZED
           : error == CUDA_NOT_SUPPORTED ? BLAS_NOT_SUPPORTED
                                         : BLAS_EXECUTION_FAILED;
}

static Word answer(const Export *symbol, Word first, va_list rest) {
    const Call *call = symbol->call;
    if (call && call->needs == NEEDS_NOTHING)
        return invoke(call, first, rest);
    CudaError error = obstacle(call);
    if (symbol->library == LIBCUBLAS)
        return error ? blas_obstacle(error) : (BlasError)invoke(call, first, rest);
    if (!error)
        error = (CudaError)invoke(call, first, rest);
    if (symbol->library == LIBCUDA)
        return error_of_driver(error);
    context.is_held_by_runtime = true;
    if (error)
        last_runtime_error = error;
    return error;
}

Word opsieve_gate(Export *symbol, const void *return_address, Word first, va_list rest) {
    pthread_mutex_lock(&lock);
    if (!symbol->call)
        look_up(symbol);
    const Export *outer = context.call;
    context.call = symbol;
    context.caller = return_address;
    Word result = answer(symbol, first, rest);
    context.call = outer;
    pthread_mutex_unlock(&lock);
    return result;
}
