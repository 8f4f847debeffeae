/* The last cases that a worker was sent, since one may leave something behind that fails a later
 * one. */
#pragma once

#include "fuzz/targets/worker/channel.h"
#include "props/runner.h"

CaseLog *case_log_new(void);

/* Frees a log, or NULL. */
void case_log_free(CaseLog *log);

/* Notes that the next case goes to a new process. */
void case_log_restart(CaseLog *log);

/* Adds a request, which is a case after its BuildOptions. The oldest make room for it. */
void case_log_add(CaseLog *log, const Message *request);

/* The number of the last case that was added. A log may be NULL. */
uint64_t case_log_mark(const CaseLog *log);

/* Those cases, checked, that ran before one of some number in its process. The oldest is first. */
Cases case_log_before(const CaseLog *log, uint64_t mark, Arena *arena);
