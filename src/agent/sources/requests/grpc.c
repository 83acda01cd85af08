/* gRPC. A call has a stream of its own, and many share a connection. */
#include "agent/sources/requests/requests.h"

#define INTERNAL "/grpc/internal/"
#define LISTENER INTERNAL "ServerImpl$JumpToApplicationThreadServerStreamListener"

enum code {
    CODE_OK = 0,
    CODE_CANCELLED = 1,
    CODE_UNKNOWN = 2,
    CODE_DEADLINE_EXCEEDED = 4,
    CODE_UNIMPLEMENTED = 12,
    CODE_INTERNAL = 13,
    CODE_UNAVAILABLE = 14,
    CODE_DATA_LOSS = 15,
};

static struct jr_layout headers_layout = {.fields = {{"namesAndValues", "[L"}, {"size", "I"}}};
static struct jr_layout bytes_layout = {.supertype = "[B"};
static struct jr_layout status_layout = {.fields = {{"code", "L"}}};
static struct jr_layout code_layout = {.fields = {{"value", "I"}}};

static void copy_element(JNIEnv *jni, jobjectArray array, jint index, char *text, size_t size)
{
    jobject element = jr_element_of(jni, array, index);
    (void)jr_copy_bytes(jni, jr_layout_read(jni, &bytes_layout, element, NULL) ? element : NULL, 0,
                        INT32_MAX, text, size);
    (*jni)->DeleteLocalRef(jni, element);
}

static void begin(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_request_head head;
    if (!jr_request_hook_begin(jni, &hook))
        return;
    *head.method = *head.traceparent = '\0';
    (void)jr_copy_string(jni, values->objects[1], head.target, sizeof head.target);
    jvalue headers[2] = {{.l = NULL}, {.i = 0}};
    (void)jr_layout_read(jni, &headers_layout, values->objects[2], headers);
    for (jint i = 0; i < headers[1].i && *head.traceparent == '\0'; i++) {
        char name[sizeof JR_TRACEPARENT + 1];
        copy_element(jni, headers[0].l, 2 * i, name, sizeof name);
        if (jr_is_traceparent(name))
            copy_element(jni, headers[0].l, (2 * i) + 1, head.traceparent, sizeof head.traceparent);
    }
    (void)jr_request_begin(&hook, values->objects[0], &head, false);
}

/* The other codes blame the caller, as HTTP's 4xx do. */
static enum jr_request_fate fate_of(jint code)
{
    if (code == CODE_CANCELLED)
        return JR_REQUEST_CANCELLED;
    return code == CODE_UNKNOWN || code == CODE_DEADLINE_EXCEEDED ||
                   (code >= CODE_UNIMPLEMENTED && code <= CODE_DATA_LOSS)
               ? JR_REQUEST_FAILED
               : JR_REQUEST_ANSWERED;
}

static void end(JNIEnv *jni, const struct jr_hook_values *values, bool is_answer)
{
    struct jr_request_hook hook;
    struct jr_channel *channel =
        jr_request_hook_begin(jni, &hook) ? jr_open_channel(&hook, values->objects[0]) : NULL;
    if (channel == NULL)
        return;
    jvalue code = {.i = CODE_UNKNOWN};
    (void)jr_layout_read(jni, &code_layout,
                         jr_layout_follow(jni, &status_layout, values->objects[1]), &code);
    jr_request_end(&hook, channel, code.i,
                   is_answer || code.i == CODE_OK ? fate_of(code.i) : JR_REQUEST_CANCELLED);
}

static void see_answer(JNIEnv *jni, const struct jr_hook_values *values)
{
    end(jni, values, true);
}

static void see_close(JNIEnv *jni, const struct jr_hook_values *values)
{
    end(jni, values, false);
}

/* The thread's last read may hold further calls, so its arrival is not forgotten. */
static void leave(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_request_hook hook;
    if (jr_request_hook_begin(jni, &hook))
        jr_request_leave(&hook);
}

static const struct jr_hook_site sites[] = {
    {INTERNAL "ServerImpl$ServerTransportListenerImpl", "streamCreated(L",
     .entry = JR_CALL(begin, 1, 2, 3), .exit = {leave}},
    {LISTENER, "messagesAvailable(L", .entry = JR_CALL(jr_on_resume, JR_FIELD(0)), .exit = {leave},
     .fields = {"stream"}},
    {LISTENER, "halfClosed()", .entry = JR_CALL(jr_on_resume, JR_FIELD(0)), .exit = {leave},
     .fields = {"stream"}},
    {LISTENER, "closed(L", .entry = JR_CALL(see_close, JR_FIELD(0), 1), .fields = {"stream"}},
    {INTERNAL "AbstractServerStream", "close(L", .entry = JR_CALL(see_answer, JR_THIS, 1)},
};

const struct jr_hook_table jr_grpc_hooks = JR_HOOK_TABLE("requests of gRPC", sites);
