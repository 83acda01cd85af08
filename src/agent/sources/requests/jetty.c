/* Jetty 9 to 11. An HttpChannel serves the requests of a connection one after another. */
#include "agent/sources/requests/requests.h"

#define CHANNEL "/jetty/server/HttpChannel"

enum {
    FEW_HEADERS = 6
};

static struct jr_layout request_layout = {
    .fields = {{"_method", JR_STRING_TYPE}, {"_uri", "L"}, {"_fields", "L"}}};
static struct jr_layout uri_layout = {
    .fields = {{"_path", JR_STRING_TYPE}, {"_query", JR_STRING_TYPE}}};
/* From version 10 on, the array of a request's headers has no spare room. */
static struct jr_layout growing_headers_layout = {.fields = {{"_fields", "[L"}, {"_size", "I"}}};
static struct jr_layout headers_layout = {.fields = {{"_fields", "[L"}}};
static struct jr_layout name_layout = {.fields = {{"_name", JR_STRING_TYPE}}};
static struct jr_layout value_layout = {.fields = {{"_value", JR_STRING_TYPE}}};
static struct jr_layout response_layout = {.fields = {{"_status", "I"}}};
static struct jr_layout io_failure_layout = {.supertype = "java/io/IOException"};

static bool is_traceparent(JNIEnv *jni, jobject header)
{
    char text[3 * sizeof JR_TRACEPARENT];
    jstring name = jr_layout_follow(jni, &name_layout, header);
    return name != NULL && (*jni)->GetStringLength(jni, name) == sizeof JR_TRACEPARENT - 1 &&
           jr_copy_string(jni, name, text, sizeof text) && jr_is_traceparent(text);
}

static void read_traceparent(JNIEnv *jni, jobject headers, struct jr_request_head *head)
{
    jvalue list[2] = {{.l = NULL}, {.i = INT32_MAX}};
    *head->traceparent = '\0';
    if (!jr_layout_read(jni, &growing_headers_layout, headers, list))
        (void)jr_layout_read(jni, &headers_layout, headers, list);
    const jint count =
        list[0].l != NULL ? JR_MIN(list[1].i, (*jni)->GetArrayLength(jni, list[0].l)) : 0;
    /* One call for all the references is cheaper than one to delete each. */
    if (count > FEW_HEADERS)
        jr_vm_expect_references(jni, 2 * count);
    for (jint i = 0; i < count; i++) {
        jobject header = (*jni)->GetObjectArrayElement(jni, list[0].l, i);
        if (is_traceparent(jni, header)) {
            (void)jr_copy_string(jni, jr_layout_follow(jni, &value_layout, header),
                                 head->traceparent, sizeof head->traceparent);
            return;
        }
    }
}

static void begin(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    jvalue request[3];
    jvalue uri[2];
    if (!jr_request_hook_begin(jni, &hook))
        return;
    if (!jr_layout_read(jni, &request_layout, values->objects[1], request) ||
        !jr_layout_read(jni, &uri_layout, request[1].l, uri)) {
        jr_request_refuse(&hook, &jr_jetty_hooks);
        return;
    }
    struct jr_request_head head;
    char query[sizeof head.target];
    (void)jr_copy_string(jni, request[0].l, head.method, sizeof head.method);
    (void)jr_copy_string(jni, uri[0].l, head.target, sizeof head.target);
    if (hook.thread->recording->options.literals &&
        jr_copy_string(jni, uri[1].l, query, sizeof query))
        jr_head_add_query(&head, query);
    read_traceparent(jni, request[2].l, &head);
    (void)jr_request_begin(&hook, values->objects[0], &head, false);
}

/* Jetty drops the connection when its client has gone, or a handler fails in mid-answer. */
static void abort_answer(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_channel *channel =
        jr_request_hook_begin(jni, &hook) ? jr_open_channel(&hook, values->objects[0]) : NULL;
    if (channel != NULL && channel->fate == JR_REQUEST_ANSWERED)
        channel->fate = jr_layout_read(jni, &io_failure_layout, values->objects[1], NULL)
                            ? JR_REQUEST_CANCELLED
                            : JR_REQUEST_FAILED;
}

static void end(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_channel *channel =
        jr_request_hook_begin(jni, &hook) ? jr_open_channel(&hook, values->objects[0]) : NULL;
    if (channel == NULL)
        return;
    jvalue status = {.i = 0};
    (void)jr_layout_read(jni, &response_layout, values->objects[1], &status);
    jr_request_end(&hook, channel, status.i,
                   channel->fate != JR_REQUEST_ANSWERED ? channel->fate
                                                        : jr_fate_of_http(status.i));
}

static const struct jr_hook_site sites[] = {
    {CHANNEL, "onRequest(L", .entry = JR_CALL(begin, JR_THIS, 1)},
    {CHANNEL, "handle()", .entry = JR_CALL(jr_on_resume, JR_THIS), .exit = {jr_on_leave}},
    {CHANNEL, "abort(L", .entry = JR_CALL(abort_answer, JR_THIS, 1)},
    {CHANNEL, "onCompleted()", .entry = JR_CALL(end, JR_THIS, JR_FIELD(0)),
     .fields = {"_response"}},
    /* A request that waits for its body is not handled at once. */
    {"/jetty/server/HttpConnection", "onFillable()", .exit = {jr_on_leave}},
};

const struct jr_hook_table jr_jetty_hooks = JR_HOOK_TABLE("requests of Jetty", sites);
