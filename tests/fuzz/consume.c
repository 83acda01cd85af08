#include "tests/fuzz/consume.h"

#include "base/files.h"
#include "export/export.h"
#include "paje/paje.h"
#include "report/overview.h"
#include "tests/core/audit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

void fuzz_write(const char *path, const void *bytes, size_t size)
{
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

static void report(struct jr_trace *trace, struct jr_selection *selection, struct jr_output *output,
                   uint64_t choice)
{
    static const struct jr_report *const reports[] = {JR_REPORTS(REPORT_ADDRESS) NULL, NULL};
    const struct jr_request request = {reports[choice / 3 % JR_COUNT(reports)],
                                       (enum jr_report_format)(choice % 3), .width = 100};
    struct jr_query query = {0};
    if (jr_query_init(&query, trace, selection, output->error) && request.report != NULL)
        jr_report_write(output, &request, &query, NULL);
    else if (!jr_failed(output->error))
        jr_overview_write(output, &request, &query, NULL);
    jr_query_free(&query);
}

static void write_out(const char *path, const struct jr_filter *filter, uint64_t choice)
{
    static jr_exporter *const exporters[] = {jr_export_dump, jr_export_perfetto, jr_export_folded,
                                             jr_export_csv};
    struct jr_error error = {0};
    struct jr_selection selection = {0};
    struct jr_paje_counts counts;
    struct jr_trace *trace =
        jr_trace_open(&(struct jr_trace_options){.inputs = &path, .input_count = 1}, &error);
    struct jr_output *output = NULL;
    if (trace != NULL && jr_select(&selection, filter, jr_trace_catalogue(trace), &error))
        output = jr_output_open("/dev/null", false, &error);
    if (output != NULL) {
        const uint64_t detail = choice / 3;
        if (choice % 3 == 0)
            report(trace, &selection, output, detail);
        else if (choice % 3 == 1)
            exporters[detail % JR_COUNT(exporters)](trace, &selection, output);
        else
            jr_paje_write(trace, &selection,
                          &(struct jr_paje_options){(enum jr_paje_view)(detail % 4), false,
                                                    detail / 4 % 2 * 9, 2},
                          output, &counts);
        jr_output_close(output);
    }
    jr_selection_free(&selection);
    jr_trace_close(trace);
}

void fuzz_consume(const char *path, const uint8_t *bytes, size_t size)
{
    static const char *const some[] = {"*1*", NULL};
    static const struct jr_filter filters[] = {
        {.min_duration = 0},
        {.from = {true, true, 2000}, .to = {true, true, 100}},
        {.threads = some, .min_duration = 300},
        {.excludes = some},
    };
    const uint64_t choice = crc32_z(0, bytes, size);
    const struct jr_filter *filter = &filters[choice % JR_COUNT(filters)];
    if (choice / 4 % 4 != 0) {
        write_out(path, filter, choice / 16);
        return;
    }
    /* Whatever could be read must merge into a sound file. */
    if (audit_trace(path, filter).error.status != JR_OK ||
        merge_trace(path, filter, "again.rst").status != JR_OK)
        return;
    const struct audit again = audit_trace("again.rst", NULL);
    if (jr_failed(&again.error) || jr_failed(&again.damage))
        abort();
}
