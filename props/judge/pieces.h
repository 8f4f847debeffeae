/* Judging in pieces, where the bounds of the whole graph have gone loose. See docs/models.md. */
#pragma once
#include "graph/edit/cut.h"
#include "props/judge/whole.h"

/* Judges each node whose results were seen, on the seen values that feed it, and adds to
 * `judgement`. The runner has no `run` if there is no target to try an alarm on. */
void judge_nodes(const Observation *observation, Precision precision, const Runner *runner,
                 Arena *arena, Judgement *judgement);

/* Runs windows of connected nodes with fusion on, and judges those whose results stray from the
 * seen ones. Changes `judgement` only for a finding. */
void judge_windows(const Observation *observation, const Runner *runner, Arena *arena,
                   Judgement *judgement);

/* Judges some nodes as a case of their own on the target. If that is a finding, it replaces
 * `judgement`, with the piece as its witness. */
bool piece_fails_alone(const Observation *observation, NodeIndices nodes, const Runner *runner,
                       Arena *arena, Judgement *judgement);

/* The greatest difference between two sets of outputs, in units of what counts as tight. */
double outputs_deviation(const TensorList *first, const TensorList *second, size_t runs,
                         Precision precision);

/* Runs a case with its intermediates exposed, judges its nodes and then its windows, and adds to
 * `judgement`. Fails, having judged nothing, if the target cannot run it so. */
bool judge_in_pieces(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement,
                     Status *status);

/* Adds a node's operator to the list of those that were not judged. */
void pieces_note_unjudged(Pieces *pieces, const Node *node);
