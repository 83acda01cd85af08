#include "agent/hotspot/log_line.h"

#include "base/array.h"
#include "base/strings.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static bool take(char **at, const char *word)
{
    const bool found = jr_has_prefix(*at, word);
    *at += found ? strlen(word) : 0;
    return found;
}

/* Columns are padded with blanks. */
static bool take_number(char **at, uint64_t *number)
{
    char *digits = *at + strspn(*at, " ");
    if (strspn(digits, DIGITS) == 0)
        return false;
    *number = strtoull(digits, at, 10);
    *at += strspn(*at, " ");
    return true;
}

/* Ends the text before a word, and returns what follows the word; NULL if it is absent. */
static char *cut(char *text, const char *word)
{
    char *found = strstr(text, word);
    if (found == NULL)
        return NULL;
    *found = '\0';
    return found + strlen(word);
}

/* A hidden class is Name+0x... here, and Name/0x... everywhere else. */
static const char *class_name(char *text)
{
    char *suffix = strstr(text, "+0x");
    if (suffix != NULL)
        *suffix = '/';
    return text;
}

/* %s!bn 3   Class::method @ 12 (40 bytes)   message */
static enum jr_log_kind parse_compilation(char *at, struct jr_log_line *line)
{
    /* The second stands for one whose class is unloaded. */
    if (strstr(at, " (native)") != NULL || strstr(at, " (method) ") != NULL)
        return JR_LOG_CHATTER;
    for (size_t flags; (flags = strspn(at, "%s!b-")) > 0 && at[flags] == ' ';)
        at += flags + strspn(at + flags, " ");
    if (strspn(at, DIGITS) == 1 && at[1] == ' ')
        (void)take_number(&at, &line->tier);
    char *message = cut(at, " bytes)");
    char *size = strrchr(at, '(');
    if (message == NULL || size == NULL || size == at || strstr(at, "::") == NULL)
        return JR_LOG_UNKNOWN;
    size[-1] = '\0';
    (void)cut(at, " @ ");
    line->name = at;
    message += strspn(message, " ");
    if (*message == '\0')
        return JR_LOG_COMPILING;
    if (take(&message, "made not entrant"))
        return JR_LOG_NOT_ENTRANT;
    return take(&message, "made zombie") || take(&message, "COMPILE SKIPPED") ? JR_LOG_CHATTER
                                                                              : JR_LOG_UNKNOWN;
}

/* 3) pkg.Class.method(I)V, where no descriptor has a dot. */
static enum jr_log_kind parse_installation(char *at, struct jr_log_line *line)
{
    if (!take_number(&at, &line->tier) || !take(&at, ") "))
        return JR_LOG_UNKNOWN;
    char *dot = strrchr(at, '.');
    char *descriptor = strrchr(at, '(');
    if (dot == NULL || descriptor == NULL || descriptor < dot)
        return JR_LOG_UNKNOWN;
    /* Moving the front back over the blank just taken makes room for the method's terminator. */
    memmove(at - 1, at, (size_t)(descriptor - at));
    dot[-1] = descriptor[-1] = '\0';
    descriptor[strcspn(descriptor, " ")] = '\0';
    line->name = class_name(at - 1);
    line->method = dot;
    line->descriptor = descriptor;
    return JR_LOG_INSTALLED;
}

static enum jr_log_kind parse_initialiser(char *at, struct jr_log_line *line)
{
    const bool has_none = cut(at, "'(no method) (0x") != NULL;
    if (!has_none && cut(at, "' (0x") == NULL)
        return JR_LOG_UNKNOWN;
    line->name = class_name(at);
    return has_none ? JR_LOG_NO_INITIALISER : JR_LOG_INITIALISER;
}

static const struct phrase {
    enum jr_log_kind kind;
    const char *before;
    const char *after;
} phrases[] = {
    {JR_LOG_RECURSIVE, "\" recursively initializing ", NULL},
    {JR_LOG_REQUIRED, "\" is initializing ", NULL},
    {JR_LOG_WAITING, "\" waiting for initialization of ", " by thread \""},
    {JR_LOG_INITIALISED, "\" found ", " already initialized"},
    {JR_LOG_ERRONEOUS, "\" found ", " is in error state"},
};

static enum jr_log_kind parse_phase(char *at, struct jr_log_line *line)
{
    for (const struct phrase *phrase = phrases; phrase < phrases + JR_COUNT(phrases); phrase++) {
        char *name = strstr(at, phrase->before);
        if (name != NULL && (phrase->after == NULL || cut(name, phrase->after) != NULL) &&
            take(&name, phrase->before)) {
            line->name = class_name(name);
            return phrase->kind;
        }
    }
    return strstr(at, "link") != NULL ? JR_LOG_CHATTER : JR_LOG_UNKNOWN;
}

static enum jr_log_kind parse_message(char *at, struct jr_log_line *line)
{
    if (take(&at, "Thread \""))
        return parse_phase(at, line);
    if (take(&at, "Installing method (") || take(&at, "Installing osr method ("))
        return parse_installation(at, line);
    if (take_number(&at, &line->id))
        return take(&at, "Initializing '") ? parse_initialiser(at, line)
                                           : parse_compilation(at, line);
    return strstr(at, "erification") != NULL || take(&at, "[Initialized ") ? JR_LOG_CHATTER
                                                                           : JR_LOG_UNKNOWN;
}

/* The time that follows a word, such as 0.0003844 or 2725. The JVM's locale may use a comma. */
static bool find_time(char *text, const char *word, uint64_t unit, uint64_t *nanoseconds)
{
    enum {
        DECIMAL = 10
    };
    char *at = strstr(text, word);
    if (at == NULL || !take(&at, word) || !take_number(&at, nanoseconds))
        return false;
    *nanoseconds *= unit;
    if (take(&at, ".") || take(&at, ","))
        for (; strspn(at, DIGITS) > 0; at++)
            *nanoseconds += (uint64_t)(*at - '0') * (unit /= DECIMAL);
    return true;
}

/* ZGC logs nothing else of its pauses. Its first form has an X for the Z in JDK 21 to 23. */
static void name_operation(const char *name, struct jr_log_line *line)
{
    line->name = name;
    if (name[0] == 'Z' || name[0] == 'X')
        line->pause_kind = JR_PAUSE_CYCLE;
}

/* "G1CollectFull", Time since last: 6 ns, Reaching safepoint: 9 ns, ..., Total: 25 ns */
static enum jr_log_kind parse_safepoint(char *at, struct jr_log_line *line)
{
    char *times = cut(at, "\"");
    name_operation(at, line);
    return times != NULL && find_time(times, "Reaching safepoint: ", 1, &line->reach_ns) &&
                   find_time(times, "Total: ", 1, &line->duration)
               ? JR_LOG_SAFEPOINT
               : JR_LOG_UNKNOWN;
}

static const struct collection_phrase {
    const char *start;
    enum jr_pause_kind kind;
} collection_phrases[] = {
    {"Young (Normal) (", JR_PAUSE_YOUNG},
    {"Young (Concurrent Start) (", JR_PAUSE_YOUNG},
    {"Young (Prepare Mixed) (", JR_PAUSE_YOUNG},
    {"Young (Mixed) (", JR_PAUSE_MIXED},
    {"Young (", JR_PAUSE_YOUNG},
    {"Full (", JR_PAUSE_FULL},
};

/* Young (Normal) (System.gc()) 6M->6M(40M) 9.179ms, or a phase such as Remark 32M->28M(40M) 1ms */
static enum jr_log_kind parse_collection(char *at, struct jr_log_line *line)
{
    for (size_t i = 0; i < JR_COUNT(collection_phrases); i++) {
        if (take(&at, collection_phrases[i].start)) {
            line->pause_kind = collection_phrases[i].kind;
            line->name = at;
            return cut(at, ") ") != NULL ? JR_LOG_COLLECTION : JR_LOG_UNKNOWN;
        }
    }
    /* Shenandoah gives no cause for the collections that stop the world. */
    const bool is_full = jr_has_prefix(at, "Full") || jr_has_prefix(at, "Degenerated");
    line->pause_kind = is_full ? JR_PAUSE_FULL : JR_PAUSE_CYCLE;
    at[strcspn(at, "(" DIGITS)] = '\0';
    line->name = jr_trim(at);
    return JR_LOG_COLLECTION;
}

/* Allocation Stall (THREAD) 13.639ms, where the thread's name may be any text. */
static enum jr_log_kind parse_stall(char *at, struct jr_log_line *line)
{
    char *thread = cut(at, " (");
    char *end = thread != NULL ? strrchr(thread, ')') : NULL;
    line->name = at;
    return end != NULL && find_time(end, ") ", JR_MILLISECOND, &line->duration) ? JR_LOG_STALL
                                                                                : JR_LOG_UNKNOWN;
}

/* The collectors log much else, in words that change from one JDK to the next. */
static enum jr_log_kind parse_pause(char *at, struct jr_log_line *line)
{
    if (take(&at, "Safepoint \""))
        return parse_safepoint(at, line);
    if (take(&at, "GC(") && take_number(&at, &line->id) && take(&at, ") Pause "))
        return parse_collection(at, line);
    if (jr_has_prefix(at, "Allocation Stall (") || jr_has_prefix(at, "Relocation Stall ("))
        return parse_stall(at, line);
    /* JDK 11 takes two lines for a safepoint. */
    if (take(&at, "Entering safepoint region: ")) {
        name_operation(at, line);
        return JR_LOG_OPERATION;
    }
    return find_time(at, "threads were stopped: ", JR_SECOND, &line->duration) &&
                   find_time(at, "Stopping threads took: ", JR_SECOND, &line->reach_ns)
               ? JR_LOG_SAFEPOINT
               : JR_LOG_CHATTER;
}

static struct jr_log_line parse_line(char *text,
                                     enum jr_log_kind (*parse)(char *, struct jr_log_line *))
{
    struct jr_log_line line = {0};
    if (take(&text, "[") && take_number(&text, &line.monotonic) && take(&text, "ns")) {
        text += strspn(text, " ");
        if (take(&text, "][") && take_number(&text, &line.os_thread) && take(&text, "] "))
            line.kind = parse(text, &line);
    }
    return line;
}

struct jr_log_line jr_log_line_parse(char *text)
{
    return parse_line(text, parse_message);
}

struct jr_log_line jr_pause_line_parse(char *text)
{
    return parse_line(text, parse_pause);
}
