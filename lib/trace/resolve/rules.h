/*
 * The resolver's rules, a file for each subject. Each file calls only those listed before it.
 *
 * To resolve a new kind of event, give it a case in dispatch.c and a rule here. The rule keeps what
 * it must remember in state.h, passes on what it derives with emit(), and uses ask() for what only
 * later events can tell.
 */
#ifndef JR_TRACE_RESOLVE_RULES_H
#define JR_TRACE_RESOLVE_RULES_H

#include "trace/resolve/state.h"

/* stacks.c: the stack of each wait, and of its holder or waker. */
/* Asks for the stack of a wait that begins now, which a later WAIT_STACK gives; zero if none does.
 */
uint32_t jr_resolve_ask_stack(struct jr_resolver *resolver, struct resolver_thread *thread);
/* `contended` is the lock that the thread is trying to get, or zero. */
void jr_resolve_stacks_begin(struct jr_resolver *resolver, struct resolver_thread *thread,
                             uint32_t contended);
void jr_resolve_stacks_end(struct jr_resolver *resolver, struct resolver_thread *thread,
                           bool was_woken);
void jr_resolve_waker_stack(struct jr_resolver *resolver, const struct resolver_thread *waker,
                            struct resolver_thread *waiter, uint32_t frame);
/* The stack of the holder that a waiting thread now blames, or else of its waker. */
uint32_t jr_resolve_waker_frame(const struct jr_resolver *resolver,
                                const struct resolver_thread *thread);
/* A SAMPLE, WAIT_STACK or HOLDER_STACK. */
void jr_resolve_stack_event(struct jr_resolver *resolver, const struct jr_event *event);

/* cpu_clock.c: infers when a thread that has no context switches was on its CPU. */
void jr_resolve_clock_start(struct jr_resolver *resolver, struct os_thread *os_thread,
                            const struct jr_event *reading);
/* Both take a CPU_TIME, or NULL if the interval has no reading at that end. */
void jr_resolve_clock_end(struct jr_resolver *resolver, struct os_thread *os_thread,
                          const struct jr_event *reading);
void jr_resolve_clock_calls(struct os_thread *os_thread, const struct jr_call *calls, size_t count);
/* The first wait for a CPU that ends after a reading may have begun before it. */
void jr_resolve_clock_ready(struct jr_resolver *resolver, struct os_thread *os_thread,
                            uint64_t ready_ns);
/* Sets its `how`, and returns when that may next change by itself. */
uint64_t jr_resolve_clock(struct jr_resolver *resolver, struct os_thread *os_thread);

/* activities.c: call this whenever something may have changed the thread's activity. */
void jr_resolve_activity(struct jr_resolver *resolver, struct resolver_thread *thread);
/* The same after a STATE that is no continuation. */
void jr_resolve_activity_of_state(struct jr_resolver *resolver, struct resolver_thread *thread,
                                  enum jr_thread_state state);
void jr_resolve_activity_of_io(struct resolver_thread *thread, const struct jr_event *io);

/* blame.c: each thread's state, and who holds each lock. */
void jr_resolve_state(struct jr_resolver *resolver, struct resolver_thread *thread,
                      enum jr_thread_state state, uint32_t lock, uint32_t holder);
void jr_resolve_leave_queue(struct jr_resolver *resolver, struct resolver_thread *thread);
void jr_resolve_holder(struct jr_resolver *resolver, uint32_t lock, uint32_t holder);
/* Says that a waiter has been woken and has yet to run, or that this is no longer so. */
void jr_resolve_show_wake(struct jr_resolver *resolver, struct resolver_thread *thread, bool woken);
void jr_resolve_remark_on_unblamed(struct jr_resolver *resolver);

/* scheduling.c: which thread is on a CPU or a carrier, or waits for one. */
void jr_resolve_scheduling_begin(struct jr_resolver *resolver, struct resolver_thread *thread);
void jr_resolve_scheduling_end(struct jr_resolver *resolver, struct resolver_thread *thread);
/* Sees each raw event after its own rule has. */
void jr_resolve_scheduling(struct jr_resolver *resolver, const struct jr_event *event);
/* Changes the activities that are due to change before `time`. */
void jr_resolve_timers(struct jr_resolver *resolver, uint64_t time);
void jr_resolve_remark_on_cpu(struct jr_resolver *resolver);

/* arrows.c: arrows that begin now. */
void jr_resolve_arrow(struct jr_resolver *resolver, enum jr_arrow_kind kind, uint32_t from,
                      uint32_t to, uint64_t end);
/* Asks when the arrow ends, and draws it if it ever does. Returns the question's id. */
uint64_t jr_resolve_ask_arrow(struct jr_resolver *resolver, enum jr_question_kind question,
                              enum jr_arrow_kind kind, uint32_t from, uint32_t to);
void jr_resolve_spawn(struct jr_resolver *resolver, const struct jr_event *event);
/* The thread has begun a wait, which is in Thread.join unless `joined` is zero. */
void jr_resolve_await(struct jr_resolver *resolver, struct resolver_thread *thread,
                      uint32_t joined);
void jr_resolve_release_joiners(struct jr_resolver *resolver, const struct resolver_thread *ended);

/* waits.c: what each wait and wake-up means. */
void jr_resolve_wait_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                           const struct jr_event *event);

/* tasks.c: hand-overs to executors, and the runs of their tasks. */
void jr_resolve_task_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                           const struct jr_event *event);
/* Starts the task that a new thread was made for, if there is one. */
void jr_resolve_task_of_thread(struct jr_resolver *resolver, struct resolver_thread *thread);
void jr_resolve_end_tasks(struct jr_resolver *resolver, struct resolver_thread *thread,
                          uint64_t depth);
/* Comes before a wait is resolved, which may be one for work that is older than the recording. */
void jr_resolve_wait_for_work(const struct jr_resolver *resolver, struct resolver_thread *thread);
void jr_resolve_remark_on_tasks(struct jr_resolver *resolver);
void jr_resolve_forget_hand_overs(struct jr_resolver *resolver);
void jr_resolve_free_tasks(struct jr_resolver *resolver);

/* threads.c: when threads begin and end, and the repair of their stacks. */
void jr_resolve_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count);
void jr_resolve_switch(struct jr_resolver *resolver, const struct jr_event *event);
/* A virtual thread waits for its first carrier from its SPAWN on. */
void jr_resolve_spawned(struct jr_resolver *resolver, uint32_t child);
void jr_resolve_stack(struct jr_resolver *resolver, struct resolver_thread *thread,
                      const struct jr_event *event);
/* `open`: the thread outlives the trace. */
void jr_resolve_end(struct jr_resolver *resolver, struct resolver_thread *thread, bool open);
void jr_resolve_release_thread(void *slot);

/* receivers.c: the object that each constructor call made. */
void jr_resolve_place_receivers(struct jr_resolver *resolver, struct jr_slice *raw);
void jr_resolve_constructed(struct jr_resolver *resolver, const struct resolver_thread *thread,
                            const struct jr_event *event);
void jr_resolve_sort_receivers(struct jr_resolver *resolver);

/* spans.c: each span's duration, and each object's class. */
void jr_resolve_span(struct jr_resolver *resolver, struct jr_event event);
void jr_resolve_span_end(struct jr_resolver *resolver, const struct jr_event *event);
void jr_resolve_object(struct jr_resolver *resolver, struct jr_event event);

/* io.c: an IO or IO_END, and a WAIT_STACK that may belong to one. */
void jr_resolve_io(struct jr_resolver *resolver, struct resolver_thread *thread,
                   const struct jr_event *event);
void jr_resolve_io_stack(struct jr_resolver *resolver, const struct jr_event *event);

/* deadlocks.c: at the end of a JVM whose threads are `first` to `end - 1`. */
void jr_resolve_deadlocks(struct jr_resolver *resolver, uint32_t first, uint32_t end);

/* dispatch.c: hands each event to its rule. Initialise a zeroed resolver, and set its `next`. */
void jr_resolve_init(struct jr_resolver *resolver, struct jr_catalogue *catalogue,
                     const struct jr_raw_directory *directories);
/* Starts the resolver's walk over a raw slice. The caller then drives that walk. */
void jr_resolve_slice(struct jr_resolver *resolver, struct jr_slice *raw);
/* Ends the first pass. */
void jr_resolve_conclude(struct jr_resolver *resolver);
/* Starts another pass. */
void jr_resolve_rewind(struct jr_resolver *resolver);
void jr_resolve_free(struct jr_resolver *resolver);

#endif
