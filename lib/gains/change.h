/* A change to the program whose effect is to be predicted, as users type it. */
#ifndef JR_GAINS_CHANGE_H
#define JR_GAINS_CHANGE_H

#include "base/array.h"
#include "base/error.h"

enum jr_change_kind {
    JR_CHANGE_METHOD,
    JR_CHANGE_SQL,
    JR_CHANGE_GC,
    JR_CHANGE_LOCK,
    JR_CHANGE_POOL,
};

enum {
    JR_MOST_CHANGES = 32
};

struct jr_change {
    enum jr_change_kind kind;
    char *glob;       /* NULL for JR_CHANGE_GC */
    double share;     /* of its time that a method, a statement or a pause still takes */
    uint32_t threads; /* of a pool */
};

typedef JR_ARRAY(struct jr_change) jr_changes;

/* Adds one change, or several with " + " between them. Fails with JR_ERROR_USAGE. */
bool jr_changes_parse(jr_changes *changes, const char *text, struct jr_error *error);

/* The parser accepts this text. The caller frees it; it is NULL when out of memory. */
char *jr_changes_text(const struct jr_change *changes, size_t count);

void jr_changes_free(jr_changes *changes);

#endif
