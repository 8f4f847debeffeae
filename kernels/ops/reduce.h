/* Parameters of the reductions, and of the other operators that work along lines. */
#pragma once

#include "kernels/params.h"

typedef enum { FINISH_PLAIN, FINISH_MEAN, FINISH_ROOT, FINISH_LOG, FINISH_LOG_OF_EXP } Finish;

/* What a reduction or a pool makes of its terms. */
typedef struct {
    Combine combine;
    Finish finish;
    int64_t power; /* if not 0, a term is the element's magnitude to this power */
} Reduction;

typedef struct {
    Reduction reduction;
    Array input;
    Array output;
    Layout kept;    /* from an output's index to its first term */
    Layout reduced; /* from a term's index to its distance from the first */
    int64_t outputs;
    int64_t terms;
    int64_t divisor; /* of a mean */
    int64_t integer_identity;
    FaultSet faults;
} ReduceParams;

/* Along the middle axis of [outer, length, inner]. */
typedef struct {
    Array input;
    Array output;
    int64_t lines; /* outer * inner */
    int64_t length;
    int64_t inner;
    bool descends;  /* the largest element comes first */
    bool reversed;  /* the line is read from its end */
    bool exclusive; /* of a running sum */
    bool marks;     /* an extreme is given as a line of zeros with a one, not as its position */
    Reduction running;
} LineParams;

/* A merge sort of each line's positions, which are kept as [lines, length]. */
typedef struct {
    LineParams line;
    Array order; /* sorted in runs of `run`; left out while that is 1 */
    Array merged;
    int64_t run;
    int64_t key_lines; /* the adjacent lines that are compared in turn, and sorted as one */
    int64_t taken;     /* of each line, into `line.output` and `positions` */
    Array positions;
} SortParams;

/* From the sorted positions of one line. Each list is int64, as long as that line. */
typedef struct {
    SortParams sort;
    bool keeps_order; /* of first occurrences */
    Array firsts;
    Array inverse;
    Array counts;
    Array renumbered;
    Array found; /* one number */
} UniqueParams;
