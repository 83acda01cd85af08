/*
 * The class rewriter: class bytes in, class bytes with probes out. No member or attribute is added
 * to the class, so the result suits retransformation. It keeps no state between calls.
 */
#ifndef JR_CLASSFILE_REWRITE_H
#define JR_CLASSFILE_REWRITE_H

#include "classfile/plan.h"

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
