#include "path/deed.h"

#include "base/hash.h"

char *jr_deed_detail(const struct jr_catalogue *catalogue, const struct jr_deed *deed)
{
    return deed->lock != 0 ? jr_lock_label(catalogue, deed->lock)
                           : strdup(jr_name(catalogue, deed->name));
}

struct jr_site jr_selected_site(const struct jr_catalogue *catalogue,
                                const struct jr_selection *selection, uint32_t frame,
                                uint32_t traced_method)
{
    const bool *selected = selection->all_methods ? NULL : selection->methods;
    const struct jr_site site = jr_site_of(catalogue, frame, traced_method, selected);
    return selected == NULL || selected[site.method] ? site : (struct jr_site){traced_method, 0};
}

uint64_t jr_deed_hash(uint64_t digest, const struct jr_deed *deed)
{
    digest = jr_digest(digest, jr_map_pair(deed->activity, deed->frame));
    digest = jr_digest(digest, jr_map_pair(deed->lock, deed->name));
    return jr_digest(digest, jr_site_key(deed->site));
}
