/* Spans in OTLP/JSON, as documents of one JVM each, one a line. */
#ifndef JR_EXPORT_OTLP_SPANS_H
#define JR_EXPORT_OTLP_SPANS_H

#include "model/site.h"
#include "output/json.h"

enum jr_otlp_kind {
    JR_OTLP_INTERNAL = 1,
    JR_OTLP_SERVER,
    JR_OTLP_CLIENT
};

struct jr_otlp_ids {
    uint64_t trace_high, trace_low, span;
    uint64_t parent; /* or zero */
};

struct jr_otlp {
    struct jr_json json;
    const struct jr_catalogue *catalogue;
    uint32_t jvm; /* of the open document, or zero */
    uint32_t span_count;
};

/* Attributes follow, and then jr_otlp_end_span. */
void jr_otlp_begin_span(struct jr_otlp *otlp, uint32_t jvm, struct jr_otlp_ids ids,
                        const char *name, enum jr_otlp_kind kind, uint64_t start, uint64_t end);
/* An empty text is left out. */
void jr_otlp_text(struct jr_otlp *otlp, const char *key, const char *text);
void jr_otlp_count(struct jr_otlp *otlp, const char *key, uint64_t count);
void jr_otlp_place(struct jr_otlp *otlp, uint32_t thread, struct jr_site site);
/* `failure` is NULL if there was none. */
void jr_otlp_end_span(struct jr_otlp *otlp, const char *failure);

void jr_otlp_end_document(struct jr_otlp *otlp);

#endif
