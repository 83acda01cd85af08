/*
 * Settling turns raw slices into what every later stage can take as given: balanced stacks,
 * thread states with the holder to blame, arrows, and spans that know their duration.
 * Its first pass also completes the catalogue. This header is shared by the files of this folder.
 */
#ifndef JR_TRACE_SETTLE_SETTLER_H
#define JR_TRACE_SETTLE_SETTLER_H

#include "base/slots.h"
#include "model/mailbox.h"
#include "model/walk.h"
#include "trace/raw/recording.h"
#include "trace/settle/notes.h"

struct settled_thread;

struct thread_queue {
    struct settled_thread *first, *last;
    size_t count;
};

struct settled_thread {
    uint32_t id;
    uint32_t jvm;
    jr_calls stack;
    uint64_t next_sequence;
    /* After a hole, until its stack is known again: `lost_depth` is what that will hold. */
    bool is_lost;
    uint64_t lost_depth;
    struct jr_map open_spans; /* kind and key to note */

    enum jr_thread_state state;
    uint64_t since;
    uint32_t lock;
    uint32_t blamed;
    uint32_t joined;
    bool is_timed;
    struct thread_queue *queue;
    struct settled_thread *previous, *next;
    JR_ARRAY(uint32_t) joiners;

    /* Notes that its coming events will answer. */
    uint64_t notify_note, join_note, unpark_note, reentry_note;
    uint32_t notifier;
    bool unpark_came_first;
    uint32_t reentered_lock;
};

/* A lock that some thread is waiting for or on. */
struct settled_lock {
    uint32_t holder;
    uint64_t read_at;
    bool is_blurred;   /* its contenders all blame nobody, since there were too many to tell */
    bool has_unblamed; /* a contender came with no reading */
    struct thread_queue contenders, wait_set;
};

/* A constructor's receiver, learnt in a later slice than its entry. */
struct late_receiver {
    struct jr_call entry;
    uint32_t thread;
};

struct jr_settler {
    struct jr_flow flow;
    struct jr_flow *next;
    struct jr_walk walk;
    struct jr_catalogue *catalogue;
    const jr_recordings *recordings;
    struct jr_error error;
    uint64_t now;

    jr_slots threads, locks;
    JR_ARRAY(bool) ended;         /* by thread */
    struct jr_map start_notes;    /* by the thread to be started */
    struct jr_map early_joiners;  /* by a thread that was joined before it began */
    struct jr_map jvm_spans;      /* those that no thread ends, to their notes */
    struct jr_map object_classes; /* JVM and object to name, plus one */
    struct jr_mailbox messages;
    uint64_t shares_spent, shares_earned;
    JR_ARRAY(uint64_t) blurred_changes; /* by JVM */
    JR_ARRAY(struct late_receiver) late_receivers;
    size_t next_late_receiver;
    struct jr_notes notes;
};

/* A zeroed settler, given its catalogue and recordings, is started for each pass. */
void jr_settler_start(struct jr_settler *settler, struct jr_flow *next);
void jr_settler_take(struct jr_settler *settler, struct jr_slice *raw);
/* Ends the first pass. */
void jr_settler_conclude(struct jr_settler *settler);
void jr_settler_free(struct jr_settler *settler);

static inline bool is_first_pass(const struct jr_settler *settler)
{
    return !settler->notes.are_final;
}

/* Only the first pass counts into the catalogue. */
static inline void tally(const struct jr_settler *settler, uint64_t *counter, uint64_t amount)
{
    if (is_first_pass(settler))
        *counter += amount;
}

static inline struct jr_jvm *jvm_of(const struct jr_settler *settler, uint32_t thread)
{
    return &settler->catalogue->jvms.items[settler->catalogue->threads.items[thread].jvm];
}

static inline const struct jr_recording *recording_of(const struct jr_settler *settler,
                                                      uint32_t thread)
{
    return &settler->recordings->items[settler->catalogue->threads.items[thread].jvm - 1];
}

static inline struct settled_thread *live_thread(const struct jr_settler *settler, uint64_t id)
{
    return jr_slot_find(&settler->threads, id);
}

static inline bool has_ended(const struct jr_settler *settler, uint32_t id)
{
    return id < settler->ended.count && settler->ended.items[id];
}

static inline void check_memory(struct jr_settler *settler, bool enough)
{
    if (!enough)
        jr_fail_memory(&settler->error);
}

/* settler.c: a derived event, now. */
void jr_settle_emit(struct jr_settler *settler, uint32_t thread, struct jr_event event);

/* threads.c: lives and stacks. */
void jr_settle_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count);
void jr_settle_switch(struct jr_settler *settler, const struct jr_event *event);
void jr_settle_stack(struct jr_settler *settler, struct settled_thread *thread,
                     const struct jr_event *event);
void jr_settle_end(struct jr_settler *settler, struct settled_thread *thread, bool open);
void jr_settle_release_thread(void *slot);

/* settled.c: any event of a recording that was settled before. */
void jr_settle_again(struct jr_settler *settler, const struct jr_event *event);

/* receivers.c */
void jr_settle_place_receivers(struct jr_settler *settler, struct jr_slice *raw);
void jr_settle_constructed(struct jr_settler *settler, const struct settled_thread *thread,
                           const struct jr_event *event);
void jr_settle_sort_receivers(struct jr_settler *settler);

/* blame.c: states, and who holds each lock. */
void jr_settle_state(struct jr_settler *settler, struct settled_thread *thread,
                     enum jr_thread_state state, uint32_t lock, uint32_t holder);
void jr_settle_leave_queue(struct jr_settler *settler, struct settled_thread *thread);
void jr_settle_holder(struct jr_settler *settler, uint32_t lock, uint32_t holder);
void jr_settle_remark_on_blur(struct jr_settler *settler);

/* waits.c: what each wait and wake-up means. */
void jr_settle_wait_event(struct jr_settler *settler, struct settled_thread *thread,
                          const struct jr_event *event);

/* arrows.c */
void jr_settle_arrow(struct jr_settler *settler, enum jr_arrow_kind kind, uint32_t from,
                     uint32_t to, uint64_t end);
/* Opens a note, and draws the arrow if that is answered. */
uint64_t jr_settle_hope(struct jr_settler *settler, enum jr_arrow_kind kind, uint32_t from,
                        uint32_t to);
void jr_settle_spawn(struct jr_settler *settler, const struct jr_event *event);
void jr_settle_await(struct jr_settler *settler, struct settled_thread *thread, uint32_t joined);
void jr_settle_release_joiners(struct jr_settler *settler, const struct settled_thread *ended);

/* messages.c */
void jr_settle_message(struct jr_settler *settler, const struct jr_event *event);
/* Counts the halves that are left, and forgets them. */
void jr_settle_drop_messages(struct jr_settler *settler);

/* spans.c: spans and objects. */
void jr_settle_span(struct jr_settler *settler, struct jr_event event);
void jr_settle_span_end(struct jr_settler *settler, const struct jr_event *event);
void jr_settle_object(struct jr_settler *settler, struct jr_event event);

/* deadlocks.c: at the end of a JVM whose threads are `ids`. */
void jr_settle_deadlocks(struct jr_settler *settler, const jr_id_table *ids);

#endif
