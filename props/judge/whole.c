#include "props/judge/whole.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "props/deviation.h"
#include "props/judge/overflow.h"
#include "props/judge/reruns.h"
#include "props/judge/truncation.h"
#include "props/property.h"

/* Counts through every combination of readings. Returns false after the last. */
static bool next_readings(ReferenceOptions *options, const Evaluation *asked) {
    for (int i = 0; i < asked->answers; i++) {
        if (++options->readings[i] < asked->reading_counts[i])
            return true;
        options->readings[i] = 0;
    }
    return false;
}

enum { MOST_COMBINATIONS = 512 };

typedef enum { NO_READING_FITS, A_READING_IS_OPEN, A_READING_FITS } ReadingSearch;

/* Looks for a reading of the specification under which a run's outputs are right, and if there is
 * one, puts its evaluation in the run's place. */
static ReadingSearch find_reading(const Trial *trial, size_t run, bool one_pass_variance) {
    Evaluation *current = &trial->runs[run];
    const Model *model = &trial->subject->model;
    const TensorList *inputs = case_run(trial->subject, run);
    ReferenceOptions options = {current->options.precision, one_pass_variance,
                                .rounded = current->options.rounded};
    Status *status = current->inference.status;
    ReadingSearch search = NO_READING_FITS;
    int tried = 0;
    for (bool more = one_pass_variance || next_readings(&options, current); more;
         more = next_readings(&options, current)) {
        if (++tried > MOST_COMBINATIONS)
            return A_READING_IS_OPEN;
        Arena scratch = {.limit = trial->arena->limit};
        Evaluation other;
        bool has_result = reference_evaluate(model, inputs, options, &scratch, &other, status);
        bool fits = has_result && outputs_agree(&other, &trial->outputs[run]);
        if (!has_result && status->code == STATUS_UNDECIDED)
            search = A_READING_IS_OPEN;
        arena_free(&scratch);
        if (fits && reference_evaluate(model, inputs, options, trial->arena, &other, status)) {
            *current = other;
            return A_READING_FITS;
        }
    }
    return search;
}

static void set_breach(Judgement *judgement, const Trial *trial, const Breach *breach) {
    judgement->verdict = VERDICT_WRONG;
    judgement->property = breach->property;
    judgement->op = breach->op;
    judgement->run = breach->run;
    bool one_run = case_run_count(trial->subject) == 1;
    snprintf(judgement->message, sizeof judgement->message, "%s%s",
             one_run ? "" : phrase("in run %zu, ", breach->run).text, breach->message);
    text_clean(judgement->message);
}

/* Whether all that broke is within the bounds of a one-pass variance, or has no answer under them.
 */
static bool is_only_unstable(const Trial *stable) {
    size_t count = case_run_count(stable->subject);
    Trial trial = *stable;
    trial.runs = arena_copy(trial.arena, stable->runs, count * sizeof *trial.runs);
    for (size_t run = 0; run < count; run++) {
        ReadingSearch search =
            trial.runs[run].has_variance ? find_reading(&trial, run, true) : A_READING_FITS;
        if (search != A_READING_FITS)
            return search == A_READING_IS_OPEN;
    }
    Breach breach;
    return properties_hold(&trial, &breach);
}

/* The properties hold a draw to its range and its moments. */
static bool is_draw(const Graph *graph, ValueId id) {
    LIST_EACH (node, graph->nodes)
        if (node_output(node, 0) == id)
            return op_has(node->op, TRAIT_RANDOM);
    return false;
}

static int64_t count_elements(const Case *subject, const Evaluation *runs, Judgement *judgement) {
    int64_t decided = 0;
    for (size_t run = 0; run < case_run_count(subject); run++) {
        LIST_EACH (id, subject->model.graph.outputs) {
            BallCensus census = ball_tensor_census(evaluation_value(&runs[run], *id));
            judgement->elements += census.elements;
            judgement->tight += census.tight;
            decided += census.decided < census.elements && is_draw(&subject->model.graph, *id)
                           ? census.elements
                           : census.decided;
        }
    }
    return decided;
}

static double largest_excess(const Evaluation *run, const TensorList *outputs) {
    double largest = 1;
    for (size_t i = 0; i < outputs->count; i++) {
        const Tensor *actual = &outputs->items[i];
        const BallTensor *expected =
            evaluation_value(run, run->inference.model->graph.outputs.items[i]);
        if (!ball_tensor_matches(expected, actual))
            return INFINITY;
        for (int64_t element = 0; element < tensor_count(actual); element++) {
            if (ball_tensor_holds(expected, actual, element))
                continue;
            Ball ball = expected->balls[element];
            double excess = fabs(tensor_real(actual, element) - ball.value) / ball.radius;
            largest = fmax(largest, isnan(excess) ? INFINITY : excess);
        }
    }
    return largest;
}

static void judge_trial(const Trial *trial, Judgement *judgement) {
    for (size_t run = 0; run < case_run_count(trial->subject); run++) {
        ReadingSearch search = outputs_agree(&trial->runs[run], &trial->outputs[run])
                                   ? A_READING_FITS
                                   : find_reading(trial, run, false);
        if (search == A_READING_FITS)
            continue;
        if (search == A_READING_IS_OPEN && !judgement->disagrees) {
            *judgement = (Judgement){VERDICT_UNDECIDED,
                                     .message = "the outputs fit no reading of the specification "
                                                "that was decided, and one was not"};
            return;
        }
        judgement->disagrees = true;
        judgement->excess =
            fmax(judgement->excess, largest_excess(&trial->runs[run], &trial->outputs[run]));
    }
    int64_t decided = judgement->decided = count_elements(trial->subject, trial->runs, judgement);
    Breach breach;
    if (!properties_hold(trial, &breach)) {
        set_breach(judgement, trial, &breach);
        /* The bounds of a one-pass variance would hold that smaller mistake too. */
        bool is_truncated =
            judgement->disagrees && runs_are_truncated(trial->subject, trial->runs, trial->outputs);
        if (!is_truncated && is_only_unstable(trial))
            judgement->verdict = VERDICT_UNSTABLE;
        return;
    }
    if (decided < judgement->elements)
        judge_overflow(trial, judgement);
    if (judgement->verdict == VERDICT_PASS && judgement->elements > 0 && decided == 0) {
        judgement->verdict = VERDICT_UNDECIDED;
        snprintf(
            judgement->message, sizeof judgement->message,
            "no element can be decided: each may overflow, is undefined, or hangs on a rounding");
    }
}

static bool start_trial(const Case *subject, ReferenceOptions options, Arena *arena, Trial *trial,
                        Judgement *judgement) {
    Status *status = ARENA_NEW(arena, Status, 1);
    *trial = (Trial){subject, reference_runs(subject, options, arena, status), .arena = arena};
    *judgement = (Judgement){0};
    if (!trial->runs)
        judgement_set_failure(judgement, status);
    return trial->runs != NULL;
}

static void finish_trial(const Trial *trial, TensorList *outputs, Judgement *judgement) {
    judgement->actual = outputs;
    judgement->precision = trial->runs[0].options.precision;
    if (verdict_is_finding(judgement->verdict))
        judgement->expected = evaluated_outputs(trial->subject, trial->runs, trial->arena);
    Status ignored;
    if (judgement->verdict == VERDICT_OVERFLOW)
        reference_outputs(trial->subject, trial->arena, &judgement->expected, &ignored);
}

static double largest_error(const Trial *trial) {
    const TensorList *exact = evaluated_outputs(trial->subject, trial->runs, trial->arena);
    double largest = 0;
    for (size_t run = 0; run < case_run_count(trial->subject); run++) {
        for (size_t i = 0; i < exact[run].count; i++) {
            double error = tensor_difference(&trial->outputs[run].items[i], &exact[run].items[i]);
            /* An undecided element has no exact value. */
            largest = error < 0.5 ? fmax(largest, error) : largest;
        }
    }
    return largest;
}

void judge_outputs(const Case *subject, TensorList *outputs, ReferenceOptions options, Arena *arena,
                   Judgement *judgement) {
    Trial trial;
    if (!start_trial(subject, options, arena, &trial, judgement))
        return;
    trial.outputs = outputs;
    judge_trial(&trial, judgement);
    if (options.rounded && judgement->verdict == VERDICT_PASS)
        judgement->error = largest_error(&trial);
    finish_trial(&trial, outputs, judgement);
}

/* `own` is the precision of another form, or PRECISION_FULL. */
static void run_trial(Trial *trial, const Runner *runner, Precision own, Judgement *judgement) {
    const Case *subject = trial->subject;
    Status status;
    TensorList *outputs;
    *judgement = (Judgement){0};
    if (runner_run(runner, subject, trial->arena, &outputs, &status)) {
        /* A worker may tell its precision only with its first answer. */
        Precision precision = own != PRECISION_FULL ? own : runner->traits->precision;
        if (precision != trial->runs[0].options.precision &&
            !start_trial(subject, (ReferenceOptions){precision}, trial->arena, trial, judgement))
            return;
        trial->outputs = outputs;
        judge_trial(trial, judgement);
    } else {
        count_elements(subject, trial->runs, judgement);
        judgement->actual = outputs;
        judgement_set_target_failure(judgement, subject, &status);
    }
    finish_trial(trial, outputs, judgement);
    if (verdict_is_finding(judgement->verdict) && *runner->traits->stand_ins.text)
        judgement_add_to_message(
            judgement, phrase(" (stand-ins computed %s)", runner->traits->stand_ins.text).text);
}

/* A pass counts the elements of the usual build. A form that computes in less precision is not held
 * to the range of the model's types. */
static void judge_other_forms(Trial trial, const Runner *runner, Judgement *judgement) {
    Runner other = *runner;
    for (int i = 0; judgement->verdict == VERDICT_PASS && i < runner->traits->form_count; i++) {
        OtherForm form = runner->traits->forms[i];
        other.options.form = form.number;
        Judgement own;
        Trial attempt = trial;
        run_trial(&attempt, &other, form.precision, &own);
        trial = attempt.runs ? attempt : trial;
        bool is_out_of_range =
            form.precision != PRECISION_FULL &&
            (own.verdict == VERDICT_UNDECIDED || own.verdict == VERDICT_OVERFLOW);
        if (own.verdict == VERDICT_PASS || is_out_of_range)
            continue;
        *judgement = own;
        judgement_add_to_message(judgement, phrase(" (with %s)", form.name).text);
    }
}

static bool are_identical(const TensorList *one, const TensorList *other, size_t runs) {
    for (size_t run = 0; run < runs; run++)
        if (!tensor_lists_identical(&one[run], &other[run]))
            return false;
    return true;
}

/* One build performs the runs so many times. Only outputs that are new need judging. */
static void rerun(Trial trial, const Runner *runner, size_t times, Judgement *judgement) {
    Arena *lasting = trial.arena;
    Arena scratch = {.limit = lasting->limit};
    size_t runs = case_run_count(trial.subject);
    Case repeated = case_repeat_runs(trial.subject, times, &scratch);
    TensorList *outputs;
    Status status;
    Judgement own = {VERDICT_PASS};
    bool has_run = runner_run(runner, &repeated, &scratch, &outputs, &status);
    if (!has_run)
        judgement_set_target_failure(&own, trial.subject, &status);
    trial.arena = &scratch;
    trial.runs = arena_copy(&scratch, trial.runs, runs * sizeof *trial.runs);
    for (size_t time = 0; has_run && time < times; time++, outputs += runs) {
        if (are_identical(outputs, judgement->actual, runs))
            continue;
        trial.outputs = outputs;
        own = (Judgement){VERDICT_PASS};
        judge_trial(&trial, &own);
        if (verdict_is_finding(own.verdict))
            break;
    }
    if (verdict_is_finding(own.verdict)) {
        finish_trial(&trial, outputs, &own);
        judgement_add_to_message(
            &own, phrase(" (in some runs only, on %d threads)", runner->traits->threads).text);
        *judgement = own;
        arena_adopt(lasting, &scratch);
    }
    arena_free(&scratch);
}

static void judge_reruns(const Trial *trial, const Runner *runner, Judgement *judgement) {
    const size_t most_a_build = 32;
    size_t left = judgement->verdict == VERDICT_PASS ? reruns_needed(trial, runner) : 0;
    for (size_t times; left > 0 && judgement->verdict == VERDICT_PASS; left -= times) {
        times = left < most_a_build ? left : most_a_build;
        rerun(*trial, runner, times, judgement);
        judgement->reruns = judgement->verdict == VERDICT_PASS ? 0 : MOST_RERUNS;
    }
}

/* The reference goes first, so that a target is never blamed for a case that has no answer. */
void judge_end_to_end(const Case *subject, const Runner *runner, Arena *arena,
                      Judgement *judgement) {
    Trial trial;
    if (!start_trial(subject, (ReferenceOptions){runner->traits->precision}, arena, &trial,
                     judgement))
        return;
    run_trial(&trial, runner, PRECISION_FULL, judgement);
    judge_reruns(&trial, runner, judgement);
    judge_other_forms(trial, runner, judgement);
}
