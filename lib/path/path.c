/* Follows the paths through a history, and then replays their segments to make the steps. */
#include "path/path.h"

#include "path/follow.h"
#include "path/history_reader.h"

#include <stdlib.h>

enum {
    MOST_IN_OUTLINE = 1000
};

struct step_collector {
    struct jr_segment_sink sink;
    struct jr_paths *paths;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
};

static bool continues(const struct jr_step *last, const struct jr_step *next)
{
    return last->start + last->duration == next->start && last->link == next->link &&
           last->reason == next->reason && jr_actions_read_alike(&last->action, &next->action) &&
           (last->action.frame == next->action.frame || jr_is_work(next->action.activity));
}

static void add_step(const struct step_collector *collector, size_t execution, struct jr_step step)
{
    struct jr_paths *paths = collector->paths;
    if (jr_is_work(step.action.activity))
        step.reason = JR_REASON_NONE;
    if (paths->take_step != NULL) {
        paths->take_step(paths, execution, &step);
        return;
    }
    jr_steps *steps = &paths->steps[execution];
    if (steps->count > 0 && continues(&steps->items[steps->count - 1], &step))
        steps->items[steps->count - 1].duration += step.duration;
    else if (!JR_PUSH(*steps, step))
        jr_fail_memory(collector->error);
}

/* A thread that has been started and has yet to run is ready. Other gaps are in the trace. */
static void take_step(struct jr_segment_sink *sink, const struct jr_segment *segment,
                      uint64_t start, uint64_t duration, const struct jr_action *action)
{
    const struct step_collector *collector = (struct step_collector *)sink;
    struct jr_step step = {start, duration, segment->link, segment->reason,
                           .action.activity = JR_ACTIVITY_READY};
    if (action != NULL) {
        step.action = *action;
    } else if (segment->reason == JR_REASON_UNRECORDED ||
               start + duration > collector->catalogue->threads.items[segment->thread].start) {
        step.action.activity = JR_ACTIVITY_OTHER;
        step.reason = JR_REASON_UNRECORDED;
    }
    add_step(collector, segment->execution, step);
}

static int compare_steps(const void *left, const void *right)
{
    return jr_compare(((const struct jr_step *)left)->start,
                      ((const struct jr_step *)right)->start);
}

static void put_in_order(jr_steps *steps)
{
    if (steps->count == 0)
        return;
    qsort(steps->items, steps->count, sizeof *steps->items, compare_steps);
    struct jr_step *last = steps->items;
    for (const struct jr_step *step = last + 1; step < JR_END(*steps); step++) {
        if (continues(last, step))
            last->duration += step->duration;
        else
            *++last = *step;
    }
    steps->count = (size_t)(last - steps->items) + 1;
}

static bool read_history(struct jr_paths *paths, struct jr_trace *trace,
                         const struct jr_selection *naming, struct jr_error *error)
{
    jr_intervals periods = {0};
    if (!JR_EXTEND(periods, paths->count))
        return jr_fail_memory(error);
    for (size_t i = 0; i < paths->count; i++)
        periods.items[i] = (struct jr_interval){.start = paths->executions[i].start,
                                                .end = jr_execution_end(&paths->executions[i])};
    jr_periods_join(&periods);
    jr_history_read(&paths->history, paths->earlier, &periods, trace, naming, error);
    free(periods.items);
    return !jr_failed(error);
}

static void follow_all(const struct step_collector *collector, struct jr_follower *follower)
{
    struct jr_paths *paths = collector->paths;
    const uint32_t resolution = paths->resolution != 0 ? paths->resolution : JR_USUAL_RESOLUTION;
    for (uint32_t i = 0; i < paths->count && !jr_failed(collector->error); i++) {
        const size_t first = follower->segments.count;
        jr_follow(follower, &paths->executions[i]);
        for (size_t each = first; each < follower->segments.count; each++) {
            follower->segments.items[each].execution = i;
            follower->segments.items[each].resolution_ns =
                paths->executions[i].duration / resolution;
        }
        while (follower->steps.count > 0)
            add_step(collector, i, follower->steps.items[--follower->steps.count]);
        if (paths->most_segments != 0 && follower->segments.count > paths->most_segments)
            paths->count = i + 1;
    }
}

bool jr_paths_find(struct jr_paths *paths, struct jr_trace *trace,
                   const struct jr_selection *selection, struct jr_error *error)
{
    if (paths->count == 0)
        return true;
    if (paths->take_step == NULL &&
        (paths->steps = calloc(paths->count, sizeof *paths->steps)) == NULL)
        return jr_fail_memory(error);
    struct step_collector collector = {
        {take_step, paths->take_step != NULL}, paths, jr_trace_catalogue(trace), error};
    struct jr_follower follower = {collector.catalogue, &paths->history,
                                   .links = {&paths->links, .error = error}};
    if (read_history(paths, trace, selection, error) && jr_follower_open(&follower))
        follow_all(&collector, &follower);
    jr_segments segments = jr_follower_close(&follower);
    if (!jr_failed(error))
        jr_segments_replay(&segments, &collector.sink, trace, selection, error);
    free(segments.items);
    for (size_t i = 0; paths->steps != NULL && i < paths->count; i++)
        put_in_order(&paths->steps[i]);
    return !jr_failed(error);
}

void jr_paths_free(struct jr_paths *paths)
{
    for (size_t i = 0; paths->steps != NULL && i < paths->count; i++)
        free(paths->steps[i].items);
    free(paths->steps);
    free(paths->links.items);
    jr_history_free(&paths->history);
}

/* Each part lasts `shortest` or more, unless the next is too long to join it. */
static bool draw_outline(jr_intervals *outline, const struct jr_paths *paths, size_t execution,
                         uint64_t shortest)
{
    const jr_steps *steps = &paths->steps[execution];
    outline->count = 0;
    for (const struct jr_step *step = steps->items; step < JR_END(*steps); step++) {
        const struct jr_interval next = {step->start, step->start + step->duration,
                                         .thread = paths->links.items[step->link].thread};
        struct jr_interval *last = outline->count > 0 ? &outline->items[outline->count - 1] : NULL;
        if (last != NULL && (last->thread == next.thread || next.end - last->start < shortest))
            last->end = next.end;
        else if (!JR_PUSH(*outline, next))
            return false;
    }
    return true;
}

bool jr_path_outline(jr_intervals *outline, const struct jr_paths *paths, size_t execution)
{
    return draw_outline(outline, paths, execution, 0) &&
           (outline->count <= MOST_IN_OUTLINE ||
            draw_outline(outline, paths, execution,
                         2 * paths->executions[execution].duration / MOST_IN_OUTLINE));
}
