#include "model/activity.h"

#include "base/strings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum jr_thread_role jr_thread_role(const struct jr_thread *thread)
{
    static const char *const names[] = {
        "Attach Listener",
        "Common-Cleaner",
        "DestroyJavaVM",
        "Finalizer",
        "Notification Thread",
        "Reference Handler",
        "Signal Dispatcher",
        "process reaper",
        "VirtualThread-unblocker",
        "VirtualThread-unparker",
        "Read-Poller",
        "Write-Poller",
        "MasterPoller",
    };
    const char *name = thread->name;
    if (thread->role != JR_THREAD_ROLE_UNSTATED || name == NULL)
        return thread->role != JR_THREAD_ROLE_UNSTATED ? thread->role : JR_THREAD_ROLE_PROGRAM;
    bool is_service = jr_has_prefix(name, "Cleaner-") || strstr(name, "-delayScheduler") != NULL ||
                      jr_has_prefix(name, "process reaper (");
    for (size_t i = 0; i < JR_COUNT(names); i++)
        is_service |= strcmp(name, names[i]) == 0;
    if (is_service)
        return JR_THREAD_ROLE_SERVICE;
    return jr_has_prefix(name, "Timer-") || jr_has_suffix(name, "DelayScheduler")
               ? JR_THREAD_ROLE_TIMER
               : JR_THREAD_ROLE_PROGRAM;
}

enum jr_activity jr_activity_of_state(enum jr_thread_state state, uint64_t lock,
                                      bool is_service_thread)
{
    if (state == JR_RUNNING)
        return JR_ACTIVITY_RUNNING;
    if (state == JR_BLOCKED || (state == JR_PARKED && lock != 0))
        return JR_ACTIVITY_LOCK;
    if (state == JR_SLEEPING)
        return JR_ACTIVITY_SLEEP;
    return is_service_thread ? JR_ACTIVITY_IDLE : JR_ACTIVITY_WAIT;
}

/* No other group has these letters in its name. */
bool jr_jvm_has_cpu(const struct jr_catalogue *catalogue, uint32_t jvm)
{
    return strstr(jr_name(catalogue, catalogue->jvms.items[jvm].groups), "cpu") != NULL;
}

static jr_activity_set set_named(const char *name)
{
    for (enum jr_activity activity = 0; activity <= JR_ACTIVITY_SAFEPOINT; activity++)
        if (strcasecmp(name, jr_activity_name(activity)) == 0)
            return 1U << activity;
    return strcasecmp(name, "active") == 0 ? JR_ACTIVE : 0;
}

static bool refuse(const char *name, struct jr_error *error)
{
    char choices[128] = "";
    for (enum jr_activity activity = 0; activity <= JR_ACTIVITY_SAFEPOINT; activity++)
        jr_list_add(choices, sizeof choices, ", ", jr_activity_name(activity));
    return jr_fail(error, JR_ERROR_USAGE,
                   "--activity: unknown activity '%.200s'; choose from %s, or active for all but "
                   "idle",
                   name, choices);
}

bool jr_activities_parse(const char *list, jr_activity_set *set, struct jr_error *error)
{
    char *copy = strdup(list);
    bool is_valid = copy != NULL || jr_fail_memory(error);
    for (char *rest = copy; is_valid && rest != NULL;) {
        const char *name = strsep(&rest, ",+ \t");
        *set |= set_named(name);
        is_valid = *name == '\0' || set_named(name) != 0 || refuse(name, error);
    }
    free(copy);
    return is_valid && (*set != 0 || refuse(list, error));
}
