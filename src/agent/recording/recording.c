#include "agent/recording/recording.h"

#include "agent/hotspot/structs.h"
#include "agent/options/option_string.h"
#include "agent/recording/intern.h"
#include "agent/recording/lifetimes.h"
#include "agent/recording/sources.h"
#include "agent/recording/thread.h"
#include "agent/recording/unavailable.h"
#include "agent/writer/blocks.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "agent/writer/sweep.h"
#include "base/lines.h"
#include "base/strings.h"
#include "base/units.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define BOOT_ID "/proc/sys/kernel/random/boot_id"
#define TICK_NS (20 * JR_MILLISECOND)
#define LONGEST_CLOCK_GAP_NS (10 * JR_SECOND)

enum {
    /* The gap between clock readings is this fraction of the recording's age. */
    CLOCK_GAP_DIVISOR = 10,
    /* At becoming a Java thread. The pause after each doubles, to about five minutes in all. */
    WITHDRAWAL_ATTEMPTS = 14,
};

static atomic_bool under_way;
/* The latest one, kept until the next has taken over its names. */
static struct jr_recording *latest;
/* It has stopped, and waits for a Java thread to take its probes out. */
static struct jr_recording *_Atomic stopped;
static jthreadGroup system_thread_group;

bool jr_recording_is_under_way(void)
{
    return under_way;
}

/* The rest of the command is the program's arguments, which may hold secrets. */
static uint32_t main_class(struct jr_names *names)
{
    char *command = NULL;
    if ((*jr_vm.jvmti)->GetSystemProperty(jr_vm.jvmti, "sun.java.command", &command) !=
        JVMTI_ERROR_NONE)
        return 0;
    command[strcspn(command, " ")] = '\0';
    const uint32_t id = jr_names_text(names, command);
    jr_vm_free(command);
    return id;
}

/* JVMTI has only the VM's own properties, and JDK 8's VM calls itself version 25. */
static uint32_t java_version(struct jr_recording *recording, JNIEnv *jni)
{
    const bool is_8 = jr_vm.version == 8;
    jstring version =
        jr_vm_read_static(jni, is_8 ? "sun/misc/Version" : "java/lang/VersionProps",
                          is_8 ? "java_version" : "VERSION_NUMBER", "Ljava/lang/String;");
    return jr_intern_string(recording, jni, version);
}

/* Which process is recorded. Without `jni`, before the JVM is live, it leaves out the version. */
static void write_identity(struct jr_recording *recording, JNIEnv *jni)
{
    struct jr_names *names = &recording->names;
    struct jr_event record = {.kind = JR_EVENT_JVM, .jvm.pid = (uint64_t)getpid()};
    record.jvm.host = jr_names_text(names, jr_host_name().text);
    record.jvm.boot = jr_names_text(names, jr_host_read(BOOT_ID).text);
    record.jvm.main_class = main_class(names);
    record.jvm.version = jni != NULL ? java_version(recording, jni) : 0;
    struct jr_name_list groups = jr_options_group_names(&recording->options, "+");
    if (recording->options.value_globs.count > 0)
        jr_list_add(groups.text, sizeof groups.text, "+",
                    jr_value_name(JR_FIELD_GROUP, JR_GROUP_VALUES));
    if (recording->options.watches.count > 0)
        jr_list_add(groups.text, sizeof groups.text, "+",
                    jr_value_name(JR_FIELD_GROUP, JR_GROUP_WATCH));
    record.jvm.groups = jr_names_text(names, groups.text);
    record.jvm.min_duration = recording->options.min_duration;
    jr_names_put(names, &record);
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

static bool ask_for_options(struct jr_recording *recording, struct jr_error *error)
{
    char *text = jr_recorder_options(&recording->recorder);
    const bool taken =
        text != NULL ? jr_split_lines(text, "options", jr_options_take_exact_line,
                                      &recording->options, error)
                     : jr_fail(error, JR_ERROR_SYSTEM, "cannot read the options: %m; try again");
    free(text);
    return taken;
}

static void record_loss(struct jr_store *store, uint32_t thread)
{
    jr_emit_late((struct jr_recording *)store, thread, jr_clock_ns(CLOCK_MONOTONIC),
                 &(struct jr_event){.kind = JR_EVENT_LOSS});
}

static bool open_store(struct jr_recording *recording, const char *session, struct jr_error *error)
{
    const char *out = jr_options_out(&recording->options);
    const struct jr_store_options options = {
        .out = out,
        .recorder = recording->recorder.serves_files ? &recording->recorder : NULL,
        .max_size = jr_options_max_size(&recording->options),
        .ring_size = jr_options_ring(&recording->options),
        .has_counts = recording->options.count};
    /* Under -Xcheck:jni, the JVM would complain of the handler on the program's output. */
    if (!jr_hotspot_flag_is_set("CheckJNICalls"))
        jr_mappings_guard();
    if (!jr_store_open(&recording->store, &options, error))
        return false;
    recording->store.on_loss = record_loss;
    if (jr_options_keep(&recording->options) != 0)
        recording->store.modes.keep_ticks = jr_clock_ticks_in(jr_options_keep(&recording->options));
    if (session == NULL || access(session, F_OK) == 0)
        return true;
    /* jrastro-record may have looked for JVMs before this one had a directory. */
    jr_store_remove(&recording->store);
    (void)rmdir(out);
    return jr_fail(error, JR_ERROR_MISSING, "the run has ended");
}

static bool prepare(struct jr_recording *recording, const char *options, struct jr_error *error)
{
    if (!(recording->attached ? ask_for_options(recording, error)
                              : jr_options_parse(&recording->options, options, error)))
        return false;
    if (!jr_selection_open(&recording->selection, &recording->options))
        return jr_fail_memory(error);
    jvmtiEnv *tags = recording->jvmti = jr_vm_new_environment();
    if (tags == NULL || (*tags)->AddCapabilities(tags, &(jvmtiCapabilities){
                                                           .can_tag_objects = 1,
                                                       }) != JVMTI_ERROR_NONE)
        return jr_fail(error, JR_ERROR_SYSTEM, "this JVM cannot tag objects; use a HotSpot JDK");
    return open_store(recording, jr_options_session(options), error);
}

/* Undoes as much of `prepare` as was done, but for the store. */
static void discard(struct jr_recording *recording)
{
    if (recording->jvmti != NULL)
        (*recording->jvmti)->DisposeEnvironment(recording->jvmti);
    jr_options_free(&recording->options);
    free(recording->selection.matched);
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
        jr_lifetimes_prune(jr_vm_jni());
        jr_sweep_inherit(&recording->names, &latest->names);
        jr_pins_retire(latest);
    }
    latest = recording;
    under_way = true;
    free_unpinned_recordings();
}

struct jr_recording *jr_recording_create(const char *options, const struct jr_recorder *recorder,
                                         struct jr_error *error)
{
    struct jr_recording *recording = malloc(sizeof *recording);
    if (recording == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    *recording =
        (struct jr_recording){.attached = recorder != NULL, .life = PTHREAD_MUTEX_INITIALIZER};
    if (recorder != NULL)
        recording->recorder = *recorder;
    if (!prepare(recording, options, error)) {
        discard(recording);
        return NULL;
    }
    jr_names_open(&recording->names, &recording->store);
    succeed_latest(recording);
    jr_threads_open(&recording->threads, &recording->store);
    write_identity(recording, NULL);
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
    /* jrastro-record says it, and the JVM's standard error is a service's log. */
    if (recording->attached)
        return;
    if (ending == JR_ENDING_WRITE_FAILED)
        jr_warn("%s: cannot write: %s; the trace ends here, and the program runs on",
                store->directory, strerror(store->failure));
    else if (ending == JR_ENDING_MAX_SIZE && !recording->options.quiet)
        jr_warn("%s: the trace ends at its limit of %s; raise max-size, or select fewer methods",
                store->directory, jr_format_size(jr_options_max_size(&recording->options)).text);
}

/* Ends a pause once there is room again. Each thread's own loss has been recorded already. */
static void try_to_resume(struct jr_recording *recording)
{
    struct jr_store *store = &recording->store;
    const uint64_t start = store->paused_at;
    if (!recording->pause_reported && !recording->attached && !recording->options.quiet)
        jr_warn("%s: cannot write: %s; events are lost until there is room again", store->directory,
                strerror(store->failure));
    recording->pause_reported = true;
    if (!jr_blocks_are_ready(store) || !jr_names_resume(&recording->names))
        return;
    jr_emit_late(recording, JR_RAW_SYSTEM_THREAD, start,
                 &(struct jr_event){.kind = JR_EVENT_LOSS,
                                    .loss.duration = jr_clock_ns(CLOCK_MONOTONIC) - start});
}

static void tick(struct jr_recording *recording)
{
    if (jr_store_halted(&recording->store)) {
        report_halt(recording);
        jr_sources_tick(recording);
        return;
    }
    if (jr_store_is(&recording->store, JR_STORE_PAUSED))
        try_to_resume(recording);
    jr_store_show_life(&recording->store);
    jr_blocks_age(&recording->store);
    if (jr_clock_ns(CLOCK_MONOTONIC) >= recording->next_clock_ns)
        write_clock(recording);
    jr_sources_tick(recording);
}

static bool is_asked_to_stop(const struct jr_recording *recording)
{
    return __atomic_load_n(&recording->store.status->stop_requested, __ATOMIC_RELAXED) != 0 ||
           (recording->attached && jr_recorder_has_gone(&recording->recorder));
}

void jr_recording_withdraw(JNIEnv *jni)
{
    struct jr_recording *recording = atomic_exchange(&stopped, NULL);
    if (recording == NULL)
        return;
    jr_sources_finish(recording, jni);
    under_way = false;
    /* This comes last, since jrastro-record waits for the store's lock. */
    jr_store_release(&recording->store);
    if (recording->attached)
        jr_descriptor_close(&recording->recorder.socket);
}

static void find_system_thread_group(JNIEnv *jni)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    if (system_thread_group == NULL &&
        (*jr_vm.jvmti)->GetTopThreadGroups(jr_vm.jvmti, &count, &groups) == JVMTI_ERROR_NONE)
        system_thread_group = (*jni)->NewGlobalRef(jni, groups[0]);
    jr_vm_free((void *)groups);
}

/*
 * Becoming a Java thread fails while the heap is full, or if a security manager forbids new
 * threads. Then the JVM's attach listener withdraws instead, when jrastro-record next loads the
 * agent.
 */
static void withdraw_as_java_thread(void)
{
    JavaVM *vm = jr_vm.vm;
    JavaVMAttachArgs thread = {JNI_VERSION_1_6, "JRastro", system_thread_group};
    void *jni = NULL;
    for (uint32_t attempt = 0; attempt < WITHDRAWAL_ATTEMPTS && stopped != NULL; attempt++) {
        if ((*vm)->AttachCurrentThreadAsDaemon(vm, &jni, &thread) == JNI_OK) {
            jr_recording_withdraw(jni);
            (*vm)->DetachCurrentThread(vm);
            return;
        }
        for (uint32_t ticks = 1U << attempt; ticks > 0 && stopped != NULL; ticks--)
            jr_clock_pause(TICK_NS);
    }
}

static void *run_agent_thread(void *argument)
{
    struct jr_recording *recording = argument;
    (void)pthread_setname_np(pthread_self(), "JRastro");
    /* Pins it, for the time after the next one may start. */
    (void)jr_recording_current();
    for (bool ended = false; !ended;) {
        jr_blocks_prepare_for(&recording->store, TICK_NS);
        if (is_asked_to_stop(recording) && jr_recording_end(recording, JR_ENDING_STOPPED))
            withdraw_as_java_thread();
        pthread_mutex_lock(&recording->life);
        ended = recording->ended;
        if (!ended)
            tick(recording);
        pthread_mutex_unlock(&recording->life);
    }
    return NULL;
}

static void collect_names(struct jr_recording *recording)
{
    struct jr_names *names = &recording->names;
    if (!jr_sweep_begin(names))
        return;
    jr_sources_renew_ids(recording);
    if (jr_sweep_run(names))
        while (!jr_store_halted(&recording->store) && !jr_sweep_commit(names))
            jr_clock_pause(TICK_NS);
    jr_sweep_end(names);
}

/* Reading a large ring takes too long for a tick. */
static void *run_collector(void *argument)
{
    struct jr_recording *recording = argument;
    (void)pthread_setname_np(pthread_self(), "JRastro names");
    /* That pins it. If it has ended already, it may be gone. */
    if (jr_recording_current() != recording)
        return NULL;
    for (; !jr_store_halted(&recording->store); jr_clock_pause(TICK_NS))
        if (jr_sweep_is_due(&recording->names))
            collect_names(recording);
    return NULL;
}

/* The JVM's handlers expect the JVM's threads, so it takes no signal but a fault in a raw file. */
bool jr_recording_start_thread(void *(*run)(void *), struct jr_recording *recording)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, run, recording) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started && pthread_detach(thread) == 0;
}

/* Until now, some classes had their probes and others did not. */
static void mark_end_of_attach(struct jr_recording *recording)
{
    const uint64_t took = jr_clock_ns(CLOCK_MONOTONIC) - recording->first_clock_ns;
    /* The remark is for totals, which need no replay; the event is for timelines. */
    jr_names_remark(&recording->names, JR_REMARK_ATTACH, took, "attach");
    jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_ATTACHED, .attached = {took}});
}

void jr_recording_start(struct jr_recording *recording, JNIEnv *jni)
{
    write_identity(recording, jni);
    /* A reader needs two readings some way apart, even if the JVM is killed at once. */
    while (jr_clock_ns(CLOCK_MONOTONIC) - recording->first_clock_ns < JR_MILLISECOND)
        jr_clock_pause(JR_MILLISECOND);
    write_clock(recording);
    jr_pins_publish(recording);
    if (recording->attached)
        find_system_thread_group(jni);
    jr_sources_start(recording, jni);
    if (recording->attached)
        mark_end_of_attach(recording);
    if (recording->store.modes.ring_size != 0 &&
        !jr_recording_start_thread(run_collector, recording))
        jr_say_unavailable(recording, JR_GROUP_ALWAYS, JR_EXTENT_DETAIL,
                           "dropping old names (the agent could not start its thread)");
    if (jr_recording_start_thread(run_agent_thread, recording))
        return;
    jr_say_unavailable(recording, JR_GROUP_ALWAYS, JR_EXTENT_PART,
                       "periodic readings (the agent could not start its thread)");
    /* Nothing would ever stop it. */
    if (recording->attached && jr_recording_end(recording, JR_ENDING_STOPPED))
        jr_recording_withdraw(jni);
}

static void warn_of_min_duration(const struct jr_recording *recording)
{
    const struct jr_options *options = &recording->options;
    if (!options->quiet &&
        options->min_duration > jr_clock_ns(CLOCK_MONOTONIC) - recording->first_clock_ns)
        jr_warn("a min-duration of %s is longer than the run, and dropped every call that ended; "
                "give a shorter one, such as 100us",
                jr_format_time(options->min_duration).text);
}

bool jr_recording_end(struct jr_recording *recording, enum jr_ending ending)
{
    pthread_mutex_lock(&recording->life);
    const bool ends_now = !recording->ended;
    if (ends_now) {
        recording->ended = true;
        jr_sources_stop(recording);
        jr_store_halt(&recording->store, ending);
        jr_threads_lose_sight(&recording->threads);
        jr_pins_publish(NULL);
        report_halt(recording);
        warn_of_min_duration(recording);
        if (ending == JR_ENDING_STOPPED)
            stopped = recording;
    }
    pthread_mutex_unlock(&recording->life);
    return ends_now;
}
