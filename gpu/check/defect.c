#include "gpu/check/defect.h"

#include <stdio.h>
#include <string.h>

static void (*defect_listener)(const Defect *defect);

void defect_describe(const Defect *defect, Status *status) {
    status_set(status, defect->code, "%s in %s%s%s: %s", defect->cause, defect->kernel,
               *defect->place.text ? " at " : "", defect->place.text, defect->detail);
    snprintf(status->site, sizeof status->site, "%s in %s", defect->cause, defect->kernel);
    const char *one = defect->place.text;
    const char *other = defect->other_place.text;
    if (!strchr(one, ':'))
        return;
    /* A race is the same from either side. The kernels of one file share its bugs, but a header's
     * line serves kernels that have nothing else in common. */
    bool is_reversed = *other && strcmp(other, one) < 0;
    bool is_own_line = strstr(one, ".cu:");
    snprintf(status->trace.place, sizeof status->trace.place, "%.40s%s%.60s at %.70s%s%.70s",
             defect->is_race ? "race" : defect->cause, is_own_line ? "" : " in ",
             is_own_line ? "" : defect->kernel, is_reversed ? other : one, *other ? " and " : "",
             is_reversed ? one : other);
}

void defects_listen(void (*listener)(const Defect *defect)) {
    defect_listener = listener;
}

void defect_report(const Defect *defect) {
    if (defect_listener)
        defect_listener(defect);
}
