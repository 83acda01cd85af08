#include "html/labels.h"

#include "base/strings.h"
#include "timeline/caption.h"

#include <stdlib.h>

enum {
    LONGEST_LABEL = 300,
    KIND_BITS = 2
};

enum label_kind {
    LABEL_SITE,
    LABEL_LOCK,
    LABEL_PROBE,
    LABEL_NAME
};

static uint32_t place_of(struct jr_labels *labels, enum label_kind kind, uint64_t id)
{
    const uint64_t key = id << KIND_BITS | kind;
    const uint64_t known = jr_map_get(&labels->places, key);
    if (id == 0 || known != 0)
        return (uint32_t)known;
    if (!JR_PUSH(labels->keys, key) || !jr_map_set(&labels->places, key, labels->keys.count))
        jr_fail_memory(labels->error);
    return (uint32_t)labels->keys.count;
}

uint32_t jr_label_of_site(struct jr_labels *labels, struct jr_site site)
{
    return place_of(labels, LABEL_SITE, jr_site_key(site));
}

uint32_t jr_label_of_name(struct jr_labels *labels, uint32_t name)
{
    return place_of(labels, LABEL_NAME, name);
}

uint32_t jr_label_of_execution(struct jr_labels *labels, const struct jr_execution *execution)
{
    if (execution->kind == JR_EXECUTION_CALL)
        return jr_label_of_method(labels, execution->name);
    return place_of(labels, execution->kind == JR_EXECUTION_SPAN ? LABEL_PROBE : LABEL_NAME,
                    execution->name);
}

uint32_t jr_label_of_object(struct jr_labels *labels, uint32_t lock, uint32_t name)
{
    return lock != 0 ? place_of(labels, LABEL_LOCK, lock) : jr_label_of_name(labels, name);
}

static char *text_of(const struct jr_catalogue *catalogue, uint64_t key)
{
    const uint64_t id = key >> KIND_BITS;
    const uint64_t kind = key - (id << KIND_BITS);
    char *text = kind == LABEL_SITE    ? jr_site_label(catalogue, jr_site_of_key(id))
                 : kind == LABEL_LOCK  ? jr_lock_label(catalogue, id)
                 : kind == LABEL_PROBE ? jr_probe_caption(catalogue, id)
                                       : strdup(jr_name(catalogue, id));
    if (text != NULL && strlen(text) > LONGEST_LABEL + strlen("..."))
        memcpy(text + jr_length_within(text, LONGEST_LABEL), "...", sizeof "...");
    return text;
}

void jr_labels_write(struct jr_labels *labels, struct jr_json *json)
{
    jr_json_open(json, "labels", '[');
    jr_json_text(json, NULL, "");
    for (size_t i = 0; i < labels->keys.count; i++)
        jr_json_text_and_free(json, NULL, text_of(labels->catalogue, labels->keys.items[i]));
    jr_json_close(json, ']');
    free(labels->keys.items);
    jr_map_free(&labels->places);
}
