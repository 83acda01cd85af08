#include "agent/stacks/frames.h"

#include "agent/jvm/members.h"
#include "agent/stacks/source_map.h"
#include "agent/writer/clock.h"
#include "base/hash.h"
#include "base/units.h"

/* The JVM installs new code some time after it has shown the class, and does not say when. */
#define REDEFINITION_NS (2 * JR_SECOND)

enum {
    CACHE_SIZE = 1 << 14,
    /* With so many FRAMEs, it forgets them all. Readers join those that are defined again. */
    MOST_FRAMES_KEPT = 1 << 18,
    /* A place is one word: a METHOD id, a line as in the class file, and these flags. */
    LINE_SHIFT = 24,
    LINE_MASK = 0xffff,
};

#define IN_JDK (UINT64_C(1) << 40)
/* Java's own stack traces leave such a frame out. */
#define HIDDEN (UINT64_C(1) << 41)
/* The probe class's: it and its callees are no part of the program. */
#define PROBE (UINT64_C(1) << 42)

_Static_assert(JR_MAX_METHODS < 1 << LINE_SHIFT, "a method's id fits below the line");

/* An entry gives way to the next that has its place. */
struct cache {
    struct jr_map_slot entries[CACHE_SIZE];
};

struct frames {
    /* Held for one look-up. */
    pthread_mutex_t mutex;
    struct jr_sharded_map ids; /* by a hash of parent and place */
    /* Caches, by a hash of what JVMTI gave. They are not used while a class is redefined. */
    struct cache stacks, places;
    _Atomic uint64_t uncached_until;
};

static struct frames *frames_of(const struct jr_recording *recording)
{
    return recording->sources[JR_SOURCE_frames].state;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* By its loader, since libraries use javax and com.sun too. */
static bool is_in_jdk(JNIEnv *jni, jclass class, const char *class_name)
{
    if (starts_with(class_name, "jdk/") || starts_with(class_name, "sun/"))
        return true;
    jobject loader = NULL;
    (void)(*jr_vm.jvmti)->GetClassLoader(jr_vm.jvmti, class, &loader);
    /* HotSpot allows this call with an exception pending, as after an interrupted wait. */
    const bool in_jdk = loader == NULL || (*jni)->IsSameObject(jni, loader, jr_vm.platform_loader);
    (*jni)->DeleteLocalRef(jni, loader);
    return in_jdk;
}

/* Zero for a native method, or a class without lines. The table need not be in order. */
static uint64_t line_of(jvmtiEnv *jvmti, const jvmtiFrameInfo *frame)
{
    jint count = 0;
    jvmtiLineNumberEntry *table = NULL;
    if ((*jvmti)->GetLineNumberTable(jvmti, frame->method, &count, &table) != JVMTI_ERROR_NONE)
        return 0;
    /* A method that is blocked on its own monitor may be before its first instruction. */
    const jlocation location = JR_MAX(frame->location, 0);
    jvmtiLineNumberEntry best = {-1, 0};
    jvmtiLineNumberEntry first = {INT64_MAX, 0};
    for (jint i = 0; i < count; i++) {
        if (table[i].start_location <= location && table[i].start_location > best.start_location)
            best = table[i];
        if (table[i].start_location < first.start_location)
            first = table[i];
    }
    jr_vm_free(table);
    return (uint64_t)(best.start_location >= 0 ? best : first).line_number & LINE_MASK;
}

/* Zero if the class has been unloaded since. */
static uint64_t read_place(struct jr_recording *recording, JNIEnv *jni, const jvmtiFrameInfo *frame)
{
    struct jr_method_names names;
    jvmtiEnv *jvmti = recording->sources[JR_SOURCE_frames].jvmti;
    jclass class = NULL;
    uint64_t place = 0;
    if (!jr_method_names_read(&names, jni, frame->method))
        place = 0;
    else if (starts_with(names.class_name, "java/lang/JRastro") ||
             starts_with(names.class_name, "java/lang/invoke/JRastro"))
        place = PROBE;
    else if (strstr(names.class_name, "$$Lambda") != NULL ||
             starts_with(names.class_name, "java/lang/invoke/LambdaForm$"))
        place = HIDDEN;
    else if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame->method, &class) == JVMTI_ERROR_NONE)
        place = jr_names_method(&recording->names, names.class_name, names.name, names.descriptor) |
                (jr_source_line(jvmti, class, line_of(jvmti, frame)) & LINE_MASK) << LINE_SHIFT |
                (is_in_jdk(jni, class, names.class_name) ? IN_JDK : 0);
    (*jni)->DeleteLocalRef(jni, class);
    jr_method_names_free(&names);
    return place;
}

static uint64_t recall(struct frames *frames, const struct cache *cache, uint64_t key)
{
    pthread_mutex_lock(&frames->mutex);
    const struct jr_map_slot entry = cache->entries[key % CACHE_SIZE];
    pthread_mutex_unlock(&frames->mutex);
    return entry.key == key ? entry.value : 0;
}

static void remember(struct frames *frames, struct cache *cache, uint64_t key, uint64_t value)
{
    pthread_mutex_lock(&frames->mutex);
    cache->entries[key % CACHE_SIZE] = (struct jr_map_slot){key, value};
    pthread_mutex_unlock(&frames->mutex);
}

static uint64_t digest_frame(uint64_t digest, const jvmtiFrameInfo *frame)
{
    return jr_digest(jr_digest(digest, (uintptr_t)frame->method), (uint64_t)frame->location);
}

/* Keys start from `epoch`, so a redefinition outdates them all. Zero is for no caching. */
static uint64_t place_of(struct jr_recording *recording, JNIEnv *jni, const jvmtiFrameInfo *frame,
                         uint64_t epoch)
{
    struct frames *frames = frames_of(recording);
    /* So does a ring's collection, after which a method's id may be another's. */
    const uint64_t key = digest_frame(jr_digest(epoch, recording->names.generation), frame);
    uint64_t place = epoch != 0 ? recall(frames, &frames->places, key) : 0;
    if (place != 0)
        return place;
    place = read_place(recording, jni, frame);
    if (epoch != 0)
        remember(frames, &frames->places, key, place);
    return place;
}

static uint32_t frame_id(struct jr_recording *recording, uint32_t parent, uint64_t place)
{
    struct frames *frames = frames_of(recording);
    const uint64_t key = jr_digest(jr_digest(0, parent), place);
    pthread_mutex_lock(&frames->mutex);
    uint32_t id = (uint32_t)jr_sharded_get(&frames->ids, key);
    if (!jr_names_renew(&recording->names, JR_TABLE_FRAME, id))
        id = 0;
    if (id == 0) {
        if (frames->ids.count >= MOST_FRAMES_KEPT)
            jr_sharded_free(&frames->ids);
        id = jr_names_define(&recording->names,
                             (struct jr_event){.kind = JR_EVENT_FRAME,
                                               .stack_frame = {0, parent, place & JR_MAX_METHODS,
                                                               place >> LINE_SHIFT & LINE_MASK,
                                                               (place & IN_JDK) != 0}});
        if (id != 0)
            (void)jr_sharded_set(&frames->ids, key, id);
    }
    pthread_mutex_unlock(&frames->mutex);
    return id;
}

static uint32_t define_stack(struct jr_recording *recording, JNIEnv *jni,
                             const struct jr_stack_trace *trace, uint64_t epoch)
{
    uint32_t id = 0;
    for (jint i = trace->count; i-- > 0;) {
        const bool is_gap = trace->frames[i].method == NULL;
        const uint64_t place = is_gap ? 0 : place_of(recording, jni, &trace->frames[i], epoch);
        if (place == PROBE)
            break;
        if (place != HIDDEN &&
            ((place == 0 && !is_gap) || (id = frame_id(recording, id, place)) == 0))
            return 0;
    }
    return id;
}

uint32_t jr_frames_add_named(struct jr_recording *recording, uint32_t parent, const char *kind,
                             const char *name)
{
    const uint32_t method = jr_names_method(&recording->names, kind, name, "");
    return method != 0 ? frame_id(recording, parent, method | IN_JDK) : 0;
}

/* A negative depth counts from the outermost frame. A thread that has left those frames fails it.
 */
bool jr_frames_read(struct jr_recording *recording, jthread thread, struct jr_stack_trace *trace)
{
    const jint most = JR_INNER_FRAMES + 1 + JR_OUTER_FRAMES;
    jvmtiEnv *jvmti = recording->sources[JR_SOURCE_frames].jvmti;
    if ((*jvmti)->GetStackTrace(jvmti, thread, 0, most, trace->frames, &trace->count) !=
        JVMTI_ERROR_NONE)
        return false;
    if (trace->count < most)
        return trace->count > 0;
    jint outer = 0;
    trace->frames[JR_INNER_FRAMES] = (jvmtiFrameInfo){0};
    return (*jvmti)->GetStackTrace(jvmti, thread, -JR_OUTER_FRAMES, JR_OUTER_FRAMES,
                                   trace->frames + JR_INNER_FRAMES + 1,
                                   &outer) == JVMTI_ERROR_NONE &&
           outer == JR_OUTER_FRAMES;
}

uint32_t jr_frames_intern(struct jr_recording *recording, JNIEnv *jni,
                          const struct jr_stack_trace *trace)
{
    struct frames *frames = frames_of(recording);
    const uint64_t uncached_until = frames->uncached_until;
    if (jr_clock_ns(CLOCK_MONOTONIC) < uncached_until)
        return define_stack(recording, jni, trace, 0);

    const uint64_t epoch = uncached_until + 1;
    uint64_t key = epoch;
    for (jint i = 0; i < trace->count; i++)
        key = digest_frame(key, &trace->frames[i]);
    uint32_t id = (uint32_t)recall(frames, &frames->stacks, key);
    if (!jr_names_renew(&recording->names, JR_TABLE_FRAME, id)) {
        id = define_stack(recording, jni, trace, epoch);
        remember(frames, &frames->stacks, key, id);
    }
    return id;
}

static void stop_caching(struct jr_recording *recording)
{
    frames_of(recording)->uncached_until = jr_clock_ns(CLOCK_MONOTONIC) + REDEFINITION_NS;
}

/* The JVM offers this only at its start. */
static bool ask_for_source_maps(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)recording;
    (void)(*jvmti)->AddCapabilities(jvmti,
                                    &(jvmtiCapabilities){.can_get_source_debug_extension = 1});
    return true;
}

/* The recording's own probes are in by now. */
static bool start_caching(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    frames_of(recording)->uncached_until = jr_clock_ns(CLOCK_MONOTONIC);
    return true;
}

/* A ring is about to drop the frames that it no longer uses, and may reuse their methods' ids. */
static void forget_old_frames(struct jr_recording *recording)
{
    struct frames *frames = frames_of(recording);
    pthread_mutex_lock(&frames->mutex);
    jr_sharded_free(&frames->ids);
    pthread_mutex_unlock(&frames->mutex);
}

static void free_ids(void *state, JNIEnv *jni)
{
    (void)jni;
    struct frames *frames = state;
    jr_sharded_free(&frames->ids);
}

const struct jr_source jr_source_frames = {
    .name = "stacks",
    .group = JR_GROUP_STACKS,
    .extent = JR_EXTENT_WHOLE,
    .stage = JR_STAGE_AFTER_PROBES,
    .capabilities = {.can_get_line_numbers = 1,
                     .can_get_source_file_name = 1,
                     .can_get_constant_pool = 1},
    .state_size = sizeof(struct frames),
    .load = ask_for_source_maps,
    .start = start_caching,
    .expect_redefinition = stop_caching,
    .renew_ids = forget_old_frames,
    .close = free_ids,
};
