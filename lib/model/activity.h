/* What the resolver and the replay both know of activities. */
#ifndef JR_MODEL_ACTIVITY_H
#define JR_MODEL_ACTIVITY_H

#include "model/catalogue.h"

/* A bit for each enum jr_activity. */
typedef uint32_t jr_activity_set;

enum {
    JR_ALL_ACTIVITIES = (1U << JR_ACTIVITIES) - 1,
    JR_ACTIVE = JR_ALL_ACTIVITIES & ~(1U << JR_ACTIVITY_IDLE),
};

static inline bool jr_activity_is_in(enum jr_activity activity, jr_activity_set set)
{
    return (set >> activity & 1) != 0;
}

static inline const char *jr_activity_name(enum jr_activity activity)
{
    return jr_value_name(JR_FIELD_ACTIVITY, activity);
}

/* Its stated role or else, for a trace from before release 1.2, what its name suggests. */
enum jr_thread_role jr_thread_role(const struct jr_thread *thread);

static inline bool jr_is_service_thread(const struct jr_thread *thread)
{
    return jr_thread_role(thread) == JR_THREAD_ROLE_SERVICE;
}

/* The activity that a state stands for, where nothing else is known. */
enum jr_activity jr_activity_of_state(enum jr_thread_state state, uint64_t lock,
                                      bool is_service_thread);

/* Whether the group `cpu` was recorded. */
bool jr_jvm_has_cpu(const struct jr_catalogue *catalogue, uint32_t jvm);

/* Takes names between commas, and `active`. Fails with JR_ERROR_USAGE. */
bool jr_activities_parse(const char *list, jr_activity_set *set, struct jr_error *error);

#endif
