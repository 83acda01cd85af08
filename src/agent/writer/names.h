/*
 * A recording's definitions. Safe on any thread, in a GC callback too: the mutex is never held
 * across a call into the JVM. An id is zero once the trace has ended or a limit is reached.
 *
 * A ring drops what its records no longer use. So write an id soon, or else renew or hold it.
 */
#ifndef JR_AGENT_WRITER_NAMES_H
#define JR_AGENT_WRITER_NAMES_H

#include "agent/writer/definitions.h"

void jr_names_open(struct jr_names *names, struct jr_store *store);
void jr_names_close(struct jr_names *names);
/* Ends the store's pause, if there is room for all that was defined in it. */
bool jr_names_resume(struct jr_names *names);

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

/* Makes an id as good as new. False if it is zero or was dropped. A method's may have been reused.
 */
bool jr_names_renew(struct jr_names *names, enum jr_table_kind table, uint32_t id);
/* Defines a dropped id again, as what it was. */
void jr_names_restore(struct jr_names *names, const struct jr_event *definition);
/* A ring keeps it until it is released as often. A THREAD starts with one hold. */
void jr_names_hold(struct jr_names *names, enum jr_table_kind table, uint32_t id);
void jr_names_release(struct jr_names *names, enum jr_table_kind table, uint32_t id);

/* Holds on names and methods that outlast the recording: later ones inherit what is held. */
typedef JR_ARRAY(struct jr_definition *) jr_holds;
/* From now on, all that this thread interns is held in `holds`, unless NULL. Returns the last. */
jr_holds *jr_holds_collect(jr_holds *holds);
void jr_holds_release(jr_holds *holds);

void jr_names_remark(struct jr_names *names, enum jr_remark_kind kind, uint64_t count,
                     const char *text);
void jr_names_unavailable(struct jr_names *names, enum jr_group_id group, enum jr_extent extent,
                          const char *text);
/* Lists a method as skipped, once however often its class is loaded. */
void jr_names_skip(struct jr_names *names, uint32_t method, const char *reason);

/* Gives a record its text, cut to the format's limit between two characters. */
struct jr_event jr_with_text(struct jr_event record, const char *text);

#endif
