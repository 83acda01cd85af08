/* Threads, their states, and their stacks in the threads view. */
#include "paje/writer.h"

#include "base/strings.h"
#include "timeline/caption.h"

#include <stdlib.h>

/* The state of a live thread in the threads view. */
struct track {
    struct jr_snippet stack;
    uint64_t state_ticket, work_ticket;
    /* What lies on top of its state; `running` if nothing does. */
    enum jr_activity activity;
    uint64_t activity_ticket, activity_since;
};

/* The result is NULL in the other views. */
static struct track *track_of(const struct jr_paje_writer *writer,
                              const struct jr_live_thread *thread)
{
    return writer->view == JR_VIEW_THREADS ? jr_thread_state_of(&writer->sink, thread) : NULL;
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    jr_paje_catch_up(writer, time);
    struct track *track = jr_thread_state_of(sink, thread);
    struct jr_thread_rows *rows = &writer->threads.items[thread->id];
    /* Damage can bring back a thread whose rows are gone. */
    if (rows->thread != 0 && writer->canvas.rows.items[rows->thread] == JR_ROW_NONE)
        *rows = (struct jr_thread_rows){.path = rows->path, .counted = true};
    jr_paje_count_thread(writer, thread->id);
    if (jr_budget_shows(writer->budget, thread->id))
        track->stack = jr_canvas_call_place(jr_paje_thread_rows(writer, thread->id, time)->stack);
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    const struct jr_thread_rows *rows = &writer->threads.items[thread->id];
    const struct track *track = jr_thread_state_of(sink, thread);
    jr_paje_catch_up(writer, time);
    if (jr_is_drawn(track->state_ticket))
        jr_canvas_pop(&writer->canvas, time, rows->thread);
    jr_bands_retire(&writer->bands, thread->id);
    /* Otherwise a gap or the window ended it, and it may go on. */
    if (rows->thread != 0 && time >= writer->catalogue->threads.items[thread->id].end) {
        jr_canvas_destroy(&writer->canvas, time, rows->stack);
        jr_canvas_destroy(&writer->canvas, time, rows->requests);
        jr_canvas_destroy(&writer->canvas, time, rows->thread);
    }
}

static void end_activity(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                         uint64_t time)
{
    struct track *track = jr_thread_state_of(&writer->sink, thread);
    if (track->activity == JR_ACTIVITY_RUNNING)
        return;
    track->activity = JR_ACTIVITY_RUNNING;
    jr_budget_end(writer->budget, track->activity_ticket, time - track->activity_since, thread->id,
                  false);
    if (jr_is_drawn(track->activity_ticket) && jr_is_drawn(track->state_ticket))
        jr_canvas_pop(&writer->canvas, time, writer->threads.items[thread->id].thread);
}

/* A worker that is parked for want of work must not look like a thread that is held up. */
static enum jr_activity activity_on_top(const struct jr_live_thread *thread)
{
    if (thread->state == JR_RUNNING)
        return thread->activity;
    const enum jr_activity wait =
        thread->current_wait != NULL ? thread->current_wait->activity : JR_ACTIVITY_RUNNING;
    return wait == JR_ACTIVITY_IDLE || wait == JR_ACTIVITY_SOCKET ? wait : JR_ACTIVITY_RUNNING;
}

static void draw_activity(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                          enum jr_activity activity, uint64_t time)
{
    struct track *track = track_of(writer, thread);
    if (writer->just_woken == thread)
        writer->just_woken = NULL;
    if (track == NULL || activity == track->activity)
        return;
    end_activity(writer, thread, time);
    if (jr_activity_caption(activity) == NULL)
        return;
    track->activity = activity;
    track->activity_since = time;
    track->activity_ticket = jr_budget_begin(writer->budget);
    if (!jr_is_drawn(track->activity_ticket) || !jr_is_drawn(track->state_ticket))
        return;
    jr_canvas_push(&writer->canvas, time, writer->threads.items[thread->id].thread,
                   jr_canvas_activity(&writer->canvas, activity).text);
}

void jr_paje_draw_activity(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                           uint64_t time)
{
    draw_activity(writer, thread, activity_on_top(thread), time);
}

void jr_paje_draw_just_woken(struct jr_paje_writer *writer)
{
    if (writer->just_woken != NULL)
        draw_activity(writer, writer->just_woken, writer->woken_activity,
                      writer->just_woken->state_since);
}

/* An activity outlasts a change of state, unless an ACTIVITY of the same instant replaces it. */
static void carry_activity_over(struct jr_paje_writer *writer, const struct jr_live_thread *thread)
{
    if (jr_activity_caption(thread->activity) == NULL)
        return;
    jr_paje_draw_just_woken(writer);
    writer->just_woken = thread;
    writer->woken_activity = thread->activity;
    writer->next_due = JR_MIN(writer->next_due, thread->state_since + 1);
}

static void begin_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    struct jr_thread_rows *rows = &writer->threads.items[thread->id];
    struct track *track = track_of(writer, thread);
    jr_paje_catch_up(writer, time);
    if (track != NULL) {
        const bool was_drawn = jr_is_drawn(track->state_ticket);
        track->state_ticket = jr_budget_begin(writer->budget);
        if (jr_is_drawn(track->state_ticket))
            jr_canvas_line(&writer->canvas, JR_LINE_SET_STATE, time, rows->thread, "TS", " s%u\n",
                           thread->state);
        else if (was_drawn)
            jr_canvas_pop(&writer->canvas, time, rows->thread);
        if (jr_is_drawn(track->state_ticket) && thread->state != JR_RUNNING)
            rows->wait_drawn_until = UINT64_MAX;
        if (thread->state == JR_RUNNING)
            carry_activity_over(writer, thread);
        else if (thread->current_wait != NULL && thread->current_wait->activity == JR_ACTIVITY_IDLE)
            jr_paje_draw_activity(writer, thread, time);
    }
    if (jr_in_lock_wait(thread))
        jr_paje_begin_lock_wait(writer, thread->lock, time);
}

static void end_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    const struct track *track = track_of(writer, thread);
    jr_paje_catch_up(writer, time);
    if (writer->just_woken == thread)
        writer->just_woken = NULL;
    if (track != NULL) {
        end_activity(writer, thread, time);
        jr_budget_end(writer->budget, track->state_ticket, time - thread->state_since, thread->id,
                      false);
        if (writer->threads.items[thread->id].wait_drawn_until == UINT64_MAX)
            writer->threads.items[thread->id].wait_drawn_until = time + 1;
    }
    if (jr_in_lock_wait(thread))
        jr_paje_end_lock_wait(writer, thread->lock, time);
}

void jr_paje_draw_work(struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                       uint64_t time)
{
    struct track *track = track_of(writer, thread);
    if (track == NULL || thread->request == 0)
        return;
    writer->serves[thread->id] = true;
    track->work_ticket = jr_budget_begin(writer->budget);
    if (!jr_is_drawn(track->work_ticket))
        return;
    uint32_t *row = &writer->threads.items[thread->id].requests;
    const struct jr_thread *entry = &writer->catalogue->threads.items[thread->id];
    struct jr_short_text spare;
    if (*row == 0)
        *row = jr_paje_add_row(writer, entry->jvm, time, JR_ROW_REQUESTS,
                               jr_sprintf("%s requests", jr_thread_label(entry, &spare)));
    jr_canvas_push(&writer->canvas, time, *row,
                   jr_canvas_value(&writer->canvas, jr_row_infos[JR_ROW_REQUESTS].state_alias,
                                   strdup(jr_name(writer->catalogue, thread->route)))
                       .text);
}

static void end_work(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    const struct track *track = jr_thread_state_of(sink, thread);
    jr_paje_catch_up(writer, time);
    jr_budget_end(writer->budget, track->work_ticket, time - thread->request_since, thread->id,
                  false);
    if (jr_is_drawn(track->work_ticket))
        jr_canvas_pop(&writer->canvas, time, writer->threads.items[thread->id].requests);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    const struct track *track = jr_thread_state_of(sink, thread);
    const uint64_t ticket = jr_budget_begin(writer->budget);
    *jr_call_mark(sink, frame) = ticket;
    if (!jr_is_drawn(ticket))
        return;
    jr_paje_catch_up(writer, frame->start);
    jr_canvas_enter(&writer->canvas, frame->start, &track->stack, frame->method);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    const struct track *track = jr_thread_state_of(sink, thread);
    if (!jr_is_drawn(*jr_call_mark(sink, frame))) {
        jr_budget_end(writer->budget, *jr_call_mark(sink, frame), time - frame->start, thread->id,
                      true);
        return;
    }
    jr_paje_catch_up(writer, time);
    jr_canvas_leave(&writer->canvas, time, &track->stack);
}

void jr_paje_follow_threads(struct jr_paje_writer *writer)
{
    writer->sink.state_begin = begin_state;
    writer->sink.state_end = end_state;
    if (writer->view != JR_VIEW_THREADS)
        return;
    writer->sink.thread_state_size = sizeof(struct track);
    writer->sink.thread_begin = begin_thread;
    writer->sink.thread_end = end_thread;
    writer->sink.work_end = end_work;
    writer->sink.enter = enter;
    writer->sink.leave = leave;
}
