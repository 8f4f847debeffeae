/* What the device says of itself. */
#include <glib.h>
#include <string.h>

#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/programs.h"
#include "gpu/log/log.h"
#include "gpu/ptx/grid.h"

/* CUDA's numbers. An attribute that is not here is 0: the device does not have that feature. */
typedef enum {
    TOTAL_MEMORY = 0, /* only a property */
    BLOCK_THREADS = 1,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    GRID_X,
    GRID_Y,
    GRID_Z,
    BLOCK_SHARED,
    CONSTANT_MEMORY,
    WARP_SIZE,
    MOST_PITCH,
    BLOCK_REGISTERS,
    CLOCK_RATE,
    TEXTURE_ALIGNMENT,
    CAN_OVERLAP,
    PROCESSORS,
    CAN_MAP_HOST = 19,
    CONCURRENT_KERNELS = 31,
    MEMORY_CLOCK_RATE = 36,
    BUS_WIDTH,
    L2_BYTES,
    PROCESSOR_THREADS,
    COPY_ENGINES,
    UNIFIED_ADDRESSING,
    PITCH_ALIGNMENT = 51,
    MAJOR = 75,
    MINOR,
    HAS_PRIORITIES = 78,
    PROCESSOR_SHARED = 81,
    PROCESSOR_REGISTERS,
    HAS_MANAGED,
    PRECISION_RATIO = 87,
    CONCURRENT_MANAGED = 89,
    CAN_USE_HOST_POINTER = 91,
    CAN_COOPERATE = 95,
    MOST_BLOCK_SHARED = 97,
    CAN_REGISTER = 99,
    PROCESSOR_BLOCKS = 106,
    RESERVED_SHARED = 111,
    HAS_POOLS = 115,
    ATTRIBUTES = 160,
    NOTHING = ATTRIBUTES - 1,
} Attribute;

enum { REGISTERS = 1 << 16, KILOHERTZ = 1000000 };

static const size_t fixed_values[ATTRIBUTES] = {
    [BLOCK_THREADS] = MAX_BLOCK_THREADS,
    [BLOCK_X] = MAX_BLOCK_THREADS,
    [BLOCK_Y] = MAX_BLOCK_THREADS,
    [BLOCK_Z] = MAX_BLOCK_DEPTH,
    [GRID_X] = INT32_MAX,
    [GRID_Y] = MAX_GRID_HEIGHT,
    [GRID_Z] = MAX_GRID_HEIGHT,
    [BLOCK_SHARED] = DEFAULT_SHARED_BYTES,
    [CONSTANT_MEMORY] = 64 << 10,
    [WARP_SIZE] = WARP_THREADS,
    [MOST_PITCH] = INT32_MAX,
    [BLOCK_REGISTERS] = REGISTERS,
    [CLOCK_RATE] = KILOHERTZ,
    [TEXTURE_ALIGNMENT] = 512,
    [CAN_OVERLAP] = 1,
    [PROCESSORS] = MULTIPROCESSORS,
    [CAN_MAP_HOST] = 1,
    [CONCURRENT_KERNELS] = 1,
    [MEMORY_CLOCK_RATE] = KILOHERTZ,
    [BUS_WIDTH] = 128,
    [L2_BYTES] = 4 << 20,
    [PROCESSOR_THREADS] = MULTIPROCESSOR_THREADS,
    [COPY_ENGINES] = 2,
    [UNIFIED_ADDRESSING] = 1,
    [PITCH_ALIGNMENT] = 32,
    [HAS_PRIORITIES] = 1,
    [PROCESSOR_REGISTERS] = REGISTERS,
    [HAS_MANAGED] = 1,
    [PRECISION_RATIO] = 2,
    [CONCURRENT_MANAGED] = 1,
    [CAN_USE_HOST_POINTER] = 1,
    [CAN_COOPERATE] = 1,
    [CAN_REGISTER] = 1,
    [PROCESSOR_BLOCKS] = MULTIPROCESSOR_BLOCKS,
    [RESERVED_SHARED] = RESERVED_SHARED_BYTES,
    [HAS_POOLS] = 1,
};

static size_t value_of(Attribute attribute) {
    switch (attribute) {
    case TOTAL_MEMORY:
        return machine_memory();
    case MAJOR:
        return programs_architecture() / 10;
    case MINOR:
        return programs_architecture() % 10;
    case MOST_BLOCK_SHARED:
        return grid_most_shared_bytes(programs_architecture());
    case PROCESSOR_SHARED:
        return grid_most_shared_bytes(programs_architecture()) + RESERVED_SHARED_BYTES;
    default:
        return fixed_values[attribute];
    }
}

/* Fields of cudaDeviceProp that lie in a row and hold one value. */
typedef struct {
    Attribute attribute;
    uint8_t bytes; /* of each */
    uint8_t count_in_12;
    uint8_t count_in_13;
} Fields;

/* clang-format off */
#define INT(attribute) {attribute, sizeof(int), 1, 1}
#define SIZE(attribute) {attribute, sizeof(size_t), 1, 1}
#define ONLY_12(attribute) {attribute, sizeof(int), 1, 0}
#define ZEROS(in_12, in_13) {NOTHING, sizeof(int), in_12, in_13}

/* After the name. The two releases differ by the fields that 13 dropped. */
static const Fields layout[] = {
    ZEROS(7, 7), SIZE(TOTAL_MEMORY), SIZE(BLOCK_SHARED), INT(BLOCK_REGISTERS), INT(WARP_SIZE),
    SIZE(MOST_PITCH), INT(BLOCK_THREADS), INT(BLOCK_X), INT(BLOCK_Y), INT(BLOCK_Z), INT(GRID_X),
    INT(GRID_Y), INT(GRID_Z), ONLY_12(CLOCK_RATE), SIZE(CONSTANT_MEMORY), INT(MAJOR), INT(MINOR),
    SIZE(TEXTURE_ALIGNMENT), SIZE(PITCH_ALIGNMENT), ONLY_12(CAN_OVERLAP), INT(PROCESSORS),
    ZEROS(2, 1), INT(CAN_MAP_HOST), ZEROS(41, 39), SIZE(NOTHING), INT(CONCURRENT_KERNELS),
    ZEROS(5, 5), INT(COPY_ENGINES), INT(UNIFIED_ADDRESSING), ONLY_12(MEMORY_CLOCK_RATE),
    INT(BUS_WIDTH), INT(L2_BYTES), ZEROS(1, 1), INT(PROCESSOR_THREADS), INT(HAS_PRIORITIES),
    ZEROS(2, 2), SIZE(PROCESSOR_SHARED), INT(PROCESSOR_REGISTERS), INT(HAS_MANAGED), ZEROS(3, 3),
    ONLY_12(PRECISION_RATIO), ZEROS(1, 1), INT(CONCURRENT_MANAGED), ZEROS(1, 1),
    INT(CAN_USE_HOST_POINTER), INT(CAN_COOPERATE), ZEROS(1, 0), SIZE(MOST_BLOCK_SHARED),
    ZEROS(2, 2), INT(PROCESSOR_BLOCKS), ZEROS(1, 1), SIZE(RESERVED_SHARED), INT(CAN_REGISTER),
    ZEROS(3, 3), INT(HAS_POOLS), ZEROS(71, 71),
};
/* clang-format on */

static CudaError get_properties(char *properties, int device) {
    const size_t name_bytes = 256;
    if (device != 0 || !properties)
        return device ? CUDA_INVALID_DEVICE : CUDA_INVALID_VALUE;
    strncpy(properties, SIMULATED_GPU_NAME, name_bytes);
    size_t offset = name_bytes;
    for (const Fields *fields = layout; fields < layout + COUNT_OF(layout); fields++) {
        size_t value = value_of(fields->attribute);
        size_t count = context.call->release == 12 ? fields->count_in_12 : fields->count_in_13;
        for (offset += offset % fields->bytes; count > 0; count--, offset += fields->bytes)
            memcpy(properties + offset, &value, fields->bytes);
    }
    return CUDA_OK;
}

static CudaError get_attribute(int *value, int attribute, int device) {
    if (device != 0 || !value || attribute <= TOTAL_MEMORY || attribute >= ATTRIBUTES)
        return device ? CUDA_INVALID_DEVICE : CUDA_INVALID_VALUE;
    *value = (int)value_of((Attribute)attribute);
    return CUDA_OK;
}

static CudaError get_capability(int *major, int *minor, int device) {
    CudaError error = get_attribute(major, MAJOR, device);
    return error ? error : get_attribute(minor, MINOR, device);
}

static CudaError get_text(const char *text, char *room, int size, int device) {
    if (device != 0 || size <= 0)
        return device ? CUDA_INVALID_DEVICE : CUDA_INVALID_VALUE;
    g_strlcpy(room, text, (size_t)size);
    return CUDA_OK;
}

static CudaError get_name(char *name, int size, int device) {
    return get_text(SIMULATED_GPU_NAME, name, size, device);
}

static CudaError get_bus(char *name, int size, int device) {
    return get_text("0000:00:00.0", name, size, device);
}

static CudaError get_uuid(char *uuid, int device) {
    memset(uuid, 0, 16);
    return device ? CUDA_INVALID_DEVICE : CUDA_OK;
}

static CudaError get_total_memory(size_t *bytes, int device) {
    *bytes = value_of(TOTAL_MEMORY);
    return device ? CUDA_INVALID_DEVICE : CUDA_OK;
}

const Call property_calls[] = {
    CALL("cudaGetDeviceProperties", get_properties, NEEDS_DEVICE),
    CALL("cudaDeviceGetAttribute cuDeviceGetAttribute", get_attribute, NEEDS_DEVICE),
    CALL("cuDeviceComputeCapability", get_capability, NEEDS_DEVICE),
    CALL("cuDeviceGetName", get_name, NEEDS_DEVICE),
    CALL("cudaDeviceGetPCIBusId cuDeviceGetPCIBusId", get_bus, NEEDS_DEVICE),
    CALL("cuDeviceGetUuid", get_uuid, NEEDS_DEVICE),
    CALL("cuDeviceTotalMem", get_total_memory, NEEDS_DEVICE),
    {0},
};
