/* The command line. */
#pragma once

#include <stdio.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/engines/engine.h"
#include "fuzz/targets/target.h"
#include "graph/feed/feed.h"

/* Bits, so that a flag can name the commands that take it. */
typedef enum {
    FOR_FUZZ = 1 << 0,
    FOR_GEN = 1 << 1,
    FOR_REPLAY = 1 << 2,
    FOR_CHECK = 1 << 3,
    FOR_SHRINK = 1 << 4,
    FOR_SHOW = 1 << 5,
    FOR_LIST = 1 << 6,
    FOR_REPORT = 1 << 7,
    FOR_COMPARE = 1 << 8,
    FOR_SANITIZE = 1 << 9,
} CommandBit;

typedef struct {
    const TargetKind *kind;
    const char *argument;
} TargetChoice;

typedef struct {
    Arena arena; /* holds the lists */
    Strings arguments;
    const char *out;
    LIST(TargetChoice) targets; /* none for the default */
    TargetConfig target_config;
    GeneratorOptions generator;
    AimFlags aim;
    Strings given; /* the names of the flags that were read so far */
    CampaignLimits limits;
    const GuidedEngine *engine; /* NULL for the random one */
    const char *corpus;
    InputOptions feed;
    Strings outputs;
    const char *accept;
    const char *known;
    const char *junit;
    const char *report;
    Strings kernels; /* patterns */
    uint64_t first_launches;
    int cores;
    Shard shard;
    int jobs;
    int pack_size;
    bool resume;
    bool has_named_target; /* set in a job, once another has printed the target's line */

    size_t memory;
    uint64_t seed;
    double min_tight;
    bool strict;
    bool bisect;
    bool html;
    bool json;
    bool help;
    bool version;
} Options;

/* Reads the words after the command's name. The caller frees the arena, even on failure. */
bool options_parse(const char *command_name, CommandBit command, int count, char **words,
                   Options *options, Status *status);

/* Whether a flag was given. */
static inline bool options_have(const Options *options, const char *flag) {
    return strings_contain(&options->given, flag);
}
