/* The agent's options. Free of JVMTI, so that jrastro-record can check its flags here too. */
#ifndef JR_AGENT_OPTIONS_OPTIONS_H
#define JR_AGENT_OPTIONS_OPTIONS_H

#include "agent/options/value_paths.h"
#include "base/lines.h"
#include "format/values.h"

/* The groups that `events=` chooses from: X(CONSTANT, name, on by default). */
#define JR_GROUPS(X)                  \
    X(METHODS, "methods", true)       \
    X(THREADS, "threads", true)       \
    X(LOCKS, "locks", true)           \
    X(EXCEPTIONS, "exceptions", true) \
    X(GC, "gc", true)                 \
    X(PROBES, "probes", true)         \
    X(CPU, "cpu", true)               \
    X(STACKS, "stacks", true)         \
    X(IO, "io", true)                 \
    X(TASKS, "tasks", true)           \
    X(REQUESTS, "requests", true)     \
    X(CLASSES, "classes", false)      \
    X(JIT, "jit", false)              \
    X(ALLOC, "alloc", false)          \
    X(OBJECTS, "objects", false)

/* This is one more than the last of those in enum jr_group_id. */
#define JR_GROUP_COUNT (JR_GROUP_REQUESTS + 1)

enum {
    /* Of each repeatable option. */
    JR_MAX_VALUES = 10000,
    JR_SMALLEST_MAX_SIZE = 64 << 10,
    JR_SMALLEST_RING = 16 << 10,
};

typedef JR_ARRAY(char *) jr_strings;

/* A zeroed one holds the defaults, which the functions below know. */
struct jr_options {
    char *out;
    jr_strings includes;
    jr_strings excludes;
    jr_strings watches; /* CLASS.FIELD, as typed */
    jr_strings value_globs;
    jr_value_paths value_paths;
    uint32_t groups; /* a bit for each jr_group_id */
    uint64_t max_size;
    uint64_t ring;    /* bytes kept of each stream; zero for all */
    uint64_t keep;    /* ns kept of all streams; zero for all */
    uint64_t trigger; /* ns; zero for no snapshots */
    uint64_t max_snapshots;
    uint64_t min_duration; /* ns */
    bool light;            /* no method is selected unless it is named */
    bool literals;         /* of requests and statements are kept */
    bool throttle;
    bool count; /* throttles too */
    /* Leaves out the warnings that the trace holds too. */
    bool quiet;
};

/* Takes one option. `value` is NULL for a bare name. */
bool jr_options_set(struct jr_options *options, const char *name, const char *value,
                    struct jr_error *error);
/* Takes NAME=VALUE items between commas. */
bool jr_options_take_items(struct jr_options *options, const char *text, struct jr_error *error);
/* Takes one line of a user's config file; a jr_line_handler whose context is the options. */
bool jr_options_take_line(void *options, char *line, struct jr_error *error);
/* The same for a line that jrastro-record wrote, where quotes and `#` have no special meaning. */
bool jr_options_take_exact_line(void *options, char *line, struct jr_error *error);
/* Once all have been taken: fails if they do not go together. */
bool jr_options_check(const struct jr_options *options, struct jr_error *error);
void jr_options_free(struct jr_options *options);

const char *jr_options_out(const struct jr_options *options);
uint64_t jr_options_max_size(const struct jr_options *options);
/* The past that a ring keeps, in nanoseconds; zero if it goes by size alone, or there is none. */
uint64_t jr_options_keep(const struct jr_options *options);
/* The most that one stream may hold; zero unless the recording is a ring. */
uint64_t jr_options_ring(const struct jr_options *options);
uint64_t jr_options_max_snapshots(const struct jr_options *options);
bool jr_options_has_group(const struct jr_options *options, enum jr_group_id group);

struct jr_name_list {
    char text[256];
};

/* The names of the chosen groups or, with no options, of all. */
struct jr_name_list jr_options_group_names(const struct jr_options *options, const char *separator);

/* The rest is for this folder. */

/* Hands over each item between separators, without its blanks. */
bool jr_options_split(struct jr_options *options, const char *text, const char *separators,
                      jr_line_handler *take, struct jr_error *error);
bool jr_options_add_groups(struct jr_options *options, const char *value, struct jr_error *error);
/* For the latest glob of `values`. The context is the options. */
bool jr_options_add_value_path(void *context, char *path, struct jr_error *error);

#endif
