/* Judging in pieces, where the bounds of the whole graph have gone loose. See docs/models.md. */
#pragma once
#include "graph/edit/cut.h"
#include "props/judge/whole.h"

/* A runtime may merge a node into those before it even while it shows the values between them, so
 * an alarm must hold with producers taken in: some layers of any kind, or more without weights. */
enum { CONFIRMING_LAYERS = 2, MERGED_LAYERS = 6 };

/* Nodes of the main graph, from `first` to before `end`. */
typedef struct {
    size_t first;
    size_t end;
} NodeRange;

/* What is known of a case's nodes so far. */
typedef struct {
    Observation observation;
    const Runner *runner; /* it has no `run` if there is no target to try an alarm on */
    Precision precision;
    Arena *arena;
    Pieces counts;
    double *shares;       /* by node: the share of its results that is tight */
    bool *doubted;        /* by node: it was not judged, or only wider bounds cleared its alarm */
    bool *taken;          /* by node: scratch */
    Judgement alarm;      /* the first that could be neither confirmed nor cleared; else a pass */
    const Node *roughest; /* the one whose results are furthest from their exact values */
    double roughest_error;
    /* With a target: the case's own outputs while others were exposed, and their outputs_deviation
     * from those of the plain run. */
    TensorList *exposed_outputs;
    double deviation;
    double window_deviation; /* the greatest, of a window from the exposed values */
} Piecewise;

/* nodes.c: starts with no node judged. */
Piecewise piecewise_start(const Case *subject, const Runner *runner, Precision precision,
                          Arena *arena);

/* nodes.c: judges each node of a range whose results were seen, on the seen values that feed it.
 * Returns false for a finding, which then replaces `judgement`. */
bool judge_nodes(Piecewise *piecewise, NodeRange range, Judgement *judgement);

/* nodes.c: judges some nodes as a case of their own on the target. If that is a finding, it
 * replaces `judgement`, with the piece as its witness. */
bool piece_fails_alone(const Piecewise *piecewise, NodeIndices nodes, Arena *arena,
                       Judgement *judgement);

/* nodes.c: marks, by ValueId, what comes through a doubted node. */
bool *piecewise_doubts(const Piecewise *piecewise);

/* nodes.c: adds what the nodes came to, to a judgement that is no finding. */
void piecewise_conclude(const Piecewise *piecewise, Judgement *judgement);

/* windows.c: runs windows of connected nodes that start in `starts` and end before `end`, with
 * fusion on, and judges those whose results stray from the seen ones. Returns as judge_nodes. */
bool judge_windows(Piecewise *piecewise, NodeRange starts, size_t end, Judgement *judgement);

/* pieces.c: runs the case with its intermediates exposed, a batch at a time, and judges its nodes
 * and windows against `judgement`'s outputs. Fails if the target cannot run it so. */
bool judge_in_pieces(Piecewise *piecewise, Judgement *judgement, Status *status);
