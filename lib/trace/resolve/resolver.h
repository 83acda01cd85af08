/*
 * Resolving turns raw slices into what every later stage can take as given: balanced stacks,
 * thread states with the holder to blame, arrows, and spans that know their duration.
 * Its first pass also completes the catalogue. This header is shared by the files of this folder.
 */
#ifndef JR_TRACE_RESOLVE_RESOLVER_H
#define JR_TRACE_RESOLVE_RESOLVER_H

#include "base/slots.h"
#include "stages/walk.h"
#include "trace/messages/mailbox.h"
#include "trace/raw/recording.h"
#include "trace/resolve/questions.h"

struct resolver_thread;

struct thread_queue {
    struct resolver_thread *first, *last;
    size_t count;
};

struct resolver_thread {
    uint32_t id;
    uint32_t jvm;
    jr_calls stack;
    uint64_t next_sequence;
    /* After a hole, until its stack is known again: `lost_depth` is what that will hold. */
    bool is_lost;
    uint64_t lost_depth;
    struct jr_map open_spans; /* kind and key to question */

    enum jr_thread_state state;
    uint64_t since;
    uint32_t lock;
    uint32_t blamed;
    uint32_t joined;
    bool is_timed;
    struct thread_queue *queue;
    struct resolver_thread *previous, *next;
    JR_ARRAY(uint32_t) joiners;

    /* Questions that its coming events will answer. */
    uint64_t notify_question, join_question, unpark_question, reentry_question;
    uint32_t notifier;
    bool unpark_came_first;
    uint32_t reentered_lock;
};

/* A lock that some thread is waiting for or on. */
struct resolver_lock {
    uint32_t holder;
    uint64_t read_at;
    bool blames_nobody; /* its contenders all blame nobody, since there were too many to tell */
    bool has_unblamed;  /* a contender came with no reading */
    struct thread_queue contenders, wait_set;
};

/* A constructor's receiver, learnt in a later slice than its entry. */
struct late_receiver {
    struct jr_call entry;
    uint32_t thread;
};

struct jr_resolver {
    struct jr_flow flow;
    struct jr_flow *next;
    struct jr_walk walk;
    struct jr_catalogue *catalogue;
    const jr_recordings *recordings;
    struct jr_error error;
    uint64_t now;

    jr_slots threads, locks;
    JR_ARRAY(bool) ended;          /* by thread */
    struct jr_map start_questions; /* by the thread to be started */
    struct jr_map early_joiners;   /* by a thread that was joined before it began */
    struct jr_map jvm_spans;       /* those that no thread ends, to their questions */
    struct jr_map object_classes;  /* JVM and object to name, plus one */
    struct jr_mailbox messages;
    uint64_t shares_spent, shares_earned;
    JR_ARRAY(uint64_t) unblamed_changes; /* by JVM */
    JR_ARRAY(struct late_receiver) late_receivers;
    size_t next_late_receiver;
    struct jr_questions questions;
};

/* A zeroed resolver, given its catalogue and recordings, is started for each pass. */
void jr_resolver_start(struct jr_resolver *resolver, struct jr_flow *next);
void jr_resolver_take(struct jr_resolver *resolver, struct jr_slice *raw);
/* Ends the first pass. */
void jr_resolver_conclude(struct jr_resolver *resolver);
void jr_resolver_free(struct jr_resolver *resolver);

static inline bool is_first_pass(const struct jr_resolver *resolver)
{
    return !resolver->questions.are_final;
}

/* Only the first pass counts into the catalogue. */
static inline void tally(const struct jr_resolver *resolver, uint64_t *counter, uint64_t amount)
{
    if (is_first_pass(resolver))
        *counter += amount;
}

static inline struct jr_jvm *jvm_of(const struct jr_resolver *resolver, uint32_t thread)
{
    return &resolver->catalogue->jvms.items[resolver->catalogue->threads.items[thread].jvm];
}

static inline const struct jr_recording *recording_of(const struct jr_resolver *resolver,
                                                      uint32_t thread)
{
    return &resolver->recordings->items[resolver->catalogue->threads.items[thread].jvm - 1];
}

static inline struct resolver_thread *live_thread(const struct jr_resolver *resolver, uint64_t id)
{
    return jr_slot_find(&resolver->threads, id);
}

static inline bool has_ended(const struct jr_resolver *resolver, uint32_t id)
{
    return id < resolver->ended.count && resolver->ended.items[id];
}

static inline void check_memory(struct jr_resolver *resolver, bool enough)
{
    if (!enough)
        jr_fail_memory(&resolver->error);
}

/* resolver.c: a derived event, now. */
void jr_resolve_emit(struct jr_resolver *resolver, uint32_t thread, struct jr_event event);

/* threads.c: lives and stacks. */
void jr_resolve_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count);
void jr_resolve_switch(struct jr_resolver *resolver, const struct jr_event *event);
void jr_resolve_stack(struct jr_resolver *resolver, struct resolver_thread *thread,
                      const struct jr_event *event);
void jr_resolve_end(struct jr_resolver *resolver, struct resolver_thread *thread, bool open);
void jr_resolve_release_thread(void *slot);

/* resolved.c: any event of a recording that was resolved before. */
void jr_resolve_again(struct jr_resolver *resolver, const struct jr_event *event);

/* receivers.c */
void jr_resolve_place_receivers(struct jr_resolver *resolver, struct jr_slice *raw);
void jr_resolve_constructed(struct jr_resolver *resolver, const struct resolver_thread *thread,
                            const struct jr_event *event);
void jr_resolve_sort_receivers(struct jr_resolver *resolver);

/* blame.c: states, and who holds each lock. */
void jr_resolve_state(struct jr_resolver *resolver, struct resolver_thread *thread,
                      enum jr_thread_state state, uint32_t lock, uint32_t holder);
void jr_resolve_leave_queue(struct jr_resolver *resolver, struct resolver_thread *thread);
void jr_resolve_holder(struct jr_resolver *resolver, uint32_t lock, uint32_t holder);
void jr_resolve_remark_on_unblamed(struct jr_resolver *resolver);

/* waits.c: what each wait and wake-up means. */
void jr_resolve_wait_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                           const struct jr_event *event);

/* arrows.c */
void jr_resolve_arrow(struct jr_resolver *resolver, enum jr_arrow_kind kind, uint32_t from,
                      uint32_t to, uint64_t end);
/* Asks a question, and draws the arrow if that is answered. */
uint64_t jr_resolve_ask_arrow(struct jr_resolver *resolver, enum jr_arrow_kind kind, uint32_t from,
                              uint32_t to);
void jr_resolve_spawn(struct jr_resolver *resolver, const struct jr_event *event);
void jr_resolve_await(struct jr_resolver *resolver, struct resolver_thread *thread,
                      uint32_t joined);
void jr_resolve_release_joiners(struct jr_resolver *resolver, const struct resolver_thread *ended);

/* messages.c */
void jr_resolve_message(struct jr_resolver *resolver, const struct jr_event *event);
/* Counts the halves that are left, and forgets them. */
void jr_resolve_drop_messages(struct jr_resolver *resolver);

/* spans.c: spans and objects. */
void jr_resolve_span(struct jr_resolver *resolver, struct jr_event event);
void jr_resolve_span_end(struct jr_resolver *resolver, const struct jr_event *event);
void jr_resolve_object(struct jr_resolver *resolver, struct jr_event event);

/* deadlocks.c: at the end of a JVM whose threads are `ids`. */
void jr_resolve_deadlocks(struct jr_resolver *resolver, const jr_id_table *ids);

#endif
