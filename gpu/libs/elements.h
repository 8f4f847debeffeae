/* The numbers in device memory that a stand-in computes with, on the host. */
#pragma once

#include "gpu/check/streams.h"

/* As cudaDataType. */
typedef enum {
    REAL_32 = 0,
    REAL_64 = 1,
    REAL_16 = 2,
    INTEGER_8 = 3,
    INTEGER_32 = 10,
    BRAIN_REAL_16 = 14,
} ElementType;

/* 0 for a type that is not simulated. */
size_t element_bytes(ElementType type);

double element_read(const void *address, ElementType type);

/* Rounds once. */
void element_write(void *address, ElementType type, double value);

/* Whether a range is the device's, and may be computed with, or written. A defect is reported. */
bool elements_may_use(const Work *work, const void *start, size_t bytes);
bool elements_may_write(const Work *work, void *start, size_t bytes);
