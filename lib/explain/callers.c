#include "explain/callers.h"

#include "format/limits.h"

#include <stdlib.h>
#include <string.h>

#define SEVERAL_CALLERS UINT32_MAX

static const char *class_of(const struct jr_catalogue *catalogue, uint32_t method)
{
    return jr_name(catalogue, catalogue->methods.items[method].class_name);
}

static size_t package_length(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot != NULL ? (size_t)(dot - class_name) + 1 : 0;
}

static bool is_in_package_of(const char *class_name, const char *model)
{
    const size_t length = package_length(model);
    return length == 0 ? *model != '\0' && package_length(class_name) == 0
                       : strncmp(class_name, model, length) == 0;
}

/* The program's own code is taken to be the package of the call, or of the JVM's main class. */
static bool is_own_code(const struct jr_call_graph *graph, uint32_t thread, uint32_t method)
{
    const struct jr_catalogue *catalogue = graph->catalogue;
    const struct jr_jvm *jvm = &catalogue->jvms.items[catalogue->threads.items[thread].jvm];
    const char *class_name = class_of(catalogue, method);
    return is_in_package_of(class_name, class_of(catalogue, graph->own_method)) ||
           is_in_package_of(class_name, jr_name(catalogue, jvm->main_class));
}

/* The innermost frame, from this one outwards, that is outside the JDK and not in `method`. */
static const struct jr_stack_frame *frame_outside(const struct jr_catalogue *catalogue,
                                                  uint32_t frame, uint32_t method)
{
    for (uint32_t depth = 0; frame != 0 && depth < JR_MAX_STACK_FRAMES; depth++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[frame];
        if (!row->in_jdk && row->method != 0 && row->method != method)
            return row;
        frame = row->parent;
    }
    return NULL;
}

bool jr_call_graph_init(struct jr_call_graph *graph, const struct jr_catalogue *catalogue,
                        uint32_t own_method)
{
    uint32_t *callers = calloc(catalogue->methods.count, sizeof *callers);
    for (size_t id = 1; callers != NULL && id < catalogue->stack_frames.count; id++) {
        const struct jr_stack_frame *row = &catalogue->stack_frames.items[id];
        const struct jr_stack_frame *parent = &catalogue->stack_frames.items[row->parent];
        uint32_t *known = &callers[row->method];
        if (!parent->in_jdk && parent->method != 0 && parent->method != row->method)
            *known = *known == 0 || *known == parent->method ? parent->method : SEVERAL_CALLERS;
    }
    *graph = (struct jr_call_graph){catalogue, own_method, callers};
    return callers != NULL;
}

/* A helper's line says little by itself: it has several callers, or one in another of our classes.
 */
static bool is_helper_of(const struct jr_call_graph *graph, uint32_t thread, uint32_t method,
                         uint32_t caller)
{
    const struct jr_method *methods = graph->catalogue->methods.items;
    return graph->callers[method] == SEVERAL_CALLERS ||
           (methods[method].class_name != methods[caller].class_name &&
            is_own_code(graph, thread, caller));
}

struct jr_callers jr_callers_of(const struct jr_call_graph *graph, uint32_t thread,
                                const struct jr_action *action)
{
    const struct jr_catalogue *catalogue = graph->catalogue;
    struct jr_callers callers = {0};
    const struct jr_stack_frame *site = frame_outside(catalogue, action->frame, 0);
    while (site != NULL && site->method != action->site.method)
        site = frame_outside(catalogue, site->parent, 0);
    const struct jr_stack_frame *own = site;
    while (own != NULL && !is_own_code(graph, thread, own->method))
        own = frame_outside(catalogue, own->parent, 0);
    if (own != NULL && own != site)
        callers.own = (struct jr_site){own->method, own->line};
    const struct jr_stack_frame *inner = own != NULL ? own : site;
    const struct jr_stack_frame *outer =
        inner != NULL ? frame_outside(catalogue, inner->parent, inner->method) : NULL;
    if (outer != NULL && is_helper_of(graph, thread, inner->method, outer->method))
        callers.outer = (struct jr_site){outer->method, outer->line};
    return callers;
}
