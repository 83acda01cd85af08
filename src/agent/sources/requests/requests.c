#include "agent/sources/requests/requests.h"

#include "agent/jvm/weak_table.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/io/arrivals.h"
#include "agent/sources/requests/text.h"
#include "agent/sources/requests/vocabulary.h"
#include "agent/sources/trigger/trigger.h"
#include "agent/sources/vm/gc.h"

#include <stdio.h>
#include <stdlib.h>

#define OTHER_ROUTES "{other}"

enum {
    MOST_ROUTES = 2000,
    KEYS_IN_A_BLOCK = 256,
    MOST_OPEN_ON_A_CHANNEL = KEYS_IN_A_BLOCK,
};

static const struct jr_hook_table *const servers[] = {&jr_grpc_hooks,   &jr_httpserver_hooks,
                                                      &jr_jetty_hooks,  &jr_netty_http_hooks,
                                                      &jr_tomcat_hooks, NULL};

struct jr_requests {
    /* NULL until every class has its hooks, so that no request begins whose end would be missed. */
    struct jr_weak_table *_Atomic channels;
    _Atomic uint64_t last_block;
    atomic_flag has_too_many_routes;
    atomic_flag is_refused[JR_COUNT(servers)];
    struct jr_vocabulary routes;
};

bool jr_request_hook_begin(JNIEnv *jni, struct jr_request_hook *hook)
{
    struct jr_java_thread *thread = jr_thread_current(jni);
    struct jr_requests *requests =
        thread != NULL ? jr_source_state(thread->recording, JR_SOURCE_requests) : NULL;
    *hook = (struct jr_request_hook){jni, thread, requests,
                                     jr_source_thread_state(thread, JR_SOURCE_requests)};
    return requests != NULL && hook->own != NULL && requests->channels != NULL;
}

void jr_request_refuse(const struct jr_request_hook *hook, const struct jr_hook_table *server)
{
    size_t index = 0;
    while (servers[index] != server)
        index++;
    if (atomic_flag_test_and_set(&hook->requests->is_refused[index]))
        return;
    char text[256];
    (void)snprintf(text, sizeof text,
                   "%s (the agent does not know this version: its fields differ)", server->name);
    jr_say_unavailable(hook->thread->recording, JR_GROUP_REQUESTS, JR_EXTENT_PART, text);
}

static struct jr_channel *find_channel(const struct jr_request_hook *hook, jobject object)
{
    struct jr_thread_requests *platform =
        jr_source_thread_state(jr_self.platform, JR_SOURCE_requests);
    if (platform->cache == NULL)
        platform->cache = calloc(1, sizeof *platform->cache);
    return object != NULL && platform->cache != NULL
               ? jr_weak_find(hook->requests->channels, platform->cache, hook->jni, object)
               : NULL;
}

struct jr_channel *jr_open_channel(const struct jr_request_hook *hook, jobject object)
{
    struct jr_channel *channel =
        hook->requests->last_block != 0 ? find_channel(hook, object) : NULL;
    return channel != NULL && channel->begun > channel->ended ? channel : NULL;
}

/* Zero if the request with that number was not recorded. */
static uint64_t key_of(const struct jr_channel *channel, uint64_t number)
{
    const size_t index = number / KEYS_IN_A_BLOCK % JR_COUNT(channel->blocks);
    const uint64_t place = number - channel->blocks[index].first_number;
    return place < KEYS_IN_A_BLOCK && channel->blocks[index].first_key != 0
               ? channel->blocks[index].first_key + place
               : 0;
}

static uint64_t make_key(struct jr_requests *requests, struct jr_channel *channel, uint64_t number)
{
    if (key_of(channel, number) == 0) {
        const size_t index = number / KEYS_IN_A_BLOCK % JR_COUNT(channel->blocks);
        channel->blocks[index].first_number = number - (number % KEYS_IN_A_BLOCK);
        channel->blocks[index].first_key = ++requests->last_block * KEYS_IN_A_BLOCK;
    }
    return key_of(channel, number);
}

static uint32_t name_route(const struct jr_request_hook *hook, const struct jr_request_head *head)
{
    struct jr_recording *recording = hook->thread->recording;
    const struct jr_route_text route =
        jr_route_of(*head->method != '\0' ? head->method : NULL, head->target);
    const uint32_t name =
        jr_vocabulary_name(&hook->requests->routes, &recording->names, route.text, MOST_ROUTES);
    if (name != 0)
        return name;
    if (!atomic_flag_test_and_set(&hook->requests->has_too_many_routes))
        jr_say_unavailable(recording, JR_GROUP_REQUESTS, JR_EXTENT_DETAIL,
                           "routes after the first 2,000 (they show as " OTHER_ROUTES ")");
    return jr_vocabulary_name(&hook->requests->routes, &recording->names, OTHER_ROUTES,
                              JR_MOST_WORDS);
}

static void write_begin(const struct jr_request_hook *hook, struct jr_channel *channel,
                        const struct jr_request_head *head)
{
    const struct jr_trace_context trace = jr_parse_traceparent(head->traceparent);
    const uint32_t route = name_route(hook, head);
    hook->own->current = make_key(hook->requests, channel, channel->begun);
    hook->own->has_just_ended = false;
    struct jr_event event = {.kind = JR_EVENT_REQUEST_BEGIN,
                             .request_begin = {hook->own->current, route,
                                               jr_arrivals_age(hook->thread, &channel->arrival),
                                               trace.trace_high, trace.trace_low,
                                               trace.parent_span}};
    struct jr_target_text target;
    if (hook->thread->recording->options.literals) {
        target = jr_literal_target(head->target);
        event = jr_with_text(event, target.text);
    }
    jr_emit(hook->thread, &event);
    jr_trigger_begin(hook->thread->recording, JR_TIMED_REQUEST, hook->own->current,
                     event.request_begin.waited_ns);
}

struct jr_channel *jr_request_begin(const struct jr_request_hook *hook, jobject object,
                                    const struct jr_request_head *head, bool is_pipelined)
{
    jr_request_flush(hook);
    struct jr_channel *channel = find_channel(hook, object);
    if (channel == NULL && object != NULL &&
        jr_weak_add(hook->requests->channels, hook->jni, (struct jr_weak_key){.object = object},
                    &(struct jr_channel){0}))
        channel = find_channel(hook, object);
    /* The end of the last request was missed, so the reader must not be told of one. */
    if (channel != NULL && !is_pipelined && channel->ended != channel->begun) {
        jr_trigger_end(hook->thread->recording, JR_TIMED_REQUEST, key_of(channel, channel->begun));
        jr_store_lose(&hook->thread->recording->store, 1);
        channel->ended = channel->begun;
    }
    if (channel == NULL || ++channel->begun - channel->ended > MOST_OPEN_ON_A_CHANNEL) {
        jr_store_lose(&hook->thread->recording->store, 1);
        jr_request_leave(hook);
        return NULL;
    }
    write_begin(hook, channel, head);
    return channel;
}

static void write_turn(const struct jr_request_hook *hook, uint64_t key)
{
    jr_request_flush(hook);
    hook->own->current = key;
    hook->own->has_just_ended = false;
    jr_emit(hook->thread, &(struct jr_event){.kind = JR_EVENT_REQUEST_TURN, .request_turn = {key}});
}

bool jr_request_is_current(const struct jr_request_hook *hook, const struct jr_channel *channel)
{
    return hook->own->current == key_of(channel, channel->begun);
}

void jr_request_resume(const struct jr_request_hook *hook, jobject object)
{
    const struct jr_channel *channel = jr_open_channel(hook, object);
    if (channel != NULL && !jr_request_is_current(hook, channel))
        write_turn(hook, key_of(channel, channel->begun));
}

void jr_request_leave(const struct jr_request_hook *hook)
{
    if (hook->own->current != 0)
        write_turn(hook, 0);
}

static void write_end(const struct jr_request_hook *hook, uint64_t key, jint status,
                      enum jr_request_fate fate)
{
    if (hook->own->current == key)
        hook->own->current = 0;
    hook->own->has_just_ended = true;
    jr_trigger_end(hook->thread->recording, JR_TIMED_REQUEST, key);
    jr_emit(hook->thread, &(struct jr_event){.kind = JR_EVENT_REQUEST_END,
                                             .request_end = {key, (uint32_t)status, fate}});
}

/* Zero if there is none: a cancellation may race with the answer. */
static uint64_t take_oldest(struct jr_channel *channel)
{
    uint64_t ended = channel->ended;
    channel->status = 0;
    channel->fate = JR_REQUEST_ANSWERED;
    return ended < channel->begun &&
                   atomic_compare_exchange_strong(&channel->ended, &ended, ended + 1)
               ? key_of(channel, ended + 1)
               : 0;
}

void jr_request_end(const struct jr_request_hook *hook, struct jr_channel *channel, jint status,
                    enum jr_request_fate fate)
{
    jr_request_flush(hook);
    const uint64_t key = take_oldest(channel);
    if (key != 0)
        write_end(hook, key, status, fate);
}

void jr_request_end_later(const struct jr_request_hook *hook, struct jr_channel *channel)
{
    jr_request_flush(hook);
    hook->own->answered_status = (uint16_t)channel->status;
    hook->own->answered_key = take_oldest(channel);
}

void jr_request_flush(const struct jr_request_hook *hook)
{
    if (hook->own->answered_key != 0)
        write_end(hook, hook->own->answered_key, hook->own->answered_status,
                  jr_fate_of_http(hook->own->answered_status));
    hook->own->answered_key = 0;
}

void jr_on_resume(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    if (jr_request_hook_begin(jni, &hook))
        jr_request_resume(&hook, values->objects[0]);
}

void jr_on_leave(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_request_hook hook;
    if (!jr_request_hook_begin(jni, &hook))
        return;
    jr_request_leave(&hook);
    jr_arrivals_forget(hook.thread);
}

/* The reader gives a socket's answer to the request that asked, which the hooks do not know of. */
void jr_on_socket_done(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_request_hook hook;
    if (!jr_request_hook_begin(jni, &hook) || hook.requests->last_block == 0)
        return;
    jr_request_flush(&hook);
    if (hook.own->current != 0 || !hook.own->has_just_ended)
        write_turn(&hook, 0);
    hook.own->has_just_ended = false;
    jr_arrivals_forget(hook.thread);
}

void jr_head_add_query(struct jr_request_head *head, const char *query)
{
    const size_t length = strlen(head->target);
    if (*query != '\0')
        (void)snprintf(head->target + length, sizeof head->target - length, "?%s", query);
}

bool jr_is_traceparent(const char *header_name)
{
    return jr_is_one_of(header_name, strlen(header_name), JR_TRACEPARENT " ");
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct jr_requests *requests = jr_source_state(recording, JR_SOURCE_requests);
    requests->channels =
        jr_weak_table_open(jr_gc_pause_edges(recording), sizeof(struct jr_channel), NULL, NULL);
    return requests->channels != NULL ||
           jr_source_fail(recording, JR_SOURCE_requests, "out of memory");
}

static void free_cache(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    const struct jr_thread_requests *own = jr_source_thread_state(thread, JR_SOURCE_requests);
    free(own->cache);
}

static void close_channels(void *state, JNIEnv *jni)
{
    jr_weak_table_close(((struct jr_requests *)state)->channels, jni);
}

const struct jr_source jr_source_requests = {
    .name = "requests",
    .group = JR_GROUP_REQUESTS,
    .needs = JR_SOURCE_SET(pauses) | JR_SOURCE_SET(transformer),
    .follows = JR_SOURCE_SET(io),
    .stage = JR_STAGE_AFTER_PROBES,
    .state_size = sizeof(struct jr_requests),
    .thread_state_size = sizeof(struct jr_thread_requests),
    .hook_tables = servers,
    .start = start,
    .close_thread = free_cache,
    .close = close_channels,
};
