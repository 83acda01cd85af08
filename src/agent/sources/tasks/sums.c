#include "agent/sources/tasks/sums.h"

#include "agent/hotspot/structs.h"
#include "agent/probes/probe.h"
#include "agent/writer/clock.h"
#include "base/units.h"

enum {
    /* Summing starts when a thread runs so many tasks in so short a time: 20 us for each. */
    RUNS_A_WINDOW = 256,
    WINDOW_NS = 5 * JR_MILLISECOND,
    /* It stops after a tick with fewer forks than this. */
    LEAST_FORKS_A_TICK = 200,
    /* Thieves take the oldest forks, so the first of a stolen task stay listed. */
    LISTED_FORKS = 4,
    MOST_SUMS = 32,
    /* JRastroProbe has this too. */
    SLOTS = 1024,
};

struct sum {
    /* Zero while the row is free. */
    _Atomic uint64_t class_id;
    uint64_t pool;
    uint32_t name, pool_name;
    /* Since the last tick. */
    _Atomic uint64_t forks;
    bool is_new;
};

/* Lets a worker count the forks of one class, and pass over their runs, with no call to C. */
struct slot {
    _Alignas(64) _Atomic uint64_t owner; /* the complement of its Java id; zero if free */
    _Atomic uint64_t class_word;         /* zero if it has no class */
    uint64_t forks;                      /* only the owner writes it */
    struct jr_run_levels levels;
    /* The mutex guards these. */
    uint64_t forks_added;
    struct sum *sum;
};

_Static_assert(sizeof(struct slot) == 64 && offsetof(struct slot, levels) == 24,
               "JRastroProbe knows the layout");

/* Compiled code holds this address for as long as the JVM lives. */
static struct slot slots[SLOTS];

struct sums {
    pthread_mutex_t mutex;
    struct sum rows[MOST_SUMS];
    bool is_used;
};

struct thread_sums {
    uint32_t runs, forks_to_list;
    uint64_t window_start;
};

JR_PROBE(jlong, forkSlots)
{
    (void)jni;
    return (jlong)slots;
}

/* A compact header has the class in the top 22 bits of its one word. */
JR_PROBE(jboolean, hasCompactHeaders)
{
    (void)jni;
    return jr_hotspot_flag_is_set("UseCompactObjectHeaders");
}

static struct sum *sum_of(struct sums *sums, const struct jr_task_class *class, uint64_t pool)
{
    for (size_t i = 0; class->was_summed && i < MOST_SUMS; i++)
        if (sums->rows[i].class_id == class->self.id && sums->rows[i].pool == pool)
            return &sums->rows[i];
    return NULL;
}

static void start_summing(const struct jr_task_context *context, struct sums *sums,
                          struct jr_task_class *class, uint64_t pool)
{
    struct jr_names *names = &context->recording->names;
    pthread_mutex_lock(&sums->mutex);
    sums->is_used = true;
    if (!class->was_summed) {
        class->summed_pool_name = context->own->worker_name;
        jr_names_hold(names, JR_TABLE_NAME, class->summed_pool_name);
    } else if (class->summed_pool_name != context->own->worker_name) {
        class->summed_pool_name = 0;
    }
    class->was_summed = true;
    struct sum *sum = sum_of(sums, class, pool) == NULL ? sums->rows : sums->rows + MOST_SUMS;
    while (sum < sums->rows + MOST_SUMS && (sum->class_id != 0 || sum->name != 0))
        sum++;
    if (sum < sums->rows + MOST_SUMS) {
        sum->pool = pool;
        sum->name = class->self.name;
        sum->pool_name = context->own->worker_name;
        sum->is_new = true;
        jr_names_hold(names, JR_TABLE_NAME, sum->name);
        jr_names_hold(names, JR_TABLE_NAME, sum->pool_name);
        sum->class_id = class->self.id;
    }
    pthread_mutex_unlock(&sums->mutex);
}

void jr_sums_note_run(const struct jr_task_context *context, struct jr_task_class *class,
                      uint64_t pool, bool is_stolen)
{
    struct sums *sums = jr_source_state(context->recording, JR_SOURCE_task_sums);
    struct thread_sums *own = jr_source_thread_state(context->thread, JR_SOURCE_task_sums);
    /* The tasks in a wrapper's class have many names. */
    if (sums == NULL || !context->recording->options.light || class->inner[0] != NULL)
        return;
    struct slot *slot = &slots[context->thread->java_id % SLOTS];
    if (is_stolen) {
        own->forks_to_list = LISTED_FORKS;
        if (context->own->levels == &slot->levels)
            slot->class_word = 0;
    }
    if (++own->runs < RUNS_A_WINDOW)
        return;
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    if (now - own->window_start < WINDOW_NS)
        start_summing(context, sums, class, pool);
    own->runs = 0;
    own->window_start = now;
}

/* Under the mutex. The owner may count one more just after it has lost its class. */
static void collect(struct slot *slot)
{
    const uint64_t forks = __atomic_load_n(&slot->forks, __ATOMIC_RELAXED);
    if (slot->sum != NULL)
        slot->sum->forks += forks - slot->forks_added;
    slot->forks_added = forks;
}

static void bind_slot(const struct jr_task_context *context, struct sums *sums, struct sum *sum,
                      uint32_t class_word)
{
    struct slot *slot = &slots[context->thread->java_id % SLOTS];
    const bool is_owner = context->own->levels == &slot->levels;
    if (is_owner ? slot->class_word != 0 : slot->owner != 0)
        return;
    pthread_mutex_lock(&sums->mutex);
    uint64_t nobody = 0;
    if (sums->is_used && sum->class_id != 0 &&
        (is_owner ||
         atomic_compare_exchange_strong(&slot->owner, &nobody, ~context->thread->java_id))) {
        collect(slot);
        slot->levels = *context->own->levels;
        context->own->levels = &slot->levels;
        slot->sum = sum;
        slot->class_word = class_word;
    }
    pthread_mutex_unlock(&sums->mutex);
}

bool jr_sums_add_fork(const struct jr_task_context *context, const struct jr_task_class *class,
                      uint64_t pool, uint32_t class_word)
{
    struct sums *sums = jr_source_state(context->recording, JR_SOURCE_task_sums);
    struct thread_sums *own = jr_source_thread_state(context->thread, JR_SOURCE_task_sums);
    struct sum *sum = sums != NULL ? sum_of(sums, class, pool) : NULL;
    if (sum == NULL)
        return false;
    if (own->forks_to_list > 0) {
        own->forks_to_list--;
        return false;
    }
    sum->forks++;
    bind_slot(context, sums, sum, class_word);
    return true;
}

/* A row that has stopped keeps its names until a tick passes with no late count. */
static void write_sum(struct jr_recording *recording, struct sum *sum)
{
    const uint64_t forks = atomic_exchange(&sum->forks, 0);
    if (forks > 0)
        jr_emit_system(recording,
                       &(struct jr_event){.kind = JR_EVENT_TASK_SUM,
                                          .task_sum = {sum->pool_name, sum->name, forks}});
    if (sum->class_id == 0 && sum->name != 0 && forks == 0) {
        jr_names_release(&recording->names, JR_TABLE_NAME, sum->name);
        jr_names_release(&recording->names, JR_TABLE_NAME, sum->pool_name);
        sum->name = 0;
    }
    if (forks < LEAST_FORKS_A_TICK && !sum->is_new)
        sum->class_id = 0;
    sum->is_new = false;
}

/* Each slot loses its class, so that a worker looks again whether that is still summed. */
static void write_sums(struct jr_recording *recording)
{
    struct sums *sums = jr_source_state(recording, JR_SOURCE_task_sums);
    pthread_mutex_lock(&sums->mutex);
    for (size_t i = 0; sums->is_used && i < SLOTS; i++) {
        if (slots[i].sum != NULL) {
            slots[i].class_word = 0;
            collect(&slots[i]);
        }
    }
    for (size_t i = 0; sums->is_used && i < MOST_SUMS; i++)
        write_sum(recording, &sums->rows[i]);
    pthread_mutex_unlock(&sums->mutex);
}

static void free_slot(struct slot *slot)
{
    slot->class_word = 0;
    collect(slot);
    slot->sum = NULL;
    slot->owner = 0;
}

static void release_slot(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    struct sums *sums = jr_source_state(thread->recording, JR_SOURCE_task_sums);
    struct slot *slot = &slots[thread->java_id % SLOTS];
    if (slot->owner != ~thread->java_id)
        return;
    pthread_mutex_lock(&sums->mutex);
    if (sums->is_used)
        free_slot(slot);
    pthread_mutex_unlock(&sums->mutex);
}

static void release_slots(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    struct sums *sums = jr_source_state(recording, JR_SOURCE_task_sums);
    pthread_mutex_lock(&sums->mutex);
    for (size_t i = 0; sums->is_used && i < SLOTS; i++)
        free_slot(&slots[i]);
    /* With every row taken, no thread that is still in a hook can start again. */
    for (size_t i = 0; i < MOST_SUMS; i++) {
        sums->rows[i].class_id = 0;
        sums->rows[i].name = UINT32_MAX;
    }
    pthread_mutex_unlock(&sums->mutex);
}

const struct jr_source jr_source_task_sums = {
    .name = "sums of small tasks",
    .group = JR_GROUP_TASKS,
    .follows = JR_SOURCE_SET(tasks),
    .state_size = sizeof(struct sums),
    .thread_state_size = sizeof(struct thread_sums),
    .thread_end = release_slot,
    .tick = write_sums,
    .stop = write_sums,
    .finish = release_slots,
};
