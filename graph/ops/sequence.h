/* Sequences and optionals. All that these operators do is to copy stretches of their inputs. */
#pragma once

#include "graph/ops.h"

/* `rows` runs of `length` adjacent elements, from an input to the output. */
typedef struct {
    size_t position;
    int64_t source;
    int64_t target;
    int64_t length;
    int64_t rows;
    int64_t source_pitch;
    int64_t target_pitch;
} Stretch;

typedef struct {
    Shape output;
    LIST(Stretch) stretches;
} SequenceForm;

/* Reads a node of this family that gives elements. Fails if its operands do not fit. */
bool sequence_form(const Inference *inference, const Node *node, SequenceForm *form);

extern const AttributeSpec sequence_empty_attributes[];
extern const AttributeSpec split_to_sequence_attributes[];
extern const AttributeSpec concat_from_sequence_attributes[];
extern const AttributeSpec optional_attributes[];

bool type_sequence(Model *model, const Node *node, Status *status);
bool type_optional(Model *model, const Node *node, Status *status);
bool type_optional_element(Model *model, const Node *node, Status *status);

bool infer_sequence(const Inference *inference, const Node *node);
bool infer_sequence_length(const Inference *inference, const Node *node);
bool infer_has_element(const Inference *inference, const Node *node);
