/*
 * What a trace knows before its first event. Every table is indexed by the ids that events
 * carry, and its entry 0 is blank. Times are nanoseconds since the trace's start.
 */
#ifndef JR_MODEL_CATALOGUE_H
#define JR_MODEL_CATALOGUE_H

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "base/units.h"
#include "format/event.h"

/* A bit for each enum jr_group_id. */
typedef uint32_t jr_group_set;
#define JR_IN(GROUP) (1U << JR_GROUP_##GROUP)
/* A trace of a release before 1.2 may have these and not list them. */
#define JR_OPTION_GROUPS (JR_IN(VALUES) | JR_IN(WATCH))

/* A group that a later release added has no bit. */
static inline jr_group_set jr_group_bit(enum jr_group_id group)
{
    return group <= JR_GROUP_WATCH ? 1U << group : 0;
}

struct jr_jvm {
    uint64_t uid;
    uint64_t pid;
    uint32_t host, boot, main_class, version, groups; /* names */
    uint32_t system_thread;
    uint64_t min_duration;
    uint64_t start, end;
    /* Some threads' records may be missing for so long after `start`, and so long before `end`. */
    uint64_t partial_head_ns, partial_tail_ns;
    uint64_t wall, monotonic; /* its own clocks at `start` */
    enum jr_ending ending;
    uint32_t flaws; /* enum jr_flaw */
    /* The groups that it was asked for, and those of which it could give nothing. */
    jr_group_set recorded, unavailable;
    uint64_t lost_events, dropped_calls, inferred_exits, repairs, unmatched_messages;
    /*
     * What was added to its wall time at `start`, and how far off that may be: zero by a sync
     * file, and JR_MAX_TIME where messages bound it on one side only.
     */
    int64_t clock_shift;
    uint64_t clock_uncertainty;
    /* "H2Bank 4242@host", with a suffix where two would be equal. */
    char *label;
};

struct jr_method {
    uint32_t class_name, name, descriptor; /* names */
    bool overloaded;                       /* another differs only in its descriptor */
    bool throttled;                        /* its counts are partial */
    char *label;                           /* pkg.Outer$Inner.name */
};

struct jr_thread {
    char *name; /* its last; NULL if it had none. See jr_thread_label. */
    uint64_t java_id;
    uint64_t start, end; /* of its record */
    uint64_t calls;
    uint32_t jvm;
    enum jr_thread_kind kind;
    enum jr_thread_role role; /* see jr_thread_role */
    uint32_t gaps;            /* enum jr_thread_gap */
};

struct jr_lock {
    uint32_t class_name;
    uint32_t jvm;
    uint32_t number; /* the N of Class@N */
    enum jr_lock_kind kind;
    uint64_t waits, wait_ns; /* over the whole run */
};

/* The row of a plain table is its definition's fields after the id, in order, 32 bits each. */
struct jr_probe {
    uint32_t provider, name; /* names */
};

/* See site.h. */
struct jr_stack_frame {
    uint32_t parent, method, line, in_jdk;
};

struct jr_connection {
    uint32_t target, socket, read_high, read_low, write_high, write_low;
};

struct jr_remark {
    enum jr_remark_kind kind;
    uint32_t jvm;
    uint32_t method;
    uint32_t text; /* a name */
    uint64_t count;
    enum jr_group_id group;
    enum jr_extent extent;
};

/* One thread of a cycle. Cycles count from 1; each is listed in order, holder after waiter. */
struct jr_deadlock {
    uint32_t cycle, thread, lock, holder;
    uint64_t since; /* when the cycle closed */
};

struct jr_catalogue {
    JR_ARRAY(char *) names;
    JR_ARRAY(struct jr_method) methods;
    JR_ARRAY(struct jr_thread) threads;
    JR_ARRAY(struct jr_lock) locks;
#define JR_PLAIN_TABLE(KIND, name, limit) JR_ARRAY(struct jr_##name) name##s;
    JR_PLAIN_TABLES(JR_PLAIN_TABLE) /* such as `probes` */
#undef JR_PLAIN_TABLE
    JR_ARRAY(struct jr_jvm) jvms;
    /* These two are plain lists, with no blank entry. */
    JR_ARRAY(struct jr_remark) remarks;
    JR_ARRAY(struct jr_deadlock) deadlocks;
    uint64_t start, end; /* `start` is zero, except in a file that was cut to a window */
    /* The wall time of the timeline's zero, on the corrected clock; zero if no clock was set. */
    uint64_t origin;
    uint64_t calls;
    /* What was skipped on opening the trace, or by the merges that made it. See jr_trace_unknown.
     */
    struct jr_unknown unknown;
    /* Hashes of the contents to ids, so that equal names, methods and plain rows are one. */
    struct jr_map name_ids, method_ids, row_ids[JR_TABLE_COUNT];
    /* Under --keep, raw streams also have records from before `start`, which every reading cuts. */
    bool has_earlier_records;
};

/* The count includes the blank row, so every id of the table is under it. */
static inline size_t jr_catalogue_rows(const struct jr_catalogue *catalogue,
                                       enum jr_table_kind table)
{
#define JR_ROW_COUNT(KIND, name, limit) \
    case JR_TABLE_##KIND:               \
        return catalogue->name##s.count;
    switch (table) {
        JR_TABLES(JR_ROW_COUNT)
    default:
        return 0;
    }
#undef JR_ROW_COUNT
}

static inline const char *jr_name(const struct jr_catalogue *catalogue, uint64_t id)
{
    return catalogue->names.items[id];
}

/* After this, a copy of a running JVM has the records of some threads only. */
static inline uint64_t jr_jvm_whole_until(const struct jr_jvm *jvm)
{
    return jvm->end - JR_MIN(jvm->partial_tail_ns, jvm->end);
}

/* Whether every thread's record is whole from `time` to jr_jvm_whole_until. */
static inline bool jr_jvm_is_whole_at(const struct jr_jvm *jvm, uint64_t time)
{
    return time >= jvm->start + jvm->partial_head_ns && time <= jr_jvm_whole_until(jvm);
}

/* Its name, or virtual-ID or thread-ID written into `spare`. */
const char *jr_thread_label(const struct jr_thread *thread, struct jr_short_text *spare);

/* Class@N, for the caller to free; NULL when out of memory. */
char *jr_lock_label(const struct jr_catalogue *catalogue, uint64_t lock);

/* False after a kill, cap, ring wrap, damage or loss. */
bool jr_jvm_is_complete(const struct jr_jvm *jvm);

/* Why it is not, as a phrase such as "it was killed"; NULL if it is. */
const char *jr_jvm_shortfall(const struct jr_jvm *jvm);

/* The rest is for readers. Those that return an id give zero when out of memory. */
bool jr_catalogue_init(struct jr_catalogue *catalogue);
uint32_t jr_catalogue_add_name(struct jr_catalogue *catalogue, const char *text, size_t length);
uint32_t jr_catalogue_add_method(struct jr_catalogue *catalogue, struct jr_method method);
/* Adds the JVM's system thread too. */
uint32_t jr_catalogue_add_jvm(struct jr_catalogue *catalogue, struct jr_jvm jvm);
/* Copies the thread's name. */
uint32_t jr_catalogue_add_thread(struct jr_catalogue *catalogue, struct jr_thread thread);
uint32_t jr_catalogue_add_lock(struct jr_catalogue *catalogue, struct jr_lock lock);
bool jr_catalogue_add_remark(struct jr_catalogue *catalogue, uint32_t jvm,
                             const struct jr_event *definition);
struct jr_method jr_method_of(const struct jr_event *definition);
/* These serve JR_PLAIN_TABLES. Adding gives the id of an equal row, where there is one. */
uint32_t jr_catalogue_add_row(struct jr_catalogue *catalogue, const struct jr_event *definition);
bool jr_catalogue_append_row(struct jr_catalogue *catalogue, const struct jr_event *definition);
struct jr_event jr_catalogue_row(const struct jr_catalogue *catalogue, enum jr_table_kind table,
                                 uint32_t id);
void jr_jvm_describe(struct jr_jvm *jvm, const struct jr_event *definition);
/* Derives the labels, flags and totals once the tables are full. */
bool jr_catalogue_finish(struct jr_catalogue *catalogue);
void jr_catalogue_free(struct jr_catalogue *catalogue);

#endif
