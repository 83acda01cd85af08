/* Tomcat. A processor uses one pair of request and response objects again and again. */
#include "agent/sources/requests/requests.h"

#define ADAPTER "/catalina/connector/CoyoteAdapter"

enum {
    /* Of MessageBytes. */
    HOLDS_STRING = 1,
    HOLDS_BYTES = 2,
};

static struct jr_layout request_layout = {
    .fields = {{"methodMB", "L"}, {"uriMB", "L"}, {"queryMB", "L"}, {"headers", "L"}}};
static struct jr_layout text_layout = {
    .fields = {{"type", "I"}, {"byteC", "L"}, {"strValue", JR_STRING_TYPE}}};
static struct jr_layout bytes_layout = {.fields = {{"buff", "[B"}, {"start", "I"}, {"end", "I"}}};
static struct jr_layout headers_layout = {.fields = {{"headers", "[L"}, {"count", "I"}}};
static struct jr_layout header_layout = {.fields = {{"nameB", "L"}, {"valueB", "L"}}};
static struct jr_layout status_layout = {.fields = {{"status", "I"}}};
static struct jr_layout failure_layout = {.fields = {{"errorException", "L"}}};

/* False if the object is no MessageBytes as it is known here. */
static bool copy_text(JNIEnv *jni, jobject message_bytes, char *text, size_t size)
{
    jvalue fields[3];
    jvalue bytes[3];
    *text = '\0';
    if (!jr_layout_read(jni, &text_layout, message_bytes, fields))
        return false;
    if (fields[0].i == HOLDS_STRING)
        (void)jr_copy_string(jni, fields[2].l, text, size);
    else if (fields[0].i == HOLDS_BYTES && jr_layout_read(jni, &bytes_layout, fields[1].l, bytes))
        (void)jr_copy_bytes(jni, bytes[0].l, bytes[1].i, bytes[2].i, text, size);
    return true;
}

static void read_traceparent(JNIEnv *jni, jobject headers, struct jr_request_head *head)
{
    jvalue list[2] = {{.l = NULL}, {.i = 0}};
    *head->traceparent = '\0';
    (void)jr_layout_read(jni, &headers_layout, headers, list);
    for (jint i = 0; i < list[1].i && *head->traceparent == '\0'; i++) {
        if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK) {
            jr_vm_drop_own_failure(jni);
            return;
        }
        jvalue header[2];
        char name[(3 * sizeof JR_TRACEPARENT) + 1];
        if (jr_layout_read(jni, &header_layout, jr_element_of(jni, list[0].l, i), header) &&
            copy_text(jni, header[0].l, name, sizeof name) && jr_is_traceparent(name))
            (void)copy_text(jni, header[1].l, head->traceparent, sizeof head->traceparent);
        (void)(*jni)->PopLocalFrame(jni, NULL);
    }
}

static void begin(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_request_head head;
    jvalue request[4];
    if (!jr_request_hook_begin(jni, &hook))
        return;
    if (!jr_layout_read(jni, &request_layout, values->objects[0], request) ||
        !copy_text(jni, request[0].l, head.method, sizeof head.method) ||
        !copy_text(jni, request[1].l, head.target, sizeof head.target)) {
        jr_request_refuse(&hook, &jr_tomcat_hooks);
        return;
    }
    char query[sizeof head.target];
    if (hook.thread->recording->options.literals &&
        copy_text(jni, request[2].l, query, sizeof query))
        jr_head_add_query(&head, query);
    read_traceparent(jni, request[3].l, &head);
    (void)jr_request_begin(&hook, values->objects[1], &head, false);
}

static void end(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    jobject response = values->objects[0];
    struct jr_channel *channel =
        jr_request_hook_begin(jni, &hook) ? jr_open_channel(&hook, response) : NULL;
    if (channel == NULL)
        return;
    jvalue status = {.i = 0};
    (void)jr_layout_read(jni, &status_layout, response, &status);
    /* Tomcat keeps an exception here when a write to the client has failed. */
    const bool is_cancelled = jr_layout_follow(jni, &failure_layout, response) != NULL;
    jr_request_end(&hook, channel, status.i,
                   is_cancelled ? JR_REQUEST_CANCELLED : jr_fate_of_http(status.i));
}

static const struct jr_hook_site sites[] = {
    {ADAPTER, "service(L", .entry = JR_CALL(begin, 1, 2), .exit = {jr_on_leave}},
    {ADAPTER, "asyncDispatch(L", .entry = JR_CALL(jr_on_resume, 2), .exit = {jr_on_leave}},
    /* Both of those end with this once the answer is complete. */
    {"/catalina/connector/Response", "recycle()", .entry = JR_CALL(end, JR_FIELD(0)),
     .fields = {"coyoteResponse"}},
};

const struct jr_hook_table jr_tomcat_hooks = JR_HOOK_TABLE("requests of Tomcat", sites);
