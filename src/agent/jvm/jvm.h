/* The JVM that the agent lives in: what outlasts any one recording. */
#ifndef JR_AGENT_JVM_JVM_H
#define JR_AGENT_JVM_JVM_H

#include "format/values.h"

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Capabilities by bit, and events by number, that the headers of older JDKs lack. */
#define JR_CAN_SAMPLE_ALLOCATION (UINT64_C(1) << 43)
#define JR_CAN_SUPPORT_VIRTUAL_THREADS (UINT64_C(1) << 44)

/* A user who has tried a newer JDK gives its number in this variable of the environment. */
#define JR_TESTED_JDK_VARIABLE "JRASTRO_TESTED_JDK"

enum {
    /* Virtual threads were a preview in it, for which some natives were renamed. */
    JR_FIRST_JDK_WITH_CARRIERS = 19,
    JR_NEWEST_TESTED_JDK = 27,
};

enum {
    JR_JVMTI_SAMPLED_OBJECT_ALLOC = 86,
    JR_JVMTI_VIRTUAL_THREAD_END = 88,
    JR_JVMTI_LAST_EVENT = JR_JVMTI_VIRTUAL_THREAD_END,
};

struct jr_vm {
    JavaVM *vm;
    /* For queries that need no capability. */
    jvmtiEnv *jvmti;
    int32_t version; /* 8, 11, 17... */
    /* If so, the agent follows no pointer in HotSpot's structures that it cannot check. */
    bool is_untested;
    /* The rest is known once the JVM is live. */
    jfieldID thread_id;
    jfieldID vm_thread;
    jfieldID thread_name;
    jfieldID park_blocker;
    jfieldID interrupted;    /* NULL before JDK 14 */
    jobject platform_loader; /* on JDK 8 the extension loader, or NULL if that is not found */
};

extern struct jr_vm jr_vm;

bool jr_vm_load(JavaVM *vm);
bool jr_vm_start(JNIEnv *jni);

/* A new environment, with capabilities, callbacks and tags of its own; NULL on failure. */
jvmtiEnv *jr_vm_new_environment(void);
/* The calling thread's; NULL if the JVM does not know that thread. */
JNIEnv *jr_vm_jni(void);
/* Frees what JVMTI returned. */
void jr_vm_free(void *memory);
/*
 * Clears any pending exception, and says whether there was one. Only for starting and ending a
 * recording: the mere question makes HotSpot deliver a Thread.stop, which would then be lost.
 */
bool jr_vm_caught(JNIEnv *jni);
/*
 * For the program's threads, once a JNI call has returned a failure. Clears an error of linkage,
 * memory or stack, and leaves anything else pending for the program.
 */
void jr_vm_drop_own_failure(JNIEnv *jni);
/* After JVMTI has returned so many local references, keeps -Xcheck:jni from warning of them. */
void jr_vm_expect_references(JNIEnv *jni, jint count);

/*
 * IsSameObject for a weak reference, which it does not keep alive. Either may be NULL, and the
 * second may be weak too.
 */
bool jr_vm_refers_to(JNIEnv *jni, jweak weak, jobject object);

/* java/util/Map$Entry or [I, for jr_vm_free; NULL on failure. */
char *jr_vm_class_name(jclass class);
/* The boot loader, which is NULL, or the platform's. */
bool jr_vm_is_jdk_loader(JNIEnv *jni, jobject loader);
/* Deletes the local reference to a class, and returns one to its superclass, or NULL. */
jclass jr_vm_move_to_superclass(JNIEnv *jni, jclass class);
/*
 * One of the JDK's classes; NULL, and no exception, if there is none. JNI's FindClass would ask the
 * program's class loader, and its security manager.
 */
jclass jr_vm_find_class(JNIEnv *jni, const char *name);
/* The same, as a global reference. */
jclass jr_vm_keep_class(JNIEnv *jni, const char *name);
/* An instance field of one of the JDK's classes; NULL, and no exception, if there is none. */
jfieldID jr_vm_find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type);
/* The object in a static field of such a class; NULL, and no exception, if there is none. */
jobject jr_vm_read_static(JNIEnv *jni, const char *class_name, const char *name, const char *type);
/* As much of a string as a record can hold, in modified UTF-8, for free(). NULL for null. */
char *jr_vm_copy_string(JNIEnv *jni, jstring string);
/* From JVMTI's bits. */
enum jr_thread_state jr_vm_state_of(jint state);

/*
 * What follows asks JVMTI nothing about a thread where there are virtual ones. Such a query waits
 * until no carrier is changing threads, and a probe may run on one that is.
 */

/* These return a local reference, or NULL while an attaching thread has no object. */
jthread jr_vm_current_thread(JNIEnv *jni);
jthread jr_vm_current_platform_thread(JNIEnv *jni);
/* For free(); NULL on failure. */
char *jr_vm_thread_name(JNIEnv *jni, jthread thread);
/* Thread.holdsLock, without the Java call that would fail on a full stack. */
bool jr_vm_holds_lock(JNIEnv *jni, jobject object);
bool jr_vm_is_interrupted(JNIEnv *jni, jthread thread);
/* Thread.getId(), with no Java call. Zero while an attaching thread's object is being built. */
uint64_t jr_vm_thread_id(JNIEnv *jni, jthread thread);
/* HotSpot's JavaThread; NULL for a thread that is virtual or not running. */
const uint8_t *jr_vm_vm_thread(JNIEnv *jni, jthread thread);

#endif
