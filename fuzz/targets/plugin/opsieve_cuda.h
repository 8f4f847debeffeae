/* Makes a plugin of CUDA kernels. Include this before them, in one source file. Under nvcc they run
 * on a GPU, or with `--gpu sim` on a simulated one. Under clang++ they run on the source simulator:
 *
 *   nvcc -cudart shared -lineinfo -shared -Xcompiler -fPIC plugin.cu -o gpu.so
 *   clang++ -x c++ -shared -fPIC -O1 -gdwarf-4 plugin.cu -o sim.so \
 *       -fsanitize-coverage=func,inline-8bit-counters,trace-loads,trace-stores
 */
#ifndef OPSIEVE_CUDA_H
#define OPSIEVE_CUDA_H

#include <math.h>
#include <stdio.h>

#include <vector>

#include "opsieve_simulator.h"

/* Defines the plugin. `launcher` is an `OpsieveResult (const OpsieveNode *)` whose tensors are on
 * the device. The rest are the operators, each as {"Softmax", OPSIEVE_TYPE(OPSIEVE_FLOAT32)}. */
#define OPSIEVE_CUDA_PLUGIN(name, flags, launcher, ...)                                            \
    const OpsievePlugin *opsieve_plugin(void) {                                                    \
        static const OpsieveOp ops[] = {__VA_ARGS__, {NULL, 0}};                                   \
        static const OpsievePlugin plugin = {                                                      \
            OPSIEVE_PLUGIN_VERSION,         name, ops,          opsieve_run<launcher>,             \
            (flags) | OPSIEVE_DEVICE_FLAGS, NULL, opsieve_open, NULL};                             \
        return &plugin;                                                                            \
    }

#ifdef __CUDACC__

#include <cuda_runtime.h>

#define OPSIEVE_DEVICE_FLAGS 0
#define OPSIEVE_DYNAMIC_SHARED(Type, name)

/* kernel<<<grid, block, shared_bytes>>>(...) */
#define OPSIEVE_LAUNCH(kernel, grid, block, shared_bytes, ...)                                     \
    kernel<<<grid, block, shared_bytes>>>(__VA_ARGS__)

static std::vector<void *> opsieve_buffers;

/* Device memory that is freed with the node. */
static inline void *opsieve_scratch(size_t bytes, bool zeroed) {
    void *address = NULL;
    if (cudaMalloc(&address, bytes > 0 ? bytes : 1) == cudaSuccess && zeroed)
        cudaMemset(address, 0, bytes);
    opsieve_buffers.push_back(address);
    return address;
}

/* Zeroes an output that kernels add to. */
static inline void opsieve_zero(const OpsieveTensor *tensor) {
    cudaMemset(tensor->data, 0, tensor->bytes);
}

static OpsieveResult opsieve_open(const char *const *, char *message) {
    cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    snprintf(message, OPSIEVE_MESSAGE_BYTES, "%s",
             error ? cudaGetErrorString(error) : properties.name);
    return error ? OPSIEVE_UNSUPPORTED : OPSIEVE_OK;
}

/* Outputs go up too, since opsieve has filled them to see what is never written. */
static std::vector<OpsieveTensor> opsieve_upload(const OpsieveTensor *tensors, size_t count) {
    std::vector<OpsieveTensor> copies(tensors, tensors + count);
    for (OpsieveTensor &copy : copies) {
        const void *source = copy.data;
        if (!source)
            continue;
        copy.data = opsieve_scratch(copy.bytes, false);
        cudaMemcpy(copy.data, source, copy.bytes, cudaMemcpyHostToDevice);
    }
    return copies;
}

template <OpsieveResult (*launcher)(const OpsieveNode *)>
static OpsieveResult opsieve_run(const OpsieveNode *node) {
    std::vector<OpsieveTensor> inputs = opsieve_upload(node->inputs, node->input_count);
    std::vector<OpsieveTensor> outputs = opsieve_upload(node->outputs, node->output_count);
    OpsieveNode on_device = *node;
    on_device.inputs = inputs.data();
    on_device.outputs = outputs.data();
    cudaError_t error = cudaGetLastError();
    OpsieveResult result = error ? OPSIEVE_ERROR : launcher(&on_device);
    error = error ? error : cudaGetLastError();
    error = error ? error : cudaDeviceSynchronize();
    for (size_t i = 0; !error && i < outputs.size(); i++)
        if (outputs[i].data)
            error = cudaMemcpy(node->outputs[i].data, outputs[i].data, outputs[i].bytes,
                               cudaMemcpyDeviceToHost);
    for (void *buffer : opsieve_buffers)
        cudaFree(buffer);
    opsieve_buffers.clear();
    if (!error)
        return result;
    snprintf(node->message, OPSIEVE_MESSAGE_BYTES, "%s", cudaGetErrorString(error));
    return error == cudaErrorMemoryAllocation ? OPSIEVE_UNSUPPORTED : OPSIEVE_ILLEGAL_ACCESS;
}

#else

#define OPSIEVE_DEVICE_FLAGS OPSIEVE_SIMULATED
#define OPSIEVE_UNTRACED __attribute__((no_sanitize("coverage"), noinline))
#define OPSIEVE_TEXT(line) #line
#define OPSIEVE_LINE(line) OPSIEVE_TEXT(line)
#define OPSIEVE_HERE __FILE__ ":" OPSIEVE_LINE(__LINE__)

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
/* The simulator has one real thread, and watches the plugin's thread-local memory as shared. */
#define __shared__ thread_local
/* At file scope, for a kernel that says `extern __shared__ Type name[];`. */
#define OPSIEVE_DYNAMIC_SHARED(Type, name)                                                         \
    alignas(16) thread_local Type name[OPSIEVE_SHARED_BYTES / sizeof(Type)];                       \
    static const bool name##_is_listed =                                                           \
        (opsieve_dynamic_arrays.push_back([]() -> void * { return name; }), true);

enum { OPSIEVE_SHARED_BYTES = 48 * 1024 };
static std::vector<void *(*)()> opsieve_dynamic_arrays;

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {
    }
};
typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float4 __attribute__((ext_vector_type(4)));

static const OpsieveSimulator *opsieve_simulator;
static bool opsieve_in_kernel;
static bool opsieve_launch_failed;

#define threadIdx (*(const dim3 *)opsieve_simulator->position[0])
#define blockIdx (*(const dim3 *)opsieve_simulator->position[1])
#define blockDim (*(const dim3 *)opsieve_simulator->position[2])
#define gridDim (*(const dim3 *)opsieve_simulator->position[3])
static const int warpSize = 32;

#define __syncthreads() opsieve_simulator->barrier(OPSIEVE_HERE)

/* The value of the lane `source`, or the caller's own if that is outside the warp. */
template <typename Value>
static inline Value opsieve_shuffle(unsigned mask, Value value, int source, int lane,
                                    const char *site) {
    float words[(sizeof value + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (float &word : words)
        word = opsieve_simulator->shuffle(
            mask, word, source < 0 || source >= warpSize ? 0 : source ^ lane, site);
    memcpy(&value, words, sizeof value);
    return value;
}

#define OPSIEVE_LANE                                                                               \
    ((int)((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % warpSize)
#define OPSIEVE_SHUFFLE(mask, value, source)                                                       \
    opsieve_shuffle(mask, value, (int)(source), OPSIEVE_LANE, OPSIEVE_HERE)
#define __shfl_sync(mask, value, lane) OPSIEVE_SHUFFLE(mask, value, (lane) % warpSize)
#define __shfl_xor_sync(mask, value, bits) OPSIEVE_SHUFFLE(mask, value, OPSIEVE_LANE ^ (bits))
#define __shfl_down_sync(mask, value, delta) OPSIEVE_SHUFFLE(mask, value, OPSIEVE_LANE + (delta))
#define __shfl_up_sync(mask, value, delta) OPSIEVE_SHUFFLE(mask, value, OPSIEVE_LANE - (int)(delta))

/* Atomics do not race, so the checker is not shown them. */
template <typename Value, typename Other>
OPSIEVE_UNTRACED static Value atomicAdd(Value *address, Other addend) {
    Value old = *address;
    *address = old + (Value)addend;
    return old;
}

template <typename Value, typename Other>
OPSIEVE_UNTRACED static Value atomicMax(Value *address, Other other) {
    Value old = *address;
    *address = old > (Value)other ? old : (Value)other;
    return old;
}

template <typename One, typename Other> static inline auto min(One one, Other other) {
    return one < other ? one + Other() : other + One();
}
template <typename One, typename Other> static inline auto max(One one, Other other) {
    return one > other ? one + Other() : other + One();
}
#define __ldg(address) (*(address))
#define __expf(value) expf(value)
#define __logf(value) logf(value)
#define __fdividef(dividend, divisor) ((dividend) / (divisor))
#define rsqrtf(value) (1 / sqrtf(value))

/* clang calls these before each load and store. */
#define OPSIEVE_CALLBACK(name, size, writes)                                                       \
    extern "C" __attribute__((visibility("hidden")))                                               \
    OPSIEVE_UNTRACED void __sanitizer_cov_##name##size(const void *address) {                      \
        if (opsieve_in_kernel)                                                                     \
            opsieve_simulator->access(address, size, writes, __builtin_return_address(0));         \
    }
#define OPSIEVE_CALLBACKS(size)                                                                    \
    OPSIEVE_CALLBACK(load, size, false) OPSIEVE_CALLBACK(store, size, true)
/* clang-format off */
OPSIEVE_CALLBACKS(1)
OPSIEVE_CALLBACKS(2)
OPSIEVE_CALLBACKS(4)
OPSIEVE_CALLBACKS(8)
OPSIEVE_CALLBACKS(16)
extern "C" __attribute__((visibility("hidden"))) OPSIEVE_UNTRACED void
__sanitizer_cov_8bit_counters_init(char *, char *) {}
/* clang-format on */

/* clang turns some loops into calls of memset or memcpy, which it does not trace. The plugin's own
 * calls come here, and not to the C library. */
#define OPSIEVE_REPLACES(name)                                                                     \
    __asm__(".globl " #name "\n.hidden " #name "\n.set " #name ", opsieve_" #name);                \
    extern "C" __attribute__((visibility("hidden"), used)) OPSIEVE_UNTRACED void *opsieve_##name

OPSIEVE_UNTRACED static void opsieve_trace_bytes(const void *start, size_t bytes, bool writes,
                                                 const void *instruction) {
    for (size_t i = 0; opsieve_in_kernel && i < bytes; i++)
        opsieve_simulator->access((const char *)start + i, 1, writes, instruction);
}

OPSIEVE_REPLACES(memset)(void *target, int value, size_t bytes) {
    opsieve_trace_bytes(target, bytes, true, __builtin_return_address(0));
    for (size_t i = 0; i < bytes; i++)
        ((volatile char *)target)[i] = (char)value;
    return target;
}

OPSIEVE_REPLACES(memcpy)(void *target, const void *source, size_t bytes) {
    opsieve_trace_bytes(target, bytes, true, __builtin_return_address(0));
    for (size_t i = 0; i < bytes; i++)
        ((volatile char *)target)[i] = ((const char *)source)[i];
    return target;
}

template <typename Thread>
static void opsieve_launch(const char *name, dim3 grid, dim3 block, size_t shared_bytes,
                           const Thread &thread) {
    /* The loader makes the thread-local memory when it is first touched. */
    static thread_local volatile char anchor;
    anchor = anchor & 0;
    opsieve_simulator->limit_shared(NULL, 0, shared_bytes);
    for (auto array : opsieve_dynamic_arrays)
        opsieve_simulator->limit_shared(array(), OPSIEVE_SHARED_BYTES, shared_bytes);
    opsieve_in_kernel = true;
    opsieve_launch_failed = opsieve_launch_failed ||
                            !opsieve_simulator->launch(
                                name, &grid.x, &block.x,
                                [](const void *context) { (*(const Thread *)context)(); }, &thread);
    opsieve_in_kernel = false;
}

#define OPSIEVE_LAUNCH(kernel, grid, block, shared_bytes, ...)                                     \
    opsieve_launch(#kernel, grid, block, shared_bytes, [=] { kernel(__VA_ARGS__); })

static inline void *opsieve_scratch(size_t bytes, bool zeroed) {
    return opsieve_simulator->allocate(bytes, zeroed);
}

static inline void opsieve_zero(const OpsieveTensor *tensor) {
    memset(tensor->data, 0, tensor->bytes);
    opsieve_simulator->note_written(tensor->data, tensor->bytes);
}

static OpsieveResult opsieve_open(const char *const *, char *message) {
    snprintf(message, OPSIEVE_MESSAGE_BYTES, "the simulator");
    return OPSIEVE_OK;
}

template <OpsieveResult (*launcher)(const OpsieveNode *)>
static OpsieveResult opsieve_run(const OpsieveNode *node) {
    opsieve_simulator = node->simulator;
    opsieve_launch_failed = false;
    return launcher(node);
}

#endif
#endif
