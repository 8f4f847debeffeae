/* Ways in which a result may be the right one, distorted. They need no other model. */
#pragma once

#include "props/explain/probes.h"

/* An output that is wrong. */
typedef struct {
    const Probe *probe;
    size_t run;
    size_t position;
    const BallTensor *expected;
    const Tensor *actual;
} WrongOutput;

typedef struct {
    const char *kind; /* empty for a symptom, which many causes have */
    /* Returns what the output equals, or an empty phrase. It must say the same of each probe. */
    Phrase (*describe)(const WrongOutput *output);
    bool fits_by_chance; /* one wrong value often does, so more must confirm it */
} Distortion;

/* The most telling first. */
extern const Distortion distortions[];
extern const size_t distortion_count;

/* The same for right values in a wrong shape. That is seen, and needs no confirming. */
Phrase describe_reshaping(const WrongOutput *output);
