/* What a report says of the target that it is about. */
#pragma once
#include "base/files.h"
#include "props/runner.h"

#define OPSIEVE_VERSION "0.2.0"

/* Plain bytes, so that a worker can send it. */
typedef struct {
    char name[64];
    char version[64];
    char device[128];
    TargetTraits traits;
    bool stops_illegal_access; /* before it happens, in the present build */
    bool may_be_copied;        /* by a fork, once it is open */
    bool declares_ops;
    DTypeSet dtypes[OP_COUNT]; /* if it declares them: the types that it has each operator in */
} TargetIdentity;

typedef struct {
    TargetIdentity identity;
    const char *kind;     /* "ort" */
    const char *argument; /* what followed the colon in --target, or "" */
    Strings settings;     /* each KEY=VALUE */
    Strings faults;
    bool is_told_precision; /* by --precision */
} TargetRecord;
