/* Copies text out of the program's objects. What does not fit is left off. */
#ifndef JR_AGENT_SOURCES_REQUESTS_STRINGS_H
#define JR_AGENT_SOURCES_REQUESTS_STRINGS_H

#include "agent/jvm/layouts.h"

#include <stddef.h>

/* These end the text with a zero byte, and return false for null, which gives an empty text. */

/* A character may take three bytes, so it copies up to a third of `size`. */
bool jr_copy_string(JNIEnv *jni, jstring string, char *text, size_t size);
/* It copies the part of the range that is in the array. */
bool jr_copy_bytes(JNIEnv *jni, jbyteArray array, jint start, jint end, char *text, size_t size);

/* NULL if the array is null, or the index is outside it. */
jobject jr_element_of(JNIEnv *jni, jobjectArray array, jint index);

#endif
