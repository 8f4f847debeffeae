/* Named defects that --inject switches on. Each is one marked branch where it belongs, as narrow as
 * the public report that it is modelled on. Device code includes this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_GROUP_NORM_ONE_GROUP,
    FAULT_GROUP_NORM_CHANNEL_AXIS,
    FAULT_CLIP_AFTER_MATMUL_ADD,
    FAULT_IF_TRANSPOSE_RESIZE,
    FAULT_INSTANCE_NORM_BATCH,
    FAULT_BROADCAST_GRID_Y,
    FAULT_RESIZE_ANTIALIAS_GRID,
    FAULT_SOFTMAX_ROW_OFFSET,
    FAULT_LAYER_NORM_ROW_OFFSET,
    FAULT_SOFTMAX_SCRATCH_REUSE,
    FAULT_MATMUL_TILE_BARRIER,
    FAULT_TRANSPOSE_PARTIAL_BARRIER,
    FAULT_REDUCE_SHARED_STORE,
    FAULT_SOFTMAX_ODD_WIDTH,
    FAULT_MATMUL_DIRTY_PADDING,
    FAULT_BINARY_VECTOR_OVERRUN,
    FAULT_CONCAT_MISALIGNED,
    FAULT_NORM_ONE_PASS,
    FAULT_NORM_UNBIASED_VARIANCE,
    FAULT_NORM_EPSILON_OUTSIDE,
    FAULT_REDUCE_HALF_ACCUMULATOR,
    FAULT_FUSED_ADD_OPERAND,
    FAULT_REDUCE_MEAN_OPT_COUNT,
    FAULT_IF_STALE_BRANCH,
    FAULT_MATMUL_BATCH_STRIDE,
    FAULT_SOFTMAX_OLD_OPSET,
    FAULT_ATTENTION_PADDED_TILE,
    FAULT_ATTENTION_CACHE_OFFSET,
    FAULT_ATTENTION_HEAD_MAPPING,
    FAULT_ROTARY_BATCH_POSITION,
    FAULT_NBITS_SPLIT_SCALE,
    FAULT_NBITS_LAST_BLOCK,
    FAULT_COUNT,
} Fault;

typedef uint64_t FaultSet;

#define FAULT_BIT(fault) ((FaultSet)1 << (fault))
#define INJECTED(faults, fault) (((faults)&FAULT_BIT(fault)) != 0)

/* Stands for an offset that was computed in 32 bits, at a size that a test can reach. */
#define NARROW_INDEX(offset) ((offset)&0x3ff)

typedef struct {
    const char *name;
    const char *kind; /* the class of public bugs that it belongs to */
    const char *description;
    const char *report; /* NULL for a textbook mistake */
} FaultInfo;

extern const FaultInfo fault_infos[FAULT_COUNT];

/* The fault of that name, or FAULT_COUNT. */
Fault fault_named(const char *name);
