#include "agent/sources/waits/synchronizer.h"

#include "agent/jvm/fields.h"
#include "agent/jvm/headers.h"
#include "agent/jvm/members.h"
#include "agent/probes/probe.h"
#include "agent/recording/intern.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/waits/wait.h"
#include "base/glob.h"
#include "base/hash.h"

#define LOCKS "java/util/concurrent/locks/"

enum {
    FIRST_JDK_WITH_NODE_CLASSES = 14,
    /* A thread parks at the queue's end, or again at its head. */
    MOST_NODES_SEARCHED = 64,
};

/* The tag of a blocker's class has these in its high half, and the id of its name in the low. */
enum trait {
    OWNABLE = 1,
    /* Surely a lock. Latches and semaphores are ownable too, but never have an owner. */
    LOCK = 2,
    EXCLUSIVE_ONLY = 4,
    QUEUED = 8,
    QUEUED_LONG = 16,
    OWNERLESS_LOCK = 32,
};

static const struct {
    const char *name;
    uint32_t traits;
} known_classes[] = {
    {LOCKS "AbstractOwnableSynchronizer", OWNABLE},
    {LOCKS "AbstractQueuedSynchronizer", QUEUED},
    {LOCKS "AbstractQueuedLongSynchronizer", QUEUED_LONG},
    {LOCKS "ReentrantLock$Sync", LOCK | EXCLUSIVE_ONLY},
    {LOCKS "ReentrantReadWriteLock$Sync", LOCK},
    {LOCKS "StampedLock", OWNERLESS_LOCK},
};

/* The fields of a synchronizer's queue and of its nodes, each found when first needed. */
struct queue_fields {
    _Atomic jfieldID head;
    _Atomic jfieldID tail;
    _Atomic jfieldID next;
    _Atomic jfieldID previous;
    _Atomic jfieldID thread;
    _Atomic jfieldID next_waiter;
};

static struct queue_fields int_queue;
static struct queue_fields long_queue;
static jfieldID owner_field;

struct synchronizers {
    /* Whether the agent's thread can read objects, and if not, whether it has said so. */
    bool can_peek;
    bool has_reported;
    /* Tags by their classes' keys. `check` is the two combined, so a torn pair matches no key. */
    struct recent_class {
        _Atomic uint64_t check, tag;
    } recent[64];
};

static uint32_t inherited_traits(JNIEnv *jni, jclass class)
{
    uint32_t traits = 0;
    for (jclass at = (*jni)->NewLocalRef(jni, class); at != NULL;) {
        char *name = jr_vm_class_name(at);
        for (size_t i = 0; name != NULL && i < JR_COUNT(known_classes); i++)
            traits |= strcmp(name, known_classes[i].name) == 0 ? known_classes[i].traits : 0;
        jr_vm_free(name);
        at = jr_vm_move_to_superclass(jni, at);
    }
    return traits;
}

static jvmtiEnv *tags_of(const struct jr_recording *recording)
{
    return recording->sources[JR_SOURCE_synchronizers].jvmti;
}

static uint64_t read_tag(struct jr_recording *recording, JNIEnv *jni, jobject blocker)
{
    jvmtiEnv *tags = tags_of(recording);
    jclass class = (*jni)->GetObjectClass(jni, blocker);
    jlong tag = 0;
    (*tags)->GetTag(tags, class, &tag);
    if (!jr_names_renew(&recording->names, JR_TABLE_NAME, (uint32_t)tag)) {
        tag = (jlong)jr_map_pair(inherited_traits(jni, class), jr_intern_class(recording, class));
        (*tags)->SetTag(tags, class, tag);
    }
    (*jni)->DeleteLocalRef(jni, class);
    return (uint64_t)tag;
}

static uint64_t describe(struct jr_recording *recording, JNIEnv *jni, jobject blocker)
{
    struct synchronizers *state = recording->sources[JR_SOURCE_synchronizers].state;
    const uint64_t key = jr_class_key(jni, blocker);
    if (key == 0)
        return read_tag(recording, jni, blocker);
    const uint64_t hash = jr_digest(0, key);
    struct recent_class *recent = &state->recent[hash % JR_COUNT(state->recent)];
    uint64_t tag = recent->tag;
    if (recent->check != jr_digest(hash, tag) ||
        !jr_names_renew(&recording->names, JR_TABLE_NAME, (uint32_t)tag)) {
        recent->tag = tag = read_tag(recording, jni, blocker);
        recent->check = jr_digest(hash, tag);
    }
    return tag;
}

static uint64_t owner_of(JNIEnv *jni, jobject synchronizer)
{
    jthread owner = (*jni)->GetObjectField(jni, synchronizer, owner_field);
    if (owner == NULL)
        return 0;
    const uint64_t java_id = jr_vm_thread_id(jni, owner);
    (*jni)->DeleteLocalRef(jni, owner);
    return java_id;
}

static bool has_vm_thread(struct jr_java_thread *thread, void *vm_thread)
{
    return thread->vm_thread == vm_thread;
}

uint64_t jr_synchronizer_peek_owner(struct jr_recording *recording, jobject synchronizer)
{
    struct synchronizers *state = recording->sources[JR_SOURCE_synchronizers].state;
    if (!state->can_peek) {
        if (!state->has_reported)
            jr_say_unavailable(recording, JR_GROUP_LOCKS, JR_EXTENT_DETAIL,
                               "holders during long waits for locks of "
                               "java.util.concurrent (the heap cannot be read under "
                               "generational ZGC, or without process_vm_readv)");
        state->has_reported = true;
        return 0;
    }
    const uint64_t address = jr_fields_address(synchronizer);
    const uint64_t owner = jr_fields_object(address, owner_field);
    const uint64_t java_id = jr_fields_long(owner, jr_vm.thread_id);
    const uint64_t vm_thread = jr_fields_long(owner, jr_vm.vm_thread);
    const bool has_not_moved = jr_fields_address(synchronizer) == address &&
                               jr_fields_object(address, owner_field) == owner;
    const bool is_live_thread =
        has_not_moved &&
        jr_threads_visit_one(&recording->threads, java_id, has_vm_thread, (void *)vm_thread);
    return is_live_thread ? java_id : 0;
}

/* The topmost class that declares it, since the program's subclass may use the same name. */
static jfieldID find_inherited_field(JNIEnv *jni, jobject object, const char *name)
{
    jfieldID found = NULL;
    for (jclass class = (*jni)->GetObjectClass(jni, object); class != NULL;) {
        jfieldID declared = jr_declared_field(class, name);
        found = declared != NULL ? declared : found;
        class = jr_vm_move_to_superclass(jni, class);
    }
    return found;
}

/* NULL if the object is, or lacks the field. */
static jobject field_of(JNIEnv *jni, jobject object, _Atomic jfieldID *field, const char *name)
{
    if (object != NULL && *field == NULL)
        *field = find_inherited_field(jni, object, name);
    return object != NULL && *field != NULL ? (*jni)->GetObjectField(jni, object, *field) : NULL;
}

static bool is_node_of(JNIEnv *jni, jobject node, struct queue_fields *fields, jthread thread)
{
    const char *name = jr_vm.version >= FIRST_JDK_WITH_NODE_CLASSES ? "waiter" : "thread";
    return (*jni)->IsSameObject(jni, field_of(jni, node, &fields->thread, name), thread);
}

static jobject find_node(JNIEnv *jni, jobject synchronizer, struct queue_fields *fields,
                         jthread thread)
{
    jobject head = field_of(jni, synchronizer, &fields->head, "head");
    jobject first = field_of(jni, head, &fields->next, "next");
    if (is_node_of(jni, first, fields, thread))
        return first;
    jobject node = field_of(jni, synchronizer, &fields->tail, "tail");
    for (int i = 0; node != NULL && i < MOST_NODES_SEARCHED; i++) {
        if (is_node_of(jni, node, fields, thread))
            return node;
        node = field_of(jni, node, &fields->previous, "prev");
    }
    return NULL;
}

static bool is_shared_node(JNIEnv *jni, jobject node, struct queue_fields *fields)
{
    if (jr_vm.version < FIRST_JDK_WITH_NODE_CLASSES)
        return field_of(jni, node, &fields->next_waiter, "nextWaiter") != NULL;
    char *name = jr_vm_class_name((*jni)->GetObjectClass(jni, node));
    const bool shared = name != NULL && strstr(name, "$SharedNode") != NULL;
    jr_vm_free(name);
    return shared;
}

/* Only the thread's node in the queue tells which side of a lock it wants. */
static bool waits_shared(JNIEnv *jni, jobject synchronizer, uint32_t traits, jthread thread)
{
    enum {
        REFERENCES_A_NODE = 2
    };
    if ((traits & EXCLUSIVE_ONLY) != 0 || (traits & (QUEUED | QUEUED_LONG)) == 0)
        return false;
    if ((*jni)->PushLocalFrame(jni, (MOST_NODES_SEARCHED + 4) * REFERENCES_A_NODE) != JNI_OK) {
        jr_vm_drop_own_failure(jni);
        return false;
    }
    struct queue_fields *fields = (traits & QUEUED) != 0 ? &int_queue : &long_queue;
    jobject node = find_node(jni, synchronizer, fields, thread);
    const bool shared = node != NULL && is_shared_node(jni, node, fields);
    (void)(*jni)->PopLocalFrame(jni, NULL);
    return shared;
}

static bool is_lock(struct jr_recording *recording, JNIEnv *jni, jobject blocker, uint32_t traits)
{
    return (traits & LOCK) != 0 ||
           ((traits & OWNABLE) != 0 && (owner_of(jni, blocker) != 0 ||
                                        jr_intern_find_lock(recording, blocker, JR_LOCK_JUC) != 0));
}

static struct jr_blocker identify(struct jr_recording *recording, JNIEnv *jni, jthread thread,
                                  jobject blocker)
{
    const uint64_t description = describe(recording, jni, blocker);
    const uint32_t traits = (uint32_t)(description >> 32);
    if ((traits & OWNERLESS_LOCK) == 0 && !is_lock(recording, jni, blocker, traits))
        return (struct jr_blocker){.class_name = (uint32_t)description};
    if ((traits & OWNERLESS_LOCK) != 0 || waits_shared(jni, blocker, traits, thread))
        return (struct jr_blocker){.lock =
                                       jr_intern_lock(recording, jni, blocker, JR_LOCK_JUC_SHARED)};
    struct jr_blocker found = {.lock = jr_intern_lock(recording, jni, blocker, JR_LOCK_JUC)};
    if (found.lock != 0)
        found.synchronizer = (*jni)->NewGlobalRef(jni, blocker);
    found.holder = owner_of(jni, blocker);
    return found;
}

struct jr_blocker jr_blocker_of(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    jobject blocker = jr_recording_has(recording, JR_SOURCE_synchronizers) && owner_field != NULL
                          ? (*jni)->GetObjectField(jni, thread, jr_vm.park_blocker)
                          : NULL;
    if (blocker == NULL)
        return (struct jr_blocker){0};
    const struct jr_blocker found = identify(recording, jni, thread, blocker);
    (*jni)->DeleteLocalRef(jni, blocker);
    return found;
}

/* A thread that has parked leaves the queue: it has won the lock, shares it, or has given up. */
JR_PROBE(void, dequeued, jobject synchronizer)
{
    struct jr_java_thread *self = jr_wait_known_thread(JR_SOURCE_synchronizers);
    if (self == NULL || !jr_wait_of(self)->has_parked || jr_wait_of(self)->kind != 0)
        return;
    jr_wait_of(self)->has_parked = false;
    const uint32_t lock = jr_intern_find_lock(self->recording, synchronizer, JR_LOCK_JUC);
    if (lock == 0)
        return;
    const uint64_t owner = owner_of(jni, synchronizer);
    if (owner == self->java_id)
        jr_emit(self, &(struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {lock}});
    else
        jr_emit(self, &(struct jr_event){.kind = JR_EVENT_OWNER, .owner = {lock, owner}});
}

static bool is_queue_class(struct jr_recording *recording, const struct jr_class *class)
{
    (void)recording;
    return strcmp(class->name, LOCKS "AbstractQueuedSynchronizer") == 0 ||
           strcmp(class->name, LOCKS "AbstractQueuedLongSynchronizer") == 0;
}

/* An uncontended lock never reaches these. */
static void hook_queueing(struct jr_recording *recording, const struct jr_class *class,
                          const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (strcmp(method->name, "acquireQueued") == 0 || jr_glob_match("doAcquire*", method->name) ||
        (strcmp(method->name, "acquire") == 0 && method->descriptor[1] == 'L'))
        jr_plan_add_hook(plan, (struct jr_hook){.exit = {"dequeued", 1, {JR_HOOK_THIS}}});
}

static bool lend_tags(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    recording->shared_lock_tags = jvmti;
    return true;
}

static bool find_fields(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    struct synchronizers *state = jr_source_state(recording, JR_SOURCE_synchronizers);
    owner_field = jr_vm_find_field(jni, LOCKS "AbstractOwnableSynchronizer", "exclusiveOwnerThread",
                                   "Ljava/lang/Thread;");
    state->can_peek = jr_fields_start(jni);
    return owner_field != NULL ||
           jr_source_fail(recording, JR_SOURCE_synchronizers,
                          "this JDK keeps their owners in a way that the agent does not know");
}

const struct jr_source jr_source_synchronizers = {
    .name = "locks of java.util.concurrent",
    .group = JR_GROUP_LOCKS,
    .follows = JR_SOURCE_SET(methods),
    .capabilities = {.can_tag_objects = 1},
    .state_size = sizeof(struct synchronizers),
    .load = lend_tags,
    .start = find_fields,
    .wants_class = is_queue_class,
    .plan = hook_queueing,
};
