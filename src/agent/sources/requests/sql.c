#include "agent/sources/requests/sql.h"

#include "agent/sources/requests/text.h"

#include <stdint.h>

enum {
    /* Of the list after IN. Each length would otherwise be a statement of its own. */
    MOST_LISTED_VALUES = 8
};

enum token_kind {
    TOKEN_END,
    TOKEN_BLANK, /* or a comment */
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_SYMBOL,
    /* A name in most dialects, but a string in MySQL and SQLite. */
    TOKEN_DOUBLE_QUOTED,
    /* A literal that ends here in one dialect, and later in another. */
    TOKEN_AMBIGUOUS,
    TOKEN_UNFINISHED,
};

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
};

static bool is_blank(char character)
{
    return character != '\0' && ((uint8_t)character <= ' ' || character == '\x7f');
}

static bool is_in_word(char character)
{
    return jr_is_letter(character) || jr_is_digit(character) || character == '_' ||
           (uint8_t)character >= 0x80;
}

static bool is_word(struct token token, const char *list)
{
    return token.kind == TOKEN_WORD && jr_is_one_of(token.start, token.length, list);
}

static bool is_symbol(struct token token, const char *list)
{
    return token.kind == TOKEN_SYMBOL && strchr(list, *token.start) != NULL;
}

static struct token token_until(enum token_kind kind, const char *start, const char *end)
{
    return (struct token){kind, start, (size_t)(end - start)};
}

/* Comments nest in some dialects. To take them so may drop too much, but never too little. */
static const char *end_of_comment(const char *at)
{
    size_t depth = 0;
    do {
        const bool opens = at[0] == '/' && at[1] == '*';
        const bool closes = at[0] == '*' && at[1] == '/';
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    } while (depth > 0 && *at != '\0');
    return at;
}

/* `at` is its first quote. Only MySQL, and PostgreSQL after E, take a backslash for an escape. */
static struct token read_quoted(enum token_kind kind, const char *start, const char *at,
                                bool has_escapes)
{
    const char quote = *at++;
    for (; *at != '\0'; at++) {
        if (*at == '\\' && at[1] == quote && !has_escapes)
            return token_until(TOKEN_AMBIGUOUS, start, at);
        if ((*at == '\\' && at[1] != '\0') || (*at == quote && at[1] == quote))
            at++;
        else if (*at == quote)
            return token_until(kind, start, at + 1);
    }
    return token_until(TOKEN_UNFINISHED, start, at);
}

static struct token read_until(const char *start, const char *from, const char *end, size_t length)
{
    const char *found = memmem(from, strlen(from), end, length);
    return found != NULL ? token_until(TOKEN_LITERAL, start, found + length)
                         : token_until(TOKEN_UNFINISHED, start, from);
}

/* Oracle's q'[...]'. `at` is its quote. */
static struct token read_bracketed(const char *start, const char *at)
{
    static const char brackets[] = "[](){}<>";
    const char *bracket = strchr(brackets, at[1]);
    const bool opens = bracket != NULL && (bracket - brackets) % 2 == 0;
    const char end[] = {*(opens ? bracket + 1 : at + 1), '\''};
    return read_until(start, at + 2, end, sizeof end);
}

/* PostgreSQL's $tag$...$tag$, or its parameter $1. */
static struct token read_dollar(const char *start)
{
    const char *at = start + 1;
    while (is_in_word(*at))
        at++;
    if (*at != '$' || jr_is_digit(start[1]))
        return token_until(TOKEN_WORD, start, at);
    return read_until(start, at + 1, start, (size_t)(at + 1 - start));
}

static struct token read_number(const char *start)
{
    const char *at = start + 1;
    while (is_in_word(*at) || *at == '.' ||
           ((*at == '-' || *at == '+') && jr_to_lower(at[-1]) == 'e' && jr_is_digit(at[1])))
        at++;
    return token_until(TOKEN_LITERAL, start, at);
}

static struct token read_word(const char *start)
{
    const char *at = start;
    while (is_in_word(*at) || *at == '$')
        at++;
    const struct token word = token_until(TOKEN_WORD, start, at);
    if (*at == '\'' && at[1] != '\0' && is_word(word, "q nq "))
        return read_bracketed(start, at);
    if (*at == '\'' && is_word(word, "b e n x "))
        return read_quoted(TOKEN_LITERAL, start, at, is_word(word, "e "));
    return is_word(word, "true false ") ? token_until(TOKEN_LITERAL, start, at) : word;
}

static struct token read_token(const char *at, struct token previous)
{
    if (*at == '\0')
        return token_until(TOKEN_END, at, at);
    if (is_blank(*at))
        return token_until(TOKEN_BLANK, at, at + 1);
    if ((at[0] == '-' && at[1] == '-') || (at[0] == '#' && is_blank(at[1])))
        return token_until(TOKEN_BLANK, at, at + strcspn(at, "\n"));
    if (at[0] == '/' && at[1] == '*')
        return token_until(TOKEN_BLANK, at, end_of_comment(at));
    if (is_word(previous, "escape ") && strncmp(at, "'\\'", 3) == 0 && at[3] != '\'')
        return token_until(TOKEN_LITERAL, at, at + 3);
    if (*at == '\'')
        return read_quoted(TOKEN_LITERAL, at, at, false);
    if (*at == '"' || *at == '`')
        return read_quoted(*at == '"' ? TOKEN_DOUBLE_QUOTED : TOKEN_WORD, at, at, false);
    if (*at == '$')
        return read_dollar(at);
    const bool has_sign = *at == '-' && is_symbol(previous, "=<>(,");
    if (jr_is_digit(at[has_sign]) || (at[has_sign] == '.' && jr_is_digit(at[has_sign + 1])))
        return read_number(at);
    return is_in_word(*at) ? read_word(at) : token_until(TOKEN_SYMBOL, at, at + 1);
}

/* Whether text in double quotes stands where only a name can. */
static bool is_quoted_name(struct token token, struct token previous)
{
    for (size_t i = 1; i + 1 < token.length; i++)
        if (!is_in_word(token.start[i]))
            return false;
    const char *after = token.start + token.length;
    if (*after == '.' || is_symbol(previous, ".") ||
        is_word(previous, "from join into update table "))
        return true;
    after += strspn(after, " ");
    return is_word(previous, "where and or on set ") && *after != '\0' &&
           strchr("=<>!", *after) != NULL;
}

struct redaction {
    struct jr_bounded_text out;
    /* The last two tokens, other than blanks. */
    struct token previous, before_previous;
    bool owes_blank;
    /* The length of the output up to its first literal; zero while it has none. */
    size_t first_literal_end;
    /* One more than the values so far, within the list after IN; zero outside one. */
    size_t listed;
};

/* Oracle takes a password with no quotes. */
static bool is_value(const struct redaction *redaction, struct token token)
{
    if (token.kind == TOKEN_DOUBLE_QUOTED)
        return !is_quoted_name(token, redaction->previous);
    return token.kind == TOKEN_LITERAL || token.kind >= TOKEN_AMBIGUOUS || is_symbol(token, "?") ||
           (is_word(redaction->previous, "by ") &&
            is_word(redaction->before_previous, "identified "));
}

/* Whether the token is past the part of a list that is shown. */
static bool is_surplus(struct redaction *redaction, struct token token, bool is_a_value)
{
    if (is_symbol(token, "(") && is_word(redaction->previous, "in "))
        redaction->listed = 1;
    else if (redaction->listed > 0 && is_a_value)
        redaction->listed++;
    else if (!is_symbol(token, ","))
        redaction->listed = 0;
    if (is_a_value && redaction->listed == MOST_LISTED_VALUES + 2)
        jr_bounded_add_string(&redaction->out, redaction->owes_blank ? " ..." : "...");
    return redaction->listed > MOST_LISTED_VALUES + 1;
}

static void add_on_one_line(struct jr_bounded_text *out, const char *text, size_t length)
{
    const size_t start = out->length;
    jr_bounded_add(out, text, length);
    for (size_t i = start; i < out->length; i++)
        if (is_blank(out->bytes[i]))
            out->bytes[i] = ' ';
}

static void add_token(struct redaction *redaction, struct token token)
{
    struct jr_bounded_text *out = &redaction->out;
    const bool is_a_value = is_value(redaction, token);
    if (!is_surplus(redaction, token, is_a_value)) {
        if (redaction->owes_blank && out->length > 0)
            jr_bounded_add_string(out, " ");
        add_on_one_line(out, is_a_value ? "?" : token.start, is_a_value ? 1 : token.length);
    }
    if (is_a_value && redaction->first_literal_end == 0)
        redaction->first_literal_end = out->length;
    redaction->owes_blank = false;
    redaction->before_previous = redaction->previous;
    redaction->previous = token;
}

void jr_sql_without_literals(const char *sql, char *safe)
{
    struct redaction redaction = {.out = jr_bounded_open(safe, JR_SQL_SIZE)};
    struct token token;
    for (; (token = read_token(sql, redaction.previous)).kind != TOKEN_END; sql += token.length) {
        if (token.kind == TOKEN_BLANK)
            redaction.owes_blank = true;
        else
            add_token(&redaction, token);
        if (redaction.out.is_cut || token.kind >= TOKEN_AMBIGUOUS)
            break;
    }
    /* A quote with no partner shows that an earlier one may have been misread. */
    if (token.kind == TOKEN_UNFINISHED && !redaction.out.is_cut)
        redaction.out.length = redaction.first_literal_end;
    if (token.kind >= TOKEN_AMBIGUOUS)
        jr_bounded_cut(&redaction.out);
}

void jr_sql_with_literals(const char *sql, char *line)
{
    struct jr_bounded_text out = jr_bounded_open(line, JR_SQL_SIZE);
    bool owes_blank = false;
    for (size_t length; *sql != '\0' && !out.is_cut; sql += length) {
        /* A character's further bytes start with the bits 10. */
        for (length = 1; (sql[length] & 0xc0) == 0x80;)
            length++;
        if (owes_blank && !is_blank(*sql) && out.length > 0)
            jr_bounded_add_string(&out, " ");
        owes_blank = is_blank(*sql);
        if (!owes_blank)
            jr_bounded_add(&out, sql, length);
    }
}

enum jr_sql_effect jr_sql_effect_of(const char *safe)
{
    const struct token first = read_token(safe, (struct token){0});
    const char *rest = safe + first.length + strspn(safe + first.length, " ");
    const struct token second = read_token(rest, first);
    /* BEGIN also opens a block of procedural code, and ROLLBACK TO keeps its transaction. */
    const bool stands_alone = second.kind == TOKEN_END || (*rest == ';' && rest[1] == '\0') ||
                              is_word(second, "work transaction tran isolation read ");
    if (stands_alone && is_word(first, "begin start "))
        return JR_SQL_BEGINS_TRANSACTION;
    return stands_alone && is_word(first, "commit rollback end abort ") ? JR_SQL_ENDS_TRANSACTION
                                                                        : JR_SQL_PLAIN;
}
