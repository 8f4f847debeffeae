/* Finds the PTX in what a program gives the driver: a fat binary, a cubin, or the text itself. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    const unsigned char *bytes;
    size_t size; /* SIZE_MAX where only the image itself says */
} Image;

/* The lowest architecture that a fat binary has PTX for, such as 80. Anything else gives 0. */
unsigned image_least_architecture(Image image);

/* The PTX that a device of an architecture would run. Fails as STATUS_UNSUPPORTED if there is
 * none, and as STATUS_INVALID if the image is broken. */
bool image_ptx(Image image, unsigned architecture, Arena *arena, const char **text, size_t *size,
               Status *status);
