/* What one 2006 JVM's ids and tags stand for. Each function returns an id of the catalogue. */
#ifndef JR_TRACE_LEGACY_NAMES_H
#define JR_TRACE_LEGACY_NAMES_H

#include "model/catalogue.h"
#include "trace/legacy/records.h"

/* Zero it, and set the first three members. */
struct jr_legacy_names {
    struct jr_catalogue *catalogue;
    uint32_t jvm;
    struct jr_error *error;
    struct jr_map classes, methods;      /* by id */
    struct jr_map object_classes, locks; /* by tag */
};

static inline struct jr_jvm *jr_legacy_jvm_of(const struct jr_legacy_names *names)
{
    return &names->catalogue->jvms.items[names->jvm];
}

uint32_t jr_legacy_name(struct jr_legacy_names *names, const char *text);

/* Takes what the reader's record defines, if anything. It may edit the record's text. */
void jr_legacy_learn(struct jr_legacy_names *names, struct jr_legacy_reader *reader);

/* The class in an ALLOC or ENTER_NEW record, whose text it edits. */
uint32_t jr_legacy_class_of_record(struct jr_legacy_names *names, struct jr_legacy_reader *reader);

/* These make up a name for what was never defined. */
uint32_t jr_legacy_method(struct jr_legacy_names *names, uint64_t id);
uint32_t jr_legacy_class_of_tag(struct jr_legacy_names *names, uint64_t tag, const char *otherwise);
uint32_t jr_legacy_lock(struct jr_legacy_names *names, uint64_t tag);

void jr_legacy_names_free(struct jr_legacy_names *names);

#endif
