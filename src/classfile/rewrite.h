/*
 * The class rewriter: class bytes in, class bytes with probes out.
 *
 * Probes are calls to public static methods of one probe class:
 *
 *     int  enter(int id)                        returns the depth that the others pass back
 *     int  enterOn(Object self, int id)
 *     void constructed(Object self, int depth)
 *     void exit(int depth)
 *     void thrown(Throwable t, int depth)       t leaves the method
 *     void caught(Throwable t, int depth)       t reaches one of the method's own handlers
 *     void array(Object array)
 *
 * What exit, thrown, caught or a hook throws is dropped; see docs/probes-in-bytecode.md for the
 * others. No member or attribute is added to the class, so the result suits retransformation.
 * The rewriter keeps no state between calls.
 */
#ifndef JR_CLASSFILE_REWRITE_H
#define JR_CLASSFILE_REWRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JR_MAX_METHOD_ID = 1 << 24,
    JR_MAX_HOOK_ARGUMENTS = 4,
    JR_HOOK_THIS = 0,
};

enum jr_access {
    JR_ACC_STATIC = 0x0008,
    JR_ACC_NATIVE = 0x0100,
    JR_ACC_ABSTRACT = 0x0400,
};

/* Names are in modified UTF-8, end with NUL, and last until the callback returns. */
struct jr_method_info {
    const char *class_name; /* with slashes: java/lang/Thread */
    const char *name;
    const char *descriptor;
    uint16_t access;
    bool intrinsic_candidate; /* annotated so, which the JDK does from version 9 on */
    bool changes_current_thread;
    bool mount_transition;
};

/*
 * A call to `static void name(...)` of the probe class. Each argument is JR_HOOK_THIS, or n for
 * the method's nth parameter. References are passed as Object, primitives as declared. The name
 * must last until jr_rewrite_class returns.
 */
struct jr_hook {
    const char *name; /* NULL for no hook */
    uint8_t argument_count;
    uint8_t arguments[JR_MAX_HOOK_ARGUMENTS];
};

/* The order is enter, entry_hook, the method's body, exit_hook, then exit or thrown. */
struct jr_method_plan {
    bool calls;      /* enter, exit, thrown and caught */
    bool receiver;   /* in a constructor, constructed; elsewhere, enterOn for enter */
    bool arrays;     /* array, after each instruction that makes one */
    bool exceptions; /* thrown and caught, even without calls */
    uint32_t id;     /* at most JR_MAX_METHOD_ID; without calls, the depth passed is -1 - id */
    struct jr_hook entry_hook;
    struct jr_hook exit_hook; /* at every exit, normal or thrown; may take JR_HOOK_THIS only */
    const char *thrown_hook;  /* if not NULL, the name that exit_hook has at a thrown exit */
};

enum jr_skip_reason {
    JR_SKIP_NATIVE,
    JR_SKIP_EMPTY_FINALIZER,
    JR_SKIP_OBJECT_CONSTRUCTOR,
    JR_SKIP_CODE_SIZE,
    JR_SKIP_JIT_SIZE,
    JR_SKIP_BRANCH_RANGE,
    JR_SKIP_POOL_FULL,
    JR_SKIP_FRAME_SIZE,
    JR_SKIP_HANDLER_COUNT,
    JR_SKIP_UNUSUAL_CODE,
    JR_SKIP_MALFORMED_CODE,
    JR_SKIP_BAD_PLAN,
};

struct jr_rewriter {
    const char *probe_class; /* with slashes */
    /* Fills in a zeroed plan, once for each method that is not abstract. */
    void (*plan)(void *context, const struct jr_method_info *method, struct jr_method_plan *plan);
    /* Follows `plan` at once when the method asked for probes but is left as it was. */
    void (*skipped)(void *context, const struct jr_method_info *method,
                    const struct jr_method_plan *plan, enum jr_skip_reason reason);
    void *context;
};

enum jr_rewrite_status {
    JR_REWRITE_DONE,
    JR_REWRITE_UNCHANGED,      /* no method took a probe */
    JR_REWRITE_ALREADY_PROBED, /* it is or calls the probe class; nothing was planned */
    JR_REWRITE_FAILED,         /* the class cannot be parsed, or memory ran out */
};

struct jr_rewrite_result {
    enum jr_rewrite_status status;
    uint8_t *bytes; /* when done; the caller frees it with free() */
    size_t size;
    const char *cause; /* when failed; a string constant */
};

struct jr_rewrite_result jr_rewrite_class(const struct jr_rewriter *rewriter, const uint8_t *bytes,
                                          size_t size);

/* A short phrase for users, such as "native method". */
const char *jr_skip_reason_text(enum jr_skip_reason reason);

#endif
