#include "fuzz/targets/devices.h"

#include <string.h>

#include "fuzz/targets/settings.h"

int devices_count(const TargetKind *kind, const TargetConfig *config, int most) {
    int count = 1;
    bool spreads =
        kind && kind->flags & TARGET_HAS_DEVICES && !setting_text(config, "device", NULL);
    /* A process that has touched CUDA cannot fork workers that use it, so workers do the asking. */
    while (spreads && count < most) {
        Arena arena = {0};
        TargetConfig next = config_on_device(config, count, &arena);
        Worker worker;
        Status ignored;
        spreads = worker_open(&worker, kind, &next, &ignored);
        if (spreads)
            worker_close(&worker);
        count += spreads;
        arena_free(&arena);
    }
    return count;
}

TargetConfig config_on_device(const TargetConfig *config, int device, Arena *arena) {
    TargetConfig result = *config;
    if (device == 0)
        return result;
    result.settings = (Strings){0};
    LIST_EACH (setting, config->settings)
        LIST_PUSH(arena, result.settings, *setting);
    LIST_PUSH(arena, result.settings, arena_format(arena, "device=%d", device));
    return result;
}
