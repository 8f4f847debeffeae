/* The folder of --out. It may hold a user's files, such as a job's log, and none is replaced. */
#pragma once
#include "base/files.h"

/* What a case's folder holds, as patterns for name_matches. */
#define CASE_FILES "@(model.onnx|case.json|finding.json)"
#define RUN_FOLDERS "test_data_set_+([0-9])"
#define EARLIER_FOLDERS "earlier_+([0-9])"
#define RUN_FILES "@(input|output|actual)_+([0-9]).@(pb|bin)"

/* Makes the folder, refusing one that holds a case, generated cases or a campaign. */
bool out_folder_make(const char *folder, Status *status);

/* Fails if anything stands under a name that is about to be written. */
bool out_folder_check_name(const char *folder, const char *name, Status *status);

/* The same, but a file that holds `signature` is one that opsieve wrote, and may be replaced. */
bool out_folder_check_signed(const char *folder, const char *name, const char *signature,
                             Status *status);

/* Makes a hidden folder to write in, so that the results come all together or not at all. Returns
 * its path, or NULL. */
const char *out_folder_start_draft(const char *folder, Arena *arena, Status *status);

/* Removes a draft, which may be NULL. If it `is_whole`, all that it holds first moves up into the
 * folder, or nothing if a name there is taken. Returns whether it did. */
bool out_folder_end_draft(const char *folder, const char *draft, bool is_whole, Status *status);
