#include "agent/jvm/tags.h"

#include <stdlib.h>
#include <utlist.h>

struct jr_tag_request {
    jvmtiEnv *jvmti;
    jobject object; /* a global reference */
    /* The rest is under the mutex. It stays in the list while any thread uses it. */
    uint32_t users;
    uint64_t tag;
    struct jr_tag_request *prev;
    struct jr_tag_request *next;
};

static uint64_t tag_of(jvmtiEnv *jvmti, jobject object)
{
    jlong tag = 0;
    (*jvmti)->GetTag(jvmti, object, &tag);
    return (uint64_t)tag;
}

uint32_t jr_tag_get_id(struct jr_tag_place place, jobject object)
{
    return (uint32_t)(tag_of(place.jvmti, object) >> place.shift);
}

static void release(struct jr_tagging *tagging, JNIEnv *jni, struct jr_tag_request *request)
{
    pthread_mutex_lock(&tagging->mutex);
    const bool is_unused = --request->users == 0;
    if (is_unused)
        DL_DELETE(tagging->requests, request);
    pthread_mutex_unlock(&tagging->mutex);
    if (is_unused) {
        (*jni)->DeleteGlobalRef(jni, request->object);
        free(request);
    }
}

/* Lists a request. Returns the oldest for the same object, which the caller then uses too. */
static struct jr_tag_request *join_oldest(struct jr_tagging *tagging, JNIEnv *jni,
                                          struct jr_tag_request *own)
{
    pthread_mutex_lock(&tagging->mutex);
    DL_APPEND(tagging->requests, own);
    struct jr_tag_request *at = tagging->requests;
    at->users++;
    pthread_mutex_unlock(&tagging->mutex);
    while (at != own &&
           (at->jvmti != own->jvmti || !(*jni)->IsSameObject(jni, at->object, own->object))) {
        pthread_mutex_lock(&tagging->mutex);
        struct jr_tag_request *next = at->next;
        next->users++;
        pthread_mutex_unlock(&tagging->mutex);
        release(tagging, jni, at);
        at = next;
    }
    return at;
}

/* Repeats if another thread has meanwhile filled the tag's other half, which a store would undo. */
static void store_tag(struct jr_tagging *tagging, const struct jr_tag_request *request)
{
    for (uint64_t stored = 0;;) {
        pthread_mutex_lock(&tagging->mutex);
        const uint64_t tag = request->tag;
        pthread_mutex_unlock(&tagging->mutex);
        if (tag == stored)
            return;
        (*request->jvmti)->SetTag(request->jvmti, request->object, (jlong)tag);
        stored = tag;
    }
}

uint32_t jr_tag_assign_id(struct jr_tagging *tagging, JNIEnv *jni, struct jr_tag_place place,
                          jobject object, jr_id_maker *make_id, void *context)
{
    struct jr_tag_request *own = malloc(sizeof *own);
    jobject reference = own != NULL ? (*jni)->NewGlobalRef(jni, object) : NULL;
    if (reference == NULL) {
        free(own);
        return 0;
    }
    *own = (struct jr_tag_request){.jvmti = place.jvmti, .object = reference, .users = 1};
    struct jr_tag_request *shared = join_oldest(tagging, jni, own);
    /* A thread that has already left the list stored its id before it left. */
    const uint64_t stored = tag_of(place.jvmti, object);

    pthread_mutex_lock(&tagging->mutex);
    shared->tag |= stored;
    if ((uint32_t)(shared->tag >> place.shift) == 0)
        shared->tag |= (uint64_t)make_id(context) << place.shift;
    const uint32_t id = (uint32_t)(shared->tag >> place.shift);
    pthread_mutex_unlock(&tagging->mutex);

    store_tag(tagging, shared);
    release(tagging, jni, shared);
    release(tagging, jni, own); /* NOLINT(clang-analyzer-unix.Malloc): each had a user of its own */
    return id;
}
