#include "agent/probes/cache.h"

#include "agent/hotspot/metadata.h"
#include "agent/jvm/snapshot.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    FIRST_JDK_THAT_REFRESHES = 20
};

/* No event says whether the JVM accepted a redefinition; the class's next version does. */
struct history {
    struct jr_buffer accepted;
    struct jr_buffer offered;
    int32_t version; /* at the offer */
    bool is_new;
};

/* It cannot retransform, so its hook sees redefinitions and no retransformations. */
static jvmtiEnv *watcher;
static _Atomic jlong last_tag;

/* Guards the map from a class's tag to its history, and those histories. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct jr_map histories;

/* An agent that waits for a class may be about to read its file, so these are freed much later. */
static JR_ARRAY(void *) dropped;

bool jr_cache_goes_stale(void)
{
    return jr_vm.version < FIRST_JDK_THAT_REFRESHES;
}

static uint64_t tag_of(jclass class)
{
    jlong tag = 0;
    if (watcher != NULL)
        (void)(*watcher)->GetTag(watcher, class, &tag);
    return (uint64_t)tag;
}

/* NULL if there is none. The caller unlocks the mutex either way. */
static struct history *lock_history(JNIEnv *jni, jclass class)
{
    const uint64_t tag = tag_of(class);
    const int32_t version = tag != 0 ? jr_class_version(jni, class) : 0;
    pthread_mutex_lock(&mutex);
    struct history *history = (struct history *)jr_map_get(&histories, tag);
    if (history != NULL && history->offered.size > 0 && history->version != version) {
        jr_buffer_close(&history->accepted);
        *history = (struct history){.accepted = history->offered};
    }
    return history;
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass class, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes)
{
    (void)loader, (void)domain, (void)new_size, (void)new_bytes;
    if (!jr_class_is_named(class, name) ||
        (tag_of(class) == 0 && (*jvmti)->SetTag(jvmti, class, ++last_tag) != JVMTI_ERROR_NONE))
        return;
    const uint64_t tag = tag_of(class);
    const int32_t version = jr_class_version(jni, class);
    struct history *history = lock_history(jni, class);
    if (history == NULL && (history = calloc(1, sizeof *history)) != NULL &&
        !jr_map_set(&histories, tag, (uintptr_t)history)) {
        free(history);
        history = NULL;
    }
    if (history != NULL) {
        history->offered.size = 0;
        jr_buffer_append(&history->offered, bytes, (size_t)size);
        history->version = version;
        history->is_new = true;
    }
    pthread_mutex_unlock(&mutex);
}

static bool watch(jvmtiEventMode mode)
{
    return (*watcher)->SetEventNotificationMode(watcher, mode, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                                NULL) == JVMTI_ERROR_NONE;
}

bool jr_cache_start(void)
{
    if (!jr_cache_goes_stale())
        return true;
    while (dropped.count > 0)
        jr_vm_free(dropped.items[--dropped.count]);
    if (watcher == NULL)
        watcher = jr_vm_new_environment();
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
    return watcher != NULL && jr_metadata_start() &&
           (*watcher)->AddCapabilities(watcher, &(jvmtiCapabilities){.can_tag_objects = 1}) ==
               JVMTI_ERROR_NONE &&
           (*watcher)->SetEventCallbacks(watcher, &callbacks, sizeof callbacks) ==
               JVMTI_ERROR_NONE &&
           watch(JVMTI_ENABLE);
}

void jr_cache_finish(void)
{
    if (watcher == NULL)
        return;
    (void)watch(JVMTI_DISABLE);
    pthread_mutex_lock(&mutex);
    struct jr_map old = histories;
    histories = (struct jr_map){0};
    pthread_mutex_unlock(&mutex);
    for (size_t i = 0; i < old.capacity; i++) {
        struct history *history = (struct history *)old.slots[i].value;
        if (history != NULL) {
            jr_buffer_close(&history->accepted);
            jr_buffer_close(&history->offered);
            free(history);
        }
    }
    jr_map_free(&old);
}

bool jr_cache_take_redefinition(JNIEnv *jni, jclass class)
{
    struct history *history = lock_history(jni, class);
    const bool is_new = history != NULL && history->is_new;
    if (is_new)
        history->is_new = false;
    pthread_mutex_unlock(&mutex);
    return is_new;
}

static void **cache_field(jclass class, const uint8_t *bytes)
{
    jint count = 0;
    jmethodID *methods = NULL;
    (void)(*jr_vm.jvmti)->GetClassMethods(jr_vm.jvmti, class, &count, &methods);
    void **field = count > 0 ? jr_metadata_cache(methods[0], bytes) : NULL;
    jr_vm_free((void *)methods);
    return field;
}

void jr_cache_refresh(JNIEnv *jni, jclass class, const uint8_t *bytes, struct jr_buffer *out)
{
    if (tag_of(class) == 0)
        return;
    const bool is_cached = cache_field(class, bytes) != NULL;
    struct history *history = lock_history(jni, class);
    if (history != NULL)
        history->offered.size = 0; /* the JVM has refused it */
    if (history != NULL && is_cached)
        jr_buffer_chunk(out, jr_buffer_contents(&history->accepted));
    pthread_mutex_unlock(&mutex);
}

void jr_cache_drop(jclass class, const uint8_t *bytes)
{
    void **field = jr_cache_goes_stale() ? cache_field(class, bytes) : NULL;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (field != NULL && JR_PUSH(dropped, *field))
        __atomic_store_n(field, NULL, __ATOMIC_RELEASE);
}
