/*
 * Usage: rewrite_files PROBE_CLASS KIND[,KIND...] DIRECTORY
 *
 * Rewrites every class under the directory in place. Prints "ID METHOD" for each method, and
 * "skipped METHOD: REASON" for each that takes no probes.
 */
#include "tests/classfile/plans.h"

#include <err.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* So that small programs get ids on both sides of what fits an instruction. */
    FIRST_ID = INT16_MAX - 20,
    OPEN_DIRECTORIES = 16,
};

/* nftw passes no context to its callback. */
static struct jr_rewriter rewriter;
static unsigned kinds;
static uint32_t next_id = FIRST_ID;

static void plan_method(void *context, const struct jr_method_info *method,
                        struct jr_method_plan *plan)
{
    (void)context;
    plan_probes(kinds, method, plan);
    plan->id = next_id++;
    printf("%u %s.%s%s%s%s\n", plan->id, method->class_name, method->name,
           method->intrinsic_candidate ? " intrinsic" : "",
           method->changes_current_thread ? " changes-thread" : "",
           method->mount_transition ? " mount" : "");
}

static void list_skipped(void *context, const struct jr_method_info *method,
                         const struct jr_method_plan *plan, enum jr_skip_reason reason)
{
    (void)context;
    (void)plan;
    printf("skipped %s.%s: %s\n", method->class_name, method->name, jr_skip_reason_text(reason));
}

static int rewrite_file(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)walk;
    if (type != FTW_F || fnmatch("*.class", path, 0) != 0)
        return 0;
    const size_t size = (size_t)status->st_size;
    uint8_t *bytes = malloc(size);
    FILE *file = fopen(path, "r+b");
    if (bytes == NULL || file == NULL || fread(bytes, 1, size, file) != size)
        err(EXIT_FAILURE, "%s", path);

    const struct jr_rewrite_result result = jr_rewrite_class(&rewriter, bytes, size);
    if (result.status == JR_REWRITE_FAILED)
        errx(EXIT_FAILURE, "%s: %s", path, result.cause);
    if (result.status == JR_REWRITE_DONE &&
        (freopen(path, "wb", file) == NULL || fwrite(result.bytes, result.size, 1, file) != 1))
        err(EXIT_FAILURE, "%s", path);
    free(result.bytes);
    free(bytes);
    return fclose(file);
}

int main(int argc, char **argv)
{
    static const char *const kind_names[] = {"calls",      "receiver", "arrays",
                                             "exceptions", "hooks",    "leaves"};
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: rewrite_files PROBE_CLASS KIND[,KIND...] DIRECTORY");
    for (size_t i = 0; i < sizeof kind_names / sizeof kind_names[0]; i++)
        kinds |= strstr(argv[2], kind_names[i]) != NULL ? 1U << i : 0;
    rewriter = (struct jr_rewriter){argv[1], plan_method, list_skipped, NULL};
    if (nftw(argv[3], rewrite_file, OPEN_DIRECTORIES, FTW_PHYS) != 0)
        err(EXIT_FAILURE, "%s", argv[3]);
    return EXIT_SUCCESS;
}
