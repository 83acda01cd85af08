/* The program's threads, and the writing of events on their behalf. */
#ifndef JR_AGENT_RECORDING_THREAD_H
#define JR_AGENT_RECORDING_THREAD_H

#include "agent/recording/pins.h"
#include "agent/recording/state.h"

void jr_threads_open(struct jr_threads *threads, struct jr_store *store);
/* Before their ends go unreported: it waits for the visitors at work, and lets no other begin. */
void jr_threads_lose_sight(struct jr_threads *threads);
/* Frees every thread and stream. No OS thread may still be inside the recording. */
void jr_threads_close(struct jr_threads *threads);

/* Runs under a mutex that keeps the thread from ending, so it must be brief, and call no JVM. */
typedef bool jr_thread_visitor(struct jr_java_thread *thread, void *context);

/* Visits the platform threads until the visitor returns true, and says whether it did. */
bool jr_threads_search(struct jr_threads *threads, jr_thread_visitor *visit, void *context);
/* Returns what the visitor does, or false if no thread with this id has started and not ended. */
bool jr_threads_visit_one(struct jr_threads *threads, uint64_t java_id, jr_thread_visitor *visit,
                          void *context);
/*
 * Visits the threads, virtual ones too, in so many places of their table from `next` on, or until
 * the visitor returns true. Calls in a row go round, and may miss a thread in one turn.
 */
void jr_threads_sweep(struct jr_threads *threads, size_t *next, size_t places,
                      jr_thread_visitor *visit, void *context);
/* For the agent's own Java thread alone: a local reference, or NULL if that thread has ended. */
jthread jr_threads_find_object(struct jr_threads *threads, JNIEnv *jni, uint64_t java_id);
/* Says that the threads that are older than the recording have all been registered. */
void jr_threads_finish_listing(struct jr_threads *threads);

/* The running thread if this OS thread has been seen in the recording, which may be NULL. */
struct jr_java_thread *jr_thread_known(const struct jr_recording *recording);
/* The running thread, registered on first sight. NULL when nothing is being recorded. */
struct jr_java_thread *jr_thread_current(JNIEnv *jni);

/* The next five need an earlier jr_thread_current on this OS thread. */

/* Finds a live thread, or defines it and writes its start. NULL on failure. */
struct jr_java_thread *jr_thread_of(struct jr_recording *recording, JNIEnv *jni, jthread thread);
/* From here on this OS thread runs a virtual thread, or its own if that is NULL. */
void jr_thread_mount(struct jr_java_thread *thread);
void jr_thread_unmount(void);
/* Writes an event, at the present time, of a thread that no other OS thread is running. */
void jr_emit(struct jr_java_thread *thread, const struct jr_event *event);
/* Writes the thread's end, and frees it. A platform thread's stream goes to the next one. */
void jr_thread_end(JNIEnv *jni, struct jr_java_thread *thread);

/* Writes one of the JVM's own events, from any OS thread. Safe in a GC callback. */
void jr_emit_system(struct jr_recording *recording, const struct jr_event *event);

/* Writes an event of a past time, with no text. `thread` is a track's id, or zero for the JVM. */
void jr_emit_late(struct jr_recording *recording, uint32_t thread, uint64_t monotonic,
                  const struct jr_event *event);

/* From any OS thread, writes an event of a platform thread that has written none itself. */
void jr_emit_aside(struct jr_java_thread *thread, const struct jr_event *event);

/* Defines a thread again under its present name, if it has started. */
void jr_thread_rename(struct jr_recording *recording, JNIEnv *jni, jthread thread);

#endif
