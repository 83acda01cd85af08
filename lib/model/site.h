/* The stacks of the group `stacks`, and the place in the program that each one stands for. */
#ifndef JR_MODEL_SITE_H
#define JR_MODEL_SITE_H

#include "model/catalogue.h"

/* A zeroed one is unknown. The line is zero where only the method is known. */
struct jr_site {
    uint32_t method, line;
};

/*
 * The innermost frame of a stack that is outside the JDK. If there is none, or no stack, it is
 * `traced_method`, the innermost open call. `selected` is NULL, or says by id which methods the
 * user chose: the innermost of those is then preferred, to look past libraries.
 */
struct jr_site jr_site_of(const struct jr_catalogue *catalogue, uint64_t frame,
                          uint32_t traced_method, const bool *selected);

/* pkg.Class.method:LINE, or empty if unknown. For the caller to free; NULL when out of memory. */
char *jr_site_label(const struct jr_catalogue *catalogue, struct jr_site site);

/* Equal for equal sites, and zero for an unknown one. */
static inline uint64_t jr_site_key(struct jr_site site)
{
    return jr_map_pair(site.line, site.method);
}

static inline struct jr_site jr_site_of_key(uint64_t key)
{
    return (struct jr_site){(uint32_t)key, (uint32_t)(key >> 32)};
}

#endif
