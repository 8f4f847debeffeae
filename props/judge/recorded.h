/* Judges what some program recorded: a model's outputs, any of its intermediates, or both. */
#pragma once
#include "graph/formats/arrays/arrays.h"
#include "props/judge/judge.h"

/* `runs` holds one list for each of the case's runs. Tensors that the model has no value for, and
 * runs that differ in what they hold, are `invalid`. */
void judge_recording(const Case *subject, const NamedTensors *runs, Precision precision,
                     const Progress *progress, Arena *arena, Judgement *judgement);
