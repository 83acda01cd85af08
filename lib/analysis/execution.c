#include "analysis/execution.h"

#include "base/glob.h"
#include "base/strings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *jr_execution_glob(const struct jr_catalogue *catalogue, const struct jr_execution *execution)
{
    switch (execution->kind) {
    case JR_EXECUTION_CALL: {
        const struct jr_method *method = &catalogue->methods.items[execution->name];
        return jr_sprintf("%s::%s", jr_name(catalogue, method->class_name),
                          jr_name(catalogue, method->name));
    }
    case JR_EXECUTION_SPAN: {
        const struct jr_probe *probe = &catalogue->probes.items[execution->name];
        return jr_sprintf("%s:%s", jr_name(catalogue, probe->provider),
                          jr_name(catalogue, probe->name));
    }
    case JR_EXECUTION_REQUEST:
        return strdup(jr_name(catalogue, execution->name));
    default:
        return NULL;
    }
}

static bool matches_probe(const struct jr_catalogue *catalogue, size_t id, const char *glob)
{
    const char *provider = jr_name(catalogue, catalogue->probes.items[id].provider);
    const char *name = jr_name(catalogue, catalogue->probes.items[id].name);
    char *label = jr_sprintf("%s:%s", provider, name);
    const bool matches = jr_glob_match_method(glob, provider, name) || jr_glob_match(glob, name) ||
                         (label != NULL && jr_glob_match(glob, label));
    free(label);
    return matches;
}

/* A method's label counts only if the usual form matches nothing. */
bool jr_mark_named_calls(const struct jr_catalogue *catalogue, const char *glob, bool *methods,
                         bool *probes)
{
    bool has_match = false;
    for (int by_label = 0; by_label <= 1 && !has_match; by_label++) {
        for (size_t id = 1; id < catalogue->methods.count; id++) {
            const struct jr_method *method = &catalogue->methods.items[id];
            const bool matches =
                by_label ? jr_glob_match(glob, method->label)
                         : jr_glob_match_method(glob, jr_name(catalogue, method->class_name),
                                                jr_name(catalogue, method->name));
            has_match |= matches;
            if (methods != NULL)
                methods[id] = matches;
        }
    }
    for (size_t id = 1; id < catalogue->probes.count; id++) {
        const bool matches = matches_probe(catalogue, id, glob);
        has_match |= matches;
        if (probes != NULL)
            probes[id] = matches;
    }
    return has_match;
}

bool jr_glob_names_route(const char *glob, const char *route)
{
    const char *space = strchr(route, ' ');
    const bool has_method =
        space != NULL && strncasecmp(glob, route, (size_t)(space - route) + 1) == 0;
    return jr_glob_match(glob, route) ||
           (space != NULL &&
            jr_glob_match(has_method ? glob + (space - route) + 1 : glob, space + 1));
}

/* A glob such as `*` or `*a*` is meant for routes, though it would match most trace ids too. */
bool jr_glob_names_trace(const char *glob, const char *trace_id)
{
    enum {
        ID_DIGITS = 32,
        FEWEST_DIGITS = 8
    };
    const char *digits = "0123456789abcdefABCDEF";
    const bool is_header =
        strspn(glob, digits) == 2 && glob[2] == '-' && strspn(glob + 3, digits) == ID_DIGITS;
    char id[2 * ID_DIGITS] = "";
    size_t count = 0;
    glob += is_header ? 3 : 0;
    for (size_t i = 0; glob[i] != '\0' && i < (is_header ? ID_DIGITS : sizeof id - 1); i++) {
        id[i] = (char)tolower((unsigned char)glob[i]);
        count += glob[i] != '*';
    }
    return count >= FEWEST_DIGITS && jr_glob_match(id, trace_id);
}

char *jr_request_values(const struct jr_request *request)
{
    const struct jr_counted_text id = jr_request_trace_id(request);
    const char *fate = jr_value_name(JR_FIELD_REQUEST_FATE, request->fate);
    struct jr_short_text status;
    if (request->fate == JR_REQUEST_ANSWERED || request->status != 0)
        (void)snprintf(status.text, sizeof status.text, "%" PRIu64, request->status);
    else
        (void)snprintf(status.text, sizeof status.text, "%s", fate != NULL ? fate : "unknown");
    return jr_sprintf("status=%s%s%s%s%s", status.text, request->target != NULL ? ", target=" : "",
                      request->target != NULL ? request->target : "",
                      *id.text != '\0' ? ", trace_id=" : "", id.text);
}

/* Passes one letter of a descriptor, or one reference type, which it gives as L. */
static char next_erased(const char **descriptor)
{
    const char first = **descriptor;
    *descriptor += strspn(*descriptor, "[");
    if (**descriptor == 'L')
        *descriptor += strcspn(*descriptor, ";");
    *descriptor += **descriptor != '\0';
    return (char)(first == '[' ? 'L' : first);
}

/* A bridge differs from its target only in the classes of its parameters and result. */
bool jr_methods_may_bridge(const struct jr_catalogue *catalogue, uint32_t caller, uint32_t callee)
{
    const struct jr_method *bridge = &catalogue->methods.items[caller];
    const struct jr_method *target = &catalogue->methods.items[callee];
    if (caller == callee || bridge->class_name != target->class_name ||
        bridge->name != target->name)
        return false;
    const char *left = jr_name(catalogue, bridge->descriptor);
    const char *right = jr_name(catalogue, target->descriptor);
    while (*left != '\0')
        if (next_erased(&left) != next_erased(&right))
            return false;
    return *right == '\0';
}

struct jr_execution jr_request_execution(const struct jr_catalogue *catalogue,
                                         const struct jr_request *request)
{
    const uint64_t start = JR_MAX(request->start, catalogue->start);
    const uint64_t end = JR_MAX(start, JR_MIN(request->end, catalogue->end));
    /* The thread that sees a client go has no part in why the answer was late. */
    const bool was_cancelled = request->fate == JR_REQUEST_CANCELLED;
    const bool has_answerer = end == request->end && !was_cancelled;
    return (struct jr_execution){start,
                                 end - start,
                                 request->thread,
                                 JR_EXECUTION_REQUEST,
                                 request->route,
                                 .end_thread = has_answerer ? request->closer : 0,
                                 .starts_earlier = start > request->start,
                                 .ends_later = end < request->end || jr_request_is_open(request),
                                 .was_cancelled = was_cancelled,
                                 .request = request->id};
}
