/*
 * Safepoints and stalls: which threads they stop, and where the thread that held one up was.
 * That thread's stack can be taken only once it has stopped, so its next sample says where.
 */
#include "trace/resolve/scheduling.h"
#include "trace/resolve/spans.h"

/* A sample that comes longer than this after the pause tells nothing of it. */
#define LATEST_SAMPLE_NS (100 * JR_MILLISECOND)

struct jvm_pauses {
    /* The latest safepoint: when all threads had stopped, its end, and what stopped them then. */
    uint64_t reached, end;
    enum jr_activity activity;
    /* By thread: the question of its next sample's stack. */
    struct jr_map questions;
};

static void set_stop(struct jr_resolver *resolver, uint32_t system_thread)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, system_thread);
    const struct jvm_pauses *pause = jvm->pauses;
    const bool is_reached = resolver->now >= pause->reached;
    jr_scheduling_stop(resolver, jvm,
                       resolver->now >= pause->end ? JR_ACTIVITY_RUNNING
                       : is_reached                ? pause->activity
                                                   : JR_ACTIVITY_SAFEPOINT,
                       is_reached);
    if (resolver->now < pause->end)
        set_timer(resolver, JR_STAGE_pauses, is_reached ? pause->end : pause->reached,
                  system_thread);
}

/* Of several pauses before one sample, only the last gets its stack. */
static uint32_t ask_for_stack(struct jr_resolver *resolver, const struct jr_event *pause,
                              uint32_t thread)
{
    struct jr_map *questions = &jvm_of(resolver, pause->thread)->pauses->questions;
    struct jr_answer sample;
    const uint64_t question = ask(resolver, JR_QUESTION_OWN_STACK, thread, &sample);
    check_memory(resolver, jr_map_set(questions, thread, question));
    return sample.time <= jr_event_end(pause) + LATEST_SAMPLE_NS ? sample.value : 0;
}

static void take_pause(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    const struct resolved_jvm *jvm = jvm_of(resolver, event->thread);
    const bool is_stall = event->pause.kind == JR_PAUSE_STALL;
    struct jr_event pause = *event;
    pause.pause.duration = JR_MIN(pause.pause.duration, jvm->entry->end - event->time);
    pause.pause.reach_ns = JR_MIN(pause.pause.reach_ns, pause.pause.duration);
    const uint32_t last =
        is_stall && thread != NULL ? thread->id : (uint32_t)pause.pause.last_thread;
    if (live_thread(resolver, last) != NULL) {
        jr_walk_thread(&resolver->walk, last, resolver->now);
        pause.pause.method = innermost_method(live_thread(resolver, last));
        pause.pause.frame = ask_for_stack(resolver, &pause, last);
    }
    jr_resolve_span(resolver, &pause);
    if (is_stall && thread != NULL)
        jr_scheduling_stall(resolver, thread, jr_event_end(&pause));
    if (is_stall)
        return;
    jvm->pauses->reached = event->time + pause.pause.reach_ns;
    jvm->pauses->end = jr_event_end(&pause);
    jvm->pauses->activity =
        pause.pause.kind == JR_PAUSE_SAFEPOINT ? JR_ACTIVITY_SAFEPOINT : JR_ACTIVITY_GC;
    set_stop(resolver, jvm->entry->system_thread);
}

static void take_sample(struct jr_resolver *resolver, struct resolved_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    struct jr_map *questions = &jvm_of(resolver, event->thread)->pauses->questions;
    const uint64_t sampled = event->sample.thread != 0 ? event->sample.thread : event->thread;
    if (event->sample.frame != 0)
        answer_now(resolver, jr_map_take(questions, sampled), (uint32_t)event->sample.frame);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    jr_map_free(&jvm->pauses->questions);
}

const struct jr_stage jr_pauses_stage = {
    .jvm_size = sizeof(struct jvm_pauses),
    .rules = {{take_pause, {JR_EVENT_PAUSE}, .takes_event = true, .needs_no_thread = true},
              {take_sample, {JR_EVENT_SAMPLE}, .needs_no_thread = true}},
    .timer = set_stop,
    .free_jvm = free_jvm,
};
