#include "gpu/libs/gate.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

#include "base/arena.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"

enum { MOST_WORDS = 24 };

static const Call *const tables[] = {
    allocation_calls, blas_geam_calls,      blas_gemm_calls, blas_handle_calls,
    blas_light_calls, dnn_descriptor_calls, dnn_norm_calls,  dnn_pool_calls,
    dnn_reduce_calls, copy_calls,           device_calls,    launch_calls,
    library_calls,    module_calls,         property_calls,  stream_calls};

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

static Word invoke(const Call *call, Word first, const double reals[2], va_list rest) {
    Word w[MOST_WORDS] = {first};
    for (size_t i = 1; i < MOST_WORDS; i++)
        w[i] = va_arg(rest, Word);
#define EIGHT(x) x, x, x, x, x, x, x, x
    return ((Word(*)(EIGHT(Word), EIGHT(Word), EIGHT(Word), double, double))call->function)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
        w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21], w[22], w[23], reals[0], reals[1]);
}

/* Why a call cannot be made, or CUDA_OK. */
static CudaError obstacle(const Call *call) {
    if (!monitor_connect())
        return CUDA_NO_DEVICE;
    if (!call)
        return context_refuse("the simulated GPU does not have this call");
    return call->needs == NEEDS_HEALTHY_DEVICE ? context.sticky_error : CUDA_OK;
}

/* The same in the codes of a library that is built on CUDA. */
static unsigned library_obstacle(Library library, CudaError error) {
    static const unsigned codes[][3] = {
        [LIBCUBLAS] = {BLAS_NOT_INITIALIZED, BLAS_NOT_SUPPORTED, BLAS_EXECUTION_FAILED},
        [LIBCUBLASLT] = {BLAS_NOT_INITIALIZED, BLAS_NOT_SUPPORTED, BLAS_EXECUTION_FAILED},
        [LIBCUDNN] = {DNN_NOT_INITIALIZED, DNN_NOT_SUPPORTED, DNN_EXECUTION_FAILED},
        [LIBCUFFT] = {7, 16, 6},
        [LIBCURAND] = {203, 999, 201},
    };
    return codes[library][error == CUDA_NO_DEVICE ? 0 : error == CUDA_NOT_SUPPORTED ? 1 : 2];
}

static Word answer(const Export *symbol, Word first, const double reals[2], va_list rest) {
    const Call *call = symbol->call;
    if (call && call->needs == NEEDS_NOTHING)
        return invoke(call, first, reals, rest);
    CudaError error = obstacle(call);
    if (symbol->library != LIBCUDART && symbol->library != LIBCUDA)
        return error ? library_obstacle(symbol->library, error)
                     : (unsigned)invoke(call, first, reals, rest);
    if (!error)
        error = (CudaError)invoke(call, first, reals, rest);
    if (symbol->library == LIBCUDA)
        return error_of_driver(error);
    context.is_held_by_runtime = true;
    if (error)
        last_runtime_error = error;
    return error;
}

Word opsieve_gate(Export *symbol, const void *return_address, Word first, const double reals[2],
                  va_list rest) {
    pthread_mutex_lock(&lock);
    if (!symbol->call)
        look_up(symbol);
    const Export *outer = context.call;
    context.call = symbol;
    context.caller = return_address;
    Word result = answer(symbol, first, reals, rest);
    context.call = outer;
    pthread_mutex_unlock(&lock);
    return result;
}
