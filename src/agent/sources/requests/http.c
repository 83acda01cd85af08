#include "agent/sources/requests/http.h"

#include "agent/sources/requests/text.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
/* Any other word with a digit may be an id, as u42 is. */
#define WORDS_WITH_DIGITS \
    "2fa base64 ec2 h2 http2 i18n ipv4 ipv6 k8s l10n md5 oauth2 s3 saml2 sha1 sha256 utf8 "

enum {
    LONGEST_METHOD = 20,
    LONGEST_SEGMENT = 48,
    LONGEST_WORD = 24,
    MOST_CONSONANTS_IN_A_ROW = 6,
    /* A shorter segment has too few letters to tell whether they are random. */
    SHORTEST_TOKEN = 8,
    SHORTEST_MEAN_WORD = 3,
};

/* v1, v2.1 or v1beta2. */
static bool is_version(const char *segment, size_t length)
{
    size_t at = 1;
    while (at < length && at <= 2 && jr_is_digit(segment[at]))
        at++;
    if (jr_to_lower(*segment) != 'v' || at == 1)
        return false;
    const size_t rest = length - at - (at + 1 < length && jr_is_digit(segment[length - 1]));
    return rest == 0 || jr_is_one_of(segment + at, rest, ". alpha beta ");
}

/* What the letters of a segment look like. A capital after a small letter starts a word. */
struct spelling {
    size_t words, longest_word, most_consonants, dots;
    bool is_hexadecimal, has_other;
};

static bool is_vowel(char letter)
{
    return letter == 'a' || letter == 'e' || letter == 'i' || letter == 'o' || letter == 'u' ||
           letter == 'y';
}

static struct spelling spell(const char *segment, size_t length)
{
    struct spelling spelling = {.is_hexadecimal = true};
    size_t word = 0;
    size_t consonants = 0;
    for (size_t i = 0; i < length; i++) {
        const char letter = jr_to_lower(segment[i]);
        if (!jr_is_letter(letter) ||
            (i > 0 && letter != segment[i] && !jr_is_upper(segment[i - 1])))
            word = consonants = 0;
        if (!jr_is_letter(letter)) {
            spelling.dots += letter == '.';
            spelling.has_other |= letter != '-' && letter != '_' && letter != '.' && letter != '$';
            continue;
        }
        spelling.words += word++ == 0;
        consonants = is_vowel(letter) ? 0 : consonants + 1;
        spelling.is_hexadecimal &= letter <= 'f';
        if (spelling.longest_word < word)
            spelling.longest_word = word;
        if (spelling.most_consonants < consonants)
            spelling.most_consonants = consonants;
    }
    return spelling;
}

/* Only what is sure to read as words is kept. Two dots make a host's name or a signed token. */
static bool is_name(const char *segment, size_t length)
{
    if (length > LONGEST_SEGMENT)
        return false;
    const struct spelling spelling = spell(segment, length);
    if (spelling.has_other)
        return spelling.words > 0 &&
               (is_version(segment, length) || jr_is_one_of(segment, length, WORDS_WITH_DIGITS));
    if (spelling.words > 0 && spelling.dots > 1)
        return false;
    return length < SHORTEST_TOKEN ||
           (!spelling.is_hexadecimal && spelling.longest_word <= LONGEST_WORD &&
            spelling.most_consonants <= MOST_CONSONANTS_IN_A_ROW &&
            spelling.words * SHORTEST_MEAN_WORD <= length);
}

/* A request to a proxy starts with a scheme and a host, and perhaps a password. */
static const char *skip_authority(const char *target)
{
    const char *scheme_end = target;
    while (jr_is_letter(*scheme_end))
        scheme_end++;
    if (strncmp(scheme_end, "://", 3) != 0)
        return target;
    return scheme_end + 3 + strcspn(scheme_end + 3, "/?#");
}

static bool ends_path(char character)
{
    return character == '\0' || character == '?' || character == '#';
}

static void add_path(struct jr_bounded_text *route, const char *path)
{
    if (ends_path(*path))
        jr_bounded_add_string(route, "/");
    while (!ends_path(*path) && !route->is_cut) {
        /* A parameter, such as ;jsessionid=, is dropped like a query string. */
        const size_t length = strcspn(path, "/;?#");
        if (is_name(path, length) || (length == 1 && *path == '*'))
            jr_bounded_add(route, path, length);
        else
            jr_bounded_add_string(route, "{id}");
        path += strcspn(path, "/?#");
        if (*path == '/')
            jr_bounded_add(route, path++, 1);
    }
}

/* package.Service/Method */
static bool is_rpc_name(const char *name)
{
    const size_t service = strspn(name, LOWER UPPER DIGITS "_.");
    const char *method = name + service + 1;
    return jr_is_letter(*name) && name[service] == '/' && jr_is_letter(*method) &&
           method[strspn(method, LOWER UPPER DIGITS "_")] == '\0';
}

struct jr_route_text jr_route_of(const char *method, const char *target)
{
    struct jr_route_text result;
    struct jr_bounded_text route = jr_bounded_open(result.text, sizeof result.text);
    if (method != NULL) {
        size_t length = 0;
        while (jr_is_upper(method[length]) || method[length] == '-')
            length++;
        const bool is_method = length > 0 && length <= LONGEST_METHOD && method[length] == '\0';
        jr_bounded_add_string(&route, is_method ? method : "{method}");
        jr_bounded_add_string(&route, " ");
    }
    if (method == NULL && is_rpc_name(target))
        jr_bounded_add_string(&route, target);
    else
        add_path(&route, skip_authority(target));
    return result;
}

struct jr_target_text jr_literal_target(const char *target)
{
    struct jr_target_text result;
    struct jr_bounded_text text = jr_bounded_open(result.text, sizeof result.text);
    for (const char *at = skip_authority(target); *at != '\0' && !text.is_cut; at++) {
        const uint8_t byte = (uint8_t)*at;
        const char escape[] = {'%', HEX_DIGITS[byte >> 4], HEX_DIGITS[byte & 15]};
        if (byte > ' ' && byte <= '~')
            jr_bounded_add(&text, at, 1);
        else
            jr_bounded_add(&text, escape, sizeof escape);
    }
    return result;
}

static uint64_t read_hexadecimal(const char *digits)
{
    uint64_t value = 0;
    for (size_t i = 0; i < 2 * sizeof value; i++)
        value = value << 4 | (uint64_t)(digits[i] - (jr_is_digit(digits[i]) ? '0' : 'a' - 10));
    return value;
}

struct jr_trace_context jr_parse_traceparent(const char *header)
{
    static const char shape[] = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
    const struct jr_trace_context none = {0};
    header += strspn(header, " \t");
    for (size_t i = 0; i < sizeof shape - 1; i++) {
        const bool is_digit = jr_is_digit(header[i]) || (header[i] >= 'a' && header[i] <= 'f');
        if (shape[i] == 'x' ? !is_digit : header[i] != '-')
            return none;
    }
    /* A later version may add fields. */
    const char *rest = header + sizeof shape - 1;
    const bool ends_well =
        rest[strspn(rest, " \t")] == '\0' || (*rest == '-' && strncmp(header, "00", 2) != 0);
    const struct jr_trace_context context = {
        read_hexadecimal(header + 3), read_hexadecimal(header + 19), read_hexadecimal(header + 36)};
    return ends_well && strncmp(header, "ff", 2) != 0 &&
                   (context.trace_high | context.trace_low) != 0 && context.parent_span != 0
               ? context
               : none;
}
