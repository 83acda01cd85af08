#include "agent/sources/waits/owner.h"

#include "agent/hotspot/structs.h"

enum {
    /* The monitor was inflated by a waiter, and only its holder's lock stack tells who that is. */
    ANONYMOUS_OWNER = 1,
    /* Lower values are marks, not threads. */
    FIRST_OWNER = 3,
    LOCK_STACK_CAPACITY = 8,
    SLOT_SIZE = sizeof(uint64_t),
    Z_COLOUR_BITS = 16,
    Z_REMAPPED_MASK = 0xf000,
};

/* Offsets; -1 for what this JDK lacks. */
static struct {
    ptrdiff_t pending_monitor;
    ptrdiff_t waiting_monitor;
    ptrdiff_t stack_base;
    ptrdiff_t stack_size;
    /* From JDK 24 on, an owner is a Java thread id; before, an address. */
    ptrdiff_t owner_id;
    ptrdiff_t lock_stack;
    ptrdiff_t lock_stack_top;
    ptrdiff_t lock_stack_base;
    ptrdiff_t owner;
    ptrdiff_t object;
} at;

static bool find_offsets(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)recording;
    (void)jvmti;
    at.pending_monitor = jr_hotspot_thread_offset("_current_pending_monitor");
    at.waiting_monitor = jr_hotspot_thread_offset("_current_waiting_monitor");
    at.stack_base = jr_hotspot_thread_offset("_stack_base");
    at.stack_size = jr_hotspot_thread_offset("_stack_size");
    at.owner_id = jr_hotspot_thread_offset("_monitor_owner_id");
    at.lock_stack = jr_hotspot_thread_offset("_lock_stack");
    at.lock_stack_top = jr_hotspot_offset("LockStack", "_top");
    at.lock_stack_base = jr_hotspot_offset("LockStack", "_base[0]");
    at.owner = jr_hotspot_offset("ObjectMonitor", "_owner");
    at.object = jr_hotspot_offset("ObjectMonitor", "_object");
    return at.pending_monitor >= 0 && at.stack_base >= 0 && at.stack_size >= 0 && at.owner >= 0;
}

/* The owner is the thread itself, or the lock record in its stack. */
static bool is_at(const uint8_t *vm_thread, uint64_t address)
{
    const uint64_t base = jr_hotspot_word(vm_thread, at.stack_base);
    return address == (uintptr_t)vm_thread ||
           (address < base && base - address <= jr_hotspot_word(vm_thread, at.stack_size));
}

/* Under ZGC a handle holds an address shifted left, over bits of colour; a stack holds it bare. */
static uint64_t without_colour(uint64_t pointer)
{
#ifdef __x86_64__
    /* One of the four highest colour bits is set, and the address starts just above it. */
    const uint64_t marks = pointer & Z_REMAPPED_MASK;
    return marks == 0 ? pointer : pointer >> (__builtin_ctzll(marks) + 1);
#else
    return pointer >> Z_COLOUR_BITS;
#endif
}

static bool has_lock_stacks(void)
{
    return at.lock_stack >= 0 && at.lock_stack_top >= 0 && at.lock_stack_base >= 0;
}

/* The stack's top is an offset from the thread. */
static ptrdiff_t lock_stack_end(const uint8_t *vm_thread)
{
    const uint32_t top = __atomic_load_n(
        (const uint32_t *)(vm_thread + at.lock_stack + at.lock_stack_top), __ATOMIC_RELAXED);
    return JR_MIN(top, at.lock_stack + at.lock_stack_base + LOCK_STACK_CAPACITY * SLOT_SIZE);
}

static bool has_on_lock_stack(const uint8_t *vm_thread, uint64_t object)
{
    const ptrdiff_t end = lock_stack_end(vm_thread);
    for (ptrdiff_t slot = at.lock_stack + at.lock_stack_base; slot < end; slot += SLOT_SIZE)
        if (jr_hotspot_word(vm_thread, slot) == object)
            return true;
    return false;
}

/* The collector keeps a slot up to date, which is all that JVMTI asks of a local reference. */
void jr_monitor_tag_held(const struct jr_java_thread *thread)
{
    const struct jr_source_instance *state = &thread->recording->sources[JR_SOURCE_monitor_owners];
    if (thread->kind != JR_THREAD_VIRTUAL || state->source == NULL || at.owner_id < 0 ||
        !has_lock_stacks())
        return;
    const uint8_t *carrier = jr_self.platform->vm_thread;
    const ptrdiff_t end = lock_stack_end(carrier);
    for (ptrdiff_t slot = at.lock_stack + at.lock_stack_base; slot < end; slot += SLOT_SIZE)
        (*state->jvmti)->SetTag(state->jvmti, (jobject)(carrier + slot), (jlong)thread->java_id);
}

static uint64_t find_thread(struct jr_threads *threads,
                            bool (*holds)(const uint8_t *vm_thread, uint64_t clue), uint64_t clue)
{
    pthread_mutex_lock(&threads->mutex);
    const struct jr_java_thread *thread = threads->platform;
    while (thread != NULL && !holds(thread->vm_thread, clue))
        thread = thread->next;
    uint64_t java_id = 0;
    if (thread != NULL)
        java_id = at.owner_id >= 0 ? jr_hotspot_word(thread->vm_thread, at.owner_id)
                                   : atomic_load(&thread->locking_java_id);
    pthread_mutex_unlock(&threads->mutex);
    return java_id;
}

/* Addresses are only compared, and a collection that moves the object leaves the owner unknown. */
static uint64_t find_anonymous_owner(struct jr_threads *threads, const uint8_t *monitor)
{
    if (!has_lock_stacks() || at.object < 0)
        return 0;
    const uint8_t *handle = jr_hotspot_pointer(monitor, at.object);
    if (handle == NULL)
        return 0;
    const uint64_t object = jr_hotspot_word(handle, 0);
    uint64_t java_id = find_thread(threads, has_on_lock_stack, object);
    /* With another collector, the shifted address lies far below the heap and matches nothing. */
    if (java_id == 0)
        java_id = find_thread(threads, has_on_lock_stack, without_colour(object));
    return jr_hotspot_word(handle, 0) == object ? java_id : 0;
}

static const uint8_t *monitor_at(const struct jr_recording *recording,
                                 const struct jr_java_thread *platform, ptrdiff_t offset)
{
    return jr_recording_has(recording, JR_SOURCE_monitor_owners) && offset >= 0 &&
                   platform->vm_thread != NULL
               ? jr_hotspot_pointer(platform->vm_thread, offset)
               : NULL;
}

const uint8_t *jr_monitor_awaited_by(const struct jr_recording *recording,
                                     const struct jr_java_thread *platform)
{
    return monitor_at(recording, platform, at.pending_monitor);
}

const uint8_t *jr_monitor_waited_on(const struct jr_recording *recording,
                                    const struct jr_java_thread *platform)
{
    return monitor_at(recording, platform, at.waiting_monitor);
}

bool jr_monitor_owner(struct jr_recording *recording, const uint8_t *monitor, uint64_t *holder)
{
    const uint64_t owner = monitor != NULL ? jr_hotspot_word(monitor, at.owner) : 0;
    if (owner == ANONYMOUS_OWNER)
        return (*holder = find_anonymous_owner(&recording->threads, monitor)) != 0;
    if (owner < FIRST_OWNER)
        return false;
    *holder = at.owner_id >= 0 ? owner : find_thread(&recording->threads, is_at, owner);
    return true;
}

/* An anonymous holder that is on no carrier was the last to tag the object. */
uint64_t jr_monitor_holder(struct jr_recording *recording, const uint8_t *monitor, jobject object)
{
    uint64_t holder = 0;
    if (jr_monitor_owner(recording, monitor, &holder) || monitor == NULL || at.owner_id < 0)
        return holder;
    jvmtiEnv *tags = recording->sources[JR_SOURCE_monitor_owners].jvmti;
    jlong tagged_holder = 0;
    (*tags)->GetTag(tags, object, &tagged_holder);
    if (jr_monitor_owner(recording, monitor, &holder))
        return holder;
    return jr_hotspot_word(monitor, at.owner) == ANONYMOUS_OWNER ? (uint64_t)tagged_holder : 0;
}

const struct jr_source jr_source_monitor_owners = {
    .name = "monitor holders",
    .group = JR_GROUP_LOCKS,
    .capabilities = {.can_tag_objects = 1},
    .load = find_offsets,
};
