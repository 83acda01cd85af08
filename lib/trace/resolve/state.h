/* What the resolver knows at the time that it has reached. For the files of this folder only. */
#ifndef JR_TRACE_RESOLVE_STATE_H
#define JR_TRACE_RESOLVE_STATE_H

#include "base/slots.h"
#include "stages/questions.h"
#include "stages/walk.h"
#include "trace/raw/directory.h"

struct resolver_thread;

struct thread_queue {
    struct resolver_thread *first, *last;
    size_t count;
};

/* Of a thread's latest wait. See stacks.c. */
struct wait_stacks {
    uint64_t own_question, waker_question; /* zero once it has ended */
    uint32_t contended;                    /* the lock that it is for */
    uint32_t first_waker_frame;
    /* The answers. */
    uint32_t frame, waker_frame;
    uint64_t end;
};

/* A thread's latest I/O operation. */
struct resolver_io {
    uint64_t operation, target;
    uint64_t end_question, details_question;
    uint64_t ended_at;
    uint32_t bytes, frame;
    bool is_unfinished, has_waited;
};

/* Where a task came from. `from` is zero if its hand-over is not in the trace. */
struct task_origin {
    uint32_t from, frame, method;
    uint32_t executor, task; /* names */
};

struct running_task {
    uint64_t question, depth;
    struct task_origin origin;
};

struct resolver_tasks {
    struct jr_map lines; /* the hand-overs that wait, by task and executor */
    /* The rest is learnt in the first pass. */
    struct jr_map executor_names;
    struct jr_map idle_since;         /* by a worker that an attach found waiting */
    struct jr_map frames;             /* by task and traced method */
    JR_ARRAY(uint64_t) without_stack; /* hand-overs, by JVM */
};

enum {
    LONGEST_GAPS = 3
};

struct time_range {
    uint64_t start, length;
};

/*
 * The time from one reading of a thread's CPU clock to the next. The thread is "busy" while no
 * event explains why it should be off its CPU. See cpu_clock.c.
 */
struct clock_interval {
    uint64_t start, cpu_ns, ready_ns; /* the reading */
    uint64_t first_question, earlier_question;
    uint64_t counted_until;
    bool has_reading, is_busy;
    bool ran_before; /* for most of the last interval's busy time */
    /* The first pass finds the longest gaps between its calls and events. Later ones trim them. */
    struct time_range gaps[LONGEST_GAPS];
    uint64_t busy_ns, waits;
    /* In later passes: the CPU time still to be shown, and the part that busy time cannot take. */
    int64_t cpu_left, surplus, ready_left;
    uint64_t wait_has_cpu_until;
    bool is_known, runs_out;
    enum jr_cpu_switch when_off;
};

/* What the kernel schedules: a platform thread, and any virtual thread that it carries. */
struct os_thread {
    struct resolver_thread *owner, *mounted;
    struct os_thread *prev, *next;
    bool has_switches;
    enum jr_cpu_switch how;
    uint64_t since;
    /* While it is blocked: when the kernel woke it, or zero; and the end of its part in a pause. */
    uint64_t ready_question, woken_at, paused_until;
    uint32_t wake_delay;
    struct clock_interval clock;
};

/* Of a JVM that has the group `cpu`. */
struct resolver_jvm {
    struct os_thread *os_threads;
    bool is_paused, has_switches;
    uint64_t last_pause_end;
    uint64_t switched_ns, clocked_ns, overflows;
    uint64_t poll_question, last_poll;
    /* The trace was cut short, and the switches from here on had yet to be written. */
    bool lacks_switches;
};

/* See activities.c. */
struct thread_activity {
    struct resolver_jvm *jvm; /* NULL without the group `cpu` */
    /* Its own or its carrier; NULL for a virtual thread that has none, or none that is known. */
    struct os_thread *os_thread;
    bool owns_os_thread;
    /* A carrier is a service thread too, though its name does not tell the replay so. */
    bool has_service_name, is_service, is_unmounted;
    bool is_given; /* by the raw trace, as no agent's does */
    /* Both passes know whether it is in I/O, but only later ones which, and until when. */
    bool is_in_io;
    enum jr_activity io;
    uint32_t io_target, io_frame;
    uint64_t io_end;
    /* When an unpark or a deadline ended its wait, or zero; and how long it then took to go on. */
    uint64_t wake_question, woken_at;
    uint32_t wake_delay;
    bool state_shows_wake;
    uint64_t timer;
    /* As the replay has it. */
    bool has_own;
    enum jr_activity shown, shown_wait;
    uint32_t shown_target, shown_frame;
};

struct resolver_thread {
    uint32_t id;
    uint32_t jvm;
    jr_calls stack;
    uint64_t next_sequence; /* of its next SWITCH; any other number means that records were lost */
    /* Records were lost, and its stack, of `lost_depth` calls, is not yet known again. */
    bool is_lost;
    uint64_t lost_depth;
    struct jr_map open_spans;            /* kind and key to question */
    JR_ARRAY(struct running_task) tasks; /* outermost first */
    bool is_worker;
    bool is_idle; /* a worker with no task */
    struct resolver_io io;

    enum jr_thread_state state;
    uint64_t since;
    uint32_t lock;
    uint32_t blamed; /* the holder of `lock`, or zero if unknown */
    uint32_t joined; /* the thread that it awaits in Thread.join */
    bool is_timed;
    struct thread_queue *queue;
    struct resolver_thread *previous, *next;
    JR_ARRAY(uint32_t) joiners;

    /* Questions that its coming events will answer. */
    uint64_t notify_question, join_question, unpark_question, reentry_question;
    uint32_t notifier;
    bool unpark_came_first;
    uint32_t reentered_lock;
    struct wait_stacks stacks;
    struct thread_activity activity;
};

/* A lock that some thread is waiting for or on. */
struct resolver_lock {
    uint32_t holder;
    uint64_t read_at;   /* when the holder was last seen */
    bool blames_nobody; /* it has too many contenders to tell each of every change of holder */
    bool has_unblamed;  /* a contender came without knowing the holder */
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
    const struct jr_raw_directory *directories; /* as in jr_resolver_input */
    struct jr_error error;
    uint64_t now;

    jr_slots threads, locks, lock_stacks;
    jr_slots jvms;
    jr_heap timers;       /* the times at which threads' activities may change with no event */
    JR_ARRAY(bool) ended; /* by thread */
    struct jr_map start_questions; /* by the thread to be started */
    struct jr_map early_joiners;   /* by a thread that was joined before it began */
    struct jr_map jvm_spans;       /* those that no thread ends, to their questions */
    struct jr_map object_classes;  /* JVM and object to name, plus one */
    /* The budget for shares of lock waits; see blame.c. */
    uint64_t shares_spent, shares_earned;
    JR_ARRAY(uint64_t) unblamed_changes; /* by JVM */
    JR_ARRAY(struct late_receiver) late_receivers;
    size_t next_late_receiver;
    struct resolver_tasks tasks;
    struct jr_questions questions;
};

static inline bool is_first_pass(const struct jr_resolver *resolver)
{
    return resolver->questions.is_first_pass;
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

static inline struct resolver_thread *live_thread(const struct jr_resolver *resolver, uint64_t id)
{
    return jr_slot_find(&resolver->threads, id);
}

static inline struct resolver_thread *running_on(const struct os_thread *os_thread)
{
    return os_thread->mounted != NULL ? os_thread->mounted : os_thread->owner;
}

static inline bool is_in_lock_wait(const struct resolver_thread *thread)
{
    return thread->lock != 0 && (thread->state == JR_BLOCKED || thread->state == JR_PARKED);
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

/* Passes on a derived event, at the present time and after the thread's earlier calls. */
static inline void emit(struct jr_resolver *resolver, uint32_t thread, struct jr_event event)
{
    jr_walk_thread(&resolver->walk, thread, resolver->now);
    event.time = resolver->now;
    event.thread = thread;
    resolver->next->event(resolver->next, &event);
}

/* Returns the question's id. See stages/questions.h. */
static inline uint64_t ask(struct jr_resolver *resolver, enum jr_question_kind kind,
                           uint32_t thread, struct jr_answer *answer)
{
    return jr_question_ask(&resolver->questions, (struct jr_question){kind, resolver->now, thread},
                           answer);
}

#endif
