/* Cases on disk, in ONNX's backend-test layout. Every error names the file. A case's path is its
 * folder or its model file. */
#pragma once

#include "base/files.h"
#include "graph/case.h"
#include "graph/feed/feed.h"

/* Adds the cases at or below `path` to `cases`, in name order. */
bool case_find(const char *path, Arena *arena, Strings *cases, Status *status);

/* Reads only a case's model, without checking it. */
bool case_read_model(const char *path, Arena *arena, Model *model, Status *status);

/* Reads and checks a case. */
bool case_read(const char *path, Arena *arena, Case *subject, Status *status);

/* The same for a user's model, which may be bare and may hold operators that we lack. */
bool case_load(const char *path, const InputOptions *options, Arena *arena, Case *subject,
               Status *status);

/* Whether case_load would make the runs, and not read them from beside the model. */
bool case_is_bare(const char *path, const InputOptions *options, Arena *arena);

/* Reads the stored outputs, one list a run. They need not have the right types or shapes. */
bool case_read_outputs(const char *path, const Case *subject, Arena *arena, TensorList **outputs,
                       Status *status);

/* The folder that holds a case's files. */
const char *case_folder(const char *path, Arena *arena);

/* Writes the model, the profile and the runs' inputs. */
bool case_write(const char *folder, const Case *subject, Status *status);

/* Writes one list a run as STEM_0.pb, STEM_1.pb and so on, named as the graph's outputs. */
bool case_write_outputs(const char *folder, const Case *subject, const char *stem,
                        const TensorList *outputs, Status *status);
