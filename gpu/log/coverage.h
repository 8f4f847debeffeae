/* Which kernels and source lines have run on the simulated GPU, in any number of processes. Once it
 * is full, more are passed over. */
#pragma once

#include <stdint.h>

#include "gpu/log/shared_file.h"

typedef struct KernelCoverage KernelCoverage;

/* Both return NULL on failure. */
KernelCoverage *kernel_coverage_new(Status *status);
KernelCoverage *kernel_coverage_open(const char *path, Status *status);

/* Closes one, or NULL. */
void kernel_coverage_close(KernelCoverage *coverage);

/* By which another process opens it. */
const char *kernel_coverage_path(const KernelCoverage *coverage);

/* Notes a kernel that could be launched. Returns whether it is new. */
bool kernel_coverage_add(KernelCoverage *coverage, const char *kernel);

/* Counts a launch. Returns how many the kernel had. */
uint64_t kernel_coverage_count(KernelCoverage *coverage, const char *kernel);

/* Notes a source line that has code. Once reached, it stays so. */
void kernel_coverage_note_line(KernelCoverage *coverage, const char *file, uint32_t line,
                               bool is_reached);

/* The line under which a call is noted that a stand-in has computed. */
#define STAND_IN_LINE UINT32_MAX

/* A kernel, a source line, or such a call. */
typedef struct {
    const char *name; /* of the kernel or the file; it lasts until the coverage is closed */
    uint32_t line;    /* 0 for a kernel */
    uint64_t count;   /* a kernel's launches; 1 for a line that was reached */
} CoverageItem;

/* Reads the item at an index, in the order in which they came. Returns false past the last. */
bool kernel_coverage_read(const KernelCoverage *coverage, size_t index, CoverageItem *item);
