/*
 * The resolver is a list of stages. Each has rules for some kinds of raw event, and state that
 * only its own files can see. A stage may call the headers of those before it.
 *
 * A rule passes on what it derives with emit(), and uses ask() for what only later events can
 * tell. Whether it asks must not depend on any answer: see stages/questions.h.
 */
#ifndef JR_TRACE_RESOLVE_STAGE_H
#define JR_TRACE_RESOLVE_STAGE_H

#include "base/slots.h"
#include "model/catalogue.h"
#include "model/raw_slices.h"
#include "stages/questions.h"
#include "stages/walk.h"

/* clang-format off */
#define JR_STAGES(S) \
    S(threads) S(coverage) S(receivers) S(spans) S(stacks) S(states) S(io) S(tasks) S(waits) \
    S(scheduling) S(pauses) S(requests) S(work) S(queries)
/* clang-format on */

#define JR_STAGE_NUMBER(name) JR_STAGE_##name,
enum jr_stage_number {
    JR_STAGES(JR_STAGE_NUMBER) JR_STAGE_COUNT
};

/* Stage NAME may define struct resolver_NAME, jvm_NAME and thread_NAME. They start as zeros. */
#define JR_RESOLVER_PART(name) struct resolver_##name *name; /* NOLINT(bugprone-macro-*) */
#define JR_JVM_PART(name) struct jvm_##name *name;           /* NOLINT(bugprone-macro-*) */
#define JR_THREAD_PART(name) struct thread_##name *name;     /* NOLINT(bugprone-macro-*) */
#define JR_PARTS(PART)               \
    union {                          \
        void *parts[JR_STAGE_COUNT]; \
        struct {                     \
            JR_STAGES(PART)          \
        };                           \
    }

/* A JVM's parts last for one pass. */
struct resolved_jvm {
    JR_PARTS(JR_JVM_PART);
    uint32_t id;
    struct jr_jvm *entry;
};

/* A thread whose records have a gap ends there, and begins again with new parts. */
struct resolved_thread {
    JR_PARTS(JR_THREAD_PART);
    uint32_t id;
    bool is_virtual;
    /* Its records stopped at `end`. Outputs have seen it end, but the stages have yet to. */
    bool is_hidden;
    struct resolved_jvm *jvm;
    uint64_t start, last_record, end;
    uint64_t request; /* that it works for, or zero; the stage `requests` sets it */
    jr_calls stack;   /* empty while it is not known */
};

enum {
    JR_RULES_A_STAGE = 10,
    JR_RULES_A_KIND = 8,
    /* This stands for every kind in a rule's list. */
    JR_EVERY_KIND = JR_EVENT_KINDS,
};

struct jr_resolver {
    struct jr_flow flow;
    JR_PARTS(JR_RESOLVER_PART);
    struct jr_flow *next;
    struct jr_walk walk;
    struct jr_catalogue *catalogue;
    uint32_t first_jvm, jvm_count;
    jr_slots jvms, live_threads;
    jr_heap timers;
    uint64_t now;
    struct jr_error error;
    struct jr_kind_rules {
        const struct jr_rule *items[JR_RULES_A_KIND + 1]; /* and then NULL */
        uint32_t count;
        bool is_taken;
    } rules[JR_EVENT_KINDS];
    void (*change_state)(struct jr_resolver *resolver, struct resolved_thread *thread);
    struct jr_questions questions;
};

struct jr_rule {
    void (*apply)(struct jr_resolver *resolver, struct resolved_thread *thread,
                  const struct jr_event *event);
    uint16_t kinds[8];
    /* The rule decides what to pass on. Otherwise a kind of the class EVENT goes on before it. */
    bool takes_event;
    /* The rule also applies where the event's thread is not live, and `thread` is then NULL. */
    bool needs_no_thread;
    /* The rule may begin, hide or end the event's thread. */
    bool changes_threads;
};

/* Any member may be zero. */
struct jr_stage {
    size_t size, jvm_size, thread_size;
    struct jr_rule rules[JR_RULES_A_STAGE];

    void (*begin_thread)(struct jr_resolver *resolver, struct resolved_thread *thread);
    /* A STATE has begun a new state. This is called so often that only one stage may have it. */
    void (*change_state)(struct jr_resolver *resolver, struct resolved_thread *thread);
    /* What the thread has open ends at its `end`, which may be before now. */
    void (*end_thread)(struct jr_resolver *resolver, struct resolved_thread *thread);
    /* The JVM's threads are still live here, and know their `end`. */
    void (*end_jvm)(struct jr_resolver *resolver, struct resolved_jvm *jvm);
    /* A time that the stage gave to set_timer() has come, and its events have all been seen. */
    void (*timer)(struct jr_resolver *resolver, uint32_t thread);
    /* The first pass is over, so the stage may add to the catalogue. */
    void (*conclude)(struct jr_resolver *resolver, struct resolved_jvm *jvm);

    void (*free_thread)(struct resolved_thread *thread);
    void (*free_jvm)(struct resolved_jvm *jvm);
    /* Frees what a pass leaves, and if `is_last`, what the first pass learnt for the others. */
    void (*end_pass)(struct jr_resolver *resolver, bool is_last);
};

#define JR_DECLARE_STAGE(name) extern const struct jr_stage jr_##name##_stage;
JR_STAGES(JR_DECLARE_STAGE)
extern const struct jr_stage *const jr_stages[JR_STAGE_COUNT];

#define JR_TELL_STAGES(callback, ...)                       \
    for (size_t stage = 0; stage < JR_STAGE_COUNT; stage++) \
    (jr_stages[stage]->callback != NULL ? jr_stages[stage]->callback(__VA_ARGS__) : (void)0)

/* Makes a struct of `size` bytes that starts with its parts. free() releases all of it. */
void *jr_new_with_parts(struct jr_resolver *resolver, size_t size, bool is_thread);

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

static inline struct resolved_jvm *jvm_of(const struct jr_resolver *resolver, uint32_t thread)
{
    return resolver->jvms.items[resolver->catalogue->threads.items[thread].jvm];
}

static inline struct resolved_thread *live_thread(const struct jr_resolver *resolver, uint64_t id)
{
    return jr_slot_find(&resolver->live_threads, id);
}

static inline bool is_hidden(const struct jr_resolver *resolver, uint64_t id)
{
    return live_thread(resolver, id) != NULL && live_thread(resolver, id)->is_hidden;
}

static inline uint32_t innermost_method(const struct resolved_thread *thread)
{
    const size_t depth = thread->stack.count;
    return depth == 0 ? 0 : thread->stack.items[depth - 1].step - JR_STEP_ENTRY;
}

static inline void check_memory(struct jr_resolver *resolver, bool enough)
{
    if (!enough)
        jr_fail_memory(&resolver->error);
}

static inline void pass_on(struct jr_resolver *resolver, const struct jr_event *event)
{
    resolver->next->event(resolver->next, event);
}

/* Passes on a derived event, at the present time and after the thread's earlier calls. */
static inline void emit(struct jr_resolver *resolver, uint32_t thread, struct jr_event *event)
{
    jr_walk_thread(&resolver->walk, thread, resolver->now);
    event->time = resolver->now;
    event->thread = thread;
    if (!is_hidden(resolver, thread))
        pass_on(resolver, event);
}

/* Returns the question's id. */
static inline uint64_t ask(struct jr_resolver *resolver, enum jr_question_kind kind,
                           uint32_t thread, struct jr_answer *answer)
{
    return jr_question_ask(&resolver->questions, (struct jr_question){kind, resolver->now, thread},
                           answer);
}

static inline void answer_now(struct jr_resolver *resolver, uint64_t question, uint32_t value)
{
    jr_question_answer(&resolver->questions, question, resolver->now, value);
}

static inline void set_timer(struct jr_resolver *resolver, enum jr_stage_number stage,
                             uint64_t time, uint32_t thread)
{
    check_memory(resolver, jr_heap_push(&resolver->timers, time, jr_map_pair(thread, stage)));
}

static inline void add_remark(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                              enum jr_remark_kind kind, uint64_t count)
{
    const struct jr_event remark = {.kind = JR_EVENT_REMARK, .remark = {kind, .count = count}};
    check_memory(resolver, jr_catalogue_add_remark(resolver->catalogue, jvm->id, &remark));
}

#endif
