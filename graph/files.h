/* Whole files and folders. Every error names the path. */
#pragma once

#include <stdint.h>

#include "graph/arena.h"

typedef struct {
    uint8_t *data;
    size_t size;
} Bytes;

typedef LIST(const char *) Strings;

/* The most that a protobuf message can hold. */
#define MAX_FILE_BYTES ((size_t)INT32_MAX)

/* Reads a regular file of at most MAX_FILE_BYTES. */
bool file_read(const char *path, Arena *arena, Bytes *contents, Status *status);

/* Reads `size` bytes from `offset` of a regular file of any size. */
bool file_read_part(const char *path, uint64_t offset, size_t size, Arena *arena, Bytes *contents,
                    Status *status);

/* Writes a file whole or not at all, by renaming a temporary one. */
bool file_write(const char *path, Bytes contents, Status *status);

/* Whether anything stands at a path. */
bool path_exists(const char *path);

/* Whether a path leads to a folder. */
bool path_is_folder(const char *path);

/* Joins a folder and a name with one slash. */
const char *path_join(Arena *arena, const char *folder, const char *name);

/* Makes a folder and its parents. */
bool folder_make(const char *path, Status *status);

/* Makes a folder to write results in, refusing one that holds a case, generated cases or a
 * campaign. Other files, such as a job's log, may be there. */
bool folder_make_for_results(const char *path, Status *status);

/* The names in a folder, with runs of digits in numeric order. */
bool folder_list(const char *path, Arena *arena, Strings *names, Status *status);

/* Removes a folder and all in it, following no links. */
bool folder_remove(const char *path, Status *status);
