#include "export/jfr/types.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_BYTES = 4,
    NULL_TEXT = 0,
    UTF8_TEXT = 3,
    MOST_FIELDS = 11
};

void jr_jfr_add_numbers(struct jr_jfr_bytes *bytes, const uint64_t *numbers, size_t count)
{
    bytes->has_failed |= !JR_RESERVE(bytes->all, bytes->all.count + count * JR_JFR_NUMBER_ROOM);
    for (size_t i = 0; i < count && !bytes->has_failed; i++)
        bytes->all.count = (size_t)(jr_jfr_put(bytes->all.items + bytes->all.count, numbers[i]) -
                                    bytes->all.items);
}

void jr_jfr_add_text(struct jr_jfr_bytes *bytes, const char *text)
{
    char *valid = text != NULL ? jr_text_escape(text, JR_TEXT_PRINTABLE) : NULL;
    if (valid != NULL)
        JR_JFR_ADD(bytes, UTF8_TEXT, strlen(valid));
    else
        JR_JFR_ADD(bytes, NULL_TEXT);
    bytes->has_failed |=
        text != NULL && (valid == NULL || !jr_bytes_append(&bytes->all, valid, strlen(valid)));
    free(valid);
}

size_t jr_jfr_begin_record(struct jr_jfr_bytes *bytes, enum jr_jfr_type type)
{
    const size_t place = bytes->all.count;
    JR_JFR_ADD(bytes, 0, 0, 0, 0, type);
    return place;
}

void jr_jfr_end_record(struct jr_jfr_bytes *bytes, size_t place)
{
    const size_t size = bytes->all.count - place;
    for (size_t i = 0; i < SIZE_BYTES && !bytes->has_failed; i++)
        bytes->all.items[place + i] =
            (uint8_t)((size >> 7 * i & 0x7f) | (i + 1 < SIZE_BYTES ? 0x80 : 0));
}

enum other_type {
    BOOLEAN = JR_JFR_OTHER_TYPES,
    INT,
    LONG,
    STRING,
    FRAME,
    LOADER,
    PACKAGE,
    LABEL,
    CATEGORY,
    CONTENT_TYPE,
    TIMESTAMP,
    TIMESPAN,
    DATA_AMOUNT,
    ADDRESS,
    TYPES
};

struct field {
    const char *name;
    int type;
    /* An annotation that says what its number means, and that annotation's value. */
    int meaning;
    const char *unit;
    bool is_array;
};

struct type {
    const char *name;
    const char *label, *category; /* an event's */
    struct field fields[MOST_FIELDS];
};

/* clang-format off */
#define PLAIN(name, of) {name, .type = (of)}
#define TIME(name) {name, LONG, TIMESPAN, .unit = "NANOSECONDS"}
#define BYTES(name) {name, LONG, DATA_AMOUNT, .unit = "BYTES"}
#define START {"startTime", LONG, TIMESTAMP, .unit = "TICKS"}
#define SPAN START, {"duration", LONG, TIMESPAN, .unit = "TICKS"}
#define OF_THREAD PLAIN("eventThread", JR_JFR_THREAD), PLAIN("stackTrace", JR_JFR_STACK)
#define LOCK_ADDRESS {"address", LONG, .meaning = ADDRESS}
#define PEER PLAIN("host", STRING), PLAIN("address", STRING), PLAIN("port", INT)
#define APPLICATION "Java Application"
#define JVM "Java Virtual Machine"

static const struct type types[TYPES] = {
    [JR_JFR_STACK] = {"jdk.types.StackTrace", .fields = {PLAIN("truncated", BOOLEAN),
        {"frames", FRAME, .is_array = true}}},
    [FRAME] = {"jdk.types.StackFrame", .fields = {PLAIN("method", JR_JFR_METHOD),
        PLAIN("lineNumber", INT), PLAIN("bytecodeIndex", INT), PLAIN("type", JR_JFR_FRAME_TYPE)}},
    [JR_JFR_METHOD] = {"jdk.types.Method", .fields = {PLAIN("type", JR_JFR_CLASS),
        PLAIN("name", JR_JFR_SYMBOL), PLAIN("descriptor", JR_JFR_SYMBOL), PLAIN("modifiers", INT),
        PLAIN("hidden", BOOLEAN)}},
    [JR_JFR_CLASS] = {"java.lang.Class", .fields = {PLAIN("classLoader", LOADER),
        PLAIN("name", JR_JFR_SYMBOL), PLAIN("package", PACKAGE), PLAIN("modifiers", INT),
        PLAIN("hidden", BOOLEAN)}},
    [LOADER] = {"jdk.types.ClassLoader", .fields = {PLAIN("type", JR_JFR_CLASS),
        PLAIN("name", JR_JFR_SYMBOL)}},
    [PACKAGE] = {"jdk.types.Package", .fields = {PLAIN("name", JR_JFR_SYMBOL),
        PLAIN("exported", BOOLEAN)}},
    [JR_JFR_THREAD] = {"java.lang.Thread", .fields = {PLAIN("osName", STRING),
        PLAIN("osThreadId", LONG), PLAIN("javaName", STRING), PLAIN("javaThreadId", LONG),
        PLAIN("group", JR_JFR_THREAD_GROUP), PLAIN("virtual", BOOLEAN)}},
    [JR_JFR_THREAD_GROUP] = {"jdk.types.ThreadGroup", .fields = {
        PLAIN("parent", JR_JFR_THREAD_GROUP), PLAIN("name", STRING)}},
    [JR_JFR_SYMBOL] = {"jdk.types.Symbol", .fields = {PLAIN("string", STRING)}},
    [JR_JFR_FRAME_TYPE] = {"jdk.types.FrameType", .fields = {PLAIN("description", STRING)}},
    [JR_JFR_THREAD_STATE] = {"jdk.types.ThreadState", .fields = {PLAIN("name", STRING)}},
    [JR_JFR_GC_NAME] = {"jdk.types.GCName", .fields = {PLAIN("name", STRING)}},
    [JR_JFR_GC_CAUSE] = {"jdk.types.GCCause", .fields = {PLAIN("cause", STRING)}},

    [JR_JFR_SAMPLE] = {"jdk.ExecutionSample", "Method Profiling Sample", JVM, {START,
        PLAIN("sampledThread", JR_JFR_THREAD), PLAIN("stackTrace", JR_JFR_STACK),
        PLAIN("state", JR_JFR_THREAD_STATE), TIME("cpuTime")}},
    [JR_JFR_ALLOCATION] = {"jdk.ObjectAllocationSample", "Object Allocation Sample", APPLICATION,
        {START, OF_THREAD, PLAIN("objectClass", JR_JFR_CLASS), BYTES("weight")}},
    [JR_JFR_CALL] = {"jdk.MethodTrace", "Method Trace", JVM, {SPAN, OF_THREAD,
        PLAIN("method", JR_JFR_METHOD)}},
    [JR_JFR_MONITOR_ENTER] = {"jdk.JavaMonitorEnter", "Java Monitor Blocked", APPLICATION, {SPAN,
        OF_THREAD, PLAIN("monitorClass", JR_JFR_CLASS), PLAIN("previousOwner", JR_JFR_THREAD),
        LOCK_ADDRESS}},
    [JR_JFR_MONITOR_WAIT] = {"jdk.JavaMonitorWait", "Java Monitor Wait", APPLICATION, {SPAN,
        OF_THREAD, PLAIN("monitorClass", JR_JFR_CLASS), PLAIN("notifier", JR_JFR_THREAD),
        TIME("timeout"), PLAIN("timedOut", BOOLEAN), LOCK_ADDRESS}},
    [JR_JFR_PARK] = {"jdk.ThreadPark", "Java Thread Park", APPLICATION, {SPAN, OF_THREAD,
        PLAIN("parkedClass", JR_JFR_CLASS), TIME("timeout"),
        {"until", LONG, TIMESTAMP, .unit = "MILLISECONDS_SINCE_EPOCH"}, LOCK_ADDRESS}},
    [JR_JFR_SLEEP] = {"jdk.ThreadSleep", "Java Thread Sleep", APPLICATION, {SPAN, OF_THREAD,
        TIME("time")}},
    [JR_JFR_SOCKET_READ] = {"jdk.SocketRead", "Socket Read", APPLICATION, {SPAN, OF_THREAD, PEER,
        TIME("timeout"), BYTES("bytesRead"), PLAIN("endOfStream", BOOLEAN)}},
    [JR_JFR_SOCKET_WRITE] = {"jdk.SocketWrite", "Socket Write", APPLICATION, {SPAN, OF_THREAD, PEER,
        BYTES("bytesWritten")}},
    [JR_JFR_FILE_READ] = {"jdk.FileRead", "File Read", APPLICATION, {SPAN, OF_THREAD,
        PLAIN("path", STRING), BYTES("bytesRead"), PLAIN("endOfFile", BOOLEAN)}},
    [JR_JFR_FILE_WRITE] = {"jdk.FileWrite", "File Write", APPLICATION, {SPAN, OF_THREAD,
        PLAIN("path", STRING), BYTES("bytesWritten")}},
    [JR_JFR_FILE_FORCE] = {"jdk.FileForce", "File Force", APPLICATION, {SPAN, OF_THREAD,
        PLAIN("path", STRING), PLAIN("metaData", BOOLEAN)}},
    [JR_JFR_COLLECTION] = {"jdk.GarbageCollection", "Garbage Collection", JVM, {SPAN,
        PLAIN("eventThread", JR_JFR_THREAD), PLAIN("gcId", INT), PLAIN("name", JR_JFR_GC_NAME),
        PLAIN("cause", JR_JFR_GC_CAUSE), TIME("sumOfPauses"), TIME("longestPause")}},
    [JR_JFR_PAUSE] = {"jdk.GCPhasePause", "GC Phase Pause", JVM, {SPAN,
        PLAIN("eventThread", JR_JFR_THREAD), PLAIN("gcId", INT), PLAIN("name", STRING)}},

    [BOOLEAN] = {.name = "boolean"},
    [INT] = {.name = "int"},
    [LONG] = {.name = "long"},
    [STRING] = {.name = "java.lang.String"},
    [LABEL] = {"jdk.jfr.Label", .fields = {PLAIN("value", STRING)}},
    [CATEGORY] = {"jdk.jfr.Category", .fields = {{"value", STRING, .is_array = true}}},
    [CONTENT_TYPE] = {.name = "jdk.jfr.ContentType"},
    [TIMESTAMP] = {"jdk.jfr.Timestamp", .fields = {PLAIN("value", STRING)}},
    [TIMESPAN] = {"jdk.jfr.Timespan", .fields = {PLAIN("value", STRING)}},
    [DATA_AMOUNT] = {"jdk.jfr.DataAmount", .fields = {PLAIN("value", STRING)}},
    [ADDRESS] = {.name = "jdk.jfr.MemoryAddress"},
};
/* clang-format on */

/* The metadata is a tree of elements, whose texts are numbers in a table that comes before it. */
struct metadata {
    struct jr_jfr_bytes texts, tree;
    uint64_t text_count;
};

static void add_text(struct metadata *metadata, const char *text)
{
    jr_jfr_add_text(&metadata->texts, text);
    JR_JFR_ADD(&metadata->tree, metadata->text_count++);
}

/* `attributes` has four pairs of a name and a value. Those with no value are left out. */
static void add_element(struct metadata *metadata, const char *name,
                        const char *const attributes[8], size_t children)
{
    size_t count = 0;
    for (size_t i = 0; i < 8; i += 2)
        count += attributes[i + 1] != NULL;
    add_text(metadata, name);
    JR_JFR_ADD(&metadata->tree, count);
    for (size_t i = 0; i < 8; i++)
        if (attributes[i | 1] != NULL)
            add_text(metadata, attributes[i]);
    JR_JFR_ADD(&metadata->tree, children);
}

struct id_text {
    char text[12];
};

static struct id_text id_of(int type)
{
    struct id_text id;
    (void)snprintf(id.text, sizeof id.text, "%d", type);
    return id;
}

static void add_annotation(struct metadata *metadata, int type, const char *value)
{
    add_element(
        metadata, "annotation",
        (const char *[8]){"class", id_of(type).text, type == CATEGORY ? "value-0" : "value", value},
        0);
}

static void add_field(struct metadata *metadata, const struct field *field)
{
    const bool is_pooled =
        field->type <= JR_JFR_GC_CAUSE || field->type == LOADER || field->type == PACKAGE;
    add_element(metadata, "field",
                (const char *[8]){"name", field->name, "class", id_of(field->type).text,
                                  "constantPool", is_pooled ? "true" : NULL, "dimension",
                                  field->is_array ? "1" : NULL},
                1U + (field->meaning != 0));
    /* The label of "bytesRead" is "Bytes Read". */
    char label[32] = {(char)toupper(*field->name)};
    char *end = label + 1;
    for (const char *at = field->name + 1; *at != '\0'; *end++ = *at++)
        if (isupper(*at))
            *end++ = ' ';
    add_annotation(metadata, LABEL, label);
    if (field->meaning != 0)
        add_annotation(metadata, field->meaning, field->unit);
}

static void add_type(struct metadata *metadata, int id)
{
    const struct type *type = &types[id];
    const bool is_event = type->label != NULL;
    const bool is_meaning = id > CONTENT_TYPE;
    const bool is_simple = id >= JR_JFR_SYMBOL && id <= JR_JFR_GC_CAUSE;
    size_t fields = 0;
    while (fields < MOST_FIELDS && type->fields[fields].name != NULL)
        fields++;
    add_element(metadata, "class",
                (const char *[8]){"name", type->name, "id", id_of(id).text, "superType",
                                  is_event      ? "jdk.jfr.Event"
                                  : id >= LABEL ? "java.lang.annotation.Annotation"
                                                : NULL,
                                  "simpleType", is_simple ? "true" : NULL},
                fields + (is_event ? 2 : is_meaning));
    for (size_t i = 0; i < fields; i++)
        add_field(metadata, &type->fields[i]);
    if (is_event) {
        add_annotation(metadata, LABEL, type->label);
        add_annotation(metadata, CATEGORY, type->category);
    } else if (is_meaning) {
        add_annotation(metadata, CONTENT_TYPE, NULL);
    }
}

void jr_jfr_add_metadata(struct jr_jfr_bytes *bytes)
{
    static const char *const none[8];
    struct metadata metadata = {0};
    add_element(&metadata, "root", none, 2);
    add_element(&metadata, "metadata", none, TYPES - JR_JFR_STACK);
    for (int id = JR_JFR_STACK; id < TYPES; id++)
        add_type(&metadata, id);
    add_element(&metadata, "region",
                (const char *[8]){"locale", "en_US", "gmtOffset", "0", "dst", "0"}, 0);

    const size_t place = jr_jfr_begin_record(bytes, JR_JFR_METADATA);
    /* Its start, duration and id come first. */
    JR_JFR_ADD(bytes, 0, 0, 1, metadata.text_count);
    bytes->has_failed |=
        metadata.texts.has_failed || metadata.tree.has_failed ||
        !jr_bytes_append(&bytes->all, metadata.texts.all.items, metadata.texts.all.count) ||
        !jr_bytes_append(&bytes->all, metadata.tree.all.items, metadata.tree.all.count);
    jr_jfr_end_record(bytes, place);
    free(metadata.texts.all.items);
    free(metadata.tree.all.items);
}
