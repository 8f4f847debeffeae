/* The forms in which ggml runs one case. Each is something that llama.cpp does, and that an ONNX
 * model has no way to ask for. */
#pragma once
#include "props/runner.h"

/* What a case has met, and so which forms differ from the usual one for it. */
typedef enum {
    MET_OPERAND = 1 << 0,
    MET_MATRIX = 1 << 1,
    MET_BATCH = 1 << 2,
    MET_PRODUCT = 1 << 3,
    MET_WEIGHTS = 1 << 4, /* whose rows are long enough to be quantized */
    MET_ATTENTION = 1 << 5,
    MET_ROTATION = 1 << 6,
    MET_EXPERTS = 1 << 7,
} Feature;

/* How the model's inputs and constants lie in memory. */
typedef enum { VIEW_NONE, VIEW_PADDED, VIEW_PERMUTED, VIEW_TRANSPOSED } ViewKind;

typedef enum { ATTENTION_UNFUSED, ATTENTION_FLASH, ATTENTION_FLASH_ON_CACHE } AttentionKind;

typedef struct {
    const char *name;
    Feature needs;
    Precision precision;
    ViewKind view;
    unsigned weights; /* their type; TYPE_F32 for the model's own */
    AttentionKind attention;
    bool computes_angles;
} Form;

/* The form with a number, or the usual one. */
const Form *form_numbered(int number);

/* Lists the other forms for a case that has met some features. */
void forms_offer(unsigned features, TargetTraits *traits);
