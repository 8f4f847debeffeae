/* What a report says of the target that it is about. */
#pragma once
#include "base/print.h"
#include "props/runner.h"

#define OPSIEVE_VERSION "0.2.0"

/* What --gpu calls the simulated GPU. A target happens to have the same name. */
#define GPU_CHOICE_SIMULATED "sim"

/* Plain bytes, so that a worker can send it. */
typedef struct {
    char name[64];
    char version[64];
    char device[128];
    TargetTraits traits;
    bool stops_illegal_access; /* before it happens, in the present build */
    bool may_be_copied;        /* by a fork, once it is open */
    int pack_size;             /* how many cases it is worth building at once; 0 for one */
    Signature signature;
    bool declares_ops;
    DTypeSet dtypes[OP_COUNT]; /* if it declares them: the types that it has each operator in */
} TargetIdentity;

/* These two are in reports/bug/bug_report.h. */
typedef struct ReproRecipe ReproRecipe;
typedef struct VendorTools VendorTools;

/* A target that is in use. */
typedef struct {
    TargetIdentity identity;
    const char *kind;     /* as --target names it */
    const char *argument; /* what followed the colon in --target, or "" */
    Strings settings;     /* each KEY=VALUE */
    Strings faults;
    bool is_told_precision; /* by --precision */
    bool is_built_in;       /* so that its version is opsieve's own */
    bool is_gpu_simulated;
    Phrase passed_over;       /* why the default target is not a GPU that is there; or empty */
    const ReproRecipe *repro; /* NULL for a script that calls opsieve */
    const VendorTools *tools; /* or NULL */
} TargetRecord;

/* The same as it is stored. */
typedef struct {
    const char *name;
    const char *kind;
    const char *version;
    const char *device;
    const char *precision;
    Strings settings;
    Strings faults;
    const char *flags; /* those that choose it again */
    const char *gpu;   /* as --gpu names it; empty for a real one, or none */
} TargetLabel;

/* The label shares the record's settings and faults. */
TargetLabel target_label(const TargetRecord *target, Arena *arena);

/* Prints the flags that choose a target as it was, each after a space. */
void print_target_flags(FILE *stream, const TargetRecord *target);

/* Writes its name, with its version unless it is built in. */
Phrase target_title(const TargetRecord *target);
