/* The conditions of --fail-if, one a line. Those that are accepted are tried on trace.rst. */
#include "tests/fuzz/consume.h"

#include <stdlib.h>
#include <string.h>

static void run_gate(const struct jr_report_options *request)
{
    const char *const path = "trace.rst";
    struct fuzz_reading reading;
    struct fuzz_reading base;
    if (!fuzz_open(&reading, &path, 1, &(struct jr_filter){0}) ||
        !fuzz_open(&base, &path, 1, &(struct jr_filter){.min_duration = 50}))
        abort();
    struct jr_report_runs runs = {.options = request};
    if (jr_runs_add(&runs, &reading.query, path, false) &&
        (!request->is_diff || jr_runs_add(&runs, &base.query, path, true)))
        jr_runs_write(&runs, reading.output, &reading.query);
    jr_runs_free(&runs);
    fuzz_close(&base);
    fuzz_close(&reading);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    char *rest = text;
    const uint64_t choice = strtoull(strsep(&rest, "\n"), NULL, 10);
    /* One too many fits, and each is a block of its own so that an overrun shows. */
    char *conditions[JR_MOST_CONDITIONS + 2] = {NULL};
    for (size_t i = 0; i <= JR_MOST_CONDITIONS && rest != NULL && *rest != '\0'; i++)
        conditions[i] = strdup(strsep(&rest, "\n"));

    struct jr_report_options request = {.report = fuzz_report(choice / 2),
                                        .is_diff = choice % 2 == 1,
                                        .is_for_each = choice >= 1000,
                                        .width = 100,
                                        .fail_if = (const char *const *)conditions};
    struct jr_error error = {0};
    const bool accepted = jr_report_options_check(&request, &error);
    if (accepted == jr_failed(&error))
        abort();
    if (accepted)
        run_gate(&request);
    for (size_t i = 0; conditions[i] != NULL; i++)
        free(conditions[i]);
    free(text);
    return 0;
}
