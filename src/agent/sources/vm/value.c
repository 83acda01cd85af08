#include "agent/sources/vm/value.h"

#include "base/strings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the fewest digits that read back as the same number. */
static char *format_real(double value, bool is_float)
{
    enum {
        FEWEST_DIGITS = 6,
        MOST_DIGITS = 17
    };
    char text[32];
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_float ? (double)strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    /* The JVM has set the user's locale. */
    return strdup(jr_replace(text, ',', '.'));
}

static char *format_string(JNIEnv *jni, jstring string)
{
    char *characters = jr_vm_copy_string(jni, string);
    char *text = characters != NULL ? jr_sprintf("\"%s\"", characters) : NULL;
    free(characters);
    return text;
}

/* Any object but a string shows as its class, since toString would run the program's code. */
static char *format_object(JNIEnv *jni, jobject object)
{
    if (object == NULL)
        return strdup("null");
    char *name = jr_vm_class_name((*jni)->GetObjectClass(jni, object));
    char *text = NULL;
    if (name != NULL)
        text = strcmp(name, "java/lang/String") == 0 ? format_string(jni, object)
                                                     : strdup(jr_replace(name, '/', '.'));
    jr_vm_free(name);
    return text;
}

char *jr_value_text(JNIEnv *jni, char type, jvalue value)
{
    switch (type) {
    case 'Z':
        return strdup(value.z ? "true" : "false");
    case 'B':
        return jr_sprintf("%d", value.b);
    case 'C':
        return jr_sprintf("%d", value.c);
    case 'S':
        return jr_sprintf("%d", value.s);
    case 'I':
        return jr_sprintf("%d", value.i);
    case 'J':
        return jr_sprintf("%" PRId64, (int64_t)value.j);
    case 'F':
        return format_real(value.f, true);
    case 'D':
        return format_real(value.d, false);
    default:
        return format_object(jni, value.l);
    }
}
