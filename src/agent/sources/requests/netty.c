/* HTTP/1 on Netty. A channel's pipeline decodes requests, and encodes their answers in order. */
#include "agent/sources/requests/requests.h"

enum {
    /* What AsciiString.hashCode gives for the header's name, on a little-endian processor. */
    TRACEPARENT_HASH = -310512066,
    SWITCHING_PROTOCOLS = 101,
    FIRST_FINAL_STATUS = 200,
    /* Of wrappers around a context, and of headers with one hash. */
    LONGEST_CHAIN = 16,
};

static struct jr_layout context_layout = {.fields = {{"pipeline", "L"}}};
static struct jr_layout wrapped_context_layout = {.fields = {{"ctx", "L"}}};
static struct jr_layout output_layout = {.fields = {{"array", "[L"}, {"size", "I"}}};
static struct jr_layout any_request_layout = {.supertype = "/codec/http/HttpRequest"};
static struct jr_layout request_layout = {
    .fields = {{"method", "L"}, {"uri", JR_STRING_TYPE}, {"headers", "L"}}};
static struct jr_layout method_layout = {.fields = {{"name", "L"}}};
static struct jr_layout string_layout = {.supertype = "java/lang/String"};
static struct jr_layout ascii_layout = {
    .fields = {{"value", "[B"}, {"offset", "I"}, {"length", "I"}}};
static struct jr_layout headers_layout = {.fields = {{"headers", "L"}}};
static struct jr_layout table_layout = {.fields = {{"entries", "[L"}}};
static struct jr_layout entry_layout = {.fields = {{"hash", "I"}, {"next", "L"}}};
static struct jr_layout header_layout = {.fields = {{"key", "L"}, {"value", "L"}}};
static struct jr_layout response_layout = {.fields = {{"status", "L"}}};
/* What HttpObjectAggregator makes of a response. */
static struct jr_layout aggregate_layout = {.fields = {{"message", "L"}}};
static struct jr_layout status_layout = {.fields = {{"code", "I"}}};
static struct jr_layout last_content_layout = {.supertype = "/codec/http/LastHttpContent"};

/* A codec that is two handlers in one gives each a wrapper of its context. */
static jobject pipeline_of(JNIEnv *jni, jobject context)
{
    jobject inner;
    for (size_t i = 0; i < LONGEST_CHAIN &&
                       (inner = jr_layout_follow(jni, &wrapped_context_layout, context)) != NULL;
         i++)
        context = inner;
    return jr_layout_follow(jni, &context_layout, context);
}

static bool copy_text(JNIEnv *jni, jobject sequence, char *text, size_t size)
{
    jvalue ascii[3];
    if (jr_layout_read(jni, &ascii_layout, sequence, ascii))
        return jr_copy_bytes(jni, ascii[0].l, ascii[1].i, ascii[1].i + ascii[2].i, text, size);
    return jr_copy_string(
        jni, jr_layout_read(jni, &string_layout, sequence, NULL) ? sequence : NULL, text, size);
}

static void read_traceparent(JNIEnv *jni, jobject headers, struct jr_request_head *head)
{
    *head->traceparent = '\0';
    jobjectArray table =
        jr_layout_follow(jni, &table_layout, jr_layout_follow(jni, &headers_layout, headers));
    const uint32_t size = table != NULL ? (uint32_t)(*jni)->GetArrayLength(jni, table) : 0;
    jobject entry = jr_element_of(jni, table, (jint)((uint32_t)TRACEPARENT_HASH & (size - 1)));
    jvalue link[2];
    for (size_t i = 0; i < LONGEST_CHAIN && jr_layout_read(jni, &entry_layout, entry, link); i++) {
        jvalue header[2];
        char name[(3 * sizeof JR_TRACEPARENT) + 1];
        if (link[0].i == TRACEPARENT_HASH && jr_layout_read(jni, &header_layout, entry, header)) {
            if (copy_text(jni, header[0].l, name, sizeof name) && jr_is_traceparent(name))
                (void)copy_text(jni, header[1].l, head->traceparent, sizeof head->traceparent);
            return;
        }
        (*jni)->DeleteLocalRef(jni, entry);
        entry = link[1].l;
    }
}

static void begin(const struct jr_request_hook *hook, jobject pipeline, jobject message)
{
    JNIEnv *jni = hook->jni;
    struct jr_request_head head;
    jvalue request[3];
    if (pipeline == NULL || !jr_layout_read(jni, &request_layout, message, request) ||
        !copy_text(jni, jr_layout_follow(jni, &method_layout, request[0].l), head.method,
                   sizeof head.method)) {
        jr_request_refuse(hook, &jr_netty_http_hooks);
        return;
    }
    (void)jr_copy_string(jni, request[1].l, head.target, sizeof head.target);
    read_traceparent(jni, request[2].l, &head);
    (void)jr_request_begin(hook, pipeline, &head, true);
}

/* The handlers get what one call has decoded before the next. That may be more of a body. */
static void see_decoded(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    jvalue output[2];
    if (!jr_request_hook_begin(jni, &hook))
        return;
    if (!jr_layout_read(jni, &output_layout, values->objects[1], output)) {
        jr_request_refuse(&hook, &jr_netty_http_hooks);
        return;
    }
    if (output[1].i == 0)
        return;
    jobject message = jr_element_of(jni, output[0].l, 0);
    jobject pipeline = pipeline_of(jni, values->objects[0]);
    if (jr_layout_read(jni, &any_request_layout, message, NULL))
        begin(&hook, pipeline, message);
    else
        jr_request_resume(&hook, pipeline);
}

/* Zero for a piece of a body, or a kind of response that is not known here. */
static jint status_of(JNIEnv *jni, jobject message)
{
    jobject status = jr_layout_follow(jni, &response_layout, message);
    if (status == NULL)
        status = jr_layout_follow(jni, &response_layout,
                                  jr_layout_follow(jni, &aggregate_layout, message));
    jvalue code = {.i = 0};
    (void)jr_layout_read(jni, &status_layout, status, &code);
    return code.i;
}

static void see_encoded(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_channel *channel = jr_request_hook_begin(jni, &hook)
                                     ? jr_open_channel(&hook, pipeline_of(jni, values->objects[0]))
                                     : NULL;
    if (channel == NULL)
        return;
    const jint status = status_of(jni, values->objects[1]);
    if (status != 0)
        channel->status = (uint32_t)status;
    const bool is_interim = channel->status != 0 && channel->status < FIRST_FINAL_STATUS &&
                            channel->status != SWITCHING_PROTOCOLS;
    if (!is_interim && jr_layout_read(jni, &last_content_layout, values->objects[1], NULL))
        jr_request_end_later(&hook, channel);
}

static void see_flush(JNIEnv *jni, const struct jr_hook_values *values)
{
    (void)values;
    struct jr_request_hook hook;
    if (jr_request_hook_begin(jni, &hook))
        jr_request_flush(&hook);
}

static void see_close(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_request_hook hook;
    struct jr_channel *channel =
        jr_request_hook_begin(jni, &hook) ? jr_open_channel(&hook, values->objects[0]) : NULL;
    while (channel != NULL && channel->ended < channel->begun)
        jr_request_end(&hook, channel, (jint)channel->status, JR_REQUEST_CANCELLED);
}

static const struct jr_hook_site sites[] = {
    {"/handler/codec/http/HttpObjectDecoder", "decode(L", .exit = JR_CALL(see_decoded, 1, 3)},
    {"/handler/codec/http/HttpObjectEncoder", "encode(L", .entry = JR_CALL(see_encoded, 1, 2)},
    {"/channel/AbstractChannel$AbstractUnsafe", "flush()", .exit = {see_flush}},
    {"/channel/DefaultChannelPipeline", "fireChannelInactive()",
     .entry = JR_CALL(see_close, JR_THIS)},
    {"/channel/nio/AbstractNioByteChannel$NioByteUnsafe", "read()", .exit = {jr_on_socket_done}},
    {"/channel/epoll/AbstractEpollStreamChannel$EpollStreamUnsafe", "epollInReady()",
     .exit = {jr_on_socket_done}},
};

const struct jr_hook_table jr_netty_http_hooks = JR_HOOK_TABLE("requests of Netty", sites);
