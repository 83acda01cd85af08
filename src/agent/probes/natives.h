/* Wrappers around the JDK's own natives. They add no Java frame, and retransform no class. */
#ifndef JR_AGENT_PROBES_NATIVES_H
#define JR_AGENT_PROBES_NATIVES_H

#include "agent/jvm/jvm.h"

/* Why wrapping fails, for users. */
#define JR_NATIVE_UNKNOWN "the agent does not know this JDK's native methods"

struct jr_native {
    const char *class_name;
    const char *name;
    const char *descriptor;
    bool is_static;
    void (*wrapper)(void);
    /* The address of a function pointer, for what the wrapper must call. */
    void *original;
};

/* A wrapper stays for the JVM's life, so a second call does nothing. False on failure. */
bool jr_native_wrap(JNIEnv *jni, const struct jr_native *native);

#endif
