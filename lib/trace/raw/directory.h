/* One JVM's raw directory, open for reading. */
#ifndef JR_TRACE_RAW_DIRECTORY_H
#define JR_TRACE_RAW_DIRECTORY_H

#include "model/catalogue.h"
#include "model/clock.h"
#include "model/slice.h"
#include "trace/raw/file.h"

typedef JR_ARRAY(uint32_t) jr_id_table;

struct jr_raw_directory {
    struct jr_raw_file names;
    jr_raw_files streams;
    uint64_t first_ticks, last_ticks;
    jr_clock clock;

    /* Its JVM in the catalogue, and for each table, the catalogue's id for each of its own. */
    uint32_t jvm;
    union {
        jr_id_table ids[JR_TABLE_COUNT];
#define JR_ID_TABLE(KIND, name, limit) jr_id_table name##_ids;
        struct {
            jr_id_table no_ids;
            JR_TABLES(JR_ID_TABLE)
        };
#undef JR_ID_TABLE
    };
    /* If its ids have gaps, all but those of methods are here instead, by table and id. */
    bool is_sparse;
    struct jr_map sparse_ids;
    struct jr_map java_ids;
    /* The method of each counter in the counts file. */
    struct jr_map counters;
    /* Events learnt after their time, which is still on the monotonic clock here. */
    jr_events late;
};

/* In the order of the catalogue's JVMs. */
typedef JR_ARRAY(struct jr_raw_directory) jr_raw_directories;

/*
 * Adds the JVM whose directory and status these are. What is wrong with its files, short of making
 * them unreadable, goes to `damage`.
 */
bool jr_directory_open(jr_raw_directories *directories, const char *path,
                       const struct jr_raw_status *status, struct jr_catalogue *catalogue,
                       struct jr_error *damage, struct jr_error *error);

/* Reads the names file into the catalogue and the id tables. */
bool jr_directory_define(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                         struct jr_error *error);

/* Turns the ids in an event's fields into the catalogue's. False if a field is not valid. */
bool jr_directory_translate(const struct jr_raw_directory *directory,
                            const struct jr_catalogue *catalogue, struct jr_event *event);

/* Fails if one of its files has been shortened since it was opened. */
bool jr_directory_check(const struct jr_raw_directory *directory, struct jr_error *error);

void jr_directories_free(jr_raw_directories *directories);

#endif
