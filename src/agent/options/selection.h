/* Which classes and methods the user's globs choose. */
#ifndef JR_AGENT_OPTIONS_SELECTION_H
#define JR_AGENT_OPTIONS_SELECTION_H

#include "agent/options/options.h"

#include <stdatomic.h>

struct jr_class {
    const char *name; /* with slashes */
    /* Defined by the boot, platform or extension class loader. */
    bool has_jdk_loader;
};

struct jr_method_selection {
    const struct jr_options *options;
    /* For each include, exclude and glob of values, in that order: whether it has matched. */
    atomic_bool *matched;
};

bool jr_selection_open(struct jr_method_selection *selection, const struct jr_options *options);

/* Whether any method of the class may be selected. */
bool jr_selection_has_class(struct jr_method_selection *selection, const struct jr_class *class);
bool jr_selection_has_method(struct jr_method_selection *selection, const struct jr_class *class,
                             const char *method);

/* Gives each glob that has matched nothing, from a zeroed cursor on, and then NULL. */
const char *jr_selection_next_unmatched(const struct jr_method_selection *selection,
                                        size_t *cursor);

#endif
