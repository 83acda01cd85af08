#include "agent/recording/recording.h"

#include "agent/recording/identity.h"
#include "agent/recording/sources.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "base/units.h"

#include <signal.h>
#include <stdlib.h>

#define TICK_NS (20 * JR_MILLISECOND)
#define LONGEST_CLOCK_GAP_NS (10 * JR_SECOND)

enum {
    /* The gap between clock readings is this fraction of the recording's age. */
    CLOCK_GAP_DIVISOR = 10
};

static atomic_bool under_way;
/* The latest one, kept until the next has taken over its names. */
static struct jr_recording *latest;

bool jr_recording_is_under_way(void)
{
    return under_way;
}

static void write_clock(struct jr_recording *recording)
{
    const struct jr_event reading = jr_clock_reading();
    jr_names_put(&recording->names, &reading);
    const uint64_t now = reading.clock.monotonic;
    if (recording->first_clock_ns == 0)
        recording->first_clock_ns = now;
    const uint64_t gap = JR_MAX((now - recording->first_clock_ns) / CLOCK_GAP_DIVISOR, JR_SECOND);
    recording->next_clock_ns = now + JR_MIN(gap, LONGEST_CLOCK_GAP_NS);
}

static bool prepare(struct jr_recording *recording, const char *options, struct jr_error *error)
{
    if (!jr_options_parse(&recording->options, options, error))
        return false;
    if (!jr_selection_open(&recording->selection, &recording->options) ||
        (recording->attached && (recording->session = strdup(jr_options_session(options))) == NULL))
        return jr_fail_memory(error);
    jvmtiEnv *tags = recording->jvmti = jr_vm_new_environment();
    if (tags == NULL || (*tags)->AddCapabilities(tags, &(jvmtiCapabilities){
                                                           .can_tag_objects = 1,
                                                       }) != JVMTI_ERROR_NONE)
        return jr_fail(error, JR_ERROR_SYSTEM, "this JVM cannot tag objects; use a HotSpot JDK");
    return jr_store_open(&recording->store, jr_options_out(&recording->options),
                         jr_options_max_size(&recording->options), error);
}

/* Undoes as much of `prepare` as was done, but for the store. */
static void discard(struct jr_recording *recording)
{
    if (recording->jvmti != NULL)
        (*recording->jvmti)->DisposeEnvironment(recording->jvmti);
    jr_options_free(&recording->options);
    free(recording->selection.matched);
    free(recording->session);
    free(recording);
}

static void free_unpinned_recordings(void)
{
    for (struct jr_recording *recording; (recording = jr_pins_take_unpinned()) != NULL;) {
        jr_store_close(&recording->store);
        jr_names_close(&recording->names);
        jr_threads_close(&recording->threads);
        jr_sources_close(recording);
        discard(recording);
    }
}

/* Frames of an earlier recording may still run its probes, whose ids must keep their meaning. */
static void succeed_latest(struct jr_recording *recording)
{
    if (latest != NULL) {
        jr_names_inherit(&recording->names, &latest->names);
        jr_pins_retire(latest);
    }
    latest = recording;
    under_way = true;
    free_unpinned_recordings();
}

struct jr_recording *jr_recording_create(const char *options, bool attached, struct jr_error *error)
{
    struct jr_recording *recording = malloc(sizeof *recording);
    if (recording == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    *recording = (struct jr_recording){.attached = attached,
                                       .tagging = PTHREAD_MUTEX_INITIALIZER,
                                       .life = PTHREAD_MUTEX_INITIALIZER};
    if (!prepare(recording, options, error)) {
        discard(recording);
        return NULL;
    }
    jr_names_open(&recording->names, &recording->store);
    succeed_latest(recording);
    jr_threads_open(&recording->threads, &recording->store);
    jr_identity_write(recording, NULL);
    write_clock(recording);
    jr_sources_load(recording);
    return recording;
}

/* Follows the end of the trace, which a full disk or max-size brings before the recording's. */
static void report_halt(struct jr_recording *recording)
{
    const struct jr_store *store = &recording->store;
    const uint32_t ending = __atomic_load_n(&store->status->ending, __ATOMIC_ACQUIRE);
    if (recording->halt_reported || ending == JR_ENDING_KILLED)
        return;
    recording->halt_reported = true;
    write_clock(recording);
    if (ending == JR_ENDING_WRITE_FAILED)
        jr_warn("%s: cannot write: %s; the trace ends here, and the program runs on",
                store->directory, strerror(store->failure));
    else if (ending == JR_ENDING_MAX_SIZE && !recording->options.quiet)
        jr_warn("%s: the trace ends at its limit of %s; raise max-size, or select fewer methods",
                store->directory, jr_format_size(jr_options_max_size(&recording->options)).text);
}

static void tick(struct jr_recording *recording)
{
    if (jr_store_halted(&recording->store)) {
        report_halt(recording);
        return;
    }
    recording->store.status->last_ticks = jr_clock_ticks();
    if (jr_clock_ns(CLOCK_MONOTONIC) >= recording->next_clock_ns)
        write_clock(recording);
    jr_sources_tick(recording);
}

static bool is_asked_to_stop(const struct jr_recording *recording)
{
    return __atomic_load_n(&recording->store.status->stop_requested, __ATOMIC_RELAXED) != 0 ||
           (recording->attached && jr_host_is_abandoned(recording->session));
}

/* Leaves the JVM as it was. The store's lock goes last, since jrastro-record waits for it. */
static void withdraw(struct jr_recording *recording, JNIEnv *jni)
{
    jr_sources_finish(recording, jni);
    under_way = false;
    jr_store_release(&recording->store);
}

static void withdraw_as_java_thread(struct jr_recording *recording)
{
    JavaVM *vm = jr_vm.vm;
    JavaVMAttachArgs thread = {.version = JNI_VERSION_1_6, .name = "JRastro"};
    void *jni = NULL;
    /* This fails while the heap is full. */
    while ((*vm)->AttachCurrentThreadAsDaemon(vm, &jni, &thread) != JNI_OK)
        jr_clock_pause(JR_SECOND / 2);
    withdraw(recording, jni);
    (*vm)->DetachCurrentThread(vm);
}

static void *run_agent_thread(void *argument)
{
    struct jr_recording *recording = argument;
    (void)pthread_setname_np(pthread_self(), "JRastro");
    /* Pins it, for the time after the next one may start. */
    (void)jr_recording_current();
    for (bool ended = false; !ended;) {
        jr_clock_pause(TICK_NS);
        if (is_asked_to_stop(recording) && jr_recording_end(recording, JR_ENDING_STOPPED))
            withdraw_as_java_thread(recording);
        pthread_mutex_lock(&recording->life);
        ended = recording->ended;
        if (!ended)
            tick(recording);
        pthread_mutex_unlock(&recording->life);
    }
    return NULL;
}

/* It takes no signal, since the JVM's handlers expect the JVM's threads. */
static bool start_agent_thread(struct jr_recording *recording)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, run_agent_thread, recording) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started && pthread_detach(thread) == 0;
}

void jr_recording_start(struct jr_recording *recording, JNIEnv *jni)
{
    jr_identity_write(recording, jni);
    /* A reader needs two readings some way apart, even if the JVM is killed at once. */
    while (jr_clock_ns(CLOCK_MONOTONIC) - recording->first_clock_ns < JR_MILLISECOND)
        jr_clock_pause(JR_MILLISECOND);
    write_clock(recording);
    jr_pins_publish(recording);
    jr_sources_start(recording, jni);
    if (start_agent_thread(recording))
        return;
    jr_recording_lacks(recording, "periodic readings");
    /* Nothing would ever stop it. */
    if (recording->attached && jr_recording_end(recording, JR_ENDING_STOPPED))
        withdraw(recording, jni);
}

bool jr_recording_end(struct jr_recording *recording, enum jr_ending ending)
{
    pthread_mutex_lock(&recording->life);
    const bool ends_now = !recording->ended;
    if (ends_now) {
        recording->ended = true;
        jr_sources_stop(recording);
        jr_store_halt(&recording->store, ending);
        jr_pins_publish(NULL);
        report_halt(recording);
    }
    pthread_mutex_unlock(&recording->life);
    return ends_now;
}
