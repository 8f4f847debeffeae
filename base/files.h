/* Whole files and folders. Every error names the path. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    uint8_t *data;
    size_t size;
} Bytes;

typedef LIST(const char *) Strings;

/* The most that a protobuf message can hold. */
#define MAX_FILE_BYTES ((size_t)INT32_MAX)

/* Reads a regular file of at most MAX_FILE_BYTES. */
bool file_read(const char *path, Arena *arena, Bytes *contents, Status *status);

/* Maps a regular file of any size to be read, for as long as the arena lasts. */
bool file_map(const char *path, Arena *arena, Bytes *contents, Status *status);

/* The same, with room after the contents for bytes that never reach the file. */
bool file_map_with_room(const char *path, size_t room, Arena *arena, Bytes *contents,
                        Status *status);

/* The name of a file that is being written. Only a process that was killed leaves one behind. */
#define PARTIAL_FILE(unique) ".opsieve-" unique ".partial"

/* Writes a new or regular file whole or not at all. A link, a FIFO or a device stays what it is,
 * and is written through. */
bool file_write(const char *path, Bytes contents, Status *status);

/* Whether anything stands at a path. */
bool path_exists(const char *path);

/* Whether a path leads to a folder. */
bool path_is_folder(const char *path);

/* Renames a file or a folder. */
bool path_move(const char *from, const char *to, Status *status);

/* Whether a name fits a pattern of the shell, in which @(A|B) and +(A) may stand. */
bool name_matches(const char *name, const char *pattern);

/* Whether a search passes a name over: it is hidden, or the folder that macOS adds to an archive.
 */
bool name_is_clutter(const char *name);

/* The folder that a path's last name stands in. */
char *path_folder(const char *path, Arena *arena);

/* Joins a folder and a name with one slash. */
char *path_join(Arena *arena, const char *folder, const char *name);

/* Makes a folder and its parents. */
bool folder_make(const char *path, Status *status);

/* The names in a folder, with runs of digits in numeric order. */
bool folder_list(const char *path, Arena *arena, Strings *names, Status *status);

/* Removes a folder and all in it, following no links. */
bool folder_remove(const char *path, Status *status);

/* Whether a list holds a text. */
bool strings_contain(const Strings *strings, const char *text);

/* For sorting items that start with a name, so that "a2" comes before "a10". */
int compare_names(const void *left, const void *right);
