#include "paje/edge.h"

#include "output/print.h"

#include <stdlib.h>

bool jr_edge_push(struct jr_window_edge *edge, uint32_t row, const char *line, size_t length)
{
    const struct jr_held_line held = {strndup(line, length), jr_map_get(&edge->tops, row)};
    if (held.text != NULL && JR_PUSH(edge->lines, held))
        return jr_map_set(&edge->tops, row, edge->lines.count);
    free(held.text);
    return false;
}

bool jr_edge_pop(struct jr_window_edge *edge, uint32_t row)
{
    const size_t top = jr_map_get(&edge->tops, row);
    if (top == 0)
        return false;
    struct jr_held_line *held = &edge->lines.items[top - 1];
    free(held->text);
    held->text = NULL;
    if (held->below != 0)
        jr_map_slot(&edge->tops, row)->value = held->below;
    else
        jr_map_take(&edge->tops, row);
    return true;
}

void jr_edge_release(struct jr_window_edge *edge, struct jr_output *output)
{
    for (size_t i = 0; i < edge->lines.count; i++) {
        if (edge->lines.items[i].text != NULL)
            jr_print_text(output, edge->lines.items[i].text);
        free(edge->lines.items[i].text);
    }
    free(edge->lines.items);
    jr_map_free(&edge->tops);
    *edge = (struct jr_window_edge){0};
}
