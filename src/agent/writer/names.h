/*
 * A recording's definitions. Safe on any thread, in a GC callback too: the mutex is never held
 * across a call into the JVM. An id is zero once the trace has ended or a limit is reached.
 */
#ifndef JR_AGENT_WRITER_NAMES_H
#define JR_AGENT_WRITER_NAMES_H

#include "agent/writer/store.h"
#include "base/map.h"

struct jr_names {
    struct jr_store *store;
    pthread_mutex_t mutex;
    struct jr_file file;
    uint32_t counts[JR_EVENT_KINDS]; /* by kind of definition */
    struct jr_interned *interned;
    struct jr_map skipped_methods;
};

void jr_names_open(struct jr_names *names, struct jr_store *store);
/* Right after opening: takes over an ended recording's names and methods, under the same ids. */
void jr_names_inherit(struct jr_names *names, struct jr_names *earlier);
void jr_names_close(struct jr_names *names);

/* Writes a record that takes no new id: JVM, CLOCK, REMARK, LATE, or a THREAD again. */
void jr_names_put(struct jr_names *names, const struct jr_event *record);
/* Writes a definition under the next id of its kind, which it returns. */
uint32_t jr_names_define(struct jr_names *names, struct jr_event definition);

/* These give the same id for the same arguments. */
uint32_t jr_names_text(struct jr_names *names, const char *text);
/* Zero unless the text has an id already. */
uint32_t jr_names_find_text(struct jr_names *names, const char *text);
/* Takes java/util/Map$Entry, or an array's descriptor. */
uint32_t jr_names_class(struct jr_names *names, const char *internal_name);
uint32_t jr_names_method(struct jr_names *names, const char *internal_class_name, const char *name,
                         const char *descriptor);

void jr_names_remark(struct jr_names *names, enum jr_remark_kind kind, uint64_t count,
                     const char *text);
/* Lists a method as skipped, once however often its class is loaded. */
void jr_names_skip(struct jr_names *names, uint32_t method, const char *reason);

/* Gives a record its text, cut to the format's limit between two characters. */
struct jr_event jr_with_text(struct jr_event record, const char *text);

#endif
