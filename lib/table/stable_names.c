#include "table/stable_names.h"

#include "base/array.h"
#include "base/strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define ALPHANUMERIC HEX "ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A generator of classes writes `stem`, and then some of these `characters`. */
static const struct generated {
    const char *stem, *characters;
    bool starts_a_name; /* so that a program's own Outer$Proxy2 stays as it is */
    bool is_hidden;     /* up to JDK 14, its name then ends in a decimal hash code */
} generated[] = {
    {"$$Lambda", "$" DIGITS, .is_hidden = true},
    {"LambdaForm$", "", .is_hidden = true},
    {"$Proxy", DIGITS, .starts_a_name = true},
    {"jdk.proxy", .characters = DIGITS},
    {"jdk/proxy", .characters = DIGITS},
    {"GeneratedMethodAccessor", DIGITS, .starts_a_name = true},
    {"GeneratedConstructorAccessor", DIGITS, .starts_a_name = true},
    {"GeneratedSerializationConstructorAccessor", DIGITS, .starts_a_name = true},
    {"CGLIB$$", .characters = HEX},
    {"ByGuice$$", .characters = HEX},
    {"$ByteBuddy$", .characters = ALPHANUMERIC},
    {"$MockitoMock$", .characters = ALPHANUMERIC},
    {"$HibernateProxy$", .characters = ALPHANUMERIC},
    {"$auxiliary$", .characters = ALPHANUMERIC},
    {"$accessor$", .characters = ALPHANUMERIC},
    {"$original$", .characters = ALPHANUMERIC},
    {"_$$_jvst", .characters = HEX "_"},
    {"_$$_javassist_", .characters = DIGITS},
    {"surefirebooter", DIGITS "-_", .starts_a_name = true},
};

static const struct generated *generated_at(const char *text, bool starts_a_name)
{
    for (size_t i = 0; i < JR_COUNT(generated); i++)
        if (*text == *generated[i].stem && jr_has_prefix(text, generated[i].stem) &&
            (starts_a_name || !generated[i].starts_a_name))
            return &generated[i];
    return NULL;
}

/* The length of the address or hash code that ends a hidden class's name; zero if none is here. */
static size_t hidden_suffix_length(const char *text, bool may_be_decimal)
{
    enum {
        SHORTEST_ADDRESS = 8
    };
    if (*text != '.' && *text != '/' && *text != '+')
        return 0;
    const char *address = jr_after_prefix(text + 1, "0x");
    if (address != NULL && strspn(address, HEX) >= SHORTEST_ADDRESS)
        return (size_t)(address - text) + strspn(address, HEX);
    const size_t digits = may_be_decimal ? strspn(text + 1, DIGITS) : 0;
    return digits > 0 ? 1 + digits : 0;
}

void jr_stabilise_classes(char *text)
{
    char *out = text;
    bool is_hidden = false;
    for (const char *in = text; *in != '\0';) {
        const struct generated *found =
            generated_at(in, out == text || isalnum((uint8_t)out[-1]) == 0);
        const size_t suffix = hidden_suffix_length(in, is_hidden);
        if (found != NULL) {
            const size_t length = strlen(found->stem);
            memmove(out, in, length);
            out += length;
            in += length + strspn(in + length, found->characters);
            is_hidden |= found->is_hidden;
        } else if (suffix > 0) {
            in += suffix;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

void jr_stabilise_lock(char *label)
{
    char *number = strrchr(label, '@');
    if (number != NULL)
        *number = '\0';
    jr_stabilise_classes(label);
}

/* The number of `length` digits is at `at`, in the text that starts at `target`. */
static bool is_drawn_by_chance(const char *target, const char *at, size_t length)
{
    enum {
        FIRST_EPHEMERAL_PORT = 32768,
        DIGITS_OF_A_TEMPORARY_NAME = 10
    };
    if (at > target && at[-1] == ':' && at[length] == '\0')
        return strtoull(at, NULL, 10) >= FIRST_EPHEMERAL_PORT;
    return length >= DIGITS_OF_A_TEMPORARY_NAME || at == jr_after_prefix(target, "/proc/") ||
           at == jr_after_prefix(target, "pipe:[");
}

void jr_stabilise_target(char *target)
{
    for (char *at = target; *(at += strcspn(at, DIGITS)) != '\0';) {
        const size_t length = strspn(at, DIGITS);
        if (is_drawn_by_chance(target, at, length)) {
            *at = '*';
            memmove(at + 1, at + length, strlen(at + length) + 1);
        } else {
            at += length;
        }
    }
}

void jr_stabilise_jvm(char *label)
{
    label[strcspn(label, " ")] = '\0';
    jr_stabilise_classes(label);
}

/* In a pattern, # stands for a number. */
static bool matches(const char *name, const char *pattern)
{
    for (; *pattern != '\0'; pattern++) {
        const size_t length = *pattern == '#' ? strspn(name, DIGITS) : *pattern == *name;
        if (length == 0)
            return false;
        name += length;
    }
    return *name == '\0';
}

static bool is_numbered_by_chance(const char *name, bool any_pool)
{
    static const char *const given_by_the_jdk[] = {
        "Thread-#",
        "virtual-#",
        "pool-#-thread-#",
        "ForkJoinPool-#-worker-#",
        "ForkJoinPool.commonPool-worker-#",
        "Timer-#",
        "Cleaner-#",
        "HttpClient-#-SelectorManager",
        "HttpClient-#-Worker-#",
        "process reaper (pid #)",
    };
    static const char *const pool_words[] = {"pool", "thread",     "exec",       "group",
                                             "qtp",  "dispatcher", "connection", "http"};
    for (size_t i = 0; i < JR_COUNT(given_by_the_jdk); i++)
        if (matches(name, given_by_the_jdk[i]))
            return true;
    for (size_t i = 0; any_pool && i < JR_COUNT(pool_words); i++)
        if (strcasestr(name, pool_words[i]) != NULL)
            return true;
    return false;
}

void jr_stabilise_thread(char *name, bool any_pool)
{
    if (!is_numbered_by_chance(name, any_pool))
        return;
    char *out = name;
    for (const char *in = name; *in != '\0';) {
        const size_t digits = strspn(in, DIGITS);
        *out++ = (char)(digits > 0 ? '#' : *in);
        in += JR_MAX(digits, 1);
    }
    *out = '\0';
}
