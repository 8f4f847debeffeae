#include "graph/ops/einsum.h"

#include <string.h>

const AttributeSpec einsum_attributes[] = {{"equation", ATTRIBUTE_STRING, .required = true},
                                           {NULL}};

/* A label is a letter's code. The axes of an ellipsis are numbered from its end, below MAX_RANK. */
enum { LABELS = 128 };

typedef struct {
    int rank;
    int labels[MAX_RANK];
} Term;

typedef struct {
    const char *next;
    int ellipsis_rank;
    int ellipses;
    bool is_loose; /* broadcasts further than the specification says */
    int uses[LABELS];
    int64_t extents[LABELS];
} Parser;

static bool is_letter(char code) {
    return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
}

static bool skip(Parser *parser, const char *token) {
    parser->next += strspn(parser->next, " ");
    bool found = strncmp(parser->next, token, strlen(token)) == 0;
    parser->next += found ? strlen(token) : 0;
    return found;
}

/* An ellipsis fills the term up to `rank`, or in the output, where that is -1, has its full width.
 */
static bool parse_term(Parser *parser, int rank, Term *term) {
    *term = (Term){0};
    int ellipsis = -1;
    for (;;) {
        if (ellipsis < 0 && skip(parser, "..."))
            ellipsis = term->rank;
        else if (skip(parser, "") && is_letter(*parser->next) && term->rank < MAX_RANK)
            term->labels[term->rank++] = (unsigned char)*parser->next++;
        else
            break;
    }
    if (ellipsis < 0)
        return rank < 0 || term->rank == rank;
    int width = rank < 0 ? parser->ellipsis_rank : rank - term->rank;
    if (width < 0 || term->rank + width > MAX_RANK)
        return false;
    for (int axis = term->rank - 1; axis >= ellipsis; axis--)
        term->labels[axis + width] = term->labels[axis];
    for (int i = 0; i < width; i++)
        term->labels[ellipsis + i] = width - 1 - i;
    term->rank += width;
    parser->is_loose |= parser->ellipses++ > 0 && width != parser->ellipsis_rank;
    if (width > parser->ellipsis_rank)
        parser->ellipsis_rank = width;
    return true;
}

/* An extent of 1 broadcasts between operands, but not along a diagonal. */
static bool note_extents(Parser *parser, const Term *term, const Shape *shape) {
    for (int axis = 0; axis < term->rank; axis++) {
        int label = term->labels[axis];
        int64_t extent = shape->dims[axis];
        for (int earlier = 0; earlier < axis; earlier++)
            if (term->labels[earlier] == label && shape->dims[earlier] != extent)
                return false;
        parser->is_loose |=
            label >= MAX_RANK && parser->uses[label] > 0 && extent != parser->extents[label];
        if (parser->uses[label]++ == 0 || parser->extents[label] == 1)
            parser->extents[label] = extent;
        else if (extent != 1 && extent != parser->extents[label])
            return false;
    }
    return true;
}

static bool parse_output(Parser *parser, Term *output) {
    if (skip(parser, "->"))
        return parse_term(parser, -1, output);
    *output = (Term){0};
    for (int label = parser->ellipsis_rank; label-- > 0;)
        output->labels[output->rank++] = label;
    for (int label = MAX_RANK; label < LABELS; label++) {
        if (parser->uses[label] != 1)
            continue;
        if (output->rank == MAX_RANK)
            return false;
        output->labels[output->rank++] = label;
    }
    return true;
}

static int64_t stride_of(const Term *term, const Shape *shape, int label) {
    int64_t stride = 0;
    for (int axis = 0; axis < term->rank; axis++)
        if (term->labels[axis] == label && shape->dims[axis] != 1)
            stride += shape_span(shape, axis + 1, shape->rank);
    return stride;
}

bool einsum_form(const Inference *inference, const Node *node, EinsumForm *form) {
    if (node->inputs.count > MAX_EINSUM_OPERANDS)
        return FAIL(inference->status, STATUS_UNSUPPORTED,
                    "more than %d operands are not implemented", MAX_EINSUM_OPERANDS);
    const char *equation = node_attribute(node, "equation")->text;
    Parser parser = {equation};
    Term terms[MAX_EINSUM_OPERANDS] = {0};
    Term output = {0};
    *form = (EinsumForm){(int)node->inputs.count};
    bool fits = true;
    for (size_t i = 0; fits && i < node->inputs.count; i++) {
        const Shape *shape = inference_shape(inference, node, i);
        fits = (i == 0 || skip(&parser, ",")) && parse_term(&parser, shape->rank, &terms[i]) &&
               note_extents(&parser, &terms[i], shape);
    }
    fits = fits && parse_output(&parser, &output) && !*parser.next;
    for (int axis = 0; fits && axis < output.rank; axis++) {
        int label = output.labels[axis];
        fits = parser.uses[label] > 0;
        parser.uses[label] = 0;
        form->output.dims[form->output.rank++] = parser.extents[label];
        for (size_t i = 0; i < node->inputs.count; i++)
            form->output_strides[i][axis] =
                stride_of(&terms[i], inference_shape(inference, node, i), label);
    }
    if (!fits)
        return INFER_FAIL(inference, "the equation \"%.100s\" does not fit the inputs", equation);
    /* NumPy broadcasts letters, and ellipses of different ranks, so exporters write those. */
    if (parser.is_loose)
        inference_note_refusable(inference);
    for (int label = 0; label < LABELS; label++) {
        if (parser.uses[label] == 0)
            continue;
        if (!inference_append(inference, &form->summed, &parser.extents[label], 1))
            return false;
        for (size_t i = 0; i < node->inputs.count; i++)
            form->summed_strides[i][form->summed.rank - 1] =
                stride_of(&terms[i], inference_shape(inference, node, i), label);
    }
    return shape_check(&form->summed, inference->status);
}

bool infer_einsum(const Inference *inference, const Node *node) {
    EinsumForm form;
    return einsum_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}
