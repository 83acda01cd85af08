/* The format that people read. */
#include "table/write.h"

#include "base/units.h"
#include "output/print.h"
#include "table/fit.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    GAP = 2,
    /* A name is never cut below this, even if lines then wrap. */
    NARROWEST_NAME = 24,
    /* Text in the last column pushes nothing aside, so it may run on. */
    WIDEST_LAST = 160
};

struct slot {
    size_t column;
    size_t width;
    bool numeric;
};

struct layout {
    struct slot slots[JR_MOST_COLUMNS];
    size_t count;
};

struct number_text {
    char text[sizeof(struct jr_short_text) + 1];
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

static const char *cell_text(const struct jr_table *table, size_t row, size_t column,
                             struct number_text *spare)
{
    const struct jr_cell cell = jr_table_row(table, row)[column];
    if (cell.minor || cell.type == JR_CELL_NONE)
        return "";
    if (cell.type == JR_CELL_TEXT)
        return cell.text;
    const bool rise = cell.number > 0 && table->columns[column].role == JR_ROLE_DELTA;
    (void)snprintf(spare->text, sizeof spare->text, "%s%s",
                   cell.number < 0 ? "-"
                   : rise          ? "+"
                                   : "",
                   format_magnitude(cell).text);
    return spare->text;
}

/* A column with nothing in it gets no slot. */
static void add_slot(struct layout *layout, const struct jr_table *table, size_t rows,
                     size_t column)
{
    struct slot slot = {.column = column};
    for (size_t row = 0; row < rows; row++) {
        struct number_text spare;
        const size_t width = jr_fit_width(cell_text(table, row, column, &spare), table->error);
        slot.width = JR_MAX(slot.width, width);
        slot.numeric |= jr_cell_is_number(jr_table_row(table, row)[column]);
    }
    if (slot.width == 0)
        return;
    const size_t title = strlen(jr_column_for_people(table->columns[column]).name);
    slot.width = JR_MIN(JR_MAX(slot.width, title), WIDEST_LAST);
    layout->slots[layout->count++] = slot;
}

/* Each _base and _delta goes beside its origin. */
static void choose_columns(struct layout *layout, const struct jr_table *table, size_t rows,
                           uint64_t focus)
{
    for (size_t origin = 0; origin < table->column_count; origin++) {
        const bool in_focus = (focus >> origin & 1) != 0;
        if (table->is_diff && table->columns[origin].role == JR_ROLE_MEASURE && !in_focus)
            continue;
        for (size_t column = origin; column < table->column_count; column++)
            if (table->columns[column].origin == origin)
                add_slot(layout, table, rows, column);
    }
}

static void narrow(struct layout *layout, size_t page_width)
{
    for (;;) {
        struct slot *widest = layout->slots;
        size_t total = 0;
        for (size_t i = 0; i < layout->count; i++) {
            struct slot *slot = &layout->slots[i];
            const bool runs_on = i + 1 == layout->count && !slot->numeric;
            total +=
                (i > 0 ? GAP : 0) + (runs_on ? JR_MIN(slot->width, NARROWEST_NAME) : slot->width);
            if (!runs_on && slot->width > widest->width)
                widest = slot;
        }
        if (total <= page_width || widest->width <= NARROWEST_NAME)
            return;
        widest->width--;
    }
}

/* Padding is held back until text follows it, so that no line ends in blanks. */
static void put_field(struct jr_output *output, const struct slot *slot, const char *text,
                      size_t *padding)
{
    const size_t whole = jr_fit_width(text, output->error);
    size_t room = slot->width;
    if (slot->numeric && whole < room) {
        *padding += room - whole;
        room = whole;
    }
    if (*text != '\0') {
        jr_print(output, "%*s", (int)*padding, "");
        *padding = 0;
        room -= jr_print_fitted(output, text, room);
    }
    *padding += room + GAP;
}

void jr_write_aligned(struct jr_output *output, const struct jr_table *table, size_t rows,
                      struct jr_screen page)
{
    struct layout layout = {0};
    choose_columns(&layout, table, rows, page.focus);
    narrow(&layout, page.width);
    for (size_t line = 0; line <= rows && !jr_failed(output->error); line++) {
        size_t padding = 0;
        for (size_t i = 0; i < layout.count; i++) {
            const size_t column = layout.slots[i].column;
            const struct jr_column title = jr_column_for_people(table->columns[column]);
            struct number_text spare;
            put_field(output, &layout.slots[i],
                      line == 0 ? title.name : cell_text(table, line - 1, column, &spare),
                      &padding);
        }
        jr_print_text(output, "\n");
    }
}
