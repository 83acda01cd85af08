/* Text of a bounded length, built piece by piece. */
#ifndef JR_AGENT_SOURCES_REQUESTS_TEXT_H
#define JR_AGENT_SOURCES_REQUESTS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define JR_ELLIPSIS "..."

/* `size` counts the last zero byte, and must leave room for an ellipsis. */
struct jr_bounded_text {
    char *bytes;
    size_t size;
    size_t length;
    bool is_cut;
};

static inline struct jr_bounded_text jr_bounded_open(char *bytes, size_t size)
{
    *bytes = '\0';
    return (struct jr_bounded_text){bytes, size, 0, false};
}

/* Ends the text with an ellipsis. Nothing can be added after that. */
static inline void jr_bounded_cut(struct jr_bounded_text *text)
{
    if (!text->is_cut)
        memcpy(text->bytes + text->length, JR_ELLIPSIS, sizeof JR_ELLIPSIS);
    text->is_cut = true;
}

/* Adds the whole piece, or else cuts the text. */
static inline void jr_bounded_add(struct jr_bounded_text *text, const char *piece, size_t length)
{
    if (text->length + length + sizeof JR_ELLIPSIS > text->size)
        jr_bounded_cut(text);
    if (text->is_cut)
        return;
    memcpy(text->bytes + text->length, piece, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

static inline void jr_bounded_add_string(struct jr_bounded_text *text, const char *piece)
{
    jr_bounded_add(text, piece, strlen(piece));
}

/* The functions of <ctype.h> depend on the program's locale. */
static inline bool jr_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool jr_is_upper(char character)
{
    return character >= 'A' && character <= 'Z';
}

static inline bool jr_is_letter(char character)
{
    return jr_is_upper(character) || (character >= 'a' && character <= 'z');
}

static inline char jr_to_lower(char character)
{
    return (char)(jr_is_upper(character) ? character - 'A' + 'a' : character);
}

/* Whether the word, in either case, is in a list of lower-case ones with a space after each. */
static inline bool jr_is_one_of(const char *word, size_t length, const char *list)
{
    for (; *list != '\0'; list = strchr(list, ' ') + 1) {
        size_t same = 0;
        while (same < length && list[same] != ' ' && list[same] == jr_to_lower(word[same]))
            same++;
        if (same == length && list[same] == ' ')
            return true;
    }
    return false;
}

#endif
