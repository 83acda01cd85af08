#include "tests/core/stage.h"

#include "base/files.h"
#include "base/units.h"
#include "format/limits.h"
#include "tests/core/raw_writer.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>
#include <zlib.h>

enum {
    STREAMS = 4,
    EVENTS_BETWEEN_CARRIERS = 7
};
#define WALL_START (UINT64_C(1800000000) * JR_SECOND)
#define ALL_GROUPS "methods+threads+locks+exceptions+gc+probes+stacks+classes+jit+alloc+objects"

struct known {
    char *key;
    uint64_t id;
    UT_hash_handle hh;
};

struct actor {
    struct jr_raw_author author;
    bool is_virtual;
    uint64_t events;
    size_t stream;
};

struct lost_stretch {
    size_t stream;
    uint64_t from, until;
};

struct stage {
    struct jr_raw_status status;
    struct known *known;
    uint64_t counts[JR_EVENT_KINDS];
    JR_ARRAY(struct jr_event) definitions, events;
    JR_ARRAY(struct actor) actors;
    JR_ARRAY(struct lost_stretch) lost;
};

static void must(bool done)
{
    if (!done)
        err(EXIT_FAILURE, "cannot write the scene");
}

char *stage_unescape(char *word)
{
    char *out = word;
    for (const char *at = word; *at != '\0'; at++) {
        const bool is_escape = *at == '%' && strspn(at + 1, "0123456789abcdefABCDEF") >= 2;
        *out++ = (char)(is_escape ? strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    *out = '\0';
    return word;
}

void stage_add(struct stage *stage, struct jr_event event)
{
    event.text = strndup(event.text_length > 0 ? event.text : "", event.text_length);
    event.position = (uint32_t)stage->events.count;
    stage->status.last_ticks = JR_MAX(stage->status.last_ticks, event.time);
    if (jr_is_definition(event.kind))
        must(JR_PUSH(stage->definitions, event));
    else
        must(JR_PUSH(stage->events, event));
}

/* Gives the definition the next id of its kind, unless `key` has one. */
static uint64_t define(struct stage *stage, const char *key, struct jr_event definition,
                       const char *text, size_t length)
{
    char *full_key = NULL;
    must(asprintf(&full_key, "%" PRIu32 " %s", definition.kind, key) >= 0);
    struct known *known = NULL;
    HASH_FIND_STR(stage->known, full_key, known);
    if (known != NULL) {
        free(full_key);
        return known->id;
    }
    must((known = calloc(1, sizeof *known)) != NULL);
    *known = (struct known){.key = full_key, .id = ++stage->counts[definition.kind]};
    HASH_ADD_STR(stage->known, key, known);
    definition.field[0] = known->id;
    if (definition.kind == JR_EVENT_THREAD)
        definition.thread_def.java_id = known->id;
    char *plain = stage_unescape(strndup(text, length));
    definition.text = plain;
    definition.text_length = (uint32_t)strlen(plain);
    stage_add(stage, definition);
    free(plain);
    return known->id;
}

static uint64_t name_id(struct stage *stage, const char *text, size_t length)
{
    char *key = strndup(text, length);
    const uint64_t id = define(stage, key, (struct jr_event){.kind = JR_EVENT_NAME}, text, length);
    free(key);
    return id;
}

static const char *separator_in(const char *word, const char *separator)
{
    const char *found = strstr(word, separator);
    if (found == NULL)
        errx(EXIT_FAILURE, "'%s' lacks '%s'", word, separator);
    return found;
}

uint64_t stage_method(struct stage *stage, const char *word, const char *descriptor)
{
    const char *name = separator_in(word, "::") + 2;
    struct jr_event method = {.kind = JR_EVENT_METHOD};
    method.method.class_name = name_id(stage, word, (size_t)(name - 2 - word));
    method.method.name = name_id(stage, name, strlen(name));
    method.method.descriptor = name_id(stage, descriptor, strlen(descriptor));
    char key[64];
    (void)snprintf(key, sizeof key, "%" PRIu64 " %" PRIu64 " %" PRIu64, method.method.class_name,
                   method.method.name, method.method.descriptor);
    return define(stage, key, method, "", 0);
}

static uint64_t thread_id(struct stage *stage, const char *word)
{
    if (strcmp(word, "-") == 0)
        return JR_RAW_SYSTEM_THREAD;
    const bool is_virtual = *word == '~';
    word += is_virtual;
    const uint64_t id =
        define(stage, word, (struct jr_event){.kind = JR_EVENT_THREAD}, word, strcspn(word, "#"));
    must(JR_EXTEND(stage->actors, id + 1));
    stage->actors.items[id].author.id = id;
    stage->actors.items[id].is_virtual |= is_virtual;
    return id;
}

static uint64_t lock_id(struct stage *stage, const char *word)
{
    const char *at = separator_in(word, "@");
    char *kind = NULL;
    struct jr_event lock = {.kind = JR_EVENT_LOCK, .lock.number = strtoull(at + 1, &kind, 10)};
    lock.lock.kind = strcmp(kind, ":juc") == 0      ? JR_LOCK_JUC
                     : strcmp(kind, ":shared") == 0 ? JR_LOCK_JUC_SHARED
                                                    : JR_LOCK_MONITOR;
    lock.lock.class_name = name_id(stage, word, (size_t)(at - word));
    char *key = strndup(word, (size_t)(kind - word));
    const uint64_t id = define(stage, key, lock, "", 0);
    free(key);
    return id;
}

static uint64_t probe_id(struct stage *stage, const char *word)
{
    const char *name = separator_in(word, ":") + 1;
    struct jr_event probe = {.kind = JR_EVENT_PROBE};
    probe.probe.provider = name_id(stage, word, (size_t)(name - 1 - word));
    probe.probe.name = name_id(stage, name, strlen(name));
    return define(stage, word, probe, "", 0);
}

static uint64_t frame_id(struct stage *stage, const char *word)
{
    uint64_t id = 0;
    char *copy = strdup(word);
    for (char *rest = copy; rest != NULL;) {
        char *method = strsep(&rest, ";");
        char *line = strrchr(method, ':');
        must(line != NULL);
        *line++ = '\0';
        const struct jr_event frame = {
            .kind = JR_EVENT_FRAME,
            .stack_frame = {0, id, stage_method(stage, method, "()V"), strtoull(line, NULL, 10),
                            strncmp(method, "java.", strlen("java.")) == 0}};
        char key[64];
        (void)snprintf(key, sizeof key, "%" PRIu64 " %" PRIu64 " %" PRIu64, id,
                       frame.stack_frame.method, frame.stack_frame.line);
        id = define(stage, key, frame, "", 0);
    }
    free(copy);
    return id;
}

uint64_t stage_id(struct stage *stage, enum jr_field_type type, const char *word)
{
    switch (type) {
    case JR_FIELD_NAME:
        return name_id(stage, word, strlen(word));
    case JR_FIELD_METHOD:
        return stage_method(stage, word, "()V");
    case JR_FIELD_LOCK:
        return lock_id(stage, word);
    case JR_FIELD_PROBE:
        return probe_id(stage, word);
    case JR_FIELD_FRAME:
        return frame_id(stage, word);
    default:
        return thread_id(stage, word);
    }
}

struct stage *stage_open(uint64_t pid, const char *host, const char *main_class, int64_t wall_shift)
{
    struct stage *stage = calloc(1, sizeof *stage);
    must(stage != NULL && JR_EXTEND(stage->actors, 1));
    static uint64_t opened;
    char identity[256];
    (void)snprintf(identity, sizeof identity, "%" PRIu64 " %s %s", ++opened, host, main_class);
    const uint64_t uid = crc32_z(0, (const Bytef *)identity, strlen(identity));
    stage->status = (struct jr_raw_status){.identity = {.version = JR_FORMAT_VERSION,
                                                        .header_size = sizeof stage->status,
                                                        .uid = uid << 32 | pid},
                                           .pid = (uint32_t)pid,
                                           .ending = JR_ENDING_EXITED,
                                           .streams = STREAMS};
    memcpy(stage->status.identity.magic, JR_STATUS_MAGIC, JR_MAGIC_SIZE);
    struct jr_event jvm = {.kind = JR_EVENT_JVM, .jvm.pid = pid};
    jvm.jvm.host = jvm.jvm.boot = stage_id(stage, JR_FIELD_NAME, host);
    jvm.jvm.main_class = stage_id(stage, JR_FIELD_NAME, main_class);
    jvm.jvm.version = stage_id(stage, JR_FIELD_NAME, "25");
    jvm.jvm.groups = stage_id(stage, JR_FIELD_NAME, ALL_GROUPS);
    stage_add(stage, jvm);
    stage_add(stage, (struct jr_event){.kind = JR_EVENT_CLOCK,
                                       .clock = {0, 0, WALL_START + (uint64_t)wall_shift}});
    return stage;
}

void stage_end(struct stage *stage, uint64_t time, enum jr_ending ending)
{
    stage->status.last_ticks = time;
    stage->status.ending = ending;
}

void stage_lose(struct stage *stage, uint64_t thread, uint64_t from, uint64_t until)
{
    must(JR_PUSH(stage->lost, (struct lost_stretch){thread % STREAMS, from, until}));
}

static const struct lost_stretch *loss_at(const struct stage *stage, size_t stream, uint64_t time)
{
    for (size_t i = 0; i < stage->lost.count; i++) {
        const struct lost_stretch *lost = &stage->lost.items[i];
        if (lost->stream == stream && lost->from <= time && time < lost->until)
            return lost;
    }
    return NULL;
}

static int create(const char *directory, const char *name)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", directory, name);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    must(descriptor >= 0);
    return descriptor;
}

/* Stores the file's length in its first block. */
static void finish(struct jr_raw_writer *writer)
{
    must(jr_raw_writer_finish(writer));
    const uint64_t size = (uint64_t)lseek(writer->descriptor, 0, SEEK_END);
    must(pwrite(writer->descriptor, &size, sizeof size, offsetof(struct jr_raw_block, file_size)) ==
             sizeof size &&
         close(writer->descriptor) == 0);
}

static int compare_events(const void *a, const void *b)
{
    const struct jr_event *first = a;
    const struct jr_event *second = b;
    const int order = jr_compare(first->time, second->time);
    return order != 0 ? order : jr_compare(first->position, second->position);
}

/* Threads share a few streams, and virtual ones move among them. */
static void write_streams(struct stage *stage, const char *directory)
{
    struct jr_raw_writer writers[STREAMS];
    for (size_t i = 0; i < STREAMS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, JR_STREAM_PREFIX "%zu" JR_RAW_SUFFIX, i);
        writers[i] = (struct jr_raw_writer){.descriptor = create(directory, name),
                                            .uid = stage->status.identity.uid};
    }
    if (stage->events.count > 0)
        qsort(stage->events.items, stage->events.count, sizeof *stage->events.items,
              compare_events);
    for (size_t i = 0; i < stage->events.count; i++) {
        const struct jr_event *event = &stage->events.items[i];
        struct actor *actor = &stage->actors.items[event->thread];
        const size_t stream =
            (event->thread + (actor->is_virtual ? actor->events++ / EVENTS_BETWEEN_CARRIERS : 0)) %
            STREAMS;
        if (stream != actor->stream)
            writers[stream].author = 0;
        actor->stream = stream;
        const struct lost_stretch *lost = loss_at(stage, stream, event->time);
        must(lost != NULL ? jr_raw_skip(&writers[stream], &actor->author, event, lost->from == 0)
                          : jr_raw_write(&writers[stream], &actor->author, event));
        free((char *)event->text);
    }
    for (size_t i = 0; i < STREAMS; i++) {
        /* The status file counts every stream, so each needs a block. */
        if (writers[i].blocks == 0)
            must(jr_raw_write(&writers[i], NULL, &(struct jr_event){.kind = JR_EVENT_SWITCH}));
        finish(&writers[i]);
    }
}

static void write_names(struct stage *stage, const char *directory)
{
    struct jr_raw_writer writer = {.descriptor = create(directory, JR_NAMES_FILE),
                                   .uid = stage->status.identity.uid};
    for (size_t i = 0; i < stage->definitions.count; i++) {
        struct jr_event *definition = &stage->definitions.items[i];
        /* It may have been named in a field before its own first line. */
        if (definition->kind == JR_EVENT_THREAD && definition->thread_def.id < stage->actors.count)
            definition->thread_def.kind = stage->actors.items[definition->thread_def.id].is_virtual;
        must(jr_raw_write(&writer, NULL, definition));
        free((char *)definition->text);
    }
    finish(&writer);
}

void stage_close(struct stage *stage, const char *parent)
{
    static uint32_t closed;
    char directory[PATH_MAX];
    (void)snprintf(directory, sizeof directory, "%s/%" PRIu32 "-%" PRIx64, parent, ++closed,
                   stage->status.identity.uid);
    (void)mkdir(parent, 0700);
    (void)mkdir(directory, 0700);
    write_streams(stage, directory);
    write_names(stage, directory);
    /* A copy of a running JVM has the status first, and each stream later. */
    for (size_t i = 0; i < stage->lost.count; i++)
        if (stage->lost.items[i].until == UINT64_MAX)
            stage_end(stage, JR_MIN(stage->status.last_ticks, stage->lost.items[i].from - 1),
                      JR_ENDING_KILLED);
    const int status = create(directory, JR_STATUS_FILE);
    must(jr_write_all(status, &stage->status, sizeof stage->status) && close(status) == 0);

    struct known *known = stage->known;
    HASH_CLEAR(hh, stage->known);
    for (struct known *next = NULL; known != NULL; known = next) {
        next = known->hh.next;
        free(known->key);
        free(known);
    }
    free(stage->definitions.items);
    free(stage->events.items);
    free(stage->actors.items);
    free(stage->lost.items);
    free(stage);
}
