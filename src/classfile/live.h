/* A class as a JVM is running it, set against the class file that is about to replace it. */
#ifndef JR_CLASSFILE_LIVE_H
#define JR_CLASSFILE_LIVE_H

#include "base/array.h"
#include "base/map.h"
#include "classfile/outline.h"

#define JR_PARAMETERS_ATTRIBUTE "MethodParameters"

struct jr_live_method {
    struct jr_chunk code; /* the instructions alone */
    /* For each parameter, the index of its name and its flags. NULL if it has no such table. */
    const uint16_t *parameters;
    size_t parameter_count;
};

/* A zeroed one is empty. It does not own the bytes that it points to. */
struct jr_live_class {
    struct jr_pool pool;
    JR_ARRAY(struct jr_live_method) methods;
    struct jr_map positions; /* from a name and a descriptor, counting from 1 */
};

/* False if memory ran out. */
bool jr_live_add(struct jr_live_class *live, const char *name, const char *descriptor,
                 struct jr_live_method method);
void jr_live_close(struct jr_live_class *live);

bool jr_live_has_probes(const struct jr_live_class *live, const char *probe_class);

/* Whether each method of the file has the instructions that it has now, probes aside. */
bool jr_live_has_code_of(const struct jr_live_class *live, const struct jr_outline *file,
                         const char *probe_class);

/*
 * If the file lacks tables of parameters that the class has, writes it with them to `out`.
 * False if there is no room for them.
 */
bool jr_live_restore_parameters(const struct jr_live_class *live, struct jr_outline *file,
                                struct jr_buffer *out);

#endif
