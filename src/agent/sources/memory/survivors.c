#include "agent/sources/memory/survivors.h"

#include "agent/sources/vm/gc.h"
#include "agent/writer/clock.h"
#include "base/units.h"

#include <stdlib.h>
#include <utlist.h>

#define SHORTEST_GAP_NS (100 * JR_MILLISECOND)
#define LONGEST_GAP_NS (5 * JR_SECOND)

enum {
    /* The time between two censuses is this fraction of the recording's age. */
    GAP_DIVISOR = 10,
    /* After so many starts and ends of pauses, even a concurrent collector has finished a cycle. */
    EDGES_OF_A_CYCLE = 12,
    /* The mutex is held for so many objects at a time. */
    BATCH = 64,
};

/* A class and a stack. It holds both ids, so that a ring keeps them. */
struct site {
    uint32_t class_name, frame;
    uint64_t objects, live_bytes;
};

/* An object's tag points to this. */
struct sampled_object {
    struct site *site;
    uint64_t bytes;
    uint64_t number;
    uint32_t pause_edges;
    bool has_survived;
    struct sampled_object *prev, *next;
};

struct survivors {
    pthread_mutex_t mutex;
    /* An object counts as alive only once a collection has had the chance to free it. */
    struct sampled_object *young, *old; /* oldest first */
    uint64_t last_number, last_freed_number;
    _Atomic uint64_t live_bytes;
    JR_ARRAY(struct site *) sites;
    struct jr_map sites_by_key;

    /* Held for a whole census. A program's thread needs it only once the heap is exhausted. */
    pthread_mutex_t census_mutex;
    _Atomic uint64_t next_census_ns, exhausted_at;
};

static struct survivors *survivors_of(const struct jr_recording *recording)
{
    return jr_source_state(recording, JR_SOURCE_survivors);
}

uint64_t jr_survivors_bytes(const struct jr_recording *recording)
{
    return survivors_of(recording) != NULL ? survivors_of(recording)->live_bytes : 0;
}

static struct site *find_site(struct jr_recording *recording, uint32_t class_name, uint32_t frame)
{
    struct survivors *self = survivors_of(recording);
    const uint64_t key = jr_map_pair(class_name, frame);
    struct site *site = (struct site *)jr_map_get(&self->sites_by_key, key);
    if (site != NULL || (site = malloc(sizeof *site)) == NULL)
        return site;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!JR_PUSH(self->sites, site)) {
        free(site);
        return NULL;
    }
    *site = (struct site){.class_name = class_name, .frame = frame};
    (void)jr_map_set(&self->sites_by_key, key, (uintptr_t)site);
    jr_names_hold(&recording->names, JR_TABLE_NAME, class_name);
    jr_names_hold(&recording->names, JR_TABLE_FRAME, frame);
    return site;
}

static void forget(struct survivors *self, struct sampled_object *object)
{
    pthread_mutex_lock(&self->mutex);
    struct sampled_object **list = object->has_survived ? &self->old : &self->young;
    DL_DELETE(*list, object);
    object->site->objects--;
    if (object->has_survived) {
        object->site->live_bytes -= object->bytes;
        self->live_bytes -= object->bytes;
    }
    self->last_freed_number = JR_MAX(self->last_freed_number, object->number);
    pthread_mutex_unlock(&self->mutex);
    free(object);
}

void jr_survivors_add(struct jr_recording *recording, jobject object, const struct jr_event *sample)
{
    struct survivors *self = survivors_of(recording);
    struct sampled_object *added = self != NULL ? malloc(sizeof *added) : NULL;
    if (added == NULL)
        return;
    pthread_mutex_lock(&self->mutex);
    struct site *site =
        find_site(recording, (uint32_t)sample->alloc.class_name, (uint32_t)sample->alloc.frame);
    if (site != NULL) {
        *added = (struct sampled_object){site, sample->alloc.bytes, ++self->last_number,
                                         .pause_edges = *jr_gc_pause_edges(recording)};
        site->objects++;
        DL_APPEND(self->young, added);
    }
    pthread_mutex_unlock(&self->mutex);
    jvmtiEnv *jvmti = recording->sources[JR_SOURCE_survivors].jvmti;
    if (site == NULL)
        free(added);
    else if ((*jvmti)->SetTag(jvmti, object, (jlong)added) != JVMTI_ERROR_NONE)
        forget(self, added);
}

static void JNICALL on_free(jvmtiEnv *jvmti, jlong tag)
{
    const struct jr_recording *recording = jr_recording_current();
    if (survivors_of(recording) != NULL && jvmti == recording->sources[JR_SOURCE_survivors].jvmti)
        forget(survivors_of(recording), (struct sampled_object *)tag);
}

/* The JVM does not say what a collection covered, but one that freed a later object covered this.
 */
static void promote_survivors(struct jr_recording *recording)
{
    struct survivors *self = survivors_of(recording);
    const uint32_t edges = *jr_gc_pause_edges(recording);
    for (size_t promoted = BATCH; promoted == BATCH;) {
        pthread_mutex_lock(&self->mutex);
        for (promoted = 0; promoted < BATCH && self->young != NULL; promoted++) {
            struct sampled_object *object = self->young;
            if (object->number > self->last_freed_number &&
                (int32_t)(edges - object->pause_edges) < EDGES_OF_A_CYCLE)
                break;
            DL_DELETE(self->young, object);
            DL_APPEND(self->old, object);
            object->has_survived = true;
            object->site->live_bytes += object->bytes;
            self->live_bytes += object->bytes;
        }
        pthread_mutex_unlock(&self->mutex);
    }
}

/* Copies the site at an index, or removes it if it has no objects. False at the end. */
static bool take_site(struct jr_recording *recording, size_t *index, struct site *copy)
{
    struct survivors *self = survivors_of(recording);
    pthread_mutex_lock(&self->mutex);
    struct site *site = *index < self->sites.count ? self->sites.items[*index] : NULL;
    const bool is_there = site != NULL;
    *copy = is_there ? *site : (struct site){0};
    if (is_there && site->objects == 0) {
        self->sites.items[*index] = self->sites.items[--self->sites.count];
        jr_map_take(&self->sites_by_key, jr_map_pair(site->class_name, site->frame));
        jr_names_release(&recording->names, JR_TABLE_NAME, site->class_name);
        jr_names_release(&recording->names, JR_TABLE_FRAME, site->frame);
        free(site);
    } else {
        ++*index;
    }
    pthread_mutex_unlock(&self->mutex);
    return is_there;
}

/* Until the first collection, nothing is known of what is alive. */
static void write_census(struct jr_recording *recording, bool is_exhausted)
{
    struct survivors *self = survivors_of(recording);
    if (*jr_gc_pause_edges(recording) < 2)
        return;
    pthread_mutex_lock(&self->census_mutex);
    promote_survivors(recording);
    jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_CENSUS,
                                                 .census = {self->live_bytes, is_exhausted}});
    size_t index = 0;
    for (struct site site; take_site(recording, &index, &site);)
        if (site.live_bytes > 0)
            jr_emit_system(recording, &(struct jr_event){
                                          .kind = JR_EVENT_ALIVE,
                                          .alive = {site.class_name, site.frame, site.live_bytes}});
    pthread_mutex_unlock(&self->census_mutex);
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    const uint64_t gap = (now - recording->first_clock_ns) / GAP_DIVISOR;
    self->next_census_ns = now + JR_MIN(JR_MAX(gap, SHORTEST_GAP_NS), LONGEST_GAP_NS);
}

/* A program that is out of heap may get the error many times a second. */
void jr_survivors_note_exhaustion(struct jr_recording *recording)
{
    struct survivors *self = survivors_of(recording);
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    if (self == NULL || now < self->exhausted_at + JR_SECOND)
        return;
    self->exhausted_at = now;
    write_census(recording, true);
}

static void write_census_if_due(struct jr_recording *recording)
{
    if (jr_clock_ns(CLOCK_MONOTONIC) >= survivors_of(recording)->next_census_ns)
        write_census(recording, false);
}

static void write_last_census(struct jr_recording *recording)
{
    write_census(recording, false);
}

static void free_all(void *state, JNIEnv *jni)
{
    (void)jni;
    struct survivors *self = state;
    DL_CONCAT(self->old, self->young);
    for (struct sampled_object *object = self->old, *next; object != NULL; object = next) {
        next = object->next;
        free(object);
    }
    for (size_t i = 0; i < self->sites.count; i++)
        free(self->sites.items[i]);
    free((void *)self->sites.items);
    jr_map_free(&self->sites_by_key);
}

const struct jr_source jr_source_survivors = {
    .name = "the bytes that are still alive",
    .group = JR_GROUP_ALLOC,
    .needs = JR_SOURCE_SET(pauses),
    .first_jdk = 11,
    .capabilities = {.can_tag_objects = 1, .can_generate_object_free_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_OBJECT_FREE, on_free)},
    .state_size = sizeof(struct survivors),
    .tick = write_census_if_due,
    .stop = write_last_census,
    .close = free_all,
};
