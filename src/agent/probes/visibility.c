#include "agent/probes/visibility.h"

#include "agent/hotspot/structs.h"
#include "agent/probes/probe.h"
#include "base/array.h"

#include <pthread.h>
#include <string.h>

#define HIDDEN "its class loader hides the classes that probes need"
#define FORBIDDEN "the security manager forbids the classes that probes need"

enum {
    FIRST_JDK_WITH_MANAGER_ON_REQUEST = 18,
    FIRST_JDK_WITHOUT_MANAGER = 24,
};

/* The tag of a loader or a protection domain. */
enum answer {
    UNKNOWN,
    GRANTED,
    REFUSED,
};

/* The probe class is last, so that a loader which hides the others never hears of it. */
static const struct {
    const char *name;
    const char *dotted;
} needed[] = {
    {"java/lang/Throwable", "java.lang.Throwable"},
    {"java/lang/StackOverflowError", "java.lang.StackOverflowError"},
    {"java/lang/OutOfMemoryError", "java.lang.OutOfMemoryError"},
    {JR_PROBE_CLASS, "java.lang.JRastroProbe"},
};

/* A loader that this thread is asking, which may define a class before it answers. */
struct question {
    jobject loader; /* a global reference */
    const struct question *outer;
};

static pthread_key_t own_question;

static struct {
    jclass class;
    jclass thread_death; /* NULL once the JDK has none */
    jclass memory_fault;
    jclass exhaustion;
    jmethodID for_name;
} java;

/* Set if this JVM can have a security manager. */
static struct {
    jvmtiEnv *watcher;
    jmethodID check_package_access;
    jclass(JNICALL *find_class)(JNIEnv *jni, const char *name, jboolean initialise, jobject loader,
                                jclass caller);
} security;

static enum answer known_answer(jobject asked)
{
    jlong tag = UNKNOWN;
    (void)(*jr_vm.jvmti)->GetTag(jr_vm.jvmti, asked, &tag);
    return (enum answer)tag;
}

/* A full stack or heap is no refusal. Nor is what comes from outside, for the program to catch. */
static enum answer take_answer(JNIEnv *jni)
{
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    if (thrown == NULL)
        return GRANTED;
    (*jni)->ExceptionClear(jni);
    const bool is_exhaustion = (*jni)->IsInstanceOf(jni, thrown, java.exhaustion);
    const bool is_asynchronous =
        (*jni)->IsInstanceOf(jni, thrown, java.memory_fault) ||
        (java.thread_death != NULL && (*jni)->IsInstanceOf(jni, thrown, java.thread_death));
    if (is_asynchronous)
        (void)(*jni)->Throw(jni, thrown);
    (*jni)->DeleteLocalRef(jni, thrown);
    return is_exhaustion || is_asynchronous ? UNKNOWN : REFUSED;
}

static enum answer remember(JNIEnv *jni, jobject asked)
{
    const enum answer answer = take_answer(jni);
    if (answer != UNKNOWN)
        (void)(*jr_vm.jvmti)->SetTag(jr_vm.jvmti, asked, answer);
    return answer;
}

static void load_through(JNIEnv *jni, jobject loader, const char *dotted_name)
{
    jstring name = (*jni)->NewStringUTF(jni, dotted_name);
    if (name == NULL)
        return;
    (*jni)->DeleteLocalRef(jni, (*jni)->CallStaticObjectMethod(jni, java.class, java.for_name, name,
                                                               JNI_FALSE, loader));
    (*jni)->DeleteLocalRef(jni, name);
}

static enum answer ask_loader(JNIEnv *jni, jobject loader)
{
    const struct question *outer = pthread_getspecific(own_question);
    for (const struct question *open = outer; open != NULL; open = open->outer)
        if ((*jni)->IsSameObject(jni, open->loader, loader))
            return UNKNOWN;
    const struct question question = {(*jni)->NewGlobalRef(jni, loader), outer};
    const bool asks = question.loader != NULL && pthread_setspecific(own_question, &question) == 0;
    for (size_t i = 0; asks && i < JR_COUNT(needed) && !(*jni)->ExceptionCheck(jni); i++)
        load_through(jni, loader, needed[i].dotted);
    (void)pthread_setspecific(own_question, outer);
    (*jni)->DeleteGlobalRef(jni, question.loader);
    return asks ? remember(jni, loader) : UNKNOWN;
}

static const char *obstacle_of(enum answer answer, const char *refusal)
{
    if (answer == UNKNOWN)
        return "its class loader could not be asked for the classes that probes need";
    return answer == REFUSED ? refusal : NULL;
}

static const char *check_loader(JNIEnv *jni, jobject loader)
{
    const enum answer answer = loader == NULL ? GRANTED : known_answer(loader);
    return obstacle_of(answer != UNKNOWN ? answer : ask_loader(jni, loader), HIDDEN);
}

/* The JVM then notes that the class's protection domain may use them. */
static enum answer resolve_as(JNIEnv *jni, jobject loader, jclass class)
{
    for (size_t i = 0; i < JR_COUNT(needed) && !(*jni)->ExceptionCheck(jni); i++)
        (*jni)->DeleteLocalRef(jni,
                               security.find_class(jni, needed[i].name, JNI_FALSE, loader, class));
    return take_answer(jni);
}

const char *jr_visibility_of_loaded(JNIEnv *jni, jobject loader, jclass class)
{
    const char *obstacle = check_loader(jni, loader);
    if (obstacle != NULL || loader == NULL || security.watcher == NULL)
        return obstacle;
    return obstacle_of(resolve_as(jni, loader, class), FORBIDDEN);
}

/* There is no class yet to resolve them as. So this asks what the JVM would, and on_load resolves.
 */
const char *jr_visibility_of_new(JNIEnv *jni, jobject loader, jobject domain)
{
    const char *obstacle = check_loader(jni, loader);
    if (obstacle != NULL || loader == NULL || domain == NULL || security.watcher == NULL)
        return obstacle;
    enum answer answer = known_answer(domain);
    if (answer == UNKNOWN) {
        (*jni)->CallVoidMethod(jni, loader, security.check_package_access, java.class, domain);
        answer = remember(jni, domain);
    }
    return obstacle_of(answer, FORBIDDEN);
}

static void JNICALL on_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)thread;
    jobject loader = NULL;
    (void)(*jvmti)->GetClassLoader(jvmti, class, &loader);
    if (loader != NULL && known_answer(loader) == GRANTED)
        (void)resolve_as(jni, loader, class);
}

static bool allows_security_manager(void)
{
    if (jr_vm.version >= FIRST_JDK_WITHOUT_MANAGER)
        return false;
    char *choice = NULL;
    (void)(*jr_vm.jvmti)->GetSystemProperty(jr_vm.jvmti, "java.security.manager", &choice);
    const bool allows = choice != NULL ? strcmp(choice, "disallow") != 0
                                       : jr_vm.version < FIRST_JDK_WITH_MANAGER_ON_REQUEST;
    jr_vm_free(choice);
    return allows;
}

static bool prepare_for_security_manager(JNIEnv *jni)
{
    jclass loader = jr_vm_find_class(jni, "java/lang/ClassLoader");
    if (loader != NULL)
        security.check_package_access =
            (*jni)->GetMethodID(jni, loader, "checkPackageAccess",
                                "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
    *(void **)&security.find_class = jr_hotspot_symbol("JVM_FindClassFromCaller");
    const jvmtiEventCallbacks callbacks = {.ClassLoad = on_load};
    return !jr_vm_caught(jni) && security.find_class != NULL &&
           (security.watcher = jr_vm_new_environment()) != NULL &&
           (*security.watcher)->SetEventCallbacks(security.watcher, &callbacks, sizeof callbacks) ==
               JVMTI_ERROR_NONE;
}

static bool prepare(JNIEnv *jni)
{
    java.thread_death = jr_vm_keep_class(jni, "java/lang/ThreadDeath");
    java.memory_fault = jr_vm_keep_class(jni, "java/lang/InternalError");
    java.exhaustion = jr_vm_keep_class(jni, "java/lang/VirtualMachineError");
    java.class = jr_vm_keep_class(jni, "java/lang/Class");
    if (java.memory_fault == NULL || java.exhaustion == NULL || java.class == NULL)
        return false;
    java.for_name =
        (*jni)->GetStaticMethodID(jni, java.class, "forName",
                                  "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    const jvmtiCapabilities tagging = {.can_tag_objects = 1};
    return !jr_vm_caught(jni) && pthread_key_create(&own_question, NULL) == 0 &&
           (*jr_vm.jvmti)->AddCapabilities(jr_vm.jvmti, &tagging) == JVMTI_ERROR_NONE &&
           (!allows_security_manager() || prepare_for_security_manager(jni));
}

static bool watch_loads(jvmtiEventMode mode)
{
    jvmtiEnv *jvmti = security.watcher;
    return jvmti == NULL || (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_CLASS_LOAD,
                                                               NULL) == JVMTI_ERROR_NONE;
}

bool jr_visibility_start(JNIEnv *jni)
{
    static bool prepared;
    prepared = prepared || prepare(jni);
    return prepared && watch_loads(JVMTI_ENABLE);
}

void jr_visibility_finish(void)
{
    (void)watch_loads(JVMTI_DISABLE);
}
