#include "tests/core/script.h"

#include "format/varint.h"
#include "tests/core/stage.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static char *next_word(char **rest)
{
    return strtok_r(NULL, " \t\n", rest);
}

static char *needed_word(char **rest)
{
    char *word = next_word(rest);
    if (word == NULL)
        errx(EXIT_FAILURE, "a line ends too soon");
    return word;
}

static uint32_t kind_named(const char *word)
{
    for (uint32_t kind = 1; kind < JR_EVENT_KINDS; kind++)
        if (jr_is_known_kind(kind) && strcasecmp(word, jr_event_infos[kind].label) == 0)
            return kind;
    errx(EXIT_FAILURE, "'%s' is no kind of record", word);
}

static uint64_t number_or_word(enum jr_field_type type, const char *word)
{
    if (*word >= '0' && *word <= '9')
        return strtoull(word, NULL, 10);
    for (uint64_t value = 0; jr_value_name(type, value) != NULL; value++)
        if (strcasecmp(word, jr_value_name(type, value)) == 0)
            return value;
    errx(EXIT_FAILURE, "'%s' is no value of its field", word);
}

static uint64_t value_of(struct stage *stage, enum jr_field_type type, const char *word)
{
    union {
        double real;
        uint64_t bits;
    } number = {strtod(word, NULL)};
    switch (type) {
    case JR_FIELD_DOUBLE:
        return number.bits;
    case JR_FIELD_SIGNED:
        return jr_zigzag(strtoll(word, NULL, 10));
    case JR_FIELD_DURATION:
        return strcmp(word, "open") == 0 ? JR_UNTIL_END : number_or_word(type, word);
    case JR_FIELD_NAME:
    case JR_FIELD_METHOD:
    case JR_FIELD_THREAD:
    case JR_FIELD_JAVA_THREAD:
    case JR_FIELD_LOCK:
    case JR_FIELD_PROBE:
    case JR_FIELD_FRAME:
        return strcmp(word, "0") == 0 ? 0 : stage_id(stage, type, word);
    default:
        return number_or_word(type, word);
    }
}

static void set_field(struct stage *stage, struct jr_event *event, char *word)
{
    const char *name = strsep(&word, "=");
    if (word != NULL && strcmp(name, "text") == 0) {
        event->text = stage_unescape(word);
        event->text_length = (uint32_t)strlen(word);
        return;
    }
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; word != NULL && i < info->field_count; i++) {
        if (strcmp(name, info->fields[i].name) == 0) {
            event->field[i] = event->kind == JR_EVENT_END && i == 0
                                  ? kind_named(word)
                                  : value_of(stage, jr_field_type_of(event, i), word);
            return;
        }
    }
    errx(EXIT_FAILURE, "%s has no field '%s'", info->label, name);
}

static void add_record(struct stage *stage, struct jr_event event, char **rest)
{
    static const char *const exits[] = {"return", "throw", "inferred"};
    const char *kind = needed_word(rest);
    for (uint64_t how = 0; how < sizeof exits / sizeof *exits; how++) {
        if (strcmp(kind, exits[how]) == 0) {
            event.exit.how = how;
            kind = "exit";
        }
    }
    event.kind = kind_named(kind);
    char *word = next_word(rest);
    if (event.kind == JR_EVENT_ENTER && word != NULL) {
        const char *method = word;
        word = next_word(rest);
        const bool has_descriptor = word != NULL && *word == '(';
        event.enter.method = stage_method(stage, method, has_descriptor ? word : "()V");
        word = has_descriptor ? next_word(rest) : word;
    }
    for (; word != NULL; word = next_word(rest))
        set_field(stage, &event, word);
    stage_add(stage, event);
}

static struct stage *open_jvm(char **rest)
{
    const uint64_t pid = strtoull(needed_word(rest), NULL, 10);
    const char *host = needed_word(rest);
    const char *main_class = needed_word(rest);
    const char *shift = next_word(rest);
    return stage_open(pid, host, main_class, shift != NULL ? strtoll(shift, NULL, 10) : 0);
}

static void lose(struct stage *stage, uint64_t from, char **rest)
{
    const uint64_t thread = stage_id(stage, JR_FIELD_THREAD, needed_word(rest));
    const char *until = needed_word(rest);
    stage_lose(stage, thread, from, *until == 'e' ? UINT64_MAX : strtoull(until, NULL, 10));
}

static void take_line(struct stage *stage, uint64_t time, char **rest)
{
    const char *thread = needed_word(rest);
    if (strcmp(thread, "exit") == 0 || strcmp(thread, "kill") == 0)
        stage_end(stage, time, *thread == 'e' ? JR_ENDING_EXITED : JR_ENDING_KILLED);
    else if (strcmp(thread, "lose") == 0)
        lose(stage, time, rest);
    else
        add_record(stage,
                   (struct jr_event){.time = time,
                                     .thread = (uint32_t)stage_id(stage, JR_FIELD_THREAD, thread)},
                   rest);
}

void script_record(FILE *script, const char *directory)
{
    struct stage *stage = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, script) >= 0) {
        char *rest = NULL;
        const char *first = strtok_r(line, " \t\n", &rest);
        if (first == NULL || *first == '#')
            continue;
        if (strcmp(first, "jvm") == 0) {
            if (stage != NULL)
                stage_close(stage, directory);
            stage = open_jvm(&rest);
            continue;
        }
        stage = stage != NULL ? stage : stage_open(1, "host", "Main", 0);
        take_line(stage, strtoull(first, NULL, 10), &rest);
    }
    free(line);
    stage_close(stage != NULL ? stage : stage_open(1, "host", "Main", 0), directory);
}
