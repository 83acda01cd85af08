#include "table/condition.h"

#include "base/glob.h"
#include "base/strings.h"
#include "base/units.h"
#include "table/medians.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define REFUSE(error, condition, format, ...) \
    jr_fail(error, JR_ERROR_USAGE, "--fail-if '%s': " format, (condition)->text, __VA_ARGS__)

enum {
    PERCENT_STEPS = 1000,
    LIST_SIZE = 800
};

/* The heading's own column, then those that a diff derives from it. */
static size_t count_suffixes(const struct jr_heading *heading, bool is_diff)
{
    if (!is_diff || heading->role < JR_ROLE_FLAG)
        return 1;
    return heading->role == JR_ROLE_FLAG ? 2 : 3;
}

static struct jr_column with_suffix(const char *name, size_t suffix)
{
    static const char *const suffixes[] = {"", "_base", "_delta"};
    struct jr_column column = {0};
    (void)snprintf(column.name, sizeof column.name, "%.25s%s", name, suffixes[suffix]);
    return column;
}

static bool find_column(struct jr_condition *condition, const char *name,
                        const struct jr_condition_scope *scope, struct jr_error *error)
{
    char choices[LIST_SIZE] = "";
    for (const struct jr_heading *heading = scope->headings; heading->name != NULL; heading++) {
        for (size_t i = 0; i < count_suffixes(heading, scope->table->is_diff); i++) {
            const struct jr_column column = with_suffix(heading->name, i);
            if (jr_column_is_named(&column, name)) {
                condition->heading = *heading;
                condition->column = jr_table_find(
                    scope->table, scope->are_keys ? with_suffix("value", i).name : column.name);
                return true;
            }
            if (i == 0 || !scope->are_keys)
                jr_list_add(choices, sizeof choices, ", ", column.name);
        }
    }
    const bool needs_diff =
        !scope->table->is_diff && (jr_has_suffix(name, "_delta") || jr_has_suffix(name, "_base"));
    return REFUSE(error, condition, "in the %s report%s, '%s' is not one of %s", scope->report,
                  needs_diff ? " without --diff" : "", name, choices);
}

static bool parse_operator(struct jr_condition *condition, const char *text, size_t length)
{
    static const struct {
        const char *text;
        bool if_less, if_equal, if_greater;
    } operators[] = {
        {">", false, false, true}, {">=", false, true, true}, {"<", true, false, false},
        {"<=", true, true, false}, {"=", false, true, false}, {"==", false, true, false},
        {"!=", true, false, true},
    };
    for (size_t i = 0; i < JR_COUNT(operators); i++) {
        if (strlen(operators[i].text) == length && strncmp(text, operators[i].text, length) == 0) {
            condition->if_less = operators[i].if_less;
            condition->if_equal = operators[i].if_equal;
            condition->if_greater = operators[i].if_greater;
            return true;
        }
    }
    return false;
}

/* A column of fixed words takes only those, so that `complete=false` cannot pass for ever. */
static bool parse_text(struct jr_condition *condition, const char *value, struct jr_error *error)
{
    if (condition->if_less != condition->if_greater)
        return REFUSE(error, condition,
                      "%s is text, so compare it with = or !=", condition->heading.name);
    char choices[LIST_SIZE] = "";
    const char *word = NULL;
    for (uint64_t i = 0; (word = jr_value_name(condition->heading.words, i)) != NULL; i++) {
        if (strcasecmp(value, word) == 0)
            break;
        if (!jr_has_suffix(choices, word))
            jr_list_add(choices, sizeof choices, ", ", word);
    }
    if (word == NULL && *choices != '\0')
        return REFUSE(error, condition, "'%s' is not one of %s", value, choices);
    (void)snprintf(condition->glob, sizeof condition->glob, "%s", word != NULL ? word : value);
    return true;
}

static bool parse_whole(const char *text, uint64_t *number)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return *text != '\0' && text[strspn(text, DIGITS)] == '\0' && errno == 0 &&
           *number <= INT64_MAX;
}

static bool parse_percentage(const char *text, uint64_t *steps)
{
    char *end = NULL;
    const double percent = strtod(text, &end);
    const size_t length = (size_t)(end - text);
    if (length == 0 || length != strspn(text, DIGITS ".") || percent > UINT32_MAX ||
        strcmp(end + strspn(end, JR_BLANKS), "%") != 0)
        return false;
    *steps = ((uint64_t)(percent * 2 * PERCENT_STEPS) + 1) / 2;
    return true;
}

/* Returns what was expected instead, or NULL. `name` is the column as it was typed. */
static const char *parse_magnitude(const struct jr_condition *condition, const char *name,
                                   const char *text, uint64_t *number)
{
    const enum jr_cell_type type = condition->heading.type;
    if (condition->is_percentage)
        return parse_percentage(text, number) ? NULL : "a percentage such as 10% or 2.5%";
    if (type == JR_CELL_SIZE)
        return jr_parse_size(text, number) ? NULL : JR_SIZE_HINT;
    if (type != JR_CELL_TIME && type != JR_CELL_INSTANT)
        return parse_whole(text, number) ? NULL : "a whole number such as 100";
    /* Without a unit, only the column's name can say that it means nanoseconds. */
    if (text[strspn(text, DIGITS "." JR_BLANKS)] == '\0')
        return parse_whole(text, number) && (*number == 0 || strcasestr(name, "_ns") != NULL)
                   ? NULL
                   : JR_TIME_HINT;
    return jr_parse_time(text, number) ? NULL : JR_TIME_HINT;
}

static bool parse_number(struct jr_condition *condition, const char *name, const char *value,
                         struct jr_error *error)
{
    condition->is_percentage = jr_has_suffix(value, "%");
    if (condition->is_percentage && !condition->is_delta)
        return REFUSE(error, condition, "a percentage needs --diff and a column such as %s",
                      "calls_delta");
    uint64_t magnitude = 0;
    const char *expected =
        parse_magnitude(condition, name, value + (*value == '-' || *value == '+'), &magnitude);
    if (expected != NULL)
        return REFUSE(error, condition, "'%s' is not %s", value, expected);
    condition->number = *value == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

bool jr_condition_parse(struct jr_condition *condition, const char *text,
                        const struct jr_condition_scope *scope, struct jr_error *error)
{
    *condition = (struct jr_condition){.text = text, .is_key = scope->are_keys};
    char copy[sizeof condition->glob];
    if (strlen(text) >= sizeof copy)
        return jr_fail(error, JR_ERROR_USAGE, "--fail-if: a condition has at most %zu bytes",
                       sizeof copy - 1);
    memcpy(copy, text, strlen(text) + 1);
    char *sign = copy + strcspn(copy, "<>=!");
    const size_t length = strspn(sign, "<>=!");
    if (!parse_operator(condition, sign, length))
        return REFUSE(error, condition,
                      "write a column, one of %s and a value, in quotes: 'p99_ns>20ms'",
                      "> >= < <= = !=");
    *sign = '\0';
    const char *name = jr_trim(copy);
    const char *value = jr_trim(sign + length);
    if (!find_column(condition, name, scope, error))
        return false;
    if (condition->heading.type == JR_CELL_WALL_TIME)
        return REFUSE(error, condition, "%s cannot be tested; give --from or --to", name);
    const bool has_medians =
        scope->table->columns[scope->table->column_count - 1].role == JR_ROLE_RANGE;
    if (condition->heading.type == JR_CELL_TEXT && has_medians &&
        condition->heading.role == JR_ROLE_FLAG)
        return REFUSE(error, condition, "%s has no median; test it with --each alone", name);
    if (condition->heading.type == JR_CELL_TEXT)
        return parse_text(condition, value, error);
    condition->is_delta = scope->table->columns[condition->column].role == JR_ROLE_DELTA;
    const struct jr_column *columns = scope->table->columns;
    for (size_t i = scope->table->column_count; condition->is_delta && i-- > 0;)
        if (columns[i].role == JR_ROLE_RANGE &&
            columns[i].origin == columns[condition->column].origin)
            condition->ranges = i;
    return parse_number(condition, name, value, error);
}

/* Any change from a base of zero is more than any percentage. */
static int compare_number(const struct jr_condition *condition, const struct jr_cell *cell)
{
    __int128_t left = cell->number;
    __int128_t right = condition->number;
    if (condition->is_percentage && left != 0) {
        left *= 100 * PERCENT_STEPS;
        right *= jr_cell_magnitude(cell[-1]);
    }
    return (left > right) - (left < right);
}

/* Times differ from run to run, so a change is sure only if the two sets lie apart. */
static bool may_be_noise(const struct jr_condition *condition, const struct jr_cell *row)
{
    const struct jr_cell *range = &row[condition->ranges];
    return condition->ranges != 0 &&
           (range->type == JR_CELL_TIME || range->type == JR_CELL_INSTANT) &&
           range[JR_RANGE_MIN].number <= range[JR_RANGE_BASE_MAX].number &&
           range[JR_RANGE_MAX].number >= range[JR_RANGE_BASE_MIN].number;
}

bool jr_condition_is_met(const struct jr_condition *condition, const struct jr_cell *row)
{
    const struct jr_cell *cell = &row[condition->column];
    if ((condition->is_key && strcmp(row->text, condition->heading.name) != 0) ||
        cell->type == JR_CELL_NONE || may_be_noise(condition, row))
        return false;
    if (cell->type == JR_CELL_TEXT)
        return jr_glob_match(condition->glob, cell->text) == condition->if_equal;
    const int order = compare_number(condition, cell);
    return order < 0 ? condition->if_less : order > 0 ? condition->if_greater : condition->if_equal;
}
