#include "agent/sources/requests/strings.h"

#include "base/array.h"

bool jr_copy_string(JNIEnv *jni, jstring string, char *text, size_t size)
{
    *text = '\0';
    if (string == NULL)
        return false;
    const jsize length = (*jni)->GetStringLength(jni, string);
    /* HotSpot ends what it copies with a zero byte. */
    (*jni)->GetStringUTFRegion(jni, string, 0, JR_MIN(length, (jsize)((size - 1) / 3)), text);
    return true;
}

bool jr_copy_bytes(JNIEnv *jni, jbyteArray array, jint start, jint end, char *text, size_t size)
{
    *text = '\0';
    if (array == NULL)
        return false;
    const jsize array_length = (*jni)->GetArrayLength(jni, array);
    end = JR_MIN(end, array_length);
    if (start < 0 || start >= end)
        return true;
    const jsize length = JR_MIN(end - start, (jsize)(size - 1));
    (*jni)->GetByteArrayRegion(jni, array, start, length, (jbyte *)text);
    text[length] = '\0';
    return true;
}

jobject jr_element_of(JNIEnv *jni, jobjectArray array, jint index)
{
    return array != NULL && index >= 0 && index < (*jni)->GetArrayLength(jni, array)
               ? (*jni)->GetObjectArrayElement(jni, array, index)
               : NULL;
}
