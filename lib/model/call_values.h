/* The values of a thread's open calls. A VALUE belongs to the call that is innermost at its time.
 */
#ifndef JR_MODEL_CALL_VALUES_H
#define JR_MODEL_CALL_VALUES_H

#include "model/catalogue.h"

struct jr_call_value {
    char *text;
    uint32_t name;  /* such as arg1.code */
    uint32_t depth; /* of its call; the outermost has 1 */
};

/* Outermost call first. A zeroed one is empty. */
typedef JR_ARRAY(struct jr_call_value) jr_call_values;

/* Takes a VALUE of the innermost of `depth` calls. False when out of memory. */
bool jr_call_values_add(jr_call_values *values, size_t depth, const struct jr_event *event);
/* Forgets the values of the calls that are deeper than `depth`. */
void jr_call_values_trim(jr_call_values *values, size_t depth);
void jr_call_values_free(jr_call_values *values);

/* Whether the innermost of `depth` calls has any. */
static inline bool jr_call_has_values(const jr_call_values *values, size_t depth)
{
    return values->count > 0 && values->items[values->count - 1].depth >= depth;
}

/*
 * "arg1=42; return=true" for the call at that depth, or "" if it has none. The caller frees it, and
 * escapes it for its output. NULL when out of memory.
 */
char *jr_call_values_text(const struct jr_catalogue *catalogue, const jr_call_values *values,
                          size_t depth);

#endif
