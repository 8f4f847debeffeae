/* A runtime's failure, as a status. */
#pragma once
#include "base/status.h"
#include "base/text.h"

/* Sets the status for a runtime's failure: STATUS_UNSUPPORTED if the message admits that something
 * is not implemented, else STATUS_REJECTED with a site that names and numbers play no part in. */
void refusal_set(Status *status, const char *message);

/* The same without looking for such an admission. Both give STATUS_UNSAFE for a fault of a CUDA
 * kernel, which has spoiled the process. */
void rejection_set(Status *status, const char *message);

/* Writes "died of signal 11 (Segmentation fault)" or "exited with status 1", of a wait status. */
Phrase process_outcome_text(int outcome);
