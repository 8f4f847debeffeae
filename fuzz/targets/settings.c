#include "fuzz/targets/settings.h"

#include <stdlib.h>
#include <string.h>

static bool is_among(const char *setting, const char *keys) {
    const char any[] = ".KEY";
    for (size_t length; *keys; keys += length + (keys[length] == ' ')) {
        length = strcspn(keys, " ");
        size_t stem = strcspn(keys, ". ");
        if (strncmp(keys + stem, any, strlen(any)) == 0
                ? strncmp(setting, keys, stem + 1) == 0
                : strncasecmp(setting, keys, length) == 0 && setting[length] == '=')
            return true;
    }
    return false;
}

bool settings_check(const TargetConfig *config, const char *target, const char *keys,
                    Status *status) {
    LIST_EACH (setting, config->settings)
        if (!is_among(*setting, keys))
            return FAIL(status, STATUS_INVALID, "--set %s: the settings of the target %s are: %s",
                        *setting, target, keys);
    return true;
}

const char *setting_text(const TargetConfig *config, const char *key, const char *fallback) {
    size_t length = strlen(key);
    LIST_EACH (setting, config->settings)
        if (strncasecmp(*setting, key, length) == 0 && (*setting)[length] == '=')
            fallback = *setting + length + 1;
    return fallback;
}

bool setting_choice(const TargetConfig *config, const char *key, const char *choices, int *choice,
                    Status *status) {
    const char *value = setting_text(config, key, NULL);
    *choice = 0;
    for (const char *next = choices; value; ++*choice) {
        size_t length = strcspn(next, "|");
        if (strlen(value) == length && strncasecmp(next, value, length) == 0)
            break;
        if (!next[length])
            return FAIL(status, STATUS_INVALID, "--set %s=%s: expected %s=%s", key, value, key,
                        choices);
        next += length + 1;
    }
    return true;
}

bool setting_checks(const TargetConfig *config, bool *checks, Status *status) {
    enum { ON, ALL, OFF };
    int choice;
    bool is_read = setting_choice(config, "checks", "on|all|off", &choice, status);
    *checks = choice != OFF;
    return is_read;
}

bool setting_number(const TargetConfig *config, const char *key, int *number, Status *status) {
    const char *value = setting_text(config, key, NULL);
    if (!value)
        return true;
    char *end;
    long parsed = strtol(value, &end, 10);
    if (end == value || *end || parsed < 0 || parsed > INT16_MAX)
        return FAIL(status, STATUS_INVALID, "--set %s=%s: expected %s=NUMBER", key, value, key);
    *number = (int)parsed;
    return true;
}

void pairs_set(Pairs *pairs, const char *key, const char *value, Arena *arena) {
    for (size_t i = 0; i < pairs->keys.count; i++) {
        if (strcmp(pairs->keys.items[i], key) == 0) {
            pairs->values.items[i] = value;
            return;
        }
    }
    LIST_PUSH(arena, pairs->keys, key);
    LIST_PUSH(arena, pairs->values, value);
}

Pairs settings_under(const TargetConfig *config, const char *stem, Arena *arena) {
    Pairs pairs = {0};
    LIST_EACH (setting, config->settings) {
        if (strncmp(*setting, stem, strlen(stem)) != 0)
            continue;
        const char *key = *setting + strlen(stem);
        int length = (int)strcspn(key, "=");
        pairs_set(&pairs, arena_format(arena, "%.*s", length, key), key + length + 1, arena);
    }
    return pairs;
}
