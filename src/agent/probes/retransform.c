#include "agent/probes/retransform.h"

#include "agent/jvm/loaded.h"
#include "agent/jvm/snapshot.h"
#include "agent/probes/cache.h"
#include "agent/probes/probe.h"
#include "agent/writer/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    FIRST_JDK_THAT_KEEPS_PARAMETERS = 19, /* JDK-8240908 */
    FIRST_JDK_WITH_RECORDS = 14,
    FIRST_JDK_THAT_RENUMBERS_RECORDS = 27, /* JDK-8376185 */
    /* Of two redefinitions that overtake ours, the second met our hook, and did our work. */
    MOST_RACES = 3,
};

/* Global references: -Xcheck:jni would count local ones against the hook that runs under them. */
struct target {
    jclass class;
    int32_t version;
    bool lost_race;
    const char *obstacle;
};

typedef JR_ARRAY(struct target) target_list;

/* An attempt that only links or drops a cache is refused in the end, so it stops no thread. */
enum purpose {
    TO_REPLACE,
    TO_LINK,
    TO_DROP_CACHE,
};

/* One call of RetransformClasses. The JVM locks all its classes, then shows them in order. */
struct attempt {
    enum purpose purpose;
    struct target *targets;
    size_t count;
    size_t shown;
    bool is_doomed;
};

static _Atomic pthread_t attempting_thread;
static struct attempt *current_attempt;

void jr_revision_replace(struct jr_revision *revision, struct jr_buffer bytes)
{
    if (bytes.size == 0) {
        jr_buffer_close(&bytes);
        return;
    }
    jr_buffer_close(&revision->own);
    revision->own = bytes;
    revision->bytes = jr_buffer_contents(&bytes);
}

bool jr_revision_submit(struct jr_revision *revision, jint *new_size, unsigned char **new_bytes)
{
    const size_t size = revision->own.size;
    const bool done = size == 0 || (*jr_vm.jvmti)->Allocate(jr_vm.jvmti, (jlong)size, new_bytes) ==
                                       JVMTI_ERROR_NONE;
    if (done && size > 0) {
        memcpy(*new_bytes, revision->own.bytes, size);
        *new_size = (jint)size;
    }
    jr_buffer_close(&revision->own);
    return done;
}

/* A hook has one way to call a retransformation off: to answer with what is no class file. */
static void refuse(struct jr_revision *revision)
{
    struct jr_buffer nonsense = {0};
    jr_buffer_u4(&nonsense, 0);
    jr_revision_replace(revision, nonsense);
    revision->obstacle = "";
}

static bool loses_parameters(void)
{
    return jr_vm.version < FIRST_JDK_THAT_KEEPS_PARAMETERS;
}

static void refresh(JNIEnv *jni, jclass class, struct jr_revision *revision)
{
    struct jr_buffer latest = {0};
    jr_cache_refresh(jni, class, revision->bytes.bytes, &latest);
    jr_revision_replace(revision, latest);
}

/* Puts back what the JVM left out. Returns NULL, or how the class would change all the same. */
static const char *reconcile(JNIEnv *jni, jclass class, struct jr_revision *revision)
{
    struct jr_snapshot now;
    struct jr_outline file;
    struct jr_buffer restored = {0};
    const bool is_read =
        jr_snapshot_pool(&now, class) && jr_snapshot_all(&now, jni, class, loses_parameters());
    const char *harm = jr_outline_read(&file, revision->bytes);
    if (harm == NULL && !is_read)
        harm = "the JVM does not show its code";
    if (harm == NULL && !jr_live_restore_parameters(&now.class, &file, &restored)) {
        harm = "retransforming would lose its parameters' names";
        restored.size = 0;
    }
    if (harm == NULL && !jr_live_matches(&now.class, &file, JR_PROBE_CLASS))
        harm = "retransforming would change what another agent made of it";
    jr_pool_close(&file.pool);
    jr_snapshot_free(&now);
    jr_revision_replace(revision, restored);
    return harm;
}

/* The JVM may have read a class before another agent's redefinition, and locked it after. */
static bool has_lost_race(JNIEnv *jni, const struct attempt *attempt)
{
    bool any = false;
    for (size_t i = 0; i < attempt->count; i++) {
        struct target *target = &attempt->targets[i];
        target->lost_race = jr_class_version(jni, target->class) != target->version;
        any |= target->lost_race;
    }
    return any;
}

static void review_own(JNIEnv *jni, struct attempt *attempt, struct jr_revision *revision)
{
    struct target *target = &attempt->targets[attempt->shown++];
    const uint8_t *given = revision->bytes.bytes;
    if (attempt->purpose == TO_LINK) {
        revision->obstacle = "";
    } else if (attempt->purpose == TO_REPLACE && attempt->shown == 1 &&
               has_lost_race(jni, attempt)) {
        refuse(revision);
        return;
    } else {
        refresh(jni, target->class, revision);
        target->obstacle = reconcile(jni, target->class, revision);
    }
    if (attempt->purpose == TO_DROP_CACHE && target->obstacle == NULL)
        jr_cache_drop(target->class, given);
    if (target->obstacle != NULL) {
        attempt->is_doomed = true;
        revision->obstacle = "";
    }
    /* Only at the last, so that one attempt finds every obstacle. */
    if (attempt->is_doomed && attempt->shown == attempt->count)
        refuse(revision);
}

/* The JVM corrupts such a record if it must renumber its constants, as it must for a probe's. */
static bool is_fragile_record(struct jr_chunk bytes)
{
    if (jr_vm.version < FIRST_JDK_WITH_RECORDS || jr_vm.version >= FIRST_JDK_THAT_RENUMBERS_RECORDS)
        return false;
    struct jr_outline file;
    const bool found =
        jr_outline_read(&file, bytes) == NULL && jr_outline_annotates_component_type(&file);
    jr_pool_close(&file.pool);
    return found;
}

void jr_retransform_review(JNIEnv *jni, jclass class, bool is_wanted, struct jr_revision *revision)
{
    struct attempt *own = pthread_equal(attempting_thread, pthread_self()) ? current_attempt : NULL;
    const bool is_redefinition = jr_cache_take_redefinition(jni, class);
    if (own != NULL && own->shown < own->count &&
        (*jni)->IsSameObject(jni, class, own->targets[own->shown].class)) {
        review_own(jni, own, revision);
    } else if (!is_redefinition) {
        refresh(jni, class, revision);
        /* Another agent means to change the code, but the cache must keep the names. */
        if (is_wanted && loses_parameters())
            (void)reconcile(jni, class, revision);
    }
    if (is_wanted && revision->obstacle == NULL && is_fragile_record(revision->bytes))
        revision->obstacle = "a record with type annotations, which this JVM corrupts if changed";
}

struct round {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    const struct jr_class_choice *choice;
    target_list targets;
    target_list cached; /* those whose class file the JVM may have cached for us */
    bool is_short;
};

static bool attempt_on(const struct round *round, enum purpose purpose, struct target *targets,
                       size_t count)
{
    jclass *classes = (jclass *)calloc(count, sizeof(jclass));
    if (classes == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        classes[i] = targets[i].class;
        targets[i].version = jr_class_version(round->jni, classes[i]);
        targets[i].lost_race = false;
    }
    struct attempt attempt = {purpose, targets, count, .is_doomed = purpose != TO_REPLACE};
    current_attempt = &attempt;
    attempting_thread = pthread_self();
    const jvmtiError error =
        (*round->jvmti)->RetransformClasses(round->jvmti, (jint)count, classes);
    current_attempt = NULL;
    attempting_thread = 0;
    free((void *)classes);
    return error == JVMTI_ERROR_NONE;
}

/*
 * JVMTI shows no code of a class that is not linked. Retransforming links it, but after the hook;
 * so the class goes in twice, and is refused the second time.
 */
static bool link_class(const struct round *round, jclass class)
{
    if (!jr_class_is_linked(class))
        (void)attempt_on(round, TO_LINK, (struct target[]){{.class = class}, {.class = class}}, 2);
    return jr_class_is_linked(class);
}

static void replace_alone(const struct round *round, struct target *target)
{
    for (int races = 0; target->obstacle == NULL; races++) {
        if (races == MOST_RACES || attempt_on(round, TO_REPLACE, target, 1))
            return;
        if (!target->lost_race && target->obstacle == NULL)
            target->obstacle = "the JVM refused to retransform its class";
    }
    round->choice->leaves(round->choice->context, target->class, target->obstacle);
}

/* One class fails its whole batch. If the hook does not know which, the batch is halved. */
static void replace(const struct round *round, struct target *targets, size_t count)
{
    if (count == 1)
        replace_alone(round, targets);
    if (count <= 1 || attempt_on(round, TO_REPLACE, targets, count))
        return;
    size_t sound = 0;
    for (size_t i = 0; i < count; i++) {
        const struct target target = targets[i];
        if (!target.lost_race && target.obstacle == NULL) {
            targets[i] = targets[sound];
            targets[sound++] = target;
        }
    }
    const size_t first = sound < count ? sound : count / 2;
    replace(round, targets, first);
    if (sound == count)
        replace(round, targets + first, count - first);
    for (size_t i = sound; i < count; i++)
        replace_alone(round, &targets[i]);
}

static void enlist(struct round *round, target_list *list, jclass class)
{
    const struct target target = {.class = (*round->jni)->NewGlobalRef(round->jni, class)};
    round->is_short |= target.class == NULL || !JR_PUSH(*list, target);
}

static void release(JNIEnv *jni, const target_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        (*jni)->DeleteGlobalRef(jni, list->items[i].class);
    free(list->items);
}

/* JDK 8 calls these modifiable, yet crashes on their constants. Their names end in a number. */
static bool is_anonymous(jclass class)
{
    char *name = jr_vm.version == 8 ? jr_vm_class_name(class) : NULL;
    const char *end = name != NULL ? strrchr(name, '/') : NULL;
    const bool found = end != NULL && end[1 + strspn(end + 1, "0123456789")] == '\0';
    jr_vm_free(name);
    return found;
}

static void add_if_modifiable(void *context, JNIEnv *jni, jclass class)
{
    (void)jni;
    struct round *round = context;
    jboolean modifiable = JNI_FALSE;
    (void)(*jr_vm.jvmti)->IsModifiableClass(jr_vm.jvmti, class, &modifiable);
    if (modifiable && !is_anonymous(class))
        enlist(round, &round->targets, class);
}

/* The choosing may run Java code, so it waits until the classes' local references are gone. */
static bool replace_chosen(struct round *round, bool (*chooses)(struct round *round, jclass class))
{
    target_list *targets = &round->targets;
    const bool listed = jr_visit_classes(round->jni, add_if_modifiable, round);
    size_t kept = 0;
    for (size_t i = 0; i < targets->count; i++) {
        if (chooses(round, targets->items[i].class))
            targets->items[kept++] = targets->items[i];
        else
            (*round->jni)->DeleteGlobalRef(round->jni, targets->items[i].class);
    }
    targets->count = kept;
    replace(round, targets->items, kept);
    release(round->jni, targets);
    return listed && !round->is_short;
}

static bool needs_probes(struct round *round, jclass class)
{
    const struct jr_class_choice *choice = round->choice;
    if (!choice->wants(choice->context, round->jni, class))
        return false;
    if (link_class(round, class))
        return true;
    choice->leaves(choice->context, class, "the JVM cannot link its class");
    return false;
}

bool jr_retransform_start(JNIEnv *jni)
{
    return jr_snapshots_start(jni) && jr_cache_start();
}

bool jr_retransform_loaded(jvmtiEnv *jvmti, JNIEnv *jni, const struct jr_class_choice *choice)
{
    return replace_chosen(&(struct round){.jvmti = jvmti, .jni = jni, .choice = choice},
                          needs_probes);
}

/* The pool alone does not tell: the JVM keeps old constants after probes are taken out. */
static bool has_probes(struct round *round, jclass class)
{
    struct jr_snapshot now;
    const struct jr_pool *pool = &now.class.pool;
    const bool is_read = jr_snapshot_pool(&now, class);
    const bool had_probes = is_read && jr_pool_names_class(pool, JR_PROBE_CLASS) &&
                            !jr_class_is_named(class, JR_PROBE_CLASS);
    const bool found = had_probes && link_class(round, class) && jr_snapshot_methods(&now, class) &&
                       jr_live_has_probes(&now.class, JR_PROBE_CLASS);
    if (jr_cache_goes_stale() && is_read &&
        (found || ((had_probes || jr_pool_find_utf8(pool, JR_PARAMETERS_ATTRIBUTE) != 0) &&
                   round->choice->wants(round->choice->context, round->jni, class))))
        enlist(round, &round->cached, class);
    jr_snapshot_free(&now);
    return found;
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass class, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    (void)jvmti, (void)loader, (void)domain;
    struct jr_revision revision = {.bytes = {.bytes = bytes, .size = (size_t)size}};
    if (jr_class_is_named(class, name))
        jr_retransform_review(jni, class, false, &revision);
    (void)jr_revision_submit(&revision, new_size, new_bytes);
}

static bool add_hook(jvmtiEnv *jvmti)
{
    const jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
    return (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                              NULL) == JVMTI_ERROR_NONE;
}

/* Disposing of an environment ends -XX:TraceJVMTI for good, so the latest is only left idle. */
static void retire(jvmtiEnv *jvmti)
{
    static jvmtiEnv *idle;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                       NULL);
    (*jvmti)->RelinquishCapabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1});
    if (idle != NULL)
        (*idle)->DisposeEnvironment(idle);
    idle = jvmti;
}

/* The newest environment's hook comes last, and so sees what all other agents make of a class. */
void jr_retransform_finish(JNIEnv *jni, const struct jr_class_choice *choice)
{
    struct round round = {.jvmti = jr_vm_new_environment(), .jni = jni, .choice = choice};
    if (round.jvmti != NULL && add_hook(round.jvmti)) {
        jr_clock_pause(JR_TIME_TO_LOAD_NS);
        (void)replace_chosen(&round, has_probes);
    }
    for (size_t i = 0; i < round.cached.count; i++)
        (void)attempt_on(&round, TO_DROP_CACHE, &round.cached.items[i], 1);
    release(jni, &round.cached);
    if (round.jvmti != NULL)
        retire(round.jvmti);
    jr_cache_finish();
}
