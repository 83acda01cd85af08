/* RxJava uses the JDK's pools, so only the names of its tasks need looking for. */
#include "agent/sources/tasks/family.h"

static const struct jr_task_rule rules[] = {
    {"/reactivex/", .inner = JR_ANY_TASK_FIELD},
    {"SubscribeOn$SubscribeOnObserver;", .inner = "source"},
    {0},
};

const struct jr_task_family jr_family_rxjava = {
    .rules = rules,
    .packages = {"/reactivex/"},
};
