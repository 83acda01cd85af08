/* Exceptions, as the probes of selected methods see them pass. */
#ifndef JR_AGENT_SOURCES_CALLS_EXCEPTIONS_H
#define JR_AGENT_SOURCES_CALLS_EXCEPTIONS_H

#include "agent/jvm/jvm.h"

struct jr_sighting {
    /* The call's depth. For a call that is not recorded, it is -1 minus the method's id. */
    jint depth;
    /* Whether a handler in the call gets the exception. If not, it leaves the call. */
    bool is_catch;
};

/* Calls no Java code and makes no Java object, so it works on a full stack or heap. */
void jr_exceptions_see(JNIEnv *jni, jthrowable throwable, struct jr_sighting sighting);

#endif
