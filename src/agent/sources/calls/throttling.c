#include "agent/sources/calls/throttling.h"

#include "agent/jvm/fields.h"
#include "agent/probes/probe.h"
#include "agent/recording/thread.h"
#include "agent/writer/blocks.h"

#include <stdlib.h>

enum {
    /* The probe class's gates are on the program's heap, at two bytes each. */
    GATES = 1 << 18,
    /* JRastroProbe.count has these two as well. */
    PAGE_BITS = 9,
    SLOT_BITS = 12,
    PAGES = JR_MAX_COUNTERS >> PAGE_BITS,
    SLOTS = 1 << SLOT_BITS,
};

_Static_assert((int)JR_COUNTERS_IN_A_BLOCK == 1 << PAGE_BITS, "a page of counters is a block");
_Static_assert((int)JR_FIRST_COUNTER > (int)JR_GATE_KEPT_OPEN, "a gate holds either");

/* Leads a platform thread to one of its pages. A thread whose slot is taken counts through JNI. */
struct slot {
    _Atomic uint64_t owner; /* the complement of its Java id; zero if free */
    uint64_t *page;
};

/* Compiled code holds the addresses of both for as long as the JVM lives. */
static struct slot slots[PAGES][SLOTS];
static jcharArray gates;

struct throttling {
    _Atomic uint32_t counters;
    atomic_bool has_gates;
};

JR_PROBE(jlong, counterSlots)
{
    (void)jni;
    return (jlong)slots;
}

JR_PROBE(jlong, threadIdOffset)
{
    (void)jni;
    return (jlong)jr_fields_offset(jr_vm.thread_id);
}

static struct slot *slot_of(const struct jr_java_thread *thread, size_t page)
{
    return &slots[page][thread->java_id % SLOTS];
}

/* A stream keeps its pages for its next thread, since counts belong to the whole run. */
static uint64_t *own_page(uint32_t page)
{
    struct jr_stream *stream = jr_self.stream;
    if (stream->counters == NULL)
        stream->counters = (uint64_t **)calloc(PAGES, sizeof *stream->counters);
    if (stream->counters != NULL && stream->counters[page] == NULL)
        stream->counters[page] = jr_blocks_add_counters(stream->store, page);
    return stream->counters != NULL && !jr_store_halted(stream->store) ? stream->counters[page]
                                                                       : NULL;
}

static void count(uint32_t counter)
{
    const uint32_t page = counter >> PAGE_BITS;
    uint64_t *counters = own_page(page);
    if (counters == NULL) {
        jr_store_lose(jr_self.stream->store, 2);
        return;
    }
    counters[counter % JR_COUNTERS_IN_A_BLOCK]++;
    struct slot *slot = slot_of(jr_self.platform, page);
    uint64_t nobody = 0;
    if (slot->owner == nobody &&
        atomic_compare_exchange_strong(&slot->owner, &nobody, ~jr_self.platform->java_id))
        slot->page = counters;
}

JR_PROBE(void, countSlowly, jint counter)
{
    const struct jr_java_thread *thread = jr_thread_current(jni);
    if (thread != NULL && thread->recording->options.count)
        count((uint32_t)counter);
}

static uint16_t new_gate(struct jr_recording *recording, uint32_t method)
{
    enum {
        PER_PAGE = JR_COUNTERS_IN_A_BLOCK - JR_FIRST_COUNTER
    };
    if (!recording->options.count)
        return JR_GATE_UNCOUNTED;
    struct throttling *self = jr_source_state(recording, JR_SOURCE_throttling);
    const uint32_t rank = self->counters++;
    /* The page comes first, so that a reader can tell when the counts file is missing. */
    if (rank >= PAGES * PER_PAGE || own_page(rank / PER_PAGE) == NULL)
        return JR_GATE_KEPT_OPEN;
    const uint32_t counter = rank / PER_PAGE << PAGE_BITS | (JR_FIRST_COUNTER + rank % PER_PAGE);
    jr_names_put(&recording->names,
                 &(struct jr_event){.kind = JR_EVENT_COUNTER, .counter = {counter, method}});
    return (uint16_t)counter;
}

/* Until it is done, other threads record their calls of the method as before. */
static void close_gate(struct jr_recording *recording, JNIEnv *jni, uint32_t method)
{
    struct jr_heat *heat = &recording->store.modes.throttle->heat[method];
    uint16_t due = JR_GATE_DUE;
    if (!atomic_compare_exchange_strong(&heat->gate, &due, JR_GATE_CLOSING))
        return;
    const jchar gate = new_gate(recording, method);
    if (gate != JR_GATE_KEPT_OPEN) {
        const struct jr_event remark = jr_with_text(
            (struct jr_event){.kind = JR_EVENT_REMARK, .remark = {JR_REMARK_THROTTLED, method}},
            "tiny and hot");
        /* Its gate stays closed, so its id must not pass to another method. */
        jr_names_hold(&recording->names, JR_TABLE_METHOD, method);
        jr_names_put(&recording->names, &remark);
        jr_stream_put(jr_self.stream,
                      &(struct jr_event){.kind = JR_EVENT_THROTTLE, .throttle = {method}});
        if (jr_throttling_has_gate(recording, method))
            (*jni)->SetCharArrayRegion(jni, gates, (jsize)method, 1, &gate);
    }
    heat->gate = gate;
}

bool jr_throttling_skips(JNIEnv *jni, uint32_t method)
{
    const struct jr_store *store = jr_self.stream->store;
    if (jr_throttle_gate(store->modes.throttle, method) == JR_GATE_DUE && !jr_store_halted(store))
        close_gate(jr_self.platform->recording, jni, method);
    const uint16_t gate = jr_throttle_gate(store->modes.throttle, method);
    if (gate >= JR_FIRST_COUNTER)
        count(gate);
    return gate >= JR_FIRST_COUNTER || gate == JR_GATE_UNCOUNTED;
}

bool jr_throttling_has_gate(const struct jr_recording *recording, uint32_t method)
{
    const struct throttling *self = jr_source_state(recording, JR_SOURCE_throttling);
    return self != NULL && self->has_gates && method < GATES;
}

static bool make_throttle(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    if (!recording->options.throttle)
        return true;
    struct jr_throttle *throttle = calloc(1, sizeof *throttle);
    if (throttle != NULL)
        throttle->tiny_ticks = jr_clock_ticks_in(JR_TINY_CALL_NS);
    recording->store.modes.throttle = throttle;
    return throttle != NULL;
}

static void make_gates(JNIEnv *jni)
{
    jclass probe = (*jni)->FindClass(jni, JR_PROBE_CLASS);
    jfieldID field = probe != NULL ? (*jni)->GetStaticFieldID(jni, probe, "gates", "[C") : NULL;
    jcharArray array = field != NULL ? (*jni)->NewCharArray(jni, GATES) : NULL;
    if (array == NULL)
        return;
    (*jni)->SetStaticObjectField(jni, probe, field, array);
    gates = (*jni)->NewGlobalRef(jni, array);
}

/* The code in which the JIT folded an earlier recording's gates went with that one's probes. */
static void open_gates(JNIEnv *jni)
{
    static const jchar open[SLOTS];
    for (jsize first = 0; first < GATES; first += SLOTS)
        (*jni)->SetCharArrayRegion(jni, gates, first, SLOTS, open);
}

static void free_slots(void)
{
    for (size_t page = 0; page < PAGES; page++)
        for (size_t i = 0; i < SLOTS; i++)
            if (slots[page][i].owner != 0)
                slots[page][i].owner = 0;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    if (recording->store.modes.throttle == NULL)
        return true;
    if (gates != NULL) {
        free_slots();
        open_gates(jni);
    } else {
        make_gates(jni);
    }
    struct throttling *self = jr_source_state(recording, JR_SOURCE_throttling);
    self->has_gates = gates != NULL;
    return true;
}

static void leave_slots(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    if (thread->kind != JR_THREAD_PLATFORM || !thread->recording->options.count)
        return;
    for (size_t page = 0; page < PAGES; page++)
        if (slot_of(thread, page)->owner == ~thread->java_id)
            slot_of(thread, page)->owner = 0;
}

static void stop_counting(struct jr_recording *recording)
{
    if (recording->options.count)
        free_slots();
}

const struct jr_source jr_source_throttling = {
    .name = "throttling",
    .group = JR_GROUP_METHODS,
    .extent = JR_EXTENT_DETAIL,
    .follows = JR_SOURCE_SET(methods) | JR_SOURCE_SET(modes),
    .state_size = sizeof(struct throttling),
    .load = make_throttle,
    .start = start,
    .thread_end = leave_slots,
    .stop = stop_counting,
};
