/* What the checks of one launch share: its place among the streams, and what they have found. */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "gpu/check/defect.h"
#include "gpu/check/memory.h"
#include "gpu/check/site.h"
#include "gpu/check/streams.h"
#include "gpu/check/tolerance.h"
#include "gpu/device.h"

typedef enum {
    CAUSE_OUT_OF_BOUNDS,
    CAUSE_USE_AFTER_FREE,
    CAUSE_MISALIGNED,
    CAUSE_UNWRITTEN,
    CAUSE_SHARED_RACE,
    CAUSE_BLOCK_RACE,
    CAUSE_GRID_RACE,
    CAUSE_STREAM_RACE,
    CAUSE_DIVERGENT_BARRIER,
    CAUSE_WRONG_MASK,
    CAUSE_ILLEGAL_LAUNCH,
    CAUSE_ASSERTION,
    CAUSE_TRAP,
    CAUSE_ENDLESS,
    CAUSE_UNSUPPORTED,
} Cause;

/* Which defect it is. Of those that are alike, the one in the lowest block is kept. */
typedef struct {
    Cause cause;
    Site site;
    Site other_site;
    uint64_t block;
} Violation;

typedef struct {
    Violation violation;
    Defect defect;
} Found;

/* Any thread of the host may use one. */
typedef struct {
    Work work;
    bool is_transfer; /* it has no threads to name */
    bool is_parallel; /* its blocks run on several cores */
    Tolerance tolerance;
    pthread_mutex_t lock;
    Arena arena;
    LIST(Found) found;
} LaunchCheck;

/* Whether launch_note would keep it, and so whether it is worth describing. */
bool launch_wants(LaunchCheck *launch, Violation violation);

void launch_note(LaunchCheck *launch, Violation violation, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* "thread 3 of block 0". */
Phrase launch_thread_text(const LaunchCheck *launch, uint64_t block, unsigned thread);

/* "byte 40 of a buffer of 32". */
Phrase region_place_text(const Region *region, const void *address);

/* Notes an access that leaves a region, or is in a freed one, or is near none, or is misaligned. */
void launch_note_bad_access(LaunchCheck *launch, Violation violation, unsigned thread, bool writes,
                            const Region *region, const void *address, size_t bytes);

/* Each notes a launch that no GPU from sm_80 on would start, and returns false for it. */
bool launch_has_legal_shape(LaunchCheck *launch, Dim3 grid, Dim3 block);
bool launch_has_room(LaunchCheck *launch, size_t shared_bytes, size_t most_bytes);

/* Notes why a launch is illegal, and returns false. */
bool launch_refuse(LaunchCheck *launch, Phrase reason);

/* Reports what was found, in the order of the blocks, and frees it. A defect that only follows
 * from another is left out. */
void launch_finish(LaunchCheck *launch);
