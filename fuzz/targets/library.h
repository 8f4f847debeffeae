/* Finding and loading a runtime's shared library. */
#pragma once
#include "base/files.h"

typedef struct {
    const char *stem;    /* "libonnxruntime.so", which a version may follow */
    const char *package; /* its Python package */
    const char *folder;  /* where within that package it lies */
    const char *advice;  /* for a user who lacks it */
} LibraryName;

/* Loads the file that `place` names, or the library of an installation in that folder. With no
 * `place`, it looks in the active virtual environment, in python3's packages, in the active conda
 * environment, and where the system's loader does. Returns NULL as STATUS_MISSING. */
void *library_open(const LibraryName *name, const char *place, Status *status);

/* A path as dlopen must have it, so that a bare name means a file in this folder. */
const char *library_path(const char *path, Arena *arena);

/* The first file in a folder, which may be NULL, that matches a pattern; or NULL. */
const char *library_match(const char *folder, const char *pattern, Arena *arena);

/* The file of a library that is loaded. */
const char *library_file(void *library);
