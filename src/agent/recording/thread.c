#include "agent/recording/thread.h"

#include "agent/hotspot/threads.h"
#include "agent/jvm/roles.h"
#include "agent/recording/sources.h"
#include "base/hash.h"
#include "format/record.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    /* Streams are apart in memory, so that two threads never share a cache line. */
    STREAM_ALIGNMENT = 128,
    STREAM_SIZE =
        (sizeof(struct jr_stream) + STREAM_ALIGNMENT - 1) / STREAM_ALIGNMENT * STREAM_ALIGNMENT,
    BATCH_SIZE = 64,
};

/* A search of the platform threads locks one batch at a time, and so holds up nobody for long. */
struct jr_thread_batch {
    pthread_mutex_t mutex;
    /* These two change under the mutex of the threads as well. */
    size_t count;
    struct jr_java_thread *threads[BATCH_SIZE];
    struct jr_thread_batch *next;
    struct jr_thread_batch *next_with_room;
};

void jr_threads_open(struct jr_threads *threads, struct jr_store *store)
{
    *threads = (struct jr_threads){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .system_mutex = PTHREAD_MUTEX_INITIALIZER,
        .system_stream = {.store = store, .track = &threads->system_track},
        .system_track.id = JR_RAW_SYSTEM_THREAD,
    };
}

static void release(JNIEnv *jni, struct jr_java_thread *thread)
{
    jr_sources_close_thread(jni, thread);
    _Atomic(jweak) *borrowed = &thread->recording->threads.borrowed;
    jweak object = thread->object;
    if (object != NULL &&
        (*borrowed != object || !atomic_compare_exchange_strong(borrowed, &object, NULL)))
        (*jni)->DeleteWeakGlobalRef(jni, thread->object);
    free(thread->track.methods);
    free((void *)thread->track.timers);
    free(thread);
}

void jr_threads_lose_sight(struct jr_threads *threads)
{
    pthread_mutex_lock(&threads->mutex);
    threads->are_out_of_sight = true;
    pthread_mutex_unlock(&threads->mutex);
    for (struct jr_thread_batch *batch = threads->batches; batch != NULL; batch = batch->next) {
        pthread_mutex_lock(&batch->mutex);
        pthread_mutex_unlock(&batch->mutex);
    }
}

void jr_threads_close(struct jr_threads *threads)
{
    for (size_t i = 0, place = 0; i < threads->by_java_id.capacity; i++) {
        const uint64_t thread = jr_sharded_next(&threads->by_java_id, &place);
        if (thread != 0)
            release(jr_vm_jni(), (struct jr_java_thread *)thread);
    }
    jr_sharded_free(&threads->by_java_id);
    jr_map_free(&threads->ended);
    for (struct jr_thread_batch *batch = threads->batches, *next; batch != NULL; batch = next) {
        next = batch->next;
        free(batch);
    }
    for (size_t i = 0; i < threads->streams.count; i++) {
        free((void *)threads->streams.items[i]->counters);
        free(threads->streams.items[i]);
    }
    free((void *)threads->streams.items);
}

static struct jr_stream *new_stream(struct jr_recording *recording)
{
    struct jr_stream *stream = aligned_alloc(STREAM_ALIGNMENT, STREAM_SIZE);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (stream == NULL || !JR_PUSH(recording->threads.streams, stream)) {
        free(stream);
        return NULL;
    }
    *stream = (struct jr_stream){.store = &recording->store};
    return stream;
}

static struct jr_stream *take_stream(struct jr_recording *recording)
{
    struct jr_threads *threads = &recording->threads;
    pthread_mutex_lock(&threads->mutex);
    struct jr_stream *stream = threads->idle_streams;
    if (stream != NULL)
        threads->idle_streams = stream->next_idle;
    else
        stream = new_stream(recording);
    pthread_mutex_unlock(&threads->mutex);
    return stream;
}

static void give_up_stream(struct jr_threads *threads)
{
    jr_stream_switch(jr_self.stream, NULL);
    pthread_mutex_lock(&threads->mutex);
    LL_PREPEND2(threads->idle_streams, jr_self.stream, next_idle);
    pthread_mutex_unlock(&threads->mutex);
    jr_self.stream = NULL;
    jr_self.platform = NULL;
}

static void put_as(struct jr_stream *stream, struct jr_track *track, const struct jr_event *event)
{
    struct jr_track *running = stream->track;
    jr_stream_switch(stream, track);
    jr_stream_put(stream, event);
    jr_stream_switch(stream, running);
}

static void put_in_system_stream(struct jr_threads *threads, struct jr_track *track,
                                 const struct jr_event *event)
{
    pthread_mutex_lock(&threads->system_mutex);
    put_as(&threads->system_stream, track, event);
    pthread_mutex_unlock(&threads->system_mutex);
}

void jr_emit(struct jr_java_thread *thread, const struct jr_event *event)
{
    put_as(jr_self.stream, &thread->track, event);
}

void jr_emit_system(struct jr_recording *recording, const struct jr_event *event)
{
    put_in_system_stream(&recording->threads, &recording->threads.system_track, event);
}

void jr_emit_aside(struct jr_java_thread *thread, const struct jr_event *event)
{
    put_in_system_stream(&thread->recording->threads, &thread->track, event);
}

void jr_emit_late(struct jr_recording *recording, uint32_t thread, uint64_t monotonic,
                  const struct jr_event *event)
{
    uint8_t record[JR_RECORD_BOUND];
    const uint8_t *end = jr_record_put(record, event, 0);
    jr_names_put(&recording->names, &(struct jr_event){.kind = JR_EVENT_LATE,
                                                       .late = {thread, monotonic},
                                                       .text = (const char *)record,
                                                       .text_length = (uint32_t)(end - record)});
}

static struct jr_event definition_of(const struct jr_java_thread *thread, const char *name)
{
    return jr_with_text((struct jr_event){.kind = JR_EVENT_THREAD,
                                          .thread_def = {thread->track.id, thread->java_id,
                                                         thread->kind, .role = thread->role}},
                        name != NULL ? name : "");
}

static struct jr_java_thread *find(const struct jr_threads *threads, uint64_t java_id)
{
    return (struct jr_java_thread *)jr_sharded_get(&threads->by_java_id, java_id);
}

/* For want of memory, a thread may be in no batch. */
static void add_to_batch(struct jr_threads *threads, struct jr_java_thread *thread)
{
    struct jr_thread_batch *batch = threads->batches_with_room;
    if (batch == NULL) {
        if ((batch = malloc(sizeof *batch)) == NULL)
            return;
        *batch =
            (struct jr_thread_batch){.mutex = PTHREAD_MUTEX_INITIALIZER, .next = threads->batches};
        threads->batches = batch;
    }
    pthread_mutex_lock(&batch->mutex);
    batch->threads[batch->count++] = thread;
    pthread_mutex_unlock(&batch->mutex);
    thread->batch = batch;
    threads->batches_with_room = batch->count < BATCH_SIZE ? batch : batch->next_with_room;
}

static void remove_from_batch(struct jr_threads *threads, const struct jr_java_thread *thread)
{
    struct jr_thread_batch *batch = thread->batch;
    if (batch->count == BATCH_SIZE)
        LL_PREPEND2(threads->batches_with_room, batch, next_with_room);
    size_t index = 0;
    while (batch->threads[index] != thread)
        index++;
    pthread_mutex_lock(&batch->mutex);
    batch->threads[index] = batch->threads[--batch->count];
    pthread_mutex_unlock(&batch->mutex);
}

bool jr_threads_search(struct jr_threads *threads, jr_thread_visitor *visit, void *context)
{
    bool found = false;
    for (struct jr_thread_batch *batch = threads->batches; batch != NULL && !found;
         batch = batch->next) {
        pthread_mutex_lock(&batch->mutex);
        for (size_t i = 0; i < batch->count && !found && !threads->are_out_of_sight; i++)
            found = visit(batch->threads[i], context);
        pthread_mutex_unlock(&batch->mutex);
    }
    return found;
}

bool jr_threads_visit_one(struct jr_threads *threads, uint64_t java_id, jr_thread_visitor *visit,
                          void *context)
{
    pthread_mutex_lock(&threads->mutex);
    struct jr_java_thread *thread = find(threads, java_id);
    const bool result = thread != NULL && !threads->are_out_of_sight && visit(thread, context);
    pthread_mutex_unlock(&threads->mutex);
    return result;
}

void jr_threads_sweep(struct jr_threads *threads, size_t *next, size_t places,
                      jr_thread_visitor *visit, void *context)
{
    const struct jr_sharded_map *table = &threads->by_java_id;
    bool is_done = false;
    for (size_t passed = 0; !is_done;) {
        pthread_mutex_lock(&threads->mutex);
        for (size_t i = 0; i < BATCH_SIZE && !is_done; i++) {
            is_done = passed++ >= JR_MIN(places, table->capacity) || threads->are_out_of_sight;
            const uint64_t thread = is_done ? 0 : jr_sharded_next(table, next);
            is_done |= thread != 0 && visit((struct jr_java_thread *)thread, context);
        }
        pthread_mutex_unlock(&threads->mutex);
    }
}

static bool borrow(struct jr_java_thread *thread, void *object)
{
    thread->recording->threads.borrowed = *(jweak *)object = thread->object;
    return thread->object != NULL;
}

jthread jr_threads_find_object(struct jr_threads *threads, JNIEnv *jni, uint64_t java_id)
{
    jweak object = NULL;
    if (!jr_threads_visit_one(threads, java_id, borrow, (void *)&object))
        return NULL;
    jthread thread = (*jni)->NewLocalRef(jni, object);
    if (atomic_exchange(&threads->borrowed, NULL) == NULL)
        (*jni)->DeleteWeakGlobalRef(jni, object);
    return thread;
}

static uint32_t pool_key_of(const char *name)
{
    uint64_t key = 0;
    for (; name != NULL && *name != '\0'; name++)
        key = *name >= '0' && *name <= '9' ? key : jr_digest(key, (uint8_t)*name);
    return (uint32_t)key;
}

static struct jr_java_thread *add(struct jr_recording *recording, uint64_t java_id,
                                  const uint8_t *vm_thread, const char *name,
                                  enum jr_thread_role role)
{
    struct jr_java_thread *thread = calloc(1, sizeof *thread + recording->thread_states_size);
    if (thread == NULL ||
        !jr_sharded_set(&recording->threads.by_java_id, java_id, (uintptr_t)thread)) {
        free(thread);
        return NULL;
    }
    *thread =
        (struct jr_java_thread){.recording = recording,
                                .java_id = java_id,
                                .kind = vm_thread != NULL ? JR_THREAD_PLATFORM : JR_THREAD_VIRTUAL,
                                .role = role,
                                .vm_thread = vm_thread,
                                .pool_key = pool_key_of(name),
                                .locking_java_id = java_id};
    if (vm_thread != NULL && jr_hotspot_knows_threads())
        thread->os_id = jr_hotspot_os_id(vm_thread);
    thread->track.id = jr_names_define(&recording->names, definition_of(thread, name));
    jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_THREAD_START});
    if (thread->kind == JR_THREAD_PLATFORM)
        add_to_batch(&recording->threads, thread);
    return thread;
}

struct jr_java_thread *jr_thread_of(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    struct jr_threads *threads = &recording->threads;
    const uint64_t java_id = jr_vm_thread_id(jni, thread);
    pthread_mutex_lock(&threads->mutex);
    struct jr_java_thread *found = find(threads, java_id);
    pthread_mutex_unlock(&threads->mutex);
    if (found != NULL)
        return found;

    char *name = jr_vm_thread_name(jni, thread);
    const uint8_t *vm_thread = jr_vm_vm_thread(jni, thread);
    const enum jr_thread_role role = jr_role_of(jni, thread, vm_thread == NULL);
    jweak object = threads->keeps_objects ? (*jni)->NewWeakGlobalRef(jni, thread) : NULL;
    pthread_mutex_lock(&threads->mutex);
    found = find(threads, java_id);
    if (found == NULL && jr_map_get(&threads->ended, java_id) == 0 &&
        (found = add(recording, java_id, vm_thread, name, role)) != NULL) {
        found->object = object;
        object = NULL;
    }
    pthread_mutex_unlock(&threads->mutex);
    if (object != NULL)
        (*jni)->DeleteWeakGlobalRef(jni, object);
    free(name);
    return found;
}

void jr_threads_finish_listing(struct jr_threads *threads)
{
    pthread_mutex_lock(&threads->mutex);
    threads->has_listed_earlier = true;
    jr_map_free(&threads->ended);
    pthread_mutex_unlock(&threads->mutex);
}

static void run(struct jr_java_thread *thread)
{
    jr_stream_switch(jr_self.stream, &thread->track);
    atomic_store_explicit(&jr_self.platform->locking_java_id, thread->java_id,
                          memory_order_relaxed);
    atomic_store_explicit(&jr_self.platform->is_carrying, thread != jr_self.platform,
                          memory_order_release);
}

void jr_thread_unmount(void)
{
    if (jr_self.stream->track == &jr_self.platform->track)
        return;
    jr_stream_put(jr_self.stream,
                  &(struct jr_event){.kind = JR_EVENT_END,
                                     .end = {JR_EVENT_MOUNT, jr_self.platform->track.id}});
    atomic_store_explicit(&jr_self.platform->is_carrying, false, memory_order_relaxed);
    /* Not `run`: JDK 21 also reports an unmount that then fails, as the thread holds a monitor. */
    jr_stream_switch(jr_self.stream, &jr_self.platform->track);
}

void jr_thread_mount(struct jr_java_thread *thread)
{
    if (thread != NULL && jr_self.stream->track == &thread->track)
        return;
    jr_thread_unmount();
    if (thread == NULL || thread == jr_self.platform)
        return;
    run(thread);
    jr_stream_put(jr_self.stream,
                  &(struct jr_event){.kind = JR_EVENT_MOUNT,
                                     .mount = {jr_self.platform->track.id, JR_UNTIL_END}});
}

/* A carrier may be first seen with a virtual thread already on it. */
static void register_mounted(struct jr_recording *recording, JNIEnv *jni)
{
    jthread current = recording->threads.sees_unmounts ? jr_vm_current_thread(jni) : NULL;
    if (current == NULL)
        return;
    jr_thread_mount(jr_thread_of(recording, jni, current));
    (*jni)->DeleteLocalRef(jni, current);
}

static struct jr_java_thread *register_current(struct jr_recording *recording, JNIEnv *jni,
                                               jthread current)
{
    const uint64_t java_id = jr_vm_thread_id(jni, current);
    if (!recording->threads.sees_ends || java_id == 0 || java_id == jr_self.ended_java_id ||
        java_id == recording->threads.own_java_id)
        return NULL;
    jr_self = (struct jr_self){.stream = take_stream(recording)};
    if (jr_self.stream != NULL)
        jr_self.platform = jr_thread_of(recording, jni, current);
    if (jr_self.platform != NULL) {
        jr_sources_first_event(jni, jr_self.platform);
        run(jr_self.platform);
        register_mounted(recording, jni);
        return (struct jr_java_thread *)jr_self.stream->track;
    }
    if (jr_self.stream != NULL)
        give_up_stream(&recording->threads);
    jr_store_lose(&recording->store, 1);
    return NULL;
}

struct jr_java_thread *jr_thread_known(const struct jr_recording *recording)
{
    return recording != NULL && jr_self.stream != NULL && jr_self.stream->store == &recording->store
               ? (struct jr_java_thread *)jr_self.stream->track
               : NULL;
}

struct jr_java_thread *jr_thread_current(JNIEnv *jni)
{
    struct jr_recording *recording = jr_recording_current();
    struct jr_java_thread *known = jr_thread_known(recording);
    if (known != NULL || recording == NULL)
        return known;

    jthread current = jr_vm_current_platform_thread(jni);
    if (current == NULL)
        return NULL;
    struct jr_java_thread *thread = register_current(recording, jni, current);
    (*jni)->DeleteLocalRef(jni, current);
    return thread;
}

static void unlist(struct jr_threads *threads, struct jr_java_thread *thread)
{
    pthread_mutex_lock(&threads->mutex);
    jr_sharded_take(&threads->by_java_id, thread->java_id);
    if (thread->batch != NULL)
        remove_from_batch(threads, thread);
    if (!threads->has_listed_earlier)
        (void)jr_map_set(&threads->ended, thread->java_id, 1);
    pthread_mutex_unlock(&threads->mutex);
}

void jr_thread_end(JNIEnv *jni, struct jr_java_thread *thread)
{
    struct jr_threads *threads = &thread->recording->threads;
    jr_sources_thread_end(jni, thread);
    jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_THREAD_END});
    unlist(threads, thread);
    jr_names_release(&thread->recording->names, JR_TABLE_THREAD, thread->track.id);
    if (thread == jr_self.platform) {
        give_up_stream(threads);
        jr_self.ended_java_id = thread->java_id;
    } else if (jr_self.stream->track == &thread->track) {
        run(jr_self.platform);
    }
    release(jni, thread);
}

void jr_thread_rename(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    const uint64_t java_id = jr_vm_thread_id(jni, thread);
    char *name = jr_vm_thread_name(jni, thread);
    pthread_mutex_lock(&recording->threads.mutex);
    const struct jr_java_thread *known = find(&recording->threads, java_id);
    if (known != NULL && name != NULL) {
        const struct jr_event definition = definition_of(known, name);
        jr_names_put(&recording->names, &definition);
    }
    pthread_mutex_unlock(&recording->threads.mutex);
    free(name);
}
