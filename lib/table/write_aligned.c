/* The format that people read. */
#include "table/write.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/strings.h"
#include "output/print.h"
#include "table/fit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GAP = 2,
    /* A name is never cut below this, even if lines then wrap. */
    NARROWEST_NAME = 24,
    WIDEST_TEXT = 160
};

/* To the microsecond, so that it can be given to --from. */
static struct jr_short_text format_instant(uint64_t time)
{
    struct jr_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%" PRIu64 ".%06" PRIu64 " s", time / JR_SECOND,
                   time % JR_SECOND / JR_MICROSECOND);
    return result;
}

static struct jr_short_text format_magnitude(struct jr_cell cell)
{
    const uint64_t value = jr_cell_magnitude(cell);
    struct jr_short_text plain;
    switch (cell.type) {
    case JR_CELL_TIME:
        return value == 0 ? jr_format_count(0) : jr_format_time(value);
    case JR_CELL_INSTANT:
        return format_instant(value);
    case JR_CELL_WALL_TIME:
        return jr_format_wall_time(value);
    case JR_CELL_SIZE:
        return jr_format_size(value);
    case JR_CELL_COUNT:
        return jr_format_count(value);
    default:
        (void)snprintf(plain.text, sizeof plain.text, "%" PRIu64, value);
        return plain;
    }
}

struct slot {
    size_t column;
    size_t width;
    bool numeric;
    char **texts; /* printable: the title, then one for each row */
};

struct layout {
    const struct jr_table *table;
    size_t rows;
    struct jr_screen screen;
    /* A bit for each column whose minor cells are shown all the same. */
    uint64_t revealed;
    struct slot slots[JR_MOST_COLUMNS];
    size_t count;
    char left_out[JR_MOST_COLUMNS * sizeof(struct jr_column)];
};

static bool is_hidden(const struct layout *layout, size_t row, size_t column)
{
    return jr_table_row(layout->table, row)[column].minor &&
           (layout->revealed >> layout->table->columns[column].origin & 1) == 0;
}

static bool names_a_row(const struct jr_column *column)
{
    return column->role < JR_ROLE_FLAG || column->type == JR_CELL_INSTANT;
}

/* The first hidden column in which two rows differ that look alike; or JR_NO_COLUMN. */
static size_t find_hidden_difference(const struct layout *layout)
{
    const struct jr_table *table = layout->table;
    struct jr_map firsts = {0};
    size_t found = JR_NO_COLUMN;
    for (size_t row = 0; row < layout->rows && found == JR_NO_COLUMN; row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        uint64_t look = 0;
        for (size_t i = 0; i < table->column_count; i++)
            if (names_a_row(&table->columns[i]) && !is_hidden(layout, row, i))
                look = jr_digest(jr_digest(look, i), jr_cell_hash(cells[i]));
        const uint64_t first = jr_map_get(&firsts, look);
        if (first == 0 && !jr_map_set(&firsts, look, row + 1))
            jr_fail_memory(table->error);
        for (size_t i = table->column_count; first != 0 && i-- > 0;)
            if (names_a_row(&table->columns[i]) && is_hidden(layout, row, i) &&
                jr_cell_compare(cells[i], jr_table_row(table, first - 1)[i], JR_ASCENDING) != 0)
                found = i;
    }
    jr_map_free(&firsts);
    return found;
}

/* For the caller to free. */
static char *cell_text(const struct layout *layout, size_t row, size_t column)
{
    const struct jr_cell cell = jr_table_row(layout->table, row)[column];
    if (is_hidden(layout, row, column) || cell.type == JR_CELL_NONE)
        return strdup("");
    if (cell.type == JR_CELL_TEXT)
        return jr_text_escape(cell.text, JR_TEXT_PRINTABLE);
    const bool rise = cell.number > 0 && layout->table->columns[column].role == JR_ROLE_DELTA;
    return jr_sprintf("%s%s", cell.number < 0 ? "-" : rise ? "+" : "", format_magnitude(cell).text);
}

static void drop_slot(struct layout *layout, size_t place)
{
    struct slot *slot = &layout->slots[place];
    for (size_t line = 0; slot->texts != NULL && line <= layout->rows; line++)
        free(slot->texts[line]);
    free((void *)slot->texts);
    memmove(slot, slot + 1, (--layout->count - place) * sizeof *slot);
}

/* A column with nothing in it gets no slot. */
static void add_slot(struct layout *layout, size_t column)
{
    const struct jr_column title = jr_column_for_people(layout->table->columns[column]);
    struct slot *slot = &layout->slots[layout->count++];
    *slot = (struct slot){column, .texts = (char **)calloc(layout->rows + 1, sizeof(char *))};
    bool fits = slot->texts != NULL && (slot->texts[0] = strdup(title.name)) != NULL;
    for (size_t row = 0; row < layout->rows && fits; row++) {
        fits = (slot->texts[row + 1] = cell_text(layout, row, column)) != NULL;
        const size_t width = fits ? jr_text_width(slot->texts[row + 1]) : 0;
        slot->width = JR_MAX(slot->width, width);
        slot->numeric |= jr_cell_is_number(jr_table_row(layout->table, row)[column]);
    }
    if (!fits)
        jr_fail_memory(layout->table->error);
    if (!fits || slot->width == 0)
        drop_slot(layout, layout->count - 1);
    else
        slot->width = JR_MIN(JR_MAX(slot->width, strlen(title.name)), WIDEST_TEXT);
}

static bool is_in_focus(const struct layout *layout, size_t column)
{
    return (layout->screen.focus >> layout->table->columns[column].origin & 1) != 0;
}

/* An input leads its rows. Each _base, _delta and range goes beside its origin. */
static void choose_columns(struct layout *layout)
{
    const struct jr_table *table = layout->table;
    const size_t input = jr_table_find(table, JR_INPUT_COLUMN);
    for (size_t column = 0; (column = find_hidden_difference(layout)) != JR_NO_COLUMN;)
        layout->revealed |= UINT64_C(1) << table->columns[column].origin;
    if (input != JR_NO_COLUMN)
        add_slot(layout, input);
    for (size_t origin = 0; origin < table->column_count; origin++) {
        const bool in_focus = is_in_focus(layout, origin);
        if (origin == input ||
            (table->is_diff && table->columns[origin].role == JR_ROLE_MEASURE && !in_focus))
            continue;
        for (size_t column = origin; column < table->column_count; column++)
            if (table->columns[column].origin == origin &&
                (in_focus || table->columns[column].role != JR_ROLE_RANGE))
                add_slot(layout, column);
    }
}

/* An id is of no use unless it is whole. */
static size_t least_width(const struct layout *layout, const struct slot *slot)
{
    const struct jr_column *column = &layout->table->columns[slot->column];
    const bool has_only_numbers = slot->numeric && column->type != JR_CELL_NONE;
    return has_only_numbers || jr_has_suffix(column->name, "_id")
               ? slot->width
               : JR_MIN(slot->width, NARROWEST_NAME);
}

/* Where the slots before `end` end. Text in the last column pushes nothing aside, so it may run on.
 */
static size_t line_width(const struct layout *layout, size_t end, bool is_narrowed)
{
    size_t total = 0;
    for (size_t i = 0; i < end; i++) {
        const struct slot *slot = &layout->slots[i];
        const bool is_least = is_narrowed || i + 1 == layout->count;
        total += (i > 0 ? GAP : 0) + (is_least ? least_width(layout, slot) : slot->width);
    }
    return total;
}

/* The lesser amounts go first, from the right, since wrapped lines can hardly be read. */
static void drop_lesser_amounts(struct layout *layout)
{
    for (size_t i = layout->count;
         i-- > 0 && line_width(layout, layout->count, true) > layout->screen.width;) {
        const struct jr_column *column = &layout->table->columns[layout->slots[i].column];
        if ((column->role != JR_ROLE_MEASURE && column->type != JR_CELL_WALL_TIME) ||
            column->type == JR_CELL_INSTANT || is_in_focus(layout, layout->slots[i].column))
            continue;
        char later[sizeof layout->left_out];
        memcpy(later, layout->left_out, sizeof later);
        *layout->left_out = '\0';
        jr_list_add(layout->left_out, sizeof later, "", layout->slots[i].texts[0]);
        if (*later != '\0')
            jr_list_add(layout->left_out, sizeof later, ", ", later);
        drop_slot(layout, i);
    }
}

static void narrow(struct layout *layout)
{
    while (line_width(layout, layout->count, false) > layout->screen.width) {
        struct slot *widest = NULL;
        for (struct slot *slot = layout->slots; slot + 1 < layout->slots + layout->count; slot++)
            if (slot->width > least_width(layout, slot) &&
                (widest == NULL || slot->width > widest->width))
                widest = slot;
        if (widest == NULL)
            return;
        widest->width--;
    }
}

/* If the screen's edge would hide the figure that the rows are ranked by, that comes first. */
static void keep_focus_in_view(struct layout *layout)
{
    size_t end = layout->count;
    while (end > 0 &&
           !(layout->slots[end - 1].numeric && is_in_focus(layout, layout->slots[end - 1].column)))
        end--;
    if (line_width(layout, end, false) <= layout->screen.width)
        return;
    for (size_t i = 0, front = 0; i < end; i++) {
        const struct slot slot = layout->slots[i];
        if (!slot.numeric || !is_in_focus(layout, slot.column))
            continue;
        memmove(&layout->slots[front + 1], &layout->slots[front], (i - front) * sizeof slot);
        layout->slots[front++] = slot;
    }
}

/* Padding is held back until text follows it, so that no line ends in blanks. */
static void write_line(struct jr_output *output, const struct layout *layout, size_t line)
{
    size_t padding = 0;
    for (const struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++) {
        const char *text = slot->texts[line];
        const size_t width = jr_text_width(text);
        const size_t spare = slot->width - JR_MIN(width, slot->width);
        padding += slot->numeric ? spare : 0;
        if (*text != '\0') {
            jr_print(output, "%*s", (int)padding, "");
            jr_print_text(output, text);
            padding = 0;
        }
        padding += (slot->numeric ? 0 : spare) + GAP;
    }
    jr_print_text(output, "\n");
}

void jr_write_aligned(struct jr_output *output, const struct jr_table *table, size_t rows,
                      struct jr_screen screen)
{
    struct layout layout = {table, rows, .screen = screen};
    choose_columns(&layout);
    drop_lesser_amounts(&layout);
    narrow(&layout);
    keep_focus_in_view(&layout);
    for (size_t i = 0; i < layout.count; i++)
        if (!jr_fit_texts(layout.slots[i].texts + 1, rows, layout.slots[i].width))
            jr_fail_memory(output->error);
    for (size_t line = 0; line <= rows && !jr_failed(output->error); line++)
        write_line(output, &layout, line);
    if (*layout.left_out != '\0')
        jr_print(output, "No room for %s; --format csv has every column.\n", layout.left_out);
    while (layout.count > 0)
        drop_slot(&layout, layout.count - 1);
}
