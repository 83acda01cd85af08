/*
 * Requests as traces of OpenTelemetry. A replay writes them and their queries, and lists them in a
 * scratch file. Their paths are then found in batches, so that memory stays bounded.
 */
#include "export/export.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/strings.h"
#include "export/otlp/spans.h"
#include "path/history_reader.h"
#include "path/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BATCH_REQUESTS = 20000,
    BATCH_SEGMENTS = 200000,
    MOST_STEPS = 5,
    /* A step gets a span if it is this part of its request. */
    STEP_PART = 20
};

/* A request whose path is still to be written. */
struct listed_request {
    struct jr_execution execution;
    struct jr_otlp_ids ids;
};

struct exporter {
    struct jr_sink sink;
    struct jr_otlp otlp;
    const struct jr_export_job *job;
    struct jr_error *error;
    struct jr_open_requests open;
    /* By the span of an open request, that of the one whose trace it is in, and that of its parent.
     */
    struct jr_map roots, parents;
    struct jr_history history; /* what the first replay could keep for the paths */
    FILE *list;
    uint64_t request_count;
};

/* An id comes from what it stands for, so exporting a request again gives the same one. */
static uint64_t make_id(uint64_t of, uint64_t part)
{
    return JR_MAX(jr_digest(jr_digest(1, of), part), 1);
}

static uint64_t span_of(const struct exporter *exporter, const struct jr_request *request)
{
    return make_id(exporter->otlp.catalogue->jvms.items[request->jvm].uid, request->id);
}

static struct jr_otlp_ids ids_of(const struct exporter *exporter, const struct jr_request *request)
{
    const uint64_t span = span_of(exporter, request);
    const uint64_t root = jr_map_get(&exporter->roots, span);
    const uint64_t parent = jr_map_get(&exporter->parents, span);
    struct jr_otlp_ids ids = {request->trace_high, request->trace_low, span,
                              parent != 0 ? parent : request->parent_span};
    /* A request with no traceparent, and no caller, begins a trace of its own. */
    if ((ids.trace_high | ids.trace_low) == 0) {
        ids.trace_low = root != 0 ? root : span;
        ids.trace_high = make_id(ids.trace_low, 0);
    }
    return ids;
}

static bool is_wanted(const struct exporter *exporter, const struct jr_request *request)
{
    return request != NULL &&
           request->end - request->start >= exporter->job->selection->min_duration;
}

/*
 * A request goes under the one that made it, unless its header names a span that the caller's own
 * tracer made. A header that was merely passed on names the same parent as the caller's did.
 */
static void join_caller(struct exporter *exporter, const struct jr_request *request)
{
    const struct jr_request *caller = jr_requests_find(
        &exporter->open, exporter->otlp.catalogue->threads.items[request->caller].jvm,
        request->caller_request);
    if (!is_wanted(exporter, caller) ||
        (request->parent_span != 0 && request->parent_span != caller->parent_span))
        return;
    const struct jr_otlp_ids ids = ids_of(exporter, caller);
    if (!jr_map_set(&exporter->parents, span_of(exporter, request), ids.span) ||
        !jr_map_set(&exporter->roots, span_of(exporter, request), JR_MAX(ids.trace_low, 1)))
        jr_fail_memory(exporter->error);
}

static void write_request(struct exporter *exporter, const struct jr_request *request,
                          struct jr_otlp_ids ids)
{
    struct jr_otlp *otlp = &exporter->otlp;
    const char *route = jr_name(otlp->catalogue, request->route);
    const char *blank = strchr(route, ' ');
    char method[32];
    (void)snprintf(method, sizeof method, "%.*s", blank != NULL ? (int)(blank - route) : 0, route);
    jr_otlp_begin_span(otlp, request->jvm, ids, route, JR_OTLP_SERVER, request->start,
                       request->end);
    jr_otlp_text(otlp, "http.request.method", method);
    jr_otlp_text(otlp, blank != NULL ? "http.route" : "rpc.method",
                 blank != NULL ? blank + 1 : route);
    if (!jr_request_is_open(request) && (blank == NULL || request->status != 0))
        jr_otlp_count(otlp, blank != NULL ? "http.response.status_code" : "rpc.grpc.status_code",
                      request->status);
    jr_otlp_text(otlp, "jrastro.target", request->target);
    if (request->has_totals)
        jr_otlp_count(otlp, "jrastro.queue_ns", request->queue_ns);
    /* The end of an open request may only be missing from the trace, which is no failure. */
    jr_otlp_text(otlp, "jrastro.unfinished",
                 jr_request_is_open(request) ? "it lasted at least this long" : NULL);
    jr_otlp_end_span(otlp,
                     request->fate == JR_REQUEST_FAILED || request->fate == JR_REQUEST_CANCELLED
                         ? jr_value_name(JR_FIELD_REQUEST_FATE, request->fate)
                         : NULL);
}

static void end_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct exporter *exporter = (struct exporter *)sink;
    const struct jr_otlp_ids ids = ids_of(exporter, request);
    jr_map_take(&exporter->roots, ids.span);
    jr_map_take(&exporter->parents, ids.span);
    if (!is_wanted(exporter, request))
        return;
    write_request(exporter, request, ids);
    exporter->request_count++;
    const struct listed_request listed = {jr_request_execution(exporter->otlp.catalogue, request),
                                          ids};
    if (listed.execution.duration > 0 && fwrite(&listed, sizeof listed, 1, exporter->list) != 1)
        jr_scratch_fail(exporter->error);
}

static void write_query(struct exporter *exporter, const struct jr_event *event)
{
    struct jr_otlp *otlp = &exporter->otlp;
    const uint32_t jvm = otlp->catalogue->threads.items[event->thread].jvm;
    const struct jr_request *request = jr_requests_find(&exporter->open, jvm, event->query.request);
    if (!is_wanted(exporter, request))
        return;
    struct jr_otlp_ids ids = ids_of(exporter, request);
    ids.parent = ids.span;
    ids.span = make_id(jr_digest(ids.span, event->thread), event->time);
    const char *sql = jr_name(otlp->catalogue, event->query.sql);
    jr_otlp_begin_span(otlp, jvm, ids, sql, JR_OTLP_CLIENT, event->time, jr_event_end(event));
    jr_otlp_text(otlp, "db.query.text", sql);
    jr_otlp_place(otlp, event->thread,
                  jr_site_of(otlp->catalogue, event->query.frame, (uint32_t)event->query.method,
                             exporter->job->selection->methods));
    jr_otlp_end_span(otlp, event->query.outcome == JR_OUTCOME_ERROR ? "failed" : NULL);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct exporter *exporter = (struct exporter *)sink;
    if (event->kind == JR_EVENT_QUERY)
        write_query(exporter, event);
    if (!jr_describes_request(event))
        return;
    struct jr_request *request =
        jr_requests_take(&exporter->open, exporter->otlp.catalogue, event, exporter->error);
    if (request != NULL && request->has_totals)
        jr_requests_remove(&exporter->open, request);
    else if (request != NULL && event->kind == JR_EVENT_REQUEST_CALLER)
        join_caller(exporter, request);
}

static bool is_work(const struct jr_step *step)
{
    return step->action.activity == JR_ACTIVITY_CPU ||
           step->action.activity == JR_ACTIVITY_RUNNING ||
           step->action.activity == JR_ACTIVITY_READY;
}

/* Steps in a row are one if they are work of one thread, or the same wait. The longest names them.
 */
static struct jr_step join_steps(const jr_steps *steps, size_t *next)
{
    const struct jr_step *first = &steps->items[*next];
    const struct jr_step *longest = first;
    for (; *next < steps->count; ++*next) {
        const struct jr_step *step = &steps->items[*next];
        const bool is_alike = is_work(first) ? is_work(step)
                                             : step->action.activity == first->action.activity &&
                                                   step->action.object == first->action.object &&
                                                   step->action.frame == first->action.frame;
        if (step->link != first->link || !is_alike)
            break;
        longest = step->duration > longest->duration ? step : longest;
    }
    struct jr_step joined = *longest;
    joined.start = first->start;
    joined.duration =
        steps->items[*next - 1].start + steps->items[*next - 1].duration - first->start;
    return joined;
}

static void write_step(struct exporter *exporter, const struct jr_paths *paths,
                       const struct listed_request *request, const struct jr_step *step)
{
    struct jr_otlp *otlp = &exporter->otlp;
    const struct jr_link *link = &paths->links.items[step->link];
    const struct jr_action action = jr_step_action(paths, step);
    struct jr_otlp_ids ids = request->ids;
    ids.parent = ids.span;
    ids.span = make_id(ids.span, step->start + 1);
    char *detail = jr_action_detail(otlp->catalogue, &action);
    char *site = jr_site_label(otlp->catalogue, action.site);
    char *name = site == NULL ? NULL
                              : jr_sprintf("%s%s%s%s%s", jr_activity_name(action.activity),
                                           *site != '\0' ? " in " : "", site,
                                           link->via != JR_VIA_NOTHING ? ", via " : "",
                                           jr_via_name(link->via));
    if (detail == NULL || name == NULL)
        jr_fail_memory(exporter->error);
    jr_otlp_begin_span(otlp, otlp->catalogue->threads.items[request->execution.thread].jvm, ids,
                       name, JR_OTLP_INTERNAL, step->start, step->start + step->duration);
    jr_otlp_text(otlp, "jrastro.activity", jr_activity_name(action.activity));
    jr_otlp_text(otlp, "jrastro.via", jr_via_name(link->via));
    jr_otlp_text(otlp, "jrastro.detail", detail);
    jr_otlp_text(otlp, "jrastro.inferred",
                 action.is_inferred ? "the line is that of an earlier wait" : NULL);
    jr_otlp_place(otlp, link->thread, action.site);
    jr_otlp_end_span(otlp, NULL);
    free(detail);
    free(site);
    free(name);
}

static void write_largest_steps(struct exporter *exporter, const struct jr_paths *paths,
                                const jr_steps *steps, const struct listed_request *request)
{
    struct jr_step largest[MOST_STEPS] = {0};
    for (size_t next = 0; next < steps->count;) {
        const struct jr_step step = join_steps(steps, &next);
        struct jr_step *least = largest;
        for (size_t i = 1; i < MOST_STEPS; i++)
            least = largest[i].duration < least->duration ? &largest[i] : least;
        if (step.duration > JR_MAX(least->duration, request->execution.duration / STEP_PART))
            *least = step;
    }
    for (size_t i = 0; i < MOST_STEPS && largest[i].duration > 0; i++)
        write_step(exporter, paths, request, &largest[i]);
}

static void write_paths(struct exporter *exporter, struct listed_request *batch,
                        struct jr_execution *executions)
{
    const struct jr_export_job *job = exporter->job;
    if (fseek(exporter->list, 0, SEEK_SET) != 0)
        jr_scratch_fail(exporter->error);
    for (size_t count = 0; !jr_failed(exporter->error);) {
        count += fread(batch + count, sizeof *batch, BATCH_REQUESTS - count, exporter->list);
        if (count == 0)
            break;
        for (size_t i = 0; i < count; i++)
            executions[i] = batch[i].execution;
        struct jr_paths paths = {executions, count, STEP_PART, &exporter->history,
                                 .most_segments = BATCH_SEGMENTS};
        jr_paths_find(&paths, job->trace, job->selection, exporter->error);
        for (size_t i = 0; i < paths.count && !jr_failed(exporter->error); i++)
            write_largest_steps(exporter, &paths, &paths.steps[i], &batch[i]);
        count -= paths.count;
        memmove(batch, batch + paths.count, count * sizeof *batch);
        jr_paths_free(&paths);
    }
    if (ferror(exporter->list))
        jr_scratch_fail(exporter->error);
}

static bool write_requests(struct exporter *exporter)
{
    const struct jr_export_job *job = exporter->job;
    /* --min-duration chooses the requests here, and leaves their calls alone. */
    struct jr_selection every_call = *job->selection;
    every_call.min_duration = 0;
    struct jr_history_reader reader;
    jr_history_reader_open(&reader, &exporter->history, exporter->otlp.catalogue, &every_call,
                           &every_call, exporter->error);
    struct jr_sink *const sinks[] = {&exporter->sink, &reader.sink};
    jr_replay_all(job->trace, &every_call, sinks, JR_COUNT(sinks), exporter->error);
    jr_history_reader_close(&reader);
    return !jr_failed(exporter->error);
}

static void export_traces(const struct jr_export_job *job)
{
    struct jr_error *error = job->output->error;
    const int scratch = jr_scratch_open(error);
    if (scratch < 0)
        return;
    struct exporter exporter = {
        {.request_end = end_request, .event = take_event},
        {{.output = job->output}, .catalogue = jr_trace_catalogue(job->trace)},
        job,
        error,
        .list = fdopen(scratch, "w+")};
    struct listed_request *batch = malloc(BATCH_REQUESTS * sizeof *batch);
    struct jr_execution *executions = malloc(BATCH_REQUESTS * sizeof *executions);
    if (exporter.list == NULL || batch == NULL || executions == NULL)
        jr_fail_memory(error);
    else if (write_requests(&exporter))
        write_paths(&exporter, batch, executions);
    if (exporter.request_count == 0)
        jr_fail(error, JR_ERROR_EMPTY,
                "there is no request in this part of the trace; a server's are recorded with the "
                "event group 'requests'");
    jr_otlp_end_document(&exporter.otlp);
    (void)(exporter.list != NULL ? fclose(exporter.list) : close(scratch));
    free(batch);
    free(executions);
    jr_history_free(&exporter.history);
    jr_requests_free(&exporter.open);
    jr_map_free(&exporter.roots);
    jr_map_free(&exporter.parents);
}

const struct jr_export jr_otlp_export = {"otlp", "requests as OpenTelemetry traces",
                                         .rewinds = true, .write = export_traces};
