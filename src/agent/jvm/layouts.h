/*
 * Reads the fields of a library's objects by name, with no call to its code. Several loaders may
 * each have a version of the library, so the fields are looked up once for each class.
 */
#ifndef JR_AGENT_JVM_LAYOUTS_H
#define JR_AGENT_JVM_LAYOUTS_H

#include "agent/jvm/jvm.h"

#define JR_STRING_TYPE "Ljava/lang/String;"

enum {
    JR_LAYOUT_FIELDS = 4
};

/* What an object must have. A layout is a static variable, since it remembers the classes. */
struct jr_layout {
    struct {
        const char *name;
        /* The start of its descriptor: "I", "Z", "L" for any object, "[L", "[B". */
        const char *type;
    } fields[JR_LAYOUT_FIELDS];
    /* If not NULL, a pattern for its class, a superclass or an interface: see members.h. */
    const char *supertype;
    struct jr_layout_class *_Atomic classes;
};

/*
 * Gives a value for each field, with local references for objects. False if the object is null or
 * does not fit the layout.
 */
bool jr_layout_read(JNIEnv *jni, struct jr_layout *layout, jobject object, jvalue *values);
/* The same for a layout whose only field holds an object. NULL on failure. */
jobject jr_layout_follow(JNIEnv *jni, struct jr_layout *layout, jobject object);

#endif
