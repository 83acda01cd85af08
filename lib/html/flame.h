/* The page's flame graphs: a tree of stacks for each row, with amounts by activity. */
#ifndef JR_HTML_FLAME_H
#define JR_HTML_FLAME_H

#include "analysis/stack_tree.h"
#include "html/rows.h"

bool jr_flame_open(struct jr_stack_tree *tree, enum jr_stack_source source,
                   const struct jr_catalogue *catalogue, const struct jr_rows *rows,
                   struct jr_error *error);

/* Leaves out the smallest frames, whose amounts stay in their callers. */
void jr_flame_write(struct jr_stack_tree *tree, struct jr_labels *labels, struct jr_json *json,
                    const char *key);

#endif
