#include "agent/jvm/command.h"

#include "base/strings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef jstring JNICALL executor(JNIEnv *jni, jobject unused, jstring command);

/* It stays loaded, as it would for the program. */
static void *open_management_library(void)
{
    char *home = NULL;
    if ((*jr_vm.jvmti)->GetSystemProperty(jr_vm.jvmti, "java.home", &home) != JVMTI_ERROR_NONE)
        return NULL;
    char *path = jr_sprintf("%s/lib/libmanagement_ext.so", home);
    void *library = path != NULL ? dlopen(path, RTLD_LAZY) : NULL;
    free(path);
    jr_vm_free(home);
    return library;
}

/* The JDK's own library knows the JVM's table of management functions, whose layout varies. */
static executor *find_executor(void)
{
    void *library = open_management_library();
    jint (*on_load)(JavaVM *, void *) = library != NULL ? dlsym(library, "JNI_OnLoad") : NULL;
    if (on_load == NULL || on_load(jr_vm.vm, NULL) == JNI_ERR)
        return NULL;
    return dlsym(library,
                 "Java_com_sun_management_internal_DiagnosticCommandImpl_executeDiagnosticCommand");
}

char *jr_command_run(JNIEnv *jni, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    static executor *execute;
    if (execute == NULL)
        execute = find_executor();
    jstring command =
        !jr_vm_caught(jni) && execute != NULL ? (*jni)->NewStringUTF(jni, text) : NULL;
    jstring answer = command != NULL ? execute(jni, NULL, command) : NULL;
    char *output = jr_vm_caught(jni) ? NULL : jr_vm_copy_string(jni, answer);
    (*jni)->DeleteLocalRef(jni, command);
    (*jni)->DeleteLocalRef(jni, answer);
    return output;
}

bool jr_command_worked(char *output)
{
    const bool worked = output != NULL && output[0] == '\0';
    free(output);
    return worked;
}
