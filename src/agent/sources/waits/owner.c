#include "agent/sources/waits/owner.h"

#include "agent/hotspot/structs.h"

enum {
    /* The monitor was inflated by a waiter, and only its holder's stack tells who that is. */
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
    ptrdiff_t stack_locker;
} at;

static bool find_offsets(struct jr_recording *recording, jvmtiEnv *jvmti)
{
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
    at.stack_locker = jr_hotspot_offset("ObjectMonitor", "_stack_locker");
    return (at.pending_monitor >= 0 && at.waiting_monitor >= 0 && at.stack_base >= 0 &&
            at.stack_size >= 0 && at.owner >= 0) ||
           jr_source_fail(recording, JR_SOURCE_monitor_owners,
                          "this JVM does not export the layout of its monitors");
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

struct search {
    bool (*holds)(const uint8_t *vm_thread, uint64_t address);
    uint64_t address;
    uint64_t java_id;
};

static bool is_holder(struct jr_java_thread *thread, void *context)
{
    struct search *search = context;
    if (!search->holds(thread->vm_thread, search->address))
        return false;
    search->java_id = at.owner_id >= 0 ? jr_hotspot_word(thread->vm_thread, at.owner_id)
                                       : atomic_load(&thread->locking_java_id);
    return true;
}

static uint64_t find_thread(struct jr_threads *threads,
                            bool (*holds)(const uint8_t *vm_thread, uint64_t address),
                            uint64_t address)
{
    struct search search = {holds, address, 0};
    (void)jr_threads_search(threads, is_holder, &search);
    return search.java_id;
}

static uint64_t find_anonymous_owner(struct jr_threads *threads, struct jr_monitor_owner owner)
{
    if (owner.lock_record != 0)
        return find_thread(threads, is_at, owner.lock_record);
    if (!has_lock_stacks() || owner.object == 0)
        return 0;
    const uint64_t java_id = find_thread(threads, has_on_lock_stack, owner.object);
    /* With another collector, the shifted address lies far below the heap and matches nothing. */
    return java_id != 0 ? java_id
                        : find_thread(threads, has_on_lock_stack, without_colour(owner.object));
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

/* Only -XX:LockingMode=1 keeps a lock record there. */
struct jr_monitor_owner jr_monitor_read_owner(const uint8_t *monitor)
{
    struct jr_monitor_owner owner = {.owner =
                                         monitor != NULL ? jr_hotspot_word(monitor, at.owner) : 0};
    if (owner.owner != ANONYMOUS_OWNER)
        return owner;
    const uint8_t *handle = at.object >= 0 ? jr_hotspot_pointer(monitor, at.object) : NULL;
    owner.object = handle != NULL ? jr_hotspot_word(handle, 0) : 0;
    owner.lock_record = at.stack_locker >= 0 ? jr_hotspot_word(monitor, at.stack_locker) : 0;
    return owner;
}

/* A collection that moves the object during a search makes the search worthless. */
bool jr_monitor_is_same_owner(struct jr_monitor_owner one, struct jr_monitor_owner other)
{
    return one.owner == other.owner && one.object == other.object;
}

bool jr_monitor_identify(struct jr_recording *recording, struct jr_monitor_owner owner,
                         uint64_t *holder)
{
    if (owner.owner == ANONYMOUS_OWNER)
        return (*holder = find_anonymous_owner(&recording->threads, owner)) != 0;
    if (owner.owner < FIRST_OWNER)
        return false;
    *holder = at.owner_id >= 0 ? owner.owner : find_thread(&recording->threads, is_at, owner.owner);
    return true;
}

static bool find_holder(struct jr_recording *recording, const uint8_t *monitor, uint64_t *holder)
{
    const struct jr_monitor_owner owner = jr_monitor_read_owner(monitor);
    if (!jr_monitor_identify(recording, owner, holder))
        return false;
    const uint64_t object = owner.object != 0 ? jr_monitor_read_owner(monitor).object : 0;
    return object == 0 || object == owner.object;
}

/* An anonymous holder that is on no carrier was the last to tag the object. */
uint64_t jr_monitor_holder(struct jr_recording *recording, const uint8_t *monitor, jobject object)
{
    uint64_t holder = 0;
    if (find_holder(recording, monitor, &holder))
        return holder;
    if (monitor == NULL || at.owner_id < 0)
        return 0;
    jvmtiEnv *tags = recording->sources[JR_SOURCE_monitor_owners].jvmti;
    jlong tagged_holder = 0;
    (*tags)->GetTag(tags, object, &tagged_holder);
    if (find_holder(recording, monitor, &holder))
        return holder;
    return jr_hotspot_word(monitor, at.owner) == ANONYMOUS_OWNER ? (uint64_t)tagged_holder : 0;
}

const struct jr_source jr_source_monitor_owners = {
    .name = "monitor holders",
    .group = JR_GROUP_LOCKS,
    .extent = JR_EXTENT_DETAIL,
    .needs_tested_jdk = true,
    .capabilities = {.can_tag_objects = 1},
    .load = find_offsets,
};
