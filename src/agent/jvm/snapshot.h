/* A loaded class's constants and code, read without running or loading anything. */
#ifndef JR_AGENT_JVM_SNAPSHOT_H
#define JR_AGENT_JVM_SNAPSHOT_H

#include "agent/jvm/jvm.h"
#include "classfile/live.h"

struct jr_snapshot {
    struct jr_live_class class;
    struct jr_buffer pool;
};

bool jr_snapshots_start(JNIEnv *jni);

/*
 * False for no class. A hook needs this to tell a redefinition from a load: the JVM passes the
 * class that it is redefining with those that it loads to give that one's module its read edges.
 */
bool jr_class_is_named(jclass class, const char *name);
bool jr_class_is_linked(jclass class);
/* Changes each time that this very class is redefined or retransformed. */
int32_t jr_class_version(JNIEnv *jni, jclass class);

/* Comes first. The snapshot must be freed either way. */
bool jr_snapshot_pool(struct jr_snapshot *snapshot, jclass class);
/* The instructions of a linked class. */
bool jr_snapshot_methods(struct jr_snapshot *snapshot, jclass class);
/* Those, and its tables if this JVM shows them. Only in the hook of the class's redefinition. */
bool jr_snapshot_all(struct jr_snapshot *snapshot, JNIEnv *jni, jclass class, bool with_parameters);
void jr_snapshot_free(struct jr_snapshot *snapshot);

#endif
