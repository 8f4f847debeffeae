#include "props/property.h"

#include <stdio.h>
#include <string.h>

#include "props/checks.h"

const char reference_property[] = "reference";

/* Every property after the first may assume that types and shapes are right. */
const Property properties[] = {
    {"shape-type", "each output has the reference's type and shape", false, shape_and_type_hold},
    {"all-written", "no output element keeps the pattern that its buffer was filled with", false,
     all_written},
    {"nan-free", "no NaN or infinity where the reference is finite", false, nan_free},
    {"clip-bounds", "Clip's result lies between its min and max", true, clip_bounds_hold},
    {"activation-range", "an activation, a bounded function or a norm stays within its range", true,
     activation_range_holds},
    {"whole-number", "Floor, Ceil, Round, Sign and Hardmax give whole numbers", true,
     whole_numbers_hold},
    {"norm-moments",
     "with scale and bias undone, each normalized group and channel has its mean and deviation",
     true, norm_moments_hold},
    {"unit-norm", "each line of an LpNormalization has the norm 1", true, unit_norms_hold},
    {"softmax-sum",
     "each row of a Softmax or a Hardmax, and of a LogSoftmax's exponentials, sums to 1", true,
     softmax_sums_hold},
    {"pool-window", "a max pool's value is in its window, and an average within its window's range",
     true, pool_window_holds},
    {"topk-order", "the values of a sorted TopK are in order", true, top_k_order_holds},
    {"extreme-index",
     "the indices of ArgMax, ArgMin, TopK and MaxPool point at extremes, each once", true,
     extreme_indices_hold},
    {"boxes-apart", "boxes of one class that survive suppression overlap little", true,
     boxes_stay_apart},
    {"signal-energy", "a Fourier transform keeps the energy of its signal", true, energy_is_kept},
    {"cache-past", "a cache keeps the old entries that nothing replaces", true, past_is_kept},
    {"draw-moments", "a random draw has the range, the mean and the deviation of its law", true,
     draw_moments_hold},
    {"same-values", "an operator that rearranges elements keeps their multiset", true,
     same_values_hold},
    {"input-values", "an operator that selects elements gives only values of its input", true,
     input_values_hold},
    {"batch-rows", "equal batch rows give equal results, within their radii", false,
     equal_rows_agree},
    {"repeatable", "an input gives the same result after other runs, within its radii", false,
     equal_runs_agree},
    {reference_property, "each element lies within the reference's radius", false,
     agrees_with_reference},
};

const size_t property_count = COUNT_OF(properties);

static SeenValues see_outputs(const Trial *trial, const Node **producers) {
    const Model *model = &trial->subject->model;
    SeenValues values = {0};
    for (size_t run = 0; run < case_run_count(trial->subject); run++) {
        for (size_t i = 0; i < model->graph.outputs.count; i++) {
            ValueId id = model->graph.outputs.items[i];
            const char *name = model_value(model, id)->name;
            SeenValue seen = {run,
                              &trial->runs[run],
                              name,
                              i,
                              producers[id],
                              .expected = evaluation_value(&trial->runs[run], id),
                              .actual = trial->outputs[run].items[i]};
            while (seen.producer && node_output(seen.producer, seen.position) != id)
                seen.position++;
            LIST_PUSH(trial->arena, values, seen);
        }
    }
    return values;
}

static bool holds_on(const Property *property, const Trial *trial, const SeenValue *seen,
                     Breach *breach) {
    if (property->holds(trial, seen, breach))
        return true;
    breach->property = property->name;
    breach->op = property->inside_graph && seen->producer ? seen->producer->op : OP_UNKNOWN;
    breach->run = seen->run;
    size_t length = strlen(breach->message);
    const Model *model = &trial->subject->model;
    const char *output = model_value(model, model->graph.outputs.items[seen->output])->name;
    if (seen->name != output)
        snprintf(breach->message + length, sizeof breach->message - length,
                 " (seen in the output %s)", output);
    return false;
}

bool properties_hold(const Trial *trial, Breach *breach) {
    const Node **producers = model_producers(&trial->subject->model, trial->arena);
    SeenValues outputs = see_outputs(trial, producers);
    SeenValues behind = {0};
    for (const Property *property = properties; property < properties + property_count;
         property++) {
        LIST_EACH (seen, outputs)
            if (!holds_on(property, trial, seen, breach))
                return false;
        for (size_t i = 0; property->inside_graph && i < behind.count; i++)
            if (!holds_on(property, trial, &behind.items[i], breach))
                return false;
        for (size_t i = 0; property == properties && i < outputs.count; i++)
            see_behind(trial, producers, &outputs.items[i], &behind);
    }
    return true;
}
