#include "export/otlp/spans.h"

enum {
    /* This is the size of a batch in OpenTelemetry's own exporters. */
    MOST_SPANS = 512,
    STATUS_ERROR = 2
};

/* JSON has 64-bit integers as strings. */
static void write_long(struct jr_json *json, const char *key, uint64_t number)
{
    jr_json_key(json, key);
    *json->output->at = '"';
    json->output->at = jr_put_decimal(json->output->at + 1, number);
    *json->output->at++ = '"';
}

static void write_id(struct jr_json *json, const char *key, const uint64_t *parts, size_t count)
{
    jr_json_key(json, key);
    char *out = jr_output_reserve(json->output, 16 * count + 2);
    *out++ = '"';
    for (size_t digit = 0; digit < 16 * count; digit++)
        *out++ = "0123456789abcdef"[parts[digit / 16] >> (60 - 4 * (digit % 16)) & 15];
    *out++ = '"';
    json->output->at = out;
}

static void begin_attribute(struct jr_json *json, const char *key)
{
    jr_json_open(json, NULL, '{');
    jr_json_text(json, "key", key);
    jr_json_open(json, "value", '{');
}

void jr_otlp_text(struct jr_otlp *otlp, const char *key, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    begin_attribute(&otlp->json, key);
    jr_json_text(&otlp->json, "stringValue", text);
    jr_json_close(&otlp->json, '}');
    jr_json_close(&otlp->json, '}');
}

void jr_otlp_count(struct jr_otlp *otlp, const char *key, uint64_t count)
{
    begin_attribute(&otlp->json, key);
    write_long(&otlp->json, "intValue", JR_MIN(count, (uint64_t)INT64_MAX));
    jr_json_close(&otlp->json, '}');
    jr_json_close(&otlp->json, '}');
}

void jr_otlp_place(struct jr_otlp *otlp, uint32_t thread, struct jr_site site)
{
    struct jr_short_text spare;
    jr_otlp_text(otlp, "thread.name",
                 jr_thread_label(&otlp->catalogue->threads.items[thread], &spare));
    jr_otlp_text(otlp, "code.function.name", otlp->catalogue->methods.items[site.method].label);
    if (site.line != 0)
        jr_otlp_count(otlp, "code.line.number", site.line);
}

static void begin_document(struct jr_otlp *otlp, uint32_t id)
{
    const struct jr_jvm *jvm = &otlp->catalogue->jvms.items[id];
    const char *main_class = jr_name(otlp->catalogue, jvm->main_class);
    struct jr_json *json = &otlp->json;
    otlp->jvm = id;
    jr_json_open(json, NULL, '{');
    jr_json_open(json, "resourceSpans", '[');
    jr_json_open(json, NULL, '{');
    jr_json_open(json, "resource", '{');
    jr_json_open(json, "attributes", '[');
    jr_otlp_text(otlp, "service.name", *main_class != '\0' ? main_class : "unknown_service:java");
    jr_otlp_text(otlp, "host.name", jr_name(otlp->catalogue, jvm->host));
    jr_otlp_count(otlp, "process.pid", jvm->pid);
    jr_otlp_text(otlp, "jrastro.incomplete", jr_jvm_shortfall(jvm));
    jr_json_close(json, ']');
    jr_json_close(json, '}');
    jr_json_open(json, "scopeSpans", '[');
    jr_json_open(json, NULL, '{');
    jr_json_open(json, "scope", '{');
    jr_json_text(json, "name", "jrastro");
    jr_json_close(json, '}');
    jr_json_open(json, "spans", '[');
}

void jr_otlp_end_document(struct jr_otlp *otlp)
{
    if (otlp->jvm != 0)
        jr_print_text(otlp->json.output, "]}]}]}\n");
    otlp->json.needs_comma = false;
    otlp->jvm = otlp->span_count = 0;
}

void jr_otlp_begin_span(struct jr_otlp *otlp, uint32_t jvm, struct jr_otlp_ids ids,
                        const char *name, enum jr_otlp_kind kind, uint64_t start, uint64_t end)
{
    struct jr_json *json = &otlp->json;
    if (jvm != otlp->jvm || otlp->span_count == MOST_SPANS) {
        jr_otlp_end_document(otlp);
        begin_document(otlp, jvm);
    }
    otlp->span_count++;
    jr_json_open(json, NULL, '{');
    write_id(json, "traceId", (const uint64_t[]){ids.trace_high, ids.trace_low}, 2);
    write_id(json, "spanId", &ids.span, 1);
    if (ids.parent != 0)
        write_id(json, "parentSpanId", &ids.parent, 1);
    jr_json_text(json, "name", name);
    jr_json_count(json, "kind", kind);
    write_long(json, "startTimeUnixNano", otlp->catalogue->origin + start);
    write_long(json, "endTimeUnixNano", otlp->catalogue->origin + end);
    jr_json_open(json, "attributes", '[');
}

void jr_otlp_end_span(struct jr_otlp *otlp, const char *failure)
{
    struct jr_json *json = &otlp->json;
    jr_json_close(json, ']');
    if (failure != NULL) {
        jr_json_open(json, "status", '{');
        jr_json_text(json, "message", failure);
        jr_json_count(json, "code", STATUS_ERROR);
        jr_json_close(json, '}');
    }
    jr_json_close(json, '}');
}
