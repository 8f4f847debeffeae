/* Narrows a symbolic extent in every input that has it, to a size that the conditions allow. */
#include <string.h>

#include "fuzz/shrink/passes/passes.h"
#include "graph/profile.h"

enum { STEPS = 9 };

/* Each symbol with its largest size in any run. */
static Bindings list_symbols(const Case *subject, Arena *arena) {
    Bindings symbols = {0};
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++) {
        const Declaration *declared =
            model_value(&subject->model, subject->model.graph.inputs.items[i])->declared;
        for (int axis = 0; axis < declared->shape.rank; axis++) {
            const char *name = declared->symbols[axis];
            if (name && !bindings_find(&symbols, name))
                LIST_PUSH(arena, symbols, ((Binding){name}));
            for (size_t run = 0; name && run < case_run_count(subject); run++) {
                int64_t size = case_run(subject, run)->items[i].shape.dims[axis];
                if (size > bindings_find(&symbols, name)->size)
                    bindings_find(&symbols, name)->size = size;
            }
        }
    }
    return symbols;
}

/* The least size that is allowed from the step's own on, or for the last step the next below. */
static int64_t cap_at(const Requirements *required, Binding symbol, size_t step) {
    int64_t size = symbol.size;
    const int64_t wanted[STEPS] = {
        1, 2, 4, size / 2, size / 2 + 1, size - 128, size - 32, size - size / 8, size - 1};
    symbol.size = wanted[step];
    while (symbol.size > 0 && symbol.size < size &&
           !requirements_allow(required, &(Bindings){&symbol, 1}))
        symbol.size += step == STEPS - 1 ? -1 : 1;
    return symbol.size;
}

static void narrow(const Edit *edit, Binding cap, bool keeps_back) {
    Case *subject = edit->candidate;
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++) {
        const Declaration *declared =
            model_value(&subject->model, subject->model.graph.inputs.items[i])->declared;
        for (int axis = 0; axis < declared->shape.rank; axis++) {
            if (!declared->symbols[axis] || strcmp(declared->symbols[axis], cap.symbol) != 0)
                continue;
            for (size_t run = 0; run < case_run_count(subject); run++) {
                Tensor *input = &case_run(subject, run)->items[i];
                int64_t excess = input->shape.dims[axis] - cap.size;
                if (excess > 0)
                    *input =
                        tensor_slice(edit->arena, input, axis, keeps_back ? excess : 0, cap.size);
            }
        }
    }
}

/* A second symbol may follow in the same ratio, as one that a condition ties to it must. */
Proposal narrow_symbol(const Edit *edit, size_t index) {
    Bindings symbols = edit->required ? list_symbols(edit->candidate, edit->arena) : (Bindings){0};
    if (symbols.count == 0)
        return NO_MORE;
    bool keeps_back = take_digit(&index, 2);
    size_t step = take_digit(&index, STEPS);
    size_t position = take_digit(&index, symbols.count);
    if (index >= symbols.count)
        return NO_MORE;
    Binding leader = symbols.items[position];
    Binding follower = symbols.items[(position + index) % symbols.count];
    int64_t cap = cap_at(edit->required, leader, step);
    if (cap < 1 || cap >= leader.size || follower.size % leader.size != 0)
        return NOT_APPLICABLE;
    narrow(edit, (Binding){leader.symbol, cap}, keeps_back);
    narrow(edit, (Binding){follower.symbol, follower.size / leader.size * cap}, keeps_back);
    profile_span_runs(edit->candidate, edit->arena);
    return PROPOSED;
}
