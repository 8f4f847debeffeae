/* Learns what a target does not implement, so that a campaign spends no builds on it. */
#pragma once
#include "base/json.h"
#include "fuzz/gen/generate.h"
#include "props/judge/judge.h"
#include "reports/stored/target_identity.h"

enum { LEARNT_OPSETS = 32, LEARNT_IR_VERSIONS = 32 };

typedef enum __attribute__((packed)) { SUPPORT_UNKNOWN, SUPPORT_SEEN, SUPPORT_LACKING } Support;

/* Plain data, which may lie in shared memory. Starts zeroed. */
typedef struct {
    Support ir_versions[LEARNT_IR_VERSIONS];
    Support opsets[LEARNT_OPSETS];
    Support ops[OP_COUNT][DTYPE_LIMIT][LEARNT_OPSETS];
    uint64_t skipped; /* cases */
} Lacks;

/* Whether a generated case holds something that the target is known to lack. It is then counted. */
bool lacks_skip(Lacks *lacks, const Case *subject, Arena *arena);

/* Learns from a generated case's verdict. After `unsupported`, it runs the plainest cases of each
 * part that is in doubt: only what the target refuses in all of them is lacking. */
void lacks_learn(Lacks *lacks, const Case *subject, Verdict verdict, const Runner *runner,
                 Arena *arena);

/* Adds what another part of the campaign has learnt. */
void lacks_merge(Lacks *lacks, const Lacks *other);

/* The summary's entry. The caller owns it. */
json_t *lacks_json(const Lacks *lacks);

/* Keeps the generator to what a target declares, if it declares anything. */
void generator_fit_target(GeneratorOptions *options, const TargetIdentity *identity);
