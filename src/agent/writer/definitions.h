/*
 * The definitions that a recording keeps in memory, and their file. A ring keeps all that it has
 * written, so that sweep.h can write them again; other recordings keep only names and methods.
 * Every function here needs the mutex.
 */
#ifndef JR_AGENT_WRITER_DEFINITIONS_H
#define JR_AGENT_WRITER_DEFINITIONS_H

#include "agent/writer/blocks.h"
#include "base/sharded_map.h"

enum {
    /* A generation that stands for the present one, whichever that is. */
    JR_JUST_USED = 0,
    JR_RECENT_LISTS = 512,
    JR_RECENT_IDS = 8,
};

/* A record of the names file. It refers only to older ones. */
struct jr_definition {
    struct jr_definition *older;
    uint8_t *record;
    uint32_t size;
    uint32_t id;
    /* It is not dropped while it is held, nor in the generation after its id was last given out. */
    _Atomic uint32_t holds;
    _Atomic uint32_t generation;
};

typedef JR_ARRAY(uint32_t) jr_ids;

struct jr_names {
    struct jr_store *store;
    /* Zero unless the recording is a ring. */
    uint64_t ring_size;
    /* Goes up as each collection begins. */
    _Atomic uint32_t generation;

    pthread_mutex_t mutex; /* for what follows */
    struct jr_chain chain;
    /* The records that wait for the end of a pause. */
    jr_bytes backlog;
    size_t backlog_written;
    struct jr_definition *newest;
    struct jr_sharded_map by_content;
    struct jr_map skipped_methods;
    uint32_t last_ids[JR_TABLE_COUNT];
    /* Taken before new ones, since a call of a method with a small id is shorter. */
    jr_ids free_methods;

    /* The rest is for a ring. */
    struct jr_sharded_map by_id; /* see jr_id_key */
    uint64_t last_serial;
    bool has_clock;
    /* The bytes of the records that the last collection kept, and of those written since. */
    uint64_t kept_bytes, new_bytes;
    /* The keys of each OS thread's latest ids: it may be stopped for long before it writes them. */
    uint64_t recent[JR_RECENT_LISTS][JR_RECENT_IDS];
    struct jr_sweep *sweep;
};

/* The table JR_TABLE_COUNT stands for Java's own thread ids. */
static inline uint64_t jr_id_key(enum jr_table_kind table, uint64_t id)
{
    return (uint64_t)table << 56 | id;
}

/* Its text points into the definition. `serial` may be NULL. */
struct jr_event jr_definition_read(const struct jr_definition *definition, uint64_t *serial);
/* Gives it a new record. False when out of memory. */
bool jr_definition_set(struct jr_definition *definition, const struct jr_event *record,
                       uint64_t serial);
void jr_definition_free(struct jr_definition *definition);

/* The key in `by_content`, which leaves out the id. Zero for a record that is not interned. */
uint64_t jr_content_key(const struct jr_event *record);

/* Writes the backlog. False while there is no room for all of it. */
bool jr_definitions_catch_up(struct jr_names *names);

/* These fail only once the store has halted. */
bool jr_definitions_write(struct jr_names *names, const struct jr_event *record, uint64_t serial);
/* Writes a record, and lists `definition` as the newest, with that record. */
bool jr_definitions_add(struct jr_names *names, struct jr_definition *definition,
                        const struct jr_event *record);

#endif
