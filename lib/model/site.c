#include "model/site.h"

#include "base/strings.h"
#include "format/limits.h"

#include <inttypes.h>
#include <string.h>

struct jr_site jr_site_of(const struct jr_catalogue *catalogue, uint64_t frame,
                          uint32_t traced_method, const bool *selected)
{
    struct jr_site site = {0};
    for (uint32_t depth = 0; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[frame];
        frame = row->parent;
        if (row->in_jdk || row->method == 0)
            continue;
        if (selected == NULL || selected[row->method])
            return (struct jr_site){row->method, row->line};
        if (site.method == 0)
            site = (struct jr_site){row->method, row->line};
    }
    return site.method != 0 ? site : (struct jr_site){traced_method, 0};
}

char *jr_site_label(const struct jr_catalogue *catalogue, struct jr_site site)
{
    const char *method = catalogue->methods.items[site.method].label;
    return site.line != 0 ? jr_sprintf("%s:%" PRIu32, method, site.line) : strdup(method);
}
