#include "gpu/check/defect.h"

#include <stdio.h>

static void (*defect_listener)(const Defect *defect);

void defect_describe(const Defect *defect, Status *status) {
    status_set(status, defect->code, "%s in %s%s%s: %s", defect->cause, defect->kernel,
               *defect->place.text ? " at " : "", defect->place.text, defect->detail);
    snprintf(status->site, sizeof status->site, "%s in %s", defect->cause, defect->kernel);
}

void defects_listen(void (*listener)(const Defect *defect)) {
    defect_listener = listener;
}

void defect_report(const Defect *defect) {
    if (defect_listener)
        defect_listener(defect);
}
