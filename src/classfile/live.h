/* A class as a JVM is running it, set against the class file that is about to replace it. */
#ifndef JR_CLASSFILE_LIVE_H
#define JR_CLASSFILE_LIVE_H

#include "base/array.h"
#include "base/map.h"
#include "classfile/annotations.h"
#include "classfile/outline.h"

#define JR_PARAMETERS_ATTRIBUTE "MethodParameters"

/* The bodies of the attributes. */
struct jr_live_annotations {
    struct jr_chunk of_kind[JR_ANNOTATION_KINDS];
};

struct jr_live_method {
    struct jr_chunk code;      /* the instructions alone */
    struct jr_buffer handlers; /* its exception table, without the count */
    struct jr_live_annotations annotations;
    /* For each parameter, the index of its name and its flags. NULL if it has no such table. */
    const uint16_t *parameters;
    size_t parameter_count;
};

/* A zeroed one is empty. It owns its buffers, but not its chunks. */
struct jr_live_class {
    struct jr_pool pool;
    JR_ARRAY(struct jr_live_method) methods;
    struct jr_map positions; /* from a name and a descriptor, counting from 1 */
    /* Whether the handlers, the annotations and what follows are known. */
    bool has_tables;
    struct jr_live_annotations annotations;
    JR_ARRAY(struct jr_live_annotations) fields; /* in the file's order; empty if none has any */
    struct jr_buffer bootstrap_methods;          /* the attribute's body */
};

/* False if memory ran out. */
bool jr_live_add(struct jr_live_class *live, const char *name, const char *descriptor,
                 struct jr_live_method method);
void jr_live_close(struct jr_live_class *live);

bool jr_live_has_probes(const struct jr_live_class *live, const char *probe_class);

/* Whether the file has the code and the annotations that the class has now, probes aside. */
bool jr_live_matches(const struct jr_live_class *live, const struct jr_outline *file,
                     const char *probe_class);

/*
 * If the file lacks tables of parameters that the class has, writes it with them to `out`.
 * False if there is no room for them.
 */
bool jr_live_restore_parameters(const struct jr_live_class *live, struct jr_outline *file,
                                struct jr_buffer *out);

#endif
