/* Each object of a selected class, and the arrays that selected methods make. */
#include "agent/probe.h"
#include "agent/thread.h"

JR_PROBE(jint, enterOn, jobject receiver, jint method)
{
    (void)receiver;
    return jr_thread_current(jni) == NULL ? -1
                                          : jr_stream_enter(jr_self.stream, (uint32_t)method, 0);
}

JR_PROBE(void, constructed, jobject receiver, jint depth)
{
    (void)jni, (void)receiver, (void)depth;
}

JR_PROBE(void, array, jobject array)
{
    (void)jni, (void)array;
}
