/* The probe class, which rewritten methods call. Its natives are bound by name. */
#ifndef JR_AGENT_PROBES_PROBE_H
#define JR_AGENT_PROBES_PROBE_H

#include "agent/jvm/jvm.h"

#define JR_PROBE_CLASS "java/lang/JRastroProbe"

/*
 * Declares and starts the definition of a native of the probe class. Each is called once with
 * zeros and nulls, to link it, while there is no current recording.
 */
#define JR_PROBE(type, name, ...)                                                \
    JNIEXPORT type JNICALL Java_java_lang_JRastroProbe_##name(                   \
        JNIEnv *jni, jclass probe_class __attribute__((unused)), ##__VA_ARGS__); \
    JNIEXPORT type JNICALL Java_java_lang_JRastroProbe_##name(                   \
        JNIEnv *jni, jclass probe_class __attribute__((unused)), ##__VA_ARGS__)

enum {
    /* What a critical probe returns when the work needs JNI, or may block. */
    JR_PROBE_RETRY = INT32_MIN,
    /* Given this, a critical probe only returns it, and the same probe under JNI returns zero. */
    JR_PROBE_CHECK = INT32_MIN + 1,
};

typedef jint jr_downcall(const void *unused, jint argument);

/* What JRastroDowncalls needs to call the function. NULL, with an exception, on failure. */
jobject jr_probe_entry_point(JNIEnv *jni, jr_downcall *function);
/*
 * Gets the probes of a call made with no JNI transition, and says whether that worked. It does not
 * where the JVM has no safe way, or the environment has JRASTRO_PROBE_CALL=jni.
 */
bool jr_probe_make_critical(JNIEnv *jni);

/* Whether the class is one that jr_probe_define defines. */
bool jr_probe_owns_class(const char *name);
/* Once in a JVM. False if it has the class already, from another copy of the agent. */
bool jr_probe_define(JNIEnv *jni);

#endif
