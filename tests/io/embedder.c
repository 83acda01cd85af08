/*
 * Embeds a JVM, as a Python interpreter may. Arguments: libjvm's path, a main class, and two
 * options. It is not position-independent, so the functions whose addresses it takes get stubs in
 * it.
 */
#include <dlfcn.h>
#include <jni.h>
#include <stdlib.h>
#include <unistd.h>

static int (*volatile closer)(int);
static ssize_t (*volatile writer)(int, const void *, size_t);

int main(int argc, char **argv)
{
    closer = close;
    writer = write;
    jint (*create)(JavaVM **, void **, void *) = NULL;
    void *libjvm = argc == 5 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (libjvm == NULL)
        return EXIT_FAILURE;
    *(void **)&create = dlsym(libjvm, "JNI_CreateJavaVM");
    JavaVM *vm = NULL;
    JNIEnv *jni = NULL;
    JavaVMOption options[] = {{argv[3], NULL}, {argv[4], NULL}};
    if (create(&vm, (void **)&jni, &(JavaVMInitArgs){JNI_VERSION_1_8, 2, options, 0}) != JNI_OK)
        return EXIT_FAILURE;
    jclass class = (*jni)->FindClass(jni, argv[2]);
    (*jni)->CallStaticVoidMethod(
        jni, class, (*jni)->GetStaticMethodID(jni, class, "main", "([Ljava/lang/String;)V"), NULL);
    return (*vm)->DestroyJavaVM(vm);
}
