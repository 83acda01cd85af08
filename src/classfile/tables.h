/* The attributes inside Code that point into it: lines, local variables and type annotations. */
#ifndef JR_CLASSFILE_TABLES_H
#define JR_CLASSFILE_TABLES_H

#include "classfile/code.h"

/* The body of the code's StackMapTable; empty if it has none. */
struct jr_chunk jr_tables_find_frames(const struct jr_code *code, const struct jr_pool *pool);

/*
 * Writes the tables with the code's new offsets, and adds their number to `count`. Attributes of
 * other kinds are left out: the JVM ignores them, and their offsets would be wrong. `new_handlers`
 * is the number of entries put ahead of the method's own. Returns false if a table is malformed.
 */
bool jr_tables_write(const struct jr_code *code, const struct jr_pool *pool, size_t new_handlers,
                     struct jr_buffer *out, size_t *count);

#endif
