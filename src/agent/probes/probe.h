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

/* Once in a JVM. False if it has the class already, from another copy of the agent. */
bool jr_probe_define(JNIEnv *jni);

#endif
