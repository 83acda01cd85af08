#include "agent/recording/sources.h"

#include "agent/recording/unavailable.h"
#include <stdio.h>
#include <stdlib.h>

#define SOURCE_ADDRESS(name) &jr_source_##name,
static const struct jr_source *const sources[JR_SOURCE_COUNT] = {JR_SOURCES(SOURCE_ADDRESS)};

/* All that JVMTI defines are in the first word. */
static uint64_t capability_bits(const struct jr_source *source)
{
    uint64_t bits;
    memcpy(&bits, &source->capabilities, sizeof bits);
    return bits | source->newer_capabilities;
}

static bool add_capabilities(jvmtiEnv *jvmti, uint64_t bits)
{
    jvmtiCapabilities capabilities = {0};
    memcpy(&capabilities, &bits, sizeof bits);
    return (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE;
}

/* jvmtiEventCallbacks is an array by event number, of which a JVM takes as much as it knows. */
struct callback_table {
    void (*functions[JR_JVMTI_LAST_EVENT - JVMTI_MIN_EVENT_TYPE_VAL + 1])(void);
};

static bool can_share(const struct jr_source *source, const struct callback_table *shared)
{
    for (size_t i = 0; i < JR_MAX_CALLBACKS && source->callbacks[i].function != NULL; i++)
        if (shared->functions[source->callbacks[i].event - JVMTI_MIN_EVENT_TYPE_VAL] != NULL)
            return false;
    return !source->capabilities.can_tag_objects;
}

static bool add_callbacks(jvmtiEnv *jvmti, struct callback_table *table,
                          const struct jr_callback *callbacks)
{
    for (size_t i = 0; i < JR_MAX_CALLBACKS && callbacks[i].function != NULL; i++)
        table->functions[callbacks[i].event - JVMTI_MIN_EVENT_TYPE_VAL] = callbacks[i].function;
    return (*jvmti)->SetEventCallbacks(jvmti, (const void *)table, sizeof *table) ==
           JVMTI_ERROR_NONE;
}

static bool set_events(const struct jr_source_instance *instance, jvmtiEventMode mode)
{
    const struct jr_callback *callbacks = instance->source->callbacks;
    bool done = true;
    for (size_t i = 0; i < JR_MAX_CALLBACKS && callbacks[i].function != NULL; i++)
        done &=
            (*instance->jvmti)
                ->SetEventNotificationMode(instance->jvmti, mode, (jvmtiEvent)callbacks[i].event,
                                           NULL) == JVMTI_ERROR_NONE;
    return done;
}

static bool make_states(struct jr_recording *recording, struct jr_source_instance *instance)
{
    const struct jr_source *source = instance->source;
    const size_t word = sizeof(uint64_t);
    instance->thread_state_offset = recording->thread_states_size;
    instance->thread_state_size = (source->thread_state_size + word - 1) / word * word;
    recording->thread_states_size += instance->thread_state_size;
    return source->state_size == 0 || (instance->state = calloc(1, source->state_size)) != NULL;
}

static bool load(struct jr_recording *recording, struct jr_source_instance *instance,
                 struct callback_table *shared)
{
    const struct jr_source *source = instance->source;
    if (source->needs_tested_jdk && jr_vm.is_untested) {
        instance->cause = "this JDK is newer than those that JRastro was tested on; upgrade, or "
                          "set " JR_TESTED_JDK_VARIABLE " to its number";
        return false;
    }
    struct callback_table own = {0};
    const bool shares = can_share(source, shared);
    instance->jvmti = shares ? recording->jvmti : jr_vm_new_environment();
    if (!make_states(recording, instance) || instance->jvmti == NULL) {
        instance->cause = "out of memory";
        return false;
    }
    if (!add_capabilities(instance->jvmti, capability_bits(source))) {
        instance->cause = "this JVM does not offer them, or another agent has taken them";
        return false;
    }
    return add_callbacks(instance->jvmti, shares ? shared : &own, source->callbacks) &&
           (source->load == NULL || source->load(recording, instance->jvmti));
}

static bool start(struct jr_recording *recording, const struct jr_source_instance *instance,
                  JNIEnv *jni)
{
    const struct jr_source *source = instance->source;
    return set_events(instance, JVMTI_ENABLE) &&
           (source->start == NULL || source->start(recording, instance->jvmti, jni));
}

static void give_up(struct jr_recording *recording, struct jr_source_instance *instance)
{
    char text[256];
    (void)snprintf(text, sizeof text, "%s (%s)", instance->source->name,
                   instance->cause != NULL ? instance->cause : "the JVM refused a request");
    const struct jr_source *source = instance->source;
    jr_say_unavailable(recording, source->group != JR_GROUP_ALWAYS ? source->group : source->serves,
                       source->extent != JR_EXTENT_UNSTATED ? source->extent : JR_EXTENT_PART,
                       text);
    if (instance->jvmti != NULL)
        (void)set_events(instance, JVMTI_DISABLE);
    instance->source = NULL;
}

static bool has_needs(const struct jr_recording *recording, struct jr_source_instance *instance)
{
    for (uint64_t left = instance->source->needs; left != 0; left &= left - 1) {
        const struct jr_source_instance *needed = &recording->sources[__builtin_ctzll(left)];
        if (needed->source == NULL) {
            instance->cause = needed->cause;
            return false;
        }
    }
    return true;
}

static uint64_t chosen_sources(const struct jr_options *options)
{
    uint64_t chosen = 0;
    for (size_t i = 0; i < JR_SOURCE_COUNT; i++)
        if (!sources[i]->is_service && jr_options_has_group(options, sources[i]->group) &&
            jr_vm.version >= sources[i]->first_jdk)
            chosen |= UINT64_C(1) << i;
    for (uint64_t before = 0; before != chosen;) {
        before = chosen;
        for (size_t i = 0; i < JR_SOURCE_COUNT; i++)
            chosen |= chosen >> i & 1 ? sources[i]->needs : 0;
    }
    return chosen;
}

/* Takes a source out of `left` and into the order, after those that must come first. */
static void place(struct jr_recording *recording, size_t index, uint64_t *left)
{
    *left &= ~(UINT64_C(1) << index);
    for (uint64_t first; (first = (sources[index]->needs | sources[index]->follows) & *left) != 0;)
        place(recording, (size_t)__builtin_ctzll(first), left);
    recording->order[recording->chosen_count++] = (uint8_t)index;
}

void jr_sources_load(struct jr_recording *recording)
{
    uint64_t left = chosen_sources(&recording->options);
    for (int32_t stage = JR_STAGE_THREADS; left != 0; stage++)
        for (size_t i = 0; i < JR_SOURCE_COUNT; i++)
            if (left >> i & 1 && sources[i]->stage == stage)
                place(recording, i, &left);

    struct callback_table shared = {0};
    for (size_t i = 0; i < recording->chosen_count; i++) {
        const struct jr_source *source = sources[recording->order[i]];
        struct jr_source_instance *instance = jr_sources_at(recording, i);
        instance->source = source;
        recording->with_thread_end |= (uint64_t)(source->thread_end != NULL) << i;
        recording->with_close_thread |= (uint64_t)(source->close_thread != NULL) << i;
        if (!has_needs(recording, instance) || !load(recording, instance, &shared))
            give_up(recording, instance);
    }
}

void jr_sources_start(struct jr_recording *recording, JNIEnv *jni)
{
    for (size_t i = 0; i < recording->chosen_count; i++) {
        struct jr_source_instance *instance = jr_sources_at(recording, i);
        if (instance->source != NULL &&
            !(has_needs(recording, instance) && start(recording, instance, jni)))
            give_up(recording, instance);
        (void)jr_vm_caught(jni);
    }
}

void jr_sources_first_event(JNIEnv *jni, struct jr_java_thread *thread)
{
    for (size_t i = 0; i < thread->recording->chosen_count; i++) {
        const struct jr_source *source = jr_sources_at(thread->recording, i)->source;
        if (source != NULL && source->first_event != NULL)
            source->first_event(jni, thread);
    }
}

void jr_sources_thread_end(JNIEnv *jni, struct jr_java_thread *thread)
{
    for (uint64_t left = thread->recording->with_thread_end; left != 0; left &= left - 1) {
        const struct jr_source *source =
            jr_sources_at(thread->recording, (size_t)__builtin_ctzll(left))->source;
        if (source != NULL)
            source->thread_end(jni, thread);
    }
}

void jr_sources_expect_redefinition(struct jr_recording *recording)
{
    for (size_t i = 0; recording != NULL && i < recording->chosen_count; i++) {
        const struct jr_source *source = jr_sources_at(recording, i)->source;
        if (source != NULL && source->expect_redefinition != NULL)
            source->expect_redefinition(recording);
    }
}

void jr_sources_tick(struct jr_recording *recording)
{
    for (size_t i = 0; i < recording->chosen_count; i++) {
        const struct jr_source *source = jr_sources_at(recording, i)->source;
        if (source != NULL && source->tick != NULL &&
            (source->ticks_when_full || !jr_store_halted(&recording->store)))
            source->tick(recording);
    }
}

void jr_sources_renew_ids(struct jr_recording *recording)
{
    for (size_t i = 0; i < recording->chosen_count; i++) {
        const struct jr_source *source = jr_sources_at(recording, i)->source;
        if (source != NULL && source->renew_ids != NULL)
            source->renew_ids(recording);
    }
}

void jr_sources_stop(struct jr_recording *recording)
{
    for (size_t i = 0; i < recording->chosen_count; i++) {
        const struct jr_source *source = jr_sources_at(recording, i)->source;
        if (source != NULL && source->stop != NULL)
            source->stop(recording);
    }
}

static void relinquish_capabilities(jvmtiEnv *jvmti)
{
    jvmtiCapabilities held;
    if (jvmti != NULL && (*jvmti)->GetCapabilities(jvmti, &held) == JVMTI_ERROR_NONE)
        (*jvmti)->RelinquishCapabilities(jvmti, &held);
}

void jr_sources_finish(struct jr_recording *recording, JNIEnv *jni)
{
    for (size_t i = recording->chosen_count; i-- > 0;) {
        const struct jr_source_instance *instance = jr_sources_at(recording, i);
        if (instance->source != NULL) {
            (void)set_events(instance, JVMTI_DISABLE);
            if (instance->source->finish != NULL)
                instance->source->finish(recording, instance->jvmti, jni);
            (void)jr_vm_caught(jni);
        }
    }
    for (size_t i = 0; i < JR_SOURCE_COUNT; i++)
        relinquish_capabilities(recording->sources[i].jvmti);
}

void jr_sources_close_thread(JNIEnv *jni, struct jr_java_thread *thread)
{
    for (uint64_t left = thread->recording->with_close_thread; left != 0; left &= left - 1) {
        const size_t i = thread->recording->order[__builtin_ctzll(left)];
        if (jr_source_thread_state(thread, i) != NULL)
            sources[i]->close_thread(jni, thread);
    }
}

void jr_sources_close(struct jr_recording *recording)
{
    for (size_t place = recording->chosen_count; place-- > 0;) {
        const size_t i = recording->order[place];
        void *state = recording->sources[i].state;
        if (state != NULL && sources[i]->close != NULL)
            sources[i]->close(state, jr_vm_jni());
        free(state);
        jvmtiEnv *jvmti = recording->sources[i].jvmti;
        if (jvmti != NULL && jvmti != recording->jvmti)
            (*jvmti)->DisposeEnvironment(jvmti);
    }
}
