/* What a timeline writes on an event. Each text is the caller's to free; NULL: out of memory. */
#ifndef JR_TIMELINE_CAPTION_H
#define JR_TIMELINE_CAPTION_H

#include "model/catalogue.h"

/* Such as "load com.acme.Bank". For a variable, its name. */
char *jr_event_caption(const struct jr_catalogue *catalogue, const struct jr_event *event);

/* A variable's value, in the unit of its name. */
double jr_event_level(const struct jr_event *event);

/* pkg.Class.name, with the descriptor only to tell overloads apart. */
char *jr_method_caption(const struct jr_catalogue *catalogue, uint64_t method);

/* provider:name */
char *jr_probe_caption(const struct jr_catalogue *catalogue, uint64_t probe);

/* The kind in lower case, such as class_load. */
struct jr_short_text jr_event_word(uint32_t kind);

static inline const char *jr_exit_word(enum jr_exit how)
{
    static const char *const words[] = {"return", "throw", "inferred", "open"};
    return words[how];
}

/* What timelines draw on top of Running; NULL for an activity that they leave to the state. */
const char *jr_activity_caption(enum jr_activity activity);

#endif
