#include "path/action.h"

#include <string.h>

struct jr_action jr_action_of_wait(const struct jr_wait *wait, enum jr_activity activity,
                                   const struct jr_query_in_progress *query)
{
    struct jr_action action = {activity, wait->lock, wait->object, wait->frame,
                               .is_inferred = wait->is_inferred};
    if (wait->activity != JR_ACTIVITY_SOCKET || wait->start < query->start ||
        wait->start >= query->end)
        return action;
    action.is_query = true;
    action.object = query->sql;
    if (query->frame != 0) {
        action.frame = query->frame;
        action.is_inferred = query->is_inferred;
    }
    return action;
}

char *jr_action_detail(const struct jr_catalogue *catalogue, const struct jr_action *action)
{
    return action->lock != 0 ? jr_lock_label(catalogue, action->lock)
                             : strdup(jr_name(catalogue, action->object));
}

struct jr_site jr_selected_site(const struct jr_catalogue *catalogue,
                                const struct jr_selection *selection, uint32_t frame,
                                uint32_t traced_method)
{
    const bool *selected = selection->all_methods ? NULL : selection->methods;
    const struct jr_site site = jr_site_of(catalogue, frame, traced_method, selected);
    if (selected == NULL || selected[site.method])
        return site;
    return (struct jr_site){selected[traced_method] ? traced_method : 0, 0};
}
