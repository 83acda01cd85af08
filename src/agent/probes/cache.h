/*
 * The class file that the JVM caches when an agent first changes a class, and from which every
 * retransformation starts. Before JDK 20 a redefinition does not replace it (JDK-7124710), so the
 * next retransformation would undo that redefinition. On later JDKs these functions do nothing.
 */
#ifndef JR_AGENT_PROBES_CACHE_H
#define JR_AGENT_PROBES_CACHE_H

#include "agent/jvm/jvm.h"
#include "classfile/bytes.h"

bool jr_cache_goes_stale(void);

/* Between these two, the class file of each redefinition is kept. */
bool jr_cache_start(void);
void jr_cache_finish(void);

/* The rest is for the hook of a class that is being replaced, and `bytes` are what it got. */

/* Whether that is a redefinition. It says so only once for each. */
bool jr_cache_take_redefinition(JNIEnv *jni, jclass class);
/* For each retransformation. If `bytes` are a stale cached file, writes the fresh one to `out`. */
void jr_cache_refresh(JNIEnv *jni, jclass class, const uint8_t *bytes, struct jr_buffer *out);
/*
 * If `bytes` are the cached file, leaves the class as if no agent had ever changed it. The hook
 * must then refuse the class, or the JVM would put the file back.
 */
void jr_cache_drop(jclass class, const uint8_t *bytes);

#endif
