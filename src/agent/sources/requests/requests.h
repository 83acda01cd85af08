/* What the hooks of every server share: the records of a request, and its key. */
#ifndef JR_AGENT_SOURCES_REQUESTS_REQUESTS_H
#define JR_AGENT_SOURCES_REQUESTS_REQUESTS_H

#include "agent/probes/hooks.h"
#include "agent/sources/io/state.h"
#include "agent/sources/requests/http.h"
#include "agent/sources/requests/strings.h"

#define JR_TRACEPARENT "traceparent"

/* Each server has a file. */
extern const struct jr_hook_table jr_grpc_hooks, jr_httpserver_hooks, jr_jetty_hooks,
    jr_netty_http_hooks, jr_tomcat_hooks;

/* The text of a request's head, of which only a route and a trace's ids are recorded. */
struct jr_request_head {
    /* With no method, the target is the name of a gRPC method. */
    char method[96];
    char target[3 * JR_TARGET_SIZE];
    char traceparent[384];
};

/*
 * What is known of an object that carries requests in order, such as a connection. The server
 * makes sure that only one thread uses it at a time.
 */
struct jr_channel {
    uint64_t id;
    /* How many requests have begun and ended on it. */
    _Atomic uint64_t begun, ended;
    /* Its requests take their keys from blocks, of which the open ones span at most two. */
    struct {
        uint64_t first_number, first_key;
    } blocks[2];
    struct jr_arrival arrival;
    /* What is known so far of the oldest open request's answer. */
    uint32_t status;
    enum jr_request_fate fate;
};

struct jr_thread_requests {
    /* The key of the request that its hooks last turned to, while that may be open. */
    uint64_t current;
    /* The end of a request whose answer is about to be written; no key if there is none. */
    uint64_t answered_key;
    uint16_t answered_status;
    /* Its last record was the end of a request. */
    bool has_just_ended;
    struct jr_weak_cache *cache; /* a platform thread's, which those that it carries use too */
};

/* One call of a hook. */
struct jr_request_hook {
    JNIEnv *jni;
    struct jr_java_thread *thread;
    struct jr_requests *requests;
    struct jr_thread_requests *own;
};

/* False if nothing is to be recorded. */
bool jr_request_hook_begin(JNIEnv *jni, struct jr_request_hook *hook);
/* Lists a server as unavailable, once, since its objects lack a field that the hooks read. */
void jr_request_refuse(const struct jr_request_hook *hook, const struct jr_hook_table *server);

/* NULL if the object is, or no request that began on it is open. */
struct jr_channel *jr_open_channel(const struct jr_request_hook *hook, jobject object);

/*
 * The thread works for a new request. Unless the server may read ahead of its answers, the
 * channel's earlier request is over. Returns NULL if it is not recorded.
 */
struct jr_channel *jr_request_begin(const struct jr_request_hook *hook, jobject object,
                                    const struct jr_request_head *head, bool is_pipelined);
/* The thread works for the newest request of the object again, if that is open. */
void jr_request_resume(const struct jr_request_hook *hook, jobject object);
/* The thread works for no request. */
void jr_request_leave(const struct jr_request_hook *hook);
/* Whether the thread works for the channel's newest request. */
bool jr_request_is_current(const struct jr_request_hook *hook, const struct jr_channel *channel);
/* Ends the channel's oldest request. */
void jr_request_end(const struct jr_request_hook *hook, struct jr_channel *channel, jint status,
                    enum jr_request_fate fate);
/* The same, but the record waits for jr_request_flush, or the thread's next record of a request. */
void jr_request_end_later(const struct jr_request_hook *hook, struct jr_channel *channel);
void jr_request_flush(const struct jr_request_hook *hook);

/* Handlers for tables. The first takes the channel's object. */
void jr_on_resume(JNIEnv *jni, const struct jr_hook_values *values);
void jr_on_leave(JNIEnv *jni, const struct jr_hook_values *values);
/* The end of an event loop's work for one socket. */
void jr_on_socket_done(JNIEnv *jni, const struct jr_hook_values *values);

static inline enum jr_request_fate jr_fate_of_http(jint status)
{
    return status >= 500 ? JR_REQUEST_FAILED : JR_REQUEST_ANSWERED;
}

/* Adds a query string that the server keeps apart. */
void jr_head_add_query(struct jr_request_head *head, const char *query);
bool jr_is_traceparent(const char *header_name);

#endif
