/* What the files of the target `ort` share. */
#pragma once
#include "fuzz/targets/ort/api.h"
#include "fuzz/targets/settings.h"

/* What the library has logged of the session that is being built. */
typedef struct {
    const char *provider; /* as the log names it; NULL for the CPU's */
    bool has_own_nodes;   /* whether any node went to that provider */
    bool lists_others;    /* whether the lines that are coming name another's nodes */
    bool all_on_others;
    char others[1024];    /* the operators that went to another, with a space after each */
    char other[64];       /* the last such provider */
    char lacking[1024];   /* those that it said it has no kernel for, likewise */
    size_t other_count;   /* of nodes that went to another */
    size_t kept_count;    /* of nodes that were kept there on purpose, since they work on shapes */
    TargetTraits *traits; /* gets the optimizers; NULL unless they are asked for */
} OrtLog;

typedef struct {
    OrtFunctions api;
    Arena arena;
    const TargetConfig *config;
    TargetIdentity *identity;
    const char *file;    /* of the library */
    unsigned long minor; /* of its version */
    OrtEnv *env;
    OrtMemoryInfo *memory;
    GraphOptimizationLevel level;
    int threads;
    const char *provider;      /* as the user names it */
    const OrtEpDevice *device; /* if the provider comes from a library of its own */
    OrtLog log;
    const Model *model;
    OrtSession *session;
} OrtTarget;

/* errors.c: takes over a call's result. A failure becomes unsupported or rejected. */
bool ort_succeeded(const OrtTarget *target, OrtStatus *result, Status *status);

#define ORT_CALL(target, status, function, ...)                                                    \
    ort_succeeded(target, (target)->api.function(__VA_ARGS__), status)

/* provider.c: finds the provider that the settings name, and declares its precision. */
bool ort_find_provider(OrtTarget *target, Status *status);

/* provider.c: adds the provider to a session's options, with the case's profile if it takes one. */
bool ort_add_provider(const OrtTarget *target, const Case *subject, OrtSessionOptions *options,
                      Arena *arena, Status *status);

/* allocators.c: gives each tensor on the GPU an allocation of its own, so that its end is known. */
bool ort_bypass_arena(OrtTarget *target, Status *status);

/* allocators.c: fills each new tensor on the CPU with UNWRITTEN_PATTERN. */
bool ort_mark_fresh_memory(OrtTarget *target, Status *status);

/* simulated.c: fails as STATUS_MISSING if the simulated GPU cannot run the library's kernels. */
bool ort_check_simulation(const OrtTarget *target, Status *status);

/* log.c: the library's logging function, whose first argument is an OrtLog. */
void ort_read_log(void *log, OrtLoggingLevel severity, const char *category, const char *id,
                  const char *place, const char *message);

/* log.c: forgets the last session. */
void ort_start_log(OrtLog *log, TargetTraits *traits);

/* After a build that failed: a rewrite rule that throws leaves no line in the log. */
void ort_suspect_rules(const OrtLog *log);

/* log.c: fails as STATUS_UNSUPPORTED if a node that computes went to another provider. */
bool ort_check_placement(const OrtLog *log, const Model *model, Arena *arena, Status *status);

/* values.c: TargetKind's `run`. */
bool ort_run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
             Status *status);
