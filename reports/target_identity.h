/* What a report says of the target that it is about. */
#pragma once

#include "graph/files.h"

#define OPSIEVE_VERSION "0.1.0"

/* Plain bytes, so that a worker can send it. */
typedef struct {
    char name[64];
    char version[64];
    char device[128];
} TargetIdentity;

typedef struct {
    TargetIdentity identity;
    Strings settings; /* each KEY=VALUE */
    Strings faults;
} TargetRecord;
