/* How far rounding spreads one run's outputs around their exact values. It is an estimate and no
 * bound, so only what lies far outside is wrong. docs/oracle.md gives the bands. */
#pragma once
#include "props/runner.h"
#include "reference/stream.h"

/* A pole is a step too: a result jumps where its operand crosses one. */
typedef struct {
    const Node *node; /* the first that has a pole in this value, or NULL */
    uint64_t sides;   /* a hash of the sides of the poles that the exact elements lie on */
} Pole;

typedef struct {
    const Case *subject;
    size_t run;
    Precision precision;
    const Progress *progress;
    Arena *arena;
    /* By output: the exact values, with the furthest that a trial moved each as its radius. */
    BallTensor *outputs;
    unsigned trials;
    uint64_t *steps;  /* by ValueId: a hash of the exact result, if that is of whole numbers */
    Pole *poles;      /* by ValueId */
    const Node *step; /* the first node whose step or pole a trial crossed, or NULL */
    bool has_readings;
    bool is_narrow;  /* some value is rounded to fewer bits than float32 has */
    double elements; /* that one trial computes */
} Scatter;

/* In rising order of concern. */
typedef enum {
    SCATTER_NEAR,      /* within the scatter, and no further than rounding is likely to go */
    SCATTER_LOOSE,     /* the scatter is too large to say anything */
    SCATTER_UNSETTLED, /* neither near nor far */
    SCATTER_FAR,
} ScatterBand;

typedef struct {
    ScatterBand band;
    int64_t elements;
    /* The rest is of the output of most concern. */
    int64_t tight;
    size_t output;
    bool has_other_shape;
    int64_t worst; /* the element that is furthest off */
    double error;  /* the root mean square of the errors, as a share of that of the values */
    double spread; /* the same for the scatter */
    double ratio;  /* of the errors to the scatter, by that measure or by the largest of each */
} ScatterFit;

/* Evaluates the run exactly, for a Scatter whose first five fields are set. It fails as
 * reference_evaluate does. */
bool scatter_start(Scatter *scatter, Status *status);

/* Adds a trial. Returns false if there have been enough. */
bool scatter_widen(Scatter *scatter);

/* Holds outputs against the scatter as it is. `tight` is NULL, or gets each output's count. */
ScatterFit scatter_measure(const Scatter *scatter, const TensorList *outputs, int64_t *tight);

/* The same, with more trials for as long as the outputs may be outside it. */
ScatterFit scatter_fit(Scatter *scatter, const TensorList *outputs, int64_t *tight);

/* An output's exact values, with radii past which an element is far outside the scatter. */
BallTensor scatter_bounds(Scatter *scatter, size_t output);

/* Says how outputs that are not near differ. */
void scatter_describe(const Scatter *scatter, const ScatterFit *fit, const TensorList *outputs,
                      char message[MESSAGE_BYTES]);
