#include "tests/fuzz/consume.h"

#include "base/files.h"
#include "explain/gains.h"
#include "explain/tail.h"
#include "export/export.h"
#include "html/html.h"
#include "paje/paje.h"
#include "report/overview/overview.h"
#include "tests/core/audit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

void fuzz_write(const char *path, const void *bytes, size_t size)
{
    /* On ext4, a file that is truncated or renamed over goes to the disk at once. */
    (void)unlink(path);
    const int file = creat(path, 0600);
    if (!jr_write_all(file, bytes, size) || close(file) != 0)
        abort();
}

struct fuzz_file fuzz_next_file(struct fuzz_file *rest)
{
    static const char separator[] = "<next file>";
    const uint8_t *end = memmem(rest->bytes, rest->size, separator, strlen(separator));
    const struct fuzz_file file = {rest->bytes,
                                   end != NULL ? (size_t)(end - rest->bytes) : rest->size};
    const size_t taken = file.size + (end != NULL ? strlen(separator) : 0);
    *rest = (struct fuzz_file){rest->bytes + taken, rest->size - taken};
    return file;
}

#define REPORT_ADDRESS(name) &jr_##name##_report,

const struct jr_report *fuzz_report(uint64_t choice)
{
    static const struct jr_report *const reports[] = {JR_REPORTS(REPORT_ADDRESS)};
    return reports[choice % JR_COUNT(reports)];
}

bool fuzz_open(struct fuzz_reading *reading, const char *const *inputs, size_t input_count,
               const struct jr_filter *filter)
{
    *reading = (struct fuzz_reading){.source = {inputs, input_count, .rewindable = true}};
    struct jr_error *error = &reading->error;
    reading->trace = jr_trace_open(&reading->source, error);
    return reading->trace != NULL &&
           jr_select(&reading->selection, filter, jr_trace_catalogue(reading->trace), error) &&
           jr_query_init(&reading->query, reading->trace, &reading->selection, error) &&
           (reading->output = jr_output_open("/dev/null", false, error)) != NULL;
}

void fuzz_close(struct fuzz_reading *reading)
{
    if (reading->output != NULL)
        jr_output_close(reading->output);
    jr_query_free(&reading->query);
    jr_selection_free(&reading->selection);
    jr_trace_close(reading->trace);
}

/* Takes a number under `count` out of the choice. */
static uint64_t pick(uint64_t *choice, uint64_t count)
{
    const uint64_t picked = *choice % count;
    *choice /= count;
    return picked;
}

static void write_report(struct fuzz_reading *reading, uint64_t choice)
{
    struct jr_report_options request = {.format = (enum jr_report_format)pick(&choice, 3),
                                        .width = 100};
    request.report = fuzz_report(choice);
    struct jr_report_runs runs = {.options = &request};
    if (jr_runs_add(&runs, &reading->query, "", false))
        jr_runs_write(&runs, reading->output, &reading->query);
    jr_runs_free(&runs);
}

static void write_overview(struct fuzz_reading *reading, uint64_t choice)
{
    const struct jr_report_options request = {.width = 40 + choice % 100};
    jr_overview_write(reading->output, &request, &reading->query, &reading->source);
}

static void write_explanation(struct fuzz_reading *reading, uint64_t choice)
{
    static const enum jr_choice choices[] = {JR_CHOOSE_THREADS, JR_CHOOSE_NAMED,
                                             JR_CHOOSE_REQUESTS};
    struct jr_explain_options options = {.rank = 1, .width = 100, .source = &reading->source};
    options.format = (enum jr_report_format)pick(&choice, 3);
    options.choice = choices[pick(&choice, JR_COUNT(choices))];
    options.glob = options.choice != JR_CHOOSE_THREADS ? "*" : NULL;
    const bool of_tail = options.glob != NULL && pick(&choice, 3) == 0;
    options.rank += of_tail ? 0 : pick(&choice, 8);
    if (pick(&choice, 3) == 0)
        jr_gains_write(reading->output, &options, &(jr_changes){0}, of_tail, &reading->query);
    else
        (of_tail ? jr_tail_write : jr_explain_write)(reading->output, &options, &reading->query);
}

static void write_export(struct fuzz_reading *reading, uint64_t choice)
{
    static const struct jr_export *const exports[] = {&jr_dump_export,   &jr_perfetto_export,
                                                      &jr_folded_export, &jr_csv_export,
                                                      &jr_jfr_export,    &jr_otlp_export};
    const struct jr_export *export = exports[pick(&choice, JR_COUNT(exports))];
    export->write(&(struct jr_export_job){reading->trace, &reading->source, &reading->selection,
                                          export->options & (uint32_t)choice, reading->output});
}

static void write_timeline(struct fuzz_reading *reading, uint64_t choice)
{
    struct jr_paje_options options = {.max_owners = 2};
    options.view = (enum jr_paje_view)pick(&choice, 4);
    options.max_states = pick(&choice, 2) * 9;
    options.arrows = (enum jr_paje_arrows)pick(&choice, 3);
    options.short_names = pick(&choice, 2) != 0;
    const struct jr_catalogue *catalogue = jr_trace_catalogue(reading->trace);
    if (options.view == JR_VIEW_THREADS && pick(&choice, 2) != 0 && catalogue->threads.count > 1) {
        const struct jr_thread *thread =
            &catalogue->threads.items[1 + pick(&choice, catalogue->threads.count - 1)];
        options.has_path = true;
        options.path_pid = catalogue->jvms.items[thread->jvm].pid;
        options.path_thread = thread->java_id;
    }
    jr_paje_write(reading->trace, &reading->selection, &options, reading->output,
                  &(struct jr_paje_counts){0});
}

static void write_page(struct fuzz_reading *reading, uint64_t choice)
{
    (void)choice;
    jr_export_html(reading->trace, &reading->selection, &reading->source, reading->output);
}

static void write_out(const char *path, const struct jr_filter *filter, uint64_t choice)
{
    /* There are far more reports than other outputs. */
    static void (*const writers[])(struct fuzz_reading *, uint64_t) = {
        write_report,      write_report, write_report,   write_overview,
        write_explanation, write_export, write_timeline, write_page};
    const uint64_t writer = pick(&choice, JR_COUNT(writers));
    struct fuzz_reading reading;
    /* A merged file that is not the only input goes through another reader. */
    const char *const inputs[] = {path, "other.rst"};
    const size_t input_count = pick(&choice, 4) == 0 && access(inputs[1], R_OK) == 0 ? 2 : 1;
    if (fuzz_open(&reading, inputs, input_count, filter))
        writers[writer](&reading, choice);
    fuzz_close(&reading);
}

void fuzz_consume(const char *path, const uint8_t *bytes, size_t size)
{
    static const char *const some[] = {"*1*", NULL};
    static const struct jr_filter filters[] = {
        {.min_duration = 0},
        {.from = {true, true, 2000}, .to = {true, true, 100}},
        {.threads = some, .min_duration = 300},
        {.excludes = some, .activities = JR_ALL_ACTIVITIES - 1},
    };
    const uint64_t choice = crc32_z(0, bytes, size);
    const struct jr_filter *filter = &filters[choice % JR_COUNT(filters)];
    if (choice / 4 % 4 != 0) {
        write_out(path, filter, choice / 16);
        return;
    }
    (void)unlink("again.rst");
    /* Whatever could be read must merge into a sound file. */
    if (audit_trace(path, filter).error.status != JR_OK ||
        merge_trace(path, filter, "again.rst").status != JR_OK)
        return;
    const struct audit again = audit_trace("again.rst", NULL);
    if (jr_failed(&again.error) || jr_failed(&again.damage))
        abort();
}
