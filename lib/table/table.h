/* The rows of a report, before they take a format. */
#ifndef JR_TABLE_TABLE_H
#define JR_TABLE_TABLE_H

#include "base/array.h"
#include "base/error.h"
#include "base/wall_time.h"
#include "format/event.h"

enum jr_cell_type {
    JR_CELL_NONE, /* a number that is not known */
    JR_CELL_TEXT,
    JR_CELL_ID,
    JR_CELL_COUNT,
    JR_CELL_TIME,
    JR_CELL_INSTANT, /* a time since the trace's start */
    JR_CELL_SIZE,
    JR_CELL_WALL_TIME, /* every format writes it as text: see jr_cell_as_text */
};

/* Packed, since a report may have a row for each of a million threads. */
struct __attribute__((packed)) jr_cell {
    union {
        const char *text;
        int64_t number;
    };
    uint8_t type;
    /* People do not need it, as with the descriptor of a method that has no overload. */
    bool minor;
};

/* What a column is to a diff. */
enum jr_role {
    /* Rows are joined on these five, each without what changes from run to run: stable_names.h. */
    JR_ROLE_KEY,
    JR_ROLE_JVM,
    JR_ROLE_THREAD,
    JR_ROLE_LOCK,
    JR_ROLE_TARGET,
    JR_ROLE_DETAIL,   /* differs by chance, as an id does */
    JR_ROLE_FLAG,     /* gets a _base */
    JR_ROLE_MEASURE,  /* gets a _base and a _delta */
    JR_ROLE_HEADLINE, /* the same, and people see it */
    JR_ROLE_BASE,
    JR_ROLE_DELTA,
    JR_ROLE_RANGE, /* the least or greatest of several runs */
};

struct jr_column {
    char name[32];
    enum jr_role role;
    enum jr_cell_type type;
    /* For a _base or _delta, the column that it comes from; otherwise the column itself. */
    uint32_t origin;
    uint32_t run_column; /* in a diff: that column's place in each run's table */
    bool is_appended;    /* see jr_heading */
};

enum {
    JR_MOST_COLUMNS = 128,
    JR_NO_COLUMN = JR_MOST_COLUMNS
};

/* In a table of several runs, this column names the run. */
#define JR_INPUT_COLUMN "input"

/* This is for numbers. Text always ascends, and what is not known comes last. */
enum jr_direction {
    JR_DESCENDING,
    JR_ASCENDING,
    JR_BY_MAGNITUDE, /* descending, whatever the sign */
};

struct jr_order {
    struct {
        size_t column;
        enum jr_direction direction;
    } steps[2 * JR_MOST_COLUMNS];
    size_t count;
};

struct jr_table {
    struct jr_column columns[JR_MOST_COLUMNS];
    size_t column_count;
    size_t row_count;
    JR_ARRAY(struct jr_cell) cells;
    JR_ARRAY(char *) kept;
    bool is_diff;
    /* See jr_table_limit. */
    struct jr_order order;
    size_t limit, omitted_rows;
    /* By column, the sum over all the rows that were added, omitted ones too. */
    uint64_t totals[JR_MOST_COLUMNS];
    /* Running out of memory fails this, so those who add rows need not check. */
    struct jr_error *error;
};

/* A list of these ends with a NULL name. */
struct jr_heading {
    const char *name;
    enum jr_role role;
    enum jr_cell_type type;
    enum jr_field_type words; /* for text that is always a word of this enumeration */
    /* The event groups, as JR_IN gives them, that this column needs beyond those of its report. */
    uint32_t needs;
    /* Without those groups the column is empty, and so misleads nobody and needs no warning. */
    bool stays_empty;
    /* It is the length of one call, so the loss of shorter calls cannot hide a long one. */
    bool is_one_call;
    /* It tells of the trace and not of the program, so it is right however much the trace lacks. */
    bool is_about_trace;
    /*
     * The column begins an addition to a released report. In a diff, the addition follows the _base
     * and _delta of the earlier columns, so that none of those changes its place.
     */
    bool is_appended;
};

void jr_table_init(struct jr_table *table, const struct jr_heading *headings,
                   struct jr_error *error);
/* Starts an empty table with the columns of another. */
void jr_table_init_like(struct jr_table *table, const struct jr_table *other);
void jr_table_free(struct jr_table *table);

/* Letter case and "_ns" do not matter. */
bool jr_column_is_named(const struct jr_column *column, const char *name);
/* JR_NO_COLUMN if there is none. */
size_t jr_table_find(const struct jr_table *table, const char *name);

/* Its name without "_ns", for where values carry their unit. */
struct jr_column jr_column_for_people(struct jr_column column);

/* One cell for each column. Text is borrowed. */
void jr_table_add(struct jr_table *table, const struct jr_cell *cells);
#define JR_ADD_ROW(table, ...) jr_table_add(table, (const struct jr_cell[]){__VA_ARGS__})

/* Takes over allocated text, or NULL from an allocation that failed. */
const char *jr_table_keep(struct jr_table *table, char *text);

/* Copies the text that the table borrows, so that it can outlive its trace. */
void jr_table_own_text(struct jr_table *table);

struct jr_sort_key {
    const char *column;
    enum jr_direction direction;
};

int jr_cell_compare(struct jr_cell a, struct jr_cell b, enum jr_direction direction);
uint64_t jr_cell_hash(struct jr_cell cell);

/*
 * `keys` name columns of the table, and end with a NULL name. Ties go to each column in turn, so
 * the order in which rows were added never shows.
 */
void jr_table_sort(struct jr_table *table, const struct jr_sort_key *keys);

/*
 * From now on the table may drop any row that is not among the first `limit` in this order, so
 * that its memory is bounded. `omitted_rows` counts them.
 */
void jr_table_limit(struct jr_table *table, const struct jr_sort_key *keys, size_t limit);

static inline const struct jr_cell *jr_table_row(const struct jr_table *table, size_t row)
{
    return &table->cells.items[row * table->column_count];
}

/* The column must exist. */
struct jr_cell jr_table_cell(const struct jr_table *table, size_t row, const char *column);
uint64_t jr_table_total(const struct jr_table *table, const char *column);

/*
 * Starts `folded` with one row for all of the table's that agree in the columns of `keys`, a bit
 * for each. Amounts are summed, except that a max_ column has the largest. Other cells, and the
 * order, are those of the first such row. The text is borrowed.
 */
void jr_table_fold(struct jr_table *folded, const struct jr_table *table, uint64_t keys);

static inline struct jr_cell jr_text_cell(const char *text)
{
    return (struct jr_cell){.text = text != NULL ? text : "", .type = JR_CELL_TEXT};
}

static inline struct jr_cell jr_number_cell(enum jr_cell_type type, uint64_t number)
{
    return (struct jr_cell){.number = (int64_t)number, .type = (uint8_t)type};
}

static inline struct jr_cell jr_count_cell(uint64_t count)
{
    return jr_number_cell(JR_CELL_COUNT, count);
}

static inline struct jr_cell jr_time_cell(uint64_t nanoseconds)
{
    return jr_number_cell(JR_CELL_TIME, nanoseconds);
}

static inline struct jr_cell jr_known_if(bool is_known, struct jr_cell cell)
{
    return is_known ? cell : (struct jr_cell){0};
}

static inline struct jr_cell jr_minor_if(bool minor, struct jr_cell cell)
{
    cell.minor = minor;
    return cell;
}

static inline bool jr_cell_is_number(struct jr_cell cell)
{
    return cell.type > JR_CELL_TEXT;
}

/* A wall time becomes a cell of text, which lies in `spare`. Other cells stay as they are. */
static inline struct jr_cell jr_cell_as_text(struct jr_cell cell, struct jr_short_text *spare)
{
    if (cell.type != JR_CELL_WALL_TIME)
        return cell;
    *spare = jr_format_wall_time((uint64_t)cell.number);
    return jr_minor_if(cell.minor, jr_text_cell(spare->text));
}

static inline uint64_t jr_cell_magnitude(struct jr_cell cell)
{
    return cell.number < 0 ? -(uint64_t)cell.number : (uint64_t)cell.number;
}

#endif
