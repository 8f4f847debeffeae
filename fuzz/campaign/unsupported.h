/* Learns what a target does not implement, so that a campaign spends no builds on it. */
#pragma once
#include "fuzz/campaign/preconditions.h"
#include "fuzz/gen/generate.h"
#include "fuzz/targets/target.h"
#include "graph/ops.h"
#include "props/judge/judge.h"
#include "reports/stored/summary.h"

/* No opset has needed an IR version above its own number. */
enum { LEARNT_OPSETS = NEWEST_OPSET + 1, LEARNT_IR_VERSIONS = LEARNT_OPSETS };

typedef enum __attribute__((packed)) { SUPPORT_UNKNOWN, SUPPORT_SEEN, SUPPORT_MISSING } Support;

/* Plain data, which may lie in shared memory. Starts zeroed. */
typedef struct {
    Support ir_versions[LEARNT_IR_VERSIONS];
    Support opsets[LEARNT_OPSETS];
    Support ops[OP_COUNT][DTYPE_LIMIT][LEARNT_OPSETS];
    uint64_t skipped; /* cases */
    uint64_t skipped_in_a_row;
    uint64_t cases_since_retry; /* that ran, since one did that was ruled out */
    bool probes_versions;
    bool probes_operators;
    bool has_preconditions;
    bool is_fused;
    Preconditions preconditions;
} Unsupported;

/* Says what there is to learn of a target. */
void unsupported_start(Unsupported *unsupported, const GeneratorOptions *options,
                       const TargetKind *kind, const TargetIdentity *identity);

/* Whether a generated case holds an operator or a version that the target is known to lack. */
bool unsupported_holds(Unsupported *unsupported, const Case *subject, Arena *arena);

/* Whether a case is not worth running, for that or for its preconditions. It is then counted. */
bool unsupported_skip(Unsupported *unsupported, const Case *subject, Arena *arena);

/* Learns from a generated case's verdict. After `unsupported`, it runs the plainest cases of each
 * part that is undecided: only what the target refuses in all of them is lacking. */
void unsupported_learn(Unsupported *unsupported, const Case *subject, const Judgement *judgement,
                       const Runner *runner, Arena *arena);

/* Adds what another part of the campaign has learnt. */
void unsupported_merge(Unsupported *unsupported, const Unsupported *other);

/* What a summary says of it. */
UnsupportedReport unsupported_report(const Unsupported *unsupported, Arena *arena);

/* Keeps the generator to what a target declares, if it declares anything. One that does not gets
 * ONNX Runtime's own operators only if its kind has them, or some operators were chosen. */
void generator_fit_target(GeneratorOptions *options, const TargetKind *kind,
                          const TargetIdentity *identity);
