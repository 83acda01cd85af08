/* The header of a Pajé file, and the types of our rows, states, events and links. */
#ifndef JR_PAJE_SCHEMA_H
#define JR_PAJE_SCHEMA_H

#include "format/values.h"
#include "output/output.h"
#include "paje/options.h"

enum jr_row_type {
    JR_ROW_NONE,
    JR_ROW_PROGRAM,
    JR_ROW_JVM,
    JR_ROW_THREAD,
    JR_ROW_MONITOR,
    JR_ROW_GC,
    JR_ROW_HEAP,
    JR_ROW_STACK,
    JR_ROW_SPANS,
    JR_ROW_CLASSES,
    JR_ROW_COMPILER,
    JR_ROW_CARRIER,
    JR_ROW_VARIABLE,
    JR_ROW_EVENTS,
    JR_ROW_NOTICE,
    JR_ROW_CLASS,
    JR_ROW_OBJECT,
    JR_ROW_PATH,
    /* The canvas defines each of these at its first use. */
    JR_ROW_LEGEND,
    JR_ROW_REQUESTS,
    JR_ROW_TYPES,
};

/* ViTE draws one stack a container, so a row has one state type at most. */
struct jr_row_info {
    const char *alias, *name;
    const char *state_alias, *state_name;
    uint32_t views; /* a bit for each that has such rows */
};

extern const struct jr_row_info jr_row_infos[JR_ROW_TYPES];

static inline bool jr_view_has(enum jr_paje_view view, enum jr_row_type type)
{
    return (jr_row_infos[type].views >> view & 1) != 0;
}

/* A thread state's value is aliased s0, s1...; an arrow's type L0, L1... and its value a0, a1... */
void jr_paje_write_schema(struct jr_output *output, enum jr_paje_view view);
/* The schema has the kinds up to JR_ARROW_MESSAGE. Each later one is defined at its first use. */
void jr_paje_define_arrow(struct jr_output *output, enum jr_arrow_kind kind);
/* For a type of row that no view has in its schema. */
void jr_paje_define_row(struct jr_output *output, enum jr_row_type type);
/* The types of --path, whose state is aliased `on`, and whose arrows LP and ap. */
void jr_paje_define_path(struct jr_output *output);

/* Each is defined at its first use too, aliased t0, t1... It must have a jr_activity_caption. */
void jr_paje_define_activity(struct jr_output *output, enum jr_activity activity);

#endif
