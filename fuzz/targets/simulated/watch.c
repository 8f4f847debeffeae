#include "fuzz/targets/simulated/watch.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "fuzz/targets/settings.h"
#include "fuzz/targets/simulated/stand_ins.h"
#include "fuzz/triage/cause.h"
#include "fuzz/triage/id.h"

bool watch_start(const TargetKind *kind, TargetConfig *config, Status *status) {
    GpuSettings settings = {.cores = config->gpu.cores, .notes_coverage = true};
    if (!kind || kind->flags & TARGET_IS_BUILT_IN)
        settings.tolerance = TOLERATES_NOTHING;
    else if (kind->flags & TARGET_IS_TUNED_LIBRARY)
        settings.tolerance = TOLERATES_IDIOMS;
    memcpy(settings.coverage_path, config->gpu.coverage_path, sizeof settings.coverage_path);
    if (!setting_checks(config, &settings.checks, status))
        return false;
    config->gpu_log = gpu_log_new(&settings, status);
    return config->gpu_log != NULL;
}

bool watch_enter(TargetConfig *config, Arena *arena, Status *status) {
    const char key[] = "checks=";
    Strings own = {0};
    LIST_EACH (setting, config->settings)
        if (strncasecmp(*setting, key, strlen(key)) != 0)
            LIST_PUSH(arena, own, *setting);
    config->settings = own;
    return stand_ins_load(config->gpu_log, status);
}

void watch_label(const GpuLog *log, TargetIdentity *identity) {
    Phrase own = phrase("%.80s", identity->device);
    if (!strstr(own.text, SIMULATED_GPU_NAME))
        snprintf(identity->device, sizeof identity->device, "%.80s%s" SIMULATED_GPU_NAME, own.text,
                 *own.text ? ", with the " : "");
    identity->stops_illegal_access |= log->settings.checks;
}

Finding defect_finding(const LoggedDefect *defect) {
    Judgement judgement = {0};
    judgement_set_failure(&judgement, &defect->status);
    Finding finding = {.verdict = judgement.verdict};
    if (verdict_is_finding(finding.verdict)) {
        id_from_site(&finding, judgement.site);
        cause_name_by_place(&finding, &judgement);
    }
    return finding;
}

static bool is_accepted(RaceFilter filter, const LoggedDefect *defect) {
    Finding finding = defect_finding(defect);
    return defect->is_race && filter.accepts &&
           filter.accepts(filter.context, finding.id, finding.bug);
}

/* The first defect may have caused the later ones. */
bool watch_finds_nothing(GpuLog *log, RaceFilter filter, Status *status) {
    LoggedDefect defect;
    bool is_clean = true;
    for (size_t index = 0; is_clean && gpu_log_read(log, index, &defect); index++)
        is_clean = is_accepted(filter, &defect);
    if (!is_clean)
        *status = defect.status;
    gpu_log_clear(log);
    return is_clean;
}

bool watch_is_advancing(const GpuLog *log, double timeout) {
    return clock_seconds() - log->last_block_end < timeout / 2;
}
