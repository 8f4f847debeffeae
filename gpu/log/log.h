/* What passes between opsieve and the programs that it runs on the simulated GPU: settings one way,
 * and defects the other. It outlives a crash of the program. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/text.h"
#include "gpu/check/tolerance.h"
#include "gpu/log/shared_file.h"

/* The environment variable that holds a log's path. */
#define GPU_LOG_VARIABLE "OPSIEVE_GPU_LOG"

#define SIMULATED_GPU_NAME "opsieve simulated GPU"

enum {
    MOST_LOGGED_DEFECTS = 4096,
    KERNEL_NAME_BYTES = 512,
    STAND_IN_BYTES = 192,
    BLOCK_FLAGS = 1 << 16
};

typedef struct {
    bool checks;
    Tolerance tolerance;
    char kernels[4096];      /* a pattern for those that are checked; empty for all */
    uint64_t first_launches; /* how many of each kernel's are checked; 0 for all */
    unsigned cores;          /* 0 for all */
    double timeout;          /* seconds in which no block ends; 0 for no limit */
    bool notes_coverage;     /* of basic blocks and source lines, and not only launches */
    char coverage_path[SHARED_PATH_BYTES]; /* of a KernelCoverage; empty for none */
} GpuSettings;

typedef struct {
    uint64_t key; /* the same for two reports of one defect */
    Status status;
    char kernel[KERNEL_NAME_BYTES]; /* or a library call */
    bool is_race;
} LoggedDefect;

typedef struct {
    SharedFile file;
    GpuSettings settings;
    _Atomic uint64_t launches;
    _Atomic uint64_t checked_launches;
    bool has_faulted;                    /* so that every later call of its process fails */
    char stand_ins[STAND_IN_BYTES];      /* the calls that they computed, with ", " between */
    char last_kernel[KERNEL_NAME_BYTES]; /* the last to start */
    _Atomic double last_block_end;       /* of a grid's block, on clock_seconds */
    /* Whether basic blocks have run, by their ids. Whoever reads them may clear them. */
    bool basic_blocks[BLOCK_FLAGS];
    uint64_t left_out[STATUS_CODES]; /* reports that there was no room for */
    _Atomic size_t defect_count;
    LoggedDefect defects[MOST_LOGGED_DEFECTS];
} GpuLog;

/* Both return NULL on failure. */
GpuLog *gpu_log_new(const GpuSettings *settings, Status *status);
GpuLog *gpu_log_open(const char *path, Status *status);

/* Closes a log, or NULL. */
void gpu_log_close(GpuLog *log);

/* Adds a defect, unless one with its key is there. */
void gpu_log_add(GpuLog *log, const LoggedDefect *defect);

/* Adds a call to `stand_ins`, unless it is there. */
void gpu_log_note_stand_in(GpuLog *log, const char *call);

/* Copies `stand_ins`, made safe to print. */
Phrase gpu_log_stand_ins(const GpuLog *log);

/* Copies the defect at an index, made safe to print. Returns false past the last. */
bool gpu_log_read(const GpuLog *log, size_t index, LoggedDefect *defect);

/* Forgets all defects and calls, so that each is logged again when it comes again. */
void gpu_log_clear(GpuLog *log);
