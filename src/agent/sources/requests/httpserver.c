/* com.sun.net.httpserver. A connection has one exchange at a time. */
#include "agent/sources/requests/requests.h"

#include <string.h>

#define PACKAGE "sun/net/httpserver/"

enum {
    /* Of headers in one bucket. */
    LONGEST_CHAIN = 16
};

static struct jr_layout exchange_layout = {
    .fields = {{"connection", "L"}, {"method", JR_STRING_TYPE}, {"uri", "L"}, {"req", "L"}}};
static struct jr_layout uri_layout = {.fields = {{"string", JR_STRING_TYPE}}};
static struct jr_layout request_layout = {.fields = {{"hdrs", "L"}}};
static struct jr_layout headers_layout = {.fields = {{"map", "L"}}};
static struct jr_layout map_layout = {.fields = {{"table", "[L"}}};
static struct jr_layout node_layout = {.fields = {{"hash", "I"}, {"next", "L"}}};
static struct jr_layout value_layout = {.fields = {{"value", "L"}}};
static struct jr_layout linked_list_layout = {.fields = {{"first", "L"}}};
static struct jr_layout item_layout = {.fields = {{"item", "L"}}};
static struct jr_layout array_list_layout = {.fields = {{"elementData", "[L"}}};
static struct jr_layout string_layout = {.supertype = "java/lang/String"};
static struct jr_layout event_layout = {.fields = {{"exchange", "L"}}};
static struct jr_layout answer_layout = {.fields = {{"connection", "L"}, {"rcode", "I"}}};

/* HashMap's hash of the name, which the server spells with one capital. */
static uint32_t hash_of_traceparent(void)
{
    uint32_t hash = 0;
    for (const char *at = "Traceparent"; *at != '\0'; at++)
        hash = (hash * 31) + (uint8_t)*at;
    return hash ^ hash >> 16;
}

static jstring first_string(JNIEnv *jni, jobject list)
{
    jobject first =
        jr_layout_follow(jni, &item_layout, jr_layout_follow(jni, &linked_list_layout, list));
    if (first == NULL)
        first = jr_element_of(jni, jr_layout_follow(jni, &array_list_layout, list), 0);
    return jr_layout_read(jni, &string_layout, first, NULL) ? first : NULL;
}

static jstring find_traceparent(JNIEnv *jni, jobject request)
{
    jobject headers = jr_layout_follow(jni, &request_layout, request);
    jobjectArray table =
        jr_layout_follow(jni, &map_layout, jr_layout_follow(jni, &headers_layout, headers));
    const uint32_t size = table != NULL ? (uint32_t)(*jni)->GetArrayLength(jni, table) : 0;
    const uint32_t hash = hash_of_traceparent();
    jobject node = jr_element_of(jni, table, (jint)(hash & (size - 1)));
    jvalue link[2];
    for (size_t i = 0; i < LONGEST_CHAIN && jr_layout_read(jni, &node_layout, node, link); i++) {
        if ((uint32_t)link[0].i == hash)
            return first_string(jni, jr_layout_follow(jni, &value_layout, node));
        (*jni)->DeleteLocalRef(jni, node);
        node = link[1].l;
    }
    return NULL;
}

static void begin(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_request_head head;
    jvalue exchange[4];
    if (!jr_request_hook_begin(jni, &hook))
        return;
    if (!jr_layout_read(jni, &exchange_layout, values->objects[0], exchange) ||
        !jr_copy_string(jni, jr_layout_follow(jni, &uri_layout, exchange[2].l), head.target,
                        sizeof head.target)) {
        jr_request_refuse(&hook, &jr_httpserver_hooks);
        return;
    }
    (void)jr_copy_string(jni, exchange[1].l, head.method, sizeof head.method);
    (void)jr_copy_string(jni, find_traceparent(jni, exchange[3].l), head.traceparent,
                         sizeof head.traceparent);
    (void)jr_request_begin(&hook, exchange[0].l, &head, false);
}

/* The server answers by itself a request that is malformed or has no handler. */
static void reject(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_request_head head = {.method = "?"};
    char line[sizeof head.target];
    if (!jr_request_hook_begin(jni, &hook))
        return;
    (void)jr_copy_string(jni, values->objects[1], line, sizeof line);
    char *rest = line;
    const char *method = strsep(&rest, " ");
    if (*method != '\0' && rest != NULL) {
        (void)memccpy(head.method, method, '\0', sizeof head.method - 1);
        (void)memccpy(head.target, strsep(&rest, " "), '\0', sizeof head.target - 1);
    }
    struct jr_channel *channel = jr_request_begin(&hook, values->objects[0], &head, false);
    if (channel != NULL)
        jr_request_end(&hook, channel, (jint)values->number, jr_fate_of_http((jint)values->number));
}

/* An event that has an exchange says that its answer has been written. */
static void end(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    jvalue answer[2];
    if (!jr_request_hook_begin(jni, &hook) ||
        !jr_layout_read(jni, &answer_layout,
                        jr_layout_follow(jni, &event_layout, values->objects[0]), answer))
        return;
    struct jr_channel *channel = jr_open_channel(&hook, answer[0].l);
    if (channel != NULL)
        jr_request_end(&hook, channel, answer[1].i, jr_fate_of_http(answer[1].i));
}

/* A request's own thread closes the connection when its handler has thrown an exception. */
static void see_close(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_channel *channel =
        jr_request_hook_begin(jni, &hook) ? jr_open_channel(&hook, values->objects[0]) : NULL;
    if (channel != NULL)
        jr_request_end(&hook, channel, 0,
                       jr_request_is_current(&hook, channel) ? JR_REQUEST_FAILED
                                                             : JR_REQUEST_CANCELLED);
}

static const struct jr_hook_site sites[] = {
    {PACKAGE "ServerImpl$Exchange", "run()", .callee = "getResponseBody(",
     .entry = JR_CALL(begin, JR_OPERAND(0))},
    {PACKAGE "ServerImpl$Exchange", "run()", .exit = {jr_on_leave}},
    {PACKAGE "ServerImpl$Exchange", "reject(I", .entry = JR_CALL(reject, JR_FIELD(0), 2, 1),
     .fields = {"connection"}},
    {PACKAGE "ServerImpl", "addEvent(L", .entry = JR_CALL(end, 1)},
    {PACKAGE "HttpConnection", "close()", .entry = JR_CALL(see_close, JR_THIS)},
};

const struct jr_hook_table jr_httpserver_hooks =
    JR_HOOK_TABLE("requests of com.sun.net.httpserver", sites);
