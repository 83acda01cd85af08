/*
 * Hooks into the JDK and into libraries, declared in tables. A source lists its tables in
 * `hook_tables`, and each hook calls a handler in C:
 *
 *     static const struct jr_hook_site sites[] = {
 *         {"/acme/Pool", "execute(Ljava/lang/Runnable;)", .entry = JR_CALL(submit, JR_THIS, 1)},
 *     };
 *     const struct jr_hook_table acme_pool = JR_HOOK_TABLE("Acme's pool", sites);
 *
 * If a class lacks a site that it must have, it gets none of that table's hooks, the table's other
 * hooks do nothing from then on, and the trace lists the table as unavailable.
 */
#ifndef JR_AGENT_PROBES_HOOKS_H
#define JR_AGENT_PROBES_HOOKS_H

#include "agent/recording/state.h"
#include "classfile/bytes.h"

/* A hook's arguments: its references in order, which may be null, and its one primitive. */
struct jr_hook_values {
    jobject objects[JR_MAX_HOOK_OBJECTS];
    jlong number;
};

/* It may be called when nothing is being recorded. */
typedef void jr_hook_handler(JNIEnv *jni, const struct jr_hook_values *values);

struct jr_hook_action {
    jr_hook_handler *handler;
    /* `call.name` may name a method of the probe class that decides whether to call `hook`. */
    struct jr_hook_call call;
};

/* An argument is one of these, or n for the method's nth parameter. */
#define JR_THIS JR_HOOK_THIS
#define JR_RESULT JR_HOOK_RESULT
#define JR_FIELD(index) (JR_HOOK_FIELD + (index))
#define JR_OPERAND(index) (JR_HOOK_OPERAND + (index))

#define JR_HOOK_ARGUMENTS(...) \
    .argument_count = JR_COUNT(((uint16_t[]){__VA_ARGS__})), .arguments = {__VA_ARGS__}

/* clang-format off */
/* For a handler with no arguments, write {handler}. */
#define JR_CALL(handler, ...) {(handler), {JR_HOOK_ARGUMENTS(__VA_ARGS__)}}
#define JR_CALL_THROUGH(method, handler, ...) {(handler), {.name = (method), JR_HOOK_ARGUMENTS(__VA_ARGS__)}}
#define JR_HOOK_TABLE(name, sites) {(name), (sites), JR_COUNT(sites)}
/* clang-format on */

enum jr_site_need {
    JR_SITE_REQUIRED,
    JR_SITE_OPTIONAL,
    /* The class must have at least one of its alternatives, which are for different versions. */
    JR_SITE_ALTERNATIVE,
    /* It is optional, and only for a class that was loaded before an attach. */
    JR_SITE_AFTER_ATTACH,
    /* It is optional, and only for a class that has one of the sites before it. */
    JR_SITE_COMPANION,
};

struct jr_hook_site {
    /*
     * One class, as "java/util/Timer"; any whose name ends so, as "/netty/util/Timer", which suits
     * shaded copies; or a type and its subtypes, as "+java/sql/Statement" or "+/acme/Pool".
     *
     * Sites of subtypes are optional. The supertypes of a class that is loading are not known, so
     * it counts as one if it mentions the type's package: the handler must check what it gets.
     */
    const char *class_name;
    /* A name and the start of a descriptor, as "execute(". Each method that matches is hooked. */
    const char *method;
    /* `exit` is for thrown exits too, unless it takes the result or there is a `thrown`. */
    struct jr_hook_action entry, exit;
    /* It gets the arguments of `exit`, with null or zero for the result. `exit` needs no handler.
     */
    jr_hook_handler *thrown;
    /* Puts `entry` before each of the method's calls of this one, and `exit` after its return. */
    const char *callee;
    /* What JR_FIELD stands for: fields of `this` that the class itself declares. */
    const char *fields[JR_MAX_HOOK_FIELDS];
    enum jr_site_need need;
    /* Zero for no limit. */
    int32_t first_jdk, last_jdk;
};

/* The sites of one class lie together. */
struct jr_hook_table {
    /* What users are told is missing, such as "tasks of Netty". */
    const char *name;
    const struct jr_hook_site *sites;
    size_t count;
};

/* The rest is for the transformer. */

struct jr_chosen_hook {
    struct jr_hook hook;
    uint64_t method; /* a hash of its name and descriptor */
};

typedef JR_ARRAY(struct jr_chosen_hook) jr_class_hooks;

void jr_hooks_start(struct jr_recording *recording);
/* Whether a loaded class is worth retransforming. */
bool jr_hooks_may_want(struct jr_recording *recording, JNIEnv *jni, const char *name, jclass class);
/* `loaded` is NULL for a class that is loading. The caller frees the items. */
jr_class_hooks jr_hooks_choose(struct jr_recording *recording, JNIEnv *jni, const char *name,
                               jclass loaded, struct jr_chunk bytes);
void jr_hooks_plan(const jr_class_hooks *hooks, const struct jr_method_info *method,
                   struct jr_method_plan *plan);

#endif
