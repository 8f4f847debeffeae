/* The KEY=VALUE pairs of --set. Of two with one key, the later holds. */
#pragma once
#include "fuzz/targets/target.h"

/* Fails unless every key is among `keys`, which a space parts. One there that ends in ".KEY" stands
 * for all keys with its stem. */
bool settings_check(const TargetConfig *config, const char *target, const char *keys,
                    Status *status);

/* A setting's value, or `fallback`. */
const char *setting_text(const TargetConfig *config, const char *key, const char *fallback);

/* The position of a setting's value among `choices`, such as "all|basic|none"; 0 if it is not set.
 */
bool setting_choice(const TargetConfig *config, const char *key, const char *choices, int *choice,
                    Status *status);

/* A whole number from 0 up. `number` keeps its value if the key is not set. */
bool setting_number(const TargetConfig *config, const char *key, int *number, Status *status);

/* Whether `checks` is on, as it is unless it is set to off. */
bool setting_checks(const TargetConfig *config, bool *checks, Status *status);

typedef struct {
    Strings keys;
    Strings values;
} Pairs;

/* Sets a key, or replaces its value. */
void pairs_set(Pairs *pairs, const char *key, const char *value, Arena *arena);

/* The settings whose keys start with `stem`, without it. */
Pairs settings_under(const TargetConfig *config, const char *stem, Arena *arena);
