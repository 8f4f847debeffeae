/* A campaign's folder: its lock, and findings that are there whole or not at all. */
#pragma once
#include "reports/stored/summary.h"

typedef struct {
    const char *path; /* NULL unless it is held */
    int file;
} FolderLock;

/* Makes the folder, and fails if another process is writing to it. The lock ends with the last
 * process that has it, however that dies. */
bool store_lock(const char *folder, Arena *arena, FolderLock *lock, Status *status);

/* Gives up a lock, if it is held. */
void store_unlock(FolderLock *lock);

/* Removes what a writer that was killed left half done. The folder must be locked. */
bool store_recover(const char *folder, Status *status);

/* The folder of a finding. */
const char *store_finding_path(const char *folder, const char *id, Arena *arena);

/* A hidden folder that writer number `writer` may fill with a finding. It does not exist yet. */
const char *store_draft_path(const char *folder, int writer, Arena *arena);

/* Marks a draft's files as opsieve's own, and brings them to the disk, so that they outlast a
 * machine that fails. */
bool store_finish_draft(const char *draft, Status *status);

/* Puts a draft in a finding's place, in one step where the file system has one. A person's
 * notes there are kept. */
bool store_publish(const char *folder, const char *draft, const char *id, Status *status);

/* Copies a finding from another campaign's folder, where it may have had another id. */
bool store_copy(const char *from, const char *former_id, const char *folder, const char *id,
                Status *status);

/* Copies a campaign's finding to `path`, whole or not at all. One that is there already stays. */
bool store_export(const char *folder, const char *id, const char *path, Status *status);

/* Reads the entries of the findings in a folder. The folders say which there are, since each is
 * written before the summary names it; `summary` gives their counts. */
bool store_read_findings(const char *folder, const Summary *summary, Arena *arena,
                         FindingEntries *entries, Status *status);
