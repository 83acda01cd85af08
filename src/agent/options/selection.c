#include "agent/options/selection.h"

#include "base/glob.h"
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

/* What the JDK puts in other loaders than its own: its tools, and the classes that it generates. */
static const char *const jdk_prefixes[] = {
    "java/",
    "jdk/",
    "sun/",
    "com/sun/jarsigner/",
    "com/sun/java/",
    "com/sun/javadoc/",
    "com/sun/jdi/",
    "com/sun/proxy/",
    "com/sun/source/",
    "com/sun/tools/",
};

static bool is_jdk_class(const struct jr_class *class)
{
    if (class->has_jdk_loader)
        return true;
    for (size_t i = 0; i < JR_COUNT(jdk_prefixes); i++)
        if (jr_has_prefix(class->name, jdk_prefixes[i]))
            return true;
    /* A proxy for an interface that is not public is made in that interface's package. */
    return jr_has_prefix(basename(class->name), "$Proxy");
}

bool jr_selection_open(struct jr_method_selection *selection, const struct jr_options *options)
{
    selection->options = options;
    selection->matched =
        calloc(options->includes.count + options->excludes.count + options->value_globs.count + 1,
               sizeof *selection->matched);
    return selection->matched != NULL;
}

/* With no method, only globs of whole classes count. Every glob is tried, to mark each match. */
static bool match_any(const jr_strings *globs, atomic_bool *matched, const char *class_name,
                      const char *method)
{
    bool any = false;
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];
        if (method != NULL ? jr_glob_match_method(glob, class_name, method)
                           : !jr_glob_names_method(glob) && jr_glob_match_class(glob, class_name)) {
            atomic_store_explicit(&matched[i], true, memory_order_relaxed);
            any = true;
        }
    }
    return any;
}

static bool may_include_a_method(const jr_strings *includes, const char *class_name)
{
    for (size_t i = 0; i < includes->count; i++)
        if (jr_glob_match_class(includes->items[i], class_name))
            return true;
    return false;
}

static bool selects(struct jr_method_selection *selection, const struct jr_class *class,
                    const char *method)
{
    const jr_strings *includes = &selection->options->includes;
    const bool included = includes->count == 0
                              ? !selection->options->light && !is_jdk_class(class)
                              : match_any(includes, selection->matched, class->name, method) ||
                                    (method == NULL && may_include_a_method(includes, class->name));
    const bool excluded = match_any(&selection->options->excludes,
                                    selection->matched + includes->count, class->name, method);
    const jr_strings *valued = &selection->options->value_globs;
    const bool has_values =
        match_any(valued, selection->matched + includes->count + selection->options->excludes.count,
                  class->name, method) ||
        (method == NULL && may_include_a_method(valued, class->name));
    return (included || has_values) && !excluded;
}

bool jr_selection_has_class(struct jr_method_selection *selection, const struct jr_class *class)
{
    return selects(selection, class, NULL);
}

bool jr_selection_has_method(struct jr_method_selection *selection, const struct jr_class *class,
                             const char *method)
{
    return selects(selection, class, method);
}

const char *jr_selection_next_unmatched(const struct jr_method_selection *selection, size_t *cursor)
{
    const struct jr_options *options = selection->options;
    const jr_strings *lists[] = {&options->includes, &options->excludes, &options->value_globs};
    for (size_t list = 0, first = 0; list < JR_COUNT(lists); first += lists[list++]->count) {
        while (*cursor < first + lists[list]->count) {
            const size_t i = (*cursor)++;
            if (!atomic_load(&selection->matched[i]))
                return lists[list]->items[i - first];
        }
    }
    return NULL;
}
