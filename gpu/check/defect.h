/* What the checks find, and the places in the source that they name. */
#pragma once

#include <stdint.h>

#include "base/status.h"
#include "base/text.h"

typedef struct {
    StatusCode code;    /* STATUS_UNSAFE, or else why a launch could not go on */
    const char *cause;  /* "shared-memory race" */
    const char *kernel; /* demangled; or a library call, such as "cudaMemcpy" */
    Phrase place;       /* "scan.cu:12" */
    Phrase other_place; /* of a race's other access; else empty */
    char detail[MESSAGE_BYTES / 2];
    bool is_race; /* the launch ran on as a GPU might have, so its values can be judged */
} Defect;

/* Sets the message "CAUSE in KERNEL at PLACE: DETAIL", the site "CAUSE in KERNEL" and the trace. */
void defect_describe(const Defect *defect, Status *status);

/* Sets who hears of defects. A launch tells of each once, from the thread that launched it. */
void defects_listen(void (*listener)(const Defect *defect));

/* Tells the listener. */
void defect_report(const Defect *defect);
