/* The handles and descriptors that cuBLAS and cuDNN give to a program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one. It has room for any kind, so a program that confuses two spoils nothing. */
void *object_new(void);

enum { OBJECT_BYTES = 256 };

bool object_exists(const void *object);

/* False if it does not exist. */
bool object_free(void *object);
