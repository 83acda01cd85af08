/* The page's names are written once, and are known by their place. The first is empty. */
#ifndef JR_HTML_LABELS_H
#define JR_HTML_LABELS_H

#include "analysis/execution.h"
#include "model/site.h"
#include "output/json.h"

struct jr_labels {
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    JR_ARRAY(uint64_t) keys;
    struct jr_map places;
};

/* Each gives the place of a label. */
uint32_t jr_label_of_site(struct jr_labels *labels, struct jr_site site);
uint32_t jr_label_of_name(struct jr_labels *labels, uint32_t name);
uint32_t jr_label_of_execution(struct jr_labels *labels, const struct jr_execution *execution);
/* The lock's, or else the name's. */
uint32_t jr_label_of_object(struct jr_labels *labels, uint32_t lock, uint32_t name);

static inline uint32_t jr_label_of_method(struct jr_labels *labels, uint32_t method)
{
    return jr_label_of_site(labels, (struct jr_site){method, 0});
}

/* Writes the labels, and frees them. */
void jr_labels_write(struct jr_labels *labels, struct jr_json *json);

#endif
