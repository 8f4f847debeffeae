/* Something that runs cases. All of a kind's functions are called in the worker process. */
#pragma once
#include "gpu/log/log.h"
#include "graph/case.h"
#include "kernels/faults.h"
#include "reports/bug/bug_report.h"

enum { ACTIVITY_BYTES = 64, LOG_FILE_BYTES = 4 << 20 };

/* The pack_size of a target whose builds take long. A larger pack is refused too often. */
enum { SLOW_BUILDERS_PACK = 16 };

/* What --gpu asks for. Plain bytes, so that a harness can be given it. */
typedef struct {
    bool is_simulated;
    unsigned cores;                        /* the most for one launch; 0 for all */
    char coverage_path[SHARED_PATH_BYTES]; /* of a KernelCoverage; empty for none */
} GpuChoice;

typedef struct {
    const char *argument; /* what follows the colon in --target; NULL or "" if nothing does */
    Strings settings;     /* each KEY=VALUE */
    Strings faults;
    bool overrides_precision;
    Precision precision;
    double run_timeout;   /* seconds */
    double build_timeout; /* for start-up too */
    bool adapts_timeouts; /* to how long the target's cases take; the two above are then the most */
    const char *log;      /* a file for what a runtime prints; NULL for standard error */
    GpuChoice gpu;
    const Requirements *required; /* or NULL. A fused target takes only their model. */
    /* Set by the worker. */
    GpuLog *gpu_log; /* NULL unless the GPU is simulated */
    char *activity;  /* ACTIVITY_BYTES that outlive a crash, to note what is running */
    int lifeline;    /* a socket that closes when the worker is given up on */
} TargetConfig;

typedef enum {
    TARGET_IS_DEFAULT = 1 << 0, /* tried when none is named */
    TARGET_TAKES_FAULTS = 1 << 1,
    TARGET_NEEDS_ARGUMENT = 1 << 2,
    /* Its build performs the runs too, in processes that it ends when the lifeline closes. */
    TARGET_IS_COMMAND = 1 << 3,
    TARGET_READS_ONNX = 1 << 4, /* by itself, so it may have operators that we lack */
    /* Our own code: it keeps nothing from case to case, prints nothing, and has our version. */
    TARGET_IS_BUILT_IN = 1 << 5,
    TARGET_HAS_DEVICES = 1 << 6,     /* numbered by the setting `device`, over which jobs spread */
    TARGET_IS_INSTRUMENTED = 1 << 7, /* in a fuzzing harness, which runs it in its own process */
    /* It rewrites models. `run` is called once, and gives the new model as one tensor of bytes. */
    TARGET_REWRITES = 1 << 8,
    TARGET_NEVER_CALLS_CUDA = 1 << 9,
    TARGET_TAKES_SMALL_TYPES = 1 << 10, /* as a model's inputs and outputs */
    TARGET_TAKES_CONTAINERS = 1 << 11,  /* likewise */
    TARGET_TAKES_VENDOR_OPS = 1 << 12,  /* so a campaign has them without being asked to */
    /* Its GPU kernels have races on purpose, which the simulated GPU is to tolerate. */
    TARGET_IS_TUNED_LIBRARY = 1 << 13,
    /* It is the user's own kernel, which may refuse most shapes of an operator that it has. */
    TARGET_HAS_PRECONDITIONS = 1 << 14,
    TARGET_TAKES_ALL = TARGET_TAKES_SMALL_TYPES | TARGET_TAKES_CONTAINERS | TARGET_TAKES_VENDOR_OPS,
} TargetFlags;

typedef struct {
    const char *name;
    const char *argument; /* the name of what may follow a colon, or NULL */
    const char *description;
    unsigned flags;
    /* Returns the target's state and fills in its identity, which outlives it. Returns NULL as
     * STATUS_MISSING if it cannot run here, or as STATUS_INVALID for a bad setting. */
    void *(*open)(const TargetConfig *config, TargetIdentity *identity, Status *status);
    /* Builds for the case's model and profile. `release` follows, whatever comes of it. */
    bool (*build)(void *target, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status);
    bool (*run)(void *target, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status);
    void (*release)(void *target);
    void (*close)(void *target);
    /* The default of --large-cases, if not 0. The slower a build is, the more it takes to give them
     * a fair share of the time. */
    int large_cases;
    const ReproRecipe *repro; /* NULL for a script that calls opsieve */
    /* Optional. The tools that a report should give commands for, or NULL. */
    const VendorTools *(*vendor_tools)(const TargetConfig *config);
} TargetKind;

/* The faults that a configuration names. */
FaultSet target_faults(const TargetConfig *config);

/* Declares an operator in some types. A name that we do not know is passed over. */
void target_declare_op(TargetIdentity *identity, const char *name, DTypeSet dtypes);

/* What a report says of a target, but for its identity. */
TargetRecord target_record(const TargetKind *kind, const TargetConfig *config);
