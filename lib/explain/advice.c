#include "explain/advice.h"

#include "base/strings.h"
#include "format/limits.h"

#include <stdio.h>
#include <string.h>

enum {
    /* A gain under this part of the time is within the noise of any measurement. */
    LEAST_GAIN_DIVISOR = 50
};

static struct jr_counted_text gain_text(const struct jr_predictor *predictor,
                                        const struct jr_prediction *prediction)
{
    struct jr_counted_text text;
    const uint64_t gain = jr_gain_of(predictor, prediction);
    (void)snprintf(text.text, sizeof text.text, "%s%s (%.0f%%)",
                   prediction->doubts != 0 ? "at best " : "", jr_format_time(gain).text,
                   100.0 * (double)gain / (double)JR_MAX(predictor->measured_ns, 1));
    return text;
}

static bool is_worth_making(const struct jr_predictor *predictor,
                            const struct jr_prediction *prediction)
{
    return jr_gain_of(predictor, prediction) > predictor->measured_ns / LEAST_GAIN_DIVISOR;
}

const char *jr_pair_sentence(const struct jr_predictor *predictor, const struct jr_prediction *pair,
                             struct jr_query *query)
{
    return jr_query_keep(
        query,
        jr_sprintf(
            "Two changes pay mainly together: %s would gain %s, but apart they gain %s in all.",
            pair->change, gain_text(predictor, pair).text, jr_format_time(pair->apart_ns).text));
}

const char *jr_doubt_sentence(uint32_t doubts, struct jr_query *query)
{
    char list[800] = "";
    for (uint32_t doubt = 1; doubt <= JR_LAST_DOUBT; doubt *= 2)
        if (doubts & doubt)
            jr_list_add(list, sizeof list, "; ", jr_doubt_text((enum jr_doubt)doubt));
    return jr_query_keep(query, jr_sprintf("A gain that is at best may be smaller: %s.", list));
}

/* The result is how many frames out from the cause's site the change applies, or UINT32_MAX. */
static uint32_t distance_to(const struct jr_catalogue *catalogue, const struct jr_cause *cause,
                            const struct jr_candidate *candidate)
{
    const struct jr_action *action = &cause->step.action;
    if (action->is_query || action->activity == JR_ACTIVITY_GC)
        return candidate->kind == (action->is_query ? JR_CHANGE_SQL : JR_CHANGE_GC) &&
                       (!action->is_query || candidate->id == action->object)
                   ? 0
                   : UINT32_MAX;
    if (candidate->kind != JR_CHANGE_METHOD || action->activity == JR_ACTIVITY_READY ||
        action->activity == JR_ACTIVITY_LOCK)
        return UINT32_MAX;
    if (candidate->id == cause->caller.method)
        return 0;
    if (candidate->id == action->site.method)
        return 1;
    uint32_t frame = action->frame;
    for (uint32_t depth = 2; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        if (catalogue->stack_frames.items[frame].method == candidate->id)
            return depth;
        frame = catalogue->stack_frames.items[frame].parent;
    }
    return UINT32_MAX;
}

static const struct jr_prediction *prediction_for(const struct jr_catalogue *catalogue,
                                                  const struct jr_cause *cause,
                                                  const jr_predictions *predictions)
{
    const struct jr_prediction *nearest = NULL;
    uint32_t least = UINT32_MAX;
    for (const struct jr_prediction *each = predictions->items; each < JR_END(*predictions);
         each++) {
        const uint32_t distance =
            each->is_pair ? UINT32_MAX : distance_to(catalogue, cause, &each->candidate);
        nearest = distance < least ? each : nearest;
        least = JR_MIN(least, distance);
    }
    return nearest;
}

/* That the whole would be quicker without the whole is no advice. */
static bool names_the_whole(const struct jr_catalogue *catalogue,
                            const struct jr_execution *execution,
                            const struct jr_candidate *candidate)
{
    return candidate->kind == JR_CHANGE_METHOD &&
           ((execution->kind == JR_EXECUTION_CALL && candidate->id == execution->name) ||
            strcmp(jr_name(catalogue, catalogue->methods.items[candidate->id].name), "main") == 0);
}

static void word_advice(struct jr_advice *advice, const struct jr_execution *execution,
                        const struct jr_predictor *predictor, const jr_predictions *predictions,
                        const struct jr_causes *causes, struct jr_query *query)
{
    uint32_t doubts = 0;
    for (const struct jr_prediction *each = predictions->items; each < JR_END(*predictions);
         each++) {
        const char **sentence = each->is_pair ? &advice->pair : &advice->best;
        if (*sentence != NULL || !is_worth_making(predictor, each) ||
            names_the_whole(query->catalogue, execution, &each->candidate))
            continue;
        *sentence =
            each->is_pair
                ? jr_pair_sentence(predictor, each, query)
                : jr_query_keep(query, jr_sprintf("The best single change, %s, would gain %s.",
                                                  each->change, gain_text(predictor, each).text));
        doubts |= each->doubts;
    }
    for (size_t i = 0; causes != NULL && i < causes->count; i++) {
        const struct jr_prediction *prediction =
            prediction_for(query->catalogue, &causes->largest[i], predictions);
        if (prediction == NULL)
            continue;
        advice->gains[i] = jr_query_keep(query, jr_sprintf("Gain: %s, from %s",
                                                           gain_text(predictor, prediction).text,
                                                           prediction->change));
        doubts |= prediction->doubts;
    }
    advice->doubt = doubts != 0 ? jr_doubt_sentence(doubts, query) : NULL;
}

struct jr_advice jr_advice_for(const struct jr_execution *execution, const struct jr_causes *causes,
                               struct jr_query *query)
{
    const struct jr_prediction_options options = {execution, 1, 0, query->selection->methods,
                                                  JR_FEW_DEMANDS};
    struct jr_advice advice = {0};
    struct jr_error error = {0};
    struct jr_predictor predictor;
    jr_predictions predictions = {0};
    if (jr_predictor_open(&predictor, query->trace, options, &error) &&
        jr_find_gains(&predictor, &predictions))
        word_advice(&advice, execution, &predictor, &predictions, causes, query);
    advice.is_skipped = error.status == JR_ERROR_LIMIT;
    if (!advice.is_skipped)
        jr_pass_on(query->error, &error);
    jr_predictions_free(&predictions);
    jr_predictor_close(&predictor);
    return advice;
}
