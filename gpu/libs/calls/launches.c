/* Launching kernels, and asking what they need. */
#include <glib.h>
#include <string.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"
#include "gpu/libs/programs.h"
#include "gpu/libs/queues.h"

/* PTX has no count of registers, and this one never limits a launch. */
enum { CLAIMED_REGISTERS = 32, MOST_NESTED_LAUNCHES = 16 };

enum { COOPERATIVE_ATTRIBUTE = 2, CLUSTER_ATTRIBUTE = 4 };
enum { END_OF_EXTRAS, BUFFER_EXTRA, BUFFER_SIZE_EXTRA };

/* As the driver numbers them. */
typedef enum {
    MOST_THREADS,
    SHARED_BYTES,
    CONSTANT_BYTES,
    LOCAL_BYTES,
    REGISTERS,
    PTX_VERSION,
    BINARY_VERSION,
    CACHE_MODE,
    MOST_DYNAMIC_SHARED_BYTES,
    SHARED_CARVEOUT,
    KERNEL_ATTRIBUTES = 16,
} KernelAttribute;

/* cudaFuncAttributes, up to its reserved fields. */
typedef struct {
    size_t shared_bytes;
    size_t constant_bytes;
    size_t local_bytes;
    int most_threads;
    int others[KERNEL_ATTRIBUTES - REGISTERS];
} RuntimeAttributes;

typedef struct {
    unsigned id;
    union {
        Dim3 cluster;
        int flag;
        uint64_t room[8];
    };
} LaunchAttribute;

/* As cudaLaunchConfig_t. The driver's has only 32 bits of shared bytes. */
typedef struct {
    Dim3 grid;
    Dim3 block;
    size_t shared_bytes;
    const void *stream;
    const LaunchAttribute *attributes;
    unsigned attribute_count;
} Configuration;

/* The arguments of a `<<<>>>` may launch kernels themselves. */
static _Thread_local struct {
    Configuration items[MOST_NESTED_LAUNCHES];
    size_t count;
} pushed;

static CudaError gather_parameters(const KernelTraits *traits, void *const *arguments,
                                   void *const *extras, char *parameters) {
    const void *buffer = NULL;
    size_t buffer_bytes = traits->parameter_bytes;
    for (; !arguments && extras && (Word)extras[0] != END_OF_EXTRAS; extras += 2) {
        if ((Word)extras[0] == BUFFER_EXTRA)
            buffer = extras[1];
        if ((Word)extras[0] == BUFFER_SIZE_EXTRA)
            buffer_bytes = *(size_t *)extras[1];
    }
    if (buffer)
        memcpy(parameters, buffer, MIN(buffer_bytes, traits->parameter_bytes));
    for (size_t i = 0; arguments && i < traits->parameter_count; i++)
        memcpy(parameters + traits->parameters[i].offset, arguments[i],
               traits->parameters[i].bytes);
    return arguments || buffer || traits->parameter_count == 0 ? CUDA_OK : CUDA_INVALID_VALUE;
}

static CudaError read_attributes(const Configuration *configuration, GridLaunch *launch) {
    launch->is_cooperative = strstr(context.call->name, "Cooperative") != NULL;
    for (unsigned i = 0; i < configuration->attribute_count; i++) {
        const LaunchAttribute *attribute = &configuration->attributes[i];
        launch->is_cooperative |= attribute->id == COOPERATIVE_ATTRIBUTE && attribute->flag;
        if (attribute->id == CLUSTER_ATTRIBUTE && dim3_count(attribute->cluster) > 1)
            return context_refuse("the simulated GPU has no clusters of blocks");
    }
    return CUDA_OK;
}

/* A GPU tells of a running kernel's fault only at a later call. */
static CudaError note_end(GridEnd end) {
    static const struct {
        CudaError at_once;
        CudaError later;
    } errors[] = {
        [GRID_BAD_CONFIGURATION] = {CUDA_INVALID_CONFIGURATION},
        [GRID_TOO_MUCH_SHARED_MEMORY] = {CUDA_INVALID_VALUE},
        [GRID_TOO_LARGE_TO_COOPERATE] = {CUDA_TOO_LARGE_TO_COOPERATE},
        [GRID_UNSUPPORTED] = {CUDA_NOT_SUPPORTED},
        [GRID_ILLEGAL_ADDRESS] = {.later = CUDA_ILLEGAL_ADDRESS},
        [GRID_MISALIGNED_ADDRESS] = {.later = CUDA_MISALIGNED_ADDRESS},
        [GRID_ASSERTED] = {.later = CUDA_ASSERTED},
        [GRID_TRAPPED] = {.later = CUDA_LAUNCH_FAILED},
        [GRID_DEADLOCKED] = {.later = CUDA_LAUNCH_TIMEOUT},
        [GRID_TIMED_OUT] = {.later = CUDA_LAUNCH_TIMEOUT},
    };
    context.sticky_error = errors[end].later;
    return errors[end].at_once;
}

static CudaError launch_with_extras(const Configuration *configuration, const void *function,
                                    void *const *arguments, void *const *extras) {
    Member *member;
    const KernelTraits *traits;
    CudaError error = member_prepare(function, &member, &traits);
    const Stream *stream = stream_take(configuration->stream);
    if (error || !stream)
        return error ? error : CUDA_INVALID_HANDLE;
    char *parameters = g_malloc0(traits->parameter_bytes + 1);
    GridLaunch launch = {member->kernel,
                         configuration->grid,
                         configuration->block,
                         configuration->shared_bytes,
                         member->most_dynamic_shared_bytes,
                         parameters,
                         .stream = stream->timeline};
    if (!(error = gather_parameters(traits, arguments, extras, parameters)) &&
        !(error = read_attributes(configuration, &launch)))
        error = note_end(monitor_launch(launch));
    g_free(parameters);
    return error;
}

static CudaError launch_configured(const Configuration *configuration, const void *function,
                                   void *const *arguments) {
    return launch_with_extras(configuration, function, arguments, NULL);
}

static CudaError launch(const void *function, Dim3 grid, Dim3 block, void *const *arguments,
                        size_t shared_bytes, const void *stream) {
    return launch_configured(&(Configuration){grid, block, shared_bytes, stream}, function,
                             arguments);
}

static CudaError launch_configured_by_driver(const Configuration *configuration,
                                             const void *function, void *const *arguments,
                                             void *const *extras) {
    Configuration own = *configuration;
    own.shared_bytes &= UINT32_MAX;
    return launch_with_extras(&own, function, arguments, extras);
}

/* The cooperative form has no extras, which are read only where there are no arguments. */
static CudaError launch_by_driver(const void *function, unsigned grid_x, unsigned grid_y,
                                  unsigned grid_z, unsigned block_x, unsigned block_y,
                                  unsigned block_z, unsigned shared_bytes, const void *stream,
                                  void *const *arguments, void *const *extras) {
    Configuration configuration = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream};
    bool has_extras = !strstr(context.call->name, "Cooperative");
    return launch_with_extras(&configuration, function, arguments, has_extras ? extras : NULL);
}

static CudaError push_configuration(Dim3 grid, Dim3 block, size_t shared_bytes,
                                    const void *stream) {
    if (pushed.count == MOST_NESTED_LAUNCHES)
        return context_refuse("too many launches stand in each other's arguments");
    pushed.items[pushed.count++] = (Configuration){grid, block, shared_bytes, stream};
    return CUDA_OK;
}

static CudaError pop_configuration(Dim3 *grid, Dim3 *block, size_t *shared_bytes,
                                   const void **stream) {
    if (pushed.count == 0)
        return CUDA_MISSING_CONFIGURATION;
    const Configuration *top = &pushed.items[--pushed.count];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return CUDA_OK;
}

static CudaError list_attributes(const void *function, int values[KERNEL_ATTRIBUTES]) {
    Member *member;
    const KernelTraits *traits;
    CudaError error = member_prepare(function, &member, &traits);
    if (error)
        return error;
    size_t opted = member->most_dynamic_shared_bytes;
    size_t left = DEFAULT_SHARED_BYTES - MIN(traits->shared_bytes, DEFAULT_SHARED_BYTES);
    const int known[KERNEL_ATTRIBUTES] = {
        [MOST_THREADS] = (int)traits->most_threads,
        [SHARED_BYTES] = (int)traits->shared_bytes,
        [LOCAL_BYTES] = (int)traits->local_bytes,
        [REGISTERS] = CLAIMED_REGISTERS,
        [PTX_VERSION] = (int)traits->architecture,
        [BINARY_VERSION] = (int)programs_architecture(),
        [MOST_DYNAMIC_SHARED_BYTES] = (int)(opted ? opted : left),
        [SHARED_CARVEOUT] = -1,
    };
    memcpy(values, known, sizeof known);
    return CUDA_OK;
}

static CudaError get_attribute(int *value, unsigned attribute, const void *function) {
    int values[KERNEL_ATTRIBUTES];
    CudaError error =
        attribute < KERNEL_ATTRIBUTES ? list_attributes(function, values) : CUDA_INVALID_VALUE;
    if (!error)
        *value = values[attribute];
    return error;
}

static CudaError get_attributes(RuntimeAttributes *attributes, const void *function) {
    int values[KERNEL_ATTRIBUTES];
    CudaError error = list_attributes(function, values);
    if (error)
        return error;
    *attributes = (RuntimeAttributes){(size_t)values[SHARED_BYTES], 0, (size_t)values[LOCAL_BYTES],
                                      values[MOST_THREADS]};
    memcpy(attributes->others, values + REGISTERS, sizeof attributes->others);
    return CUDA_OK;
}

static CudaError set_attribute(const void *function, unsigned attribute, int value) {
    Member *member;
    const KernelTraits *traits;
    CudaError error = member_prepare(function, &member, &traits);
    if (error || attribute == SHARED_CARVEOUT)
        return error;
    if (attribute != MOST_DYNAMIC_SHARED_BYTES)
        return context_refuse("the simulated GPU has no clusters of blocks");
    if (value < 0 ||
        (size_t)value + traits->shared_bytes > grid_most_shared_bytes(programs_architecture()))
        return CUDA_INVALID_VALUE;
    member->most_dynamic_shared_bytes = (size_t)value;
    return CUDA_OK;
}

static CudaError set_kernel_attribute(unsigned attribute, int value, const void *kernel) {
    return set_attribute(kernel, attribute, value);
}

static CudaError get_parameter(const void *function, size_t index, size_t *offset, size_t *bytes) {
    Member *member;
    const KernelTraits *traits;
    CudaError error = member_prepare(function, &member, &traits);
    if (error || index >= traits->parameter_count)
        return error ? error : CUDA_INVALID_VALUE;
    *offset = traits->parameters[index].offset;
    if (bytes)
        *bytes = traits->parameters[index].bytes;
    return CUDA_OK;
}

static CudaError get_occupancy(int *blocks, const void *function, int threads,
                               size_t dynamic_shared_bytes) {
    int values[KERNEL_ATTRIBUTES];
    CudaError error = threads > 0 ? list_attributes(function, values) : CUDA_INVALID_VALUE;
    if (error)
        return error;
    size_t shared_bytes = (size_t)values[SHARED_BYTES] + dynamic_shared_bytes;
    bool fits = threads <= values[MOST_THREADS] &&
                dynamic_shared_bytes <= (size_t)values[MOST_DYNAMIC_SHARED_BYTES];
    *blocks =
        fits ? (int)grid_occupancy((size_t)threads, shared_bytes, programs_architecture()) : 0;
    return CUDA_OK;
}

const Call launch_calls[] = {
    CALL("__cudaPushCallConfiguration", push_configuration, NEEDS_NOTHING),
    CALL("__cudaPopCallConfiguration", pop_configuration, NEEDS_NOTHING),
    CALL("__cudaLaunchKernel cudaLaunchKernel cudaLaunchCooperativeKernel", launch),
    CALL("cudaLaunchKernelExC", launch_configured),
    CALL("cuLaunchKernel cuLaunchCooperativeKernel", launch_by_driver),
    CALL("cuLaunchKernelEx", launch_configured_by_driver),
    CALL("cudaFuncGetAttributes", get_attributes),
    CALL("cuFuncGetAttribute cuKernelGetAttribute", get_attribute),
    CALL("cudaFuncSetAttribute cuFuncSetAttribute cudaKernelSetAttributeForDevice", set_attribute),
    CALL("cuKernelSetAttribute", set_kernel_attribute),
    CALL("cudaFuncGetParamInfo cuFuncGetParamInfo cuKernelGetParamInfo", get_parameter),
    CALL("cudaOccupancyMaxActiveBlocksPerMultiprocessor "
         "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags "
         "cuOccupancyMaxActiveBlocksPerMultiprocessor "
         "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
         get_occupancy),
    {0},
};
