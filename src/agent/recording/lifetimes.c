#include "agent/recording/lifetimes.h"

#include "base/hash.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    /* More than one, so that the list shrinks while classes come and go. */
    CHECKS_A_CLASS = 4
};

struct probed_class {
    jweak loader;
    jr_holds holds;
    struct probed_class *prev;
    struct probed_class *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* The first is the one that has gone longest unchecked. */
static struct probed_class *classes;

static void put_last(struct probed_class *class)
{
    pthread_mutex_lock(&mutex);
    DL_APPEND(classes, class);
    pthread_mutex_unlock(&mutex);
}

static struct probed_class *take_first(void)
{
    pthread_mutex_lock(&mutex);
    struct probed_class *class = classes;
    if (class != NULL)
        DL_DELETE(classes, class);
    pthread_mutex_unlock(&mutex);
    return class;
}

static void forget(JNIEnv *jni, struct probed_class *class)
{
    jr_holds_release(&class->holds);
    (*jni)->DeleteWeakGlobalRef(jni, class->loader);
    free(class);
}

static bool is_unloaded(JNIEnv *jni, const struct probed_class *class)
{
    return jr_vm_refers_to(jni, class->loader, NULL);
}

void jr_lifetimes_add(JNIEnv *jni, jobject loader, jr_holds holds)
{
    struct probed_class *class = loader != NULL && holds.count > 0 ? malloc(sizeof *class) : NULL;
    jweak weak = class != NULL ? (*jni)->NewWeakGlobalRef(jni, loader) : NULL;
    /* Those of the boot loader's classes are held for ever. */
    if (weak == NULL) {
        if (class != NULL)
            jr_vm_drop_own_failure(jni);
        free(class);
        free((void *)holds.items);
        return;
    }
    *class = (struct probed_class){.loader = weak, .holds = holds};
    put_last(class);
    for (size_t i = 0; i < CHECKS_A_CLASS && (class = take_first()) != NULL; i++) {
        if (is_unloaded(jni, class))
            forget(jni, class);
        else
            put_last(class);
    }
}

static bool are_alike(JNIEnv *jni, const struct probed_class *a, const struct probed_class *b)
{
    return a->holds.count == b->holds.count &&
           memcmp((void *)a->holds.items, (void *)b->holds.items,
                  a->holds.count * sizeof(void *)) == 0 &&
           jr_vm_refers_to(jni, a->loader, b->loader);
}

void jr_lifetimes_prune(JNIEnv *jni)
{
    pthread_mutex_lock(&mutex);
    struct probed_class *all = classes;
    classes = NULL;
    pthread_mutex_unlock(&mutex);

    struct jr_map by_holds = {0};
    struct probed_class *kept = NULL;
    for (struct probed_class *class = all, *next; class != NULL; class = next) {
        next = class->next;
        const uint64_t key =
            jr_hash_bytes((void *)class->holds.items, class->holds.count * sizeof(void *), 0);
        const struct probed_class *twin = (struct probed_class *)jr_map_get(&by_holds, key);
        if (is_unloaded(jni, class) || (twin != NULL && are_alike(jni, twin, class))) {
            forget(jni, class);
            continue;
        }
        if (twin == NULL)
            (void)jr_map_set(&by_holds, key, (uintptr_t) class);
        DL_APPEND(kept, class);
    }
    jr_map_free(&by_holds);
    pthread_mutex_lock(&mutex);
    DL_CONCAT(classes, kept);
    pthread_mutex_unlock(&mutex);
}
