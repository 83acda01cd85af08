/* What parks, sleeps and Object.wait have in common. */
#ifndef JR_AGENT_SOURCES_WAITS_WAIT_H
#define JR_AGENT_SOURCES_WAITS_WAIT_H

#include "agent/recording/recording.h"
#include "base/units.h"

#define JR_NO_DEADLINE UINT64_MAX

/* The running thread; NULL unless that source is recording. Wrappers outlast a recording. */
struct jr_java_thread *jr_wait_thread(JNIEnv *jni, size_t source);
/* The same with no call into the JVM, so NULL for a thread that has had no event yet. */
struct jr_java_thread *jr_wait_known_thread(size_t source);

/* On the monotonic clock. */
uint64_t jr_wait_deadline(jlong nanoseconds);
bool jr_wait_is_overdue(const struct jr_java_thread *thread);

void jr_wait_begin(struct jr_java_thread *thread, const struct jr_event *event, uint64_t deadline);
/* Does nothing unless the thread is in a wait of that kind. */
void jr_wait_end(struct jr_java_thread *thread, enum jr_event_kind kind, enum jr_wake_cause cause);

/* The `wants_class` of the sources that hook VirtualThread, which uses none of the natives. */
bool jr_wait_is_virtual_class(struct jr_recording *recording, const struct jr_class *class);
bool jr_wait_is_method(const struct jr_method_info *method, const char *name,
                       const char *descriptor);

#endif
