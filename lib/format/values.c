#include "format/event.h"

enum {
    MOST_VALUES = 8
};

static const char *const names[][MOST_VALUES] = {
    [JR_FIELD_FLAG] = {"no", "yes"},
    [JR_FIELD_THREAD_KIND] = {"platform", "virtual", "system"},
    [JR_FIELD_THREAD_STATE] = {"Running", "Blocked", "Waiting", "Parked", "Sleeping"},
    [JR_FIELD_LOCK_KIND] = {"monitor", "juc", "juc", "class-init"},
    [JR_FIELD_WAKE_CAUSE] = {"other", "timeout", "interrupt"},
    [JR_FIELD_ARROW_KIND] = {"Thread start", "Thread join", "Monitor hand-off", "Notify", "Unpark",
                             "Message"},
    [JR_FIELD_OUTCOME] = {"none", "ok", "error"},
    [JR_FIELD_CLASS_PHASE] = {"prepared", "unloaded", "required", "recursive", "waiting",
                              "erroneous", "superclass-failed"},
    [JR_FIELD_CODE_CHANGE] = {"unloaded", "deoptimised", "stub", "bound"},
    [JR_FIELD_REMARK_KIND] = {"skipped", "unavailable", "unmatched", "throttled", "ignored",
                              "unblamed"},
};

const char *jr_value_name(enum jr_field_type type, uint64_t value)
{
    return value < MOST_VALUES ? names[type][value] : NULL;
}
