/* Rewrites any bytes as a class. Seed it with class files; the minor version picks the probes. */
#include "tests/classfile/plans.h"

#include <stdlib.h>

enum {
    MINOR_VERSION_LOW_BYTE = 5
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void plan_method(void *kinds, const struct jr_method_info *method,
                        struct jr_method_plan *plan)
{
    plan_probes(*(const unsigned *)kinds, method, plan);
    plan->id = (uint32_t)strlen(method->descriptor) << 11;
}

static void check_reason(void *kinds, const struct jr_method_info *method,
                         const struct jr_method_plan *plan, enum jr_skip_reason reason)
{
    (void)kinds;
    (void)method;
    (void)plan;
    if (jr_skip_reason_text(reason) == NULL)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    /* Inverted, so that an ordinary class gets every kind. */
    unsigned kinds = size > MINOR_VERSION_LOW_BYTE ? ~(unsigned)bytes[MINOR_VERSION_LOW_BYTE] : 0;
    struct jr_rewriter rewriter = {"Probes", plan_method, check_reason, &kinds};
    const struct jr_rewrite_result once = jr_rewrite_class(&rewriter, bytes, size);
    if (once.status == JR_REWRITE_DONE) {
        /* What was written must parse in its turn. */
        rewriter.probe_class = "OtherProbes";
        const struct jr_rewrite_result twice = jr_rewrite_class(&rewriter, once.bytes, once.size);
        if (twice.status == JR_REWRITE_FAILED)
            abort();
        free(twice.bytes);
    }
    free(once.bytes);
    return 0;
}
