#include "trace/legacy/transcode.h"

#include "trace/legacy/names.h"

/* All that the first JRastro could record; its files do not say what was turned on. */
#define GROUPS "methods+threads+locks+exceptions+gc+alloc+objects"

struct transcoder {
    struct jr_importer importer;
    struct jr_legacy_names names;
    uint64_t last_time;
    uint64_t unknown_events;
};

/* The file being read. Its thread is zero in a side stream. */
struct stream {
    struct transcoder *transcoder;
    struct jr_legacy_reader *reader;
    uint64_t time;
    uint32_t thread;
    uint32_t awaited_lock, untagged_lock;
    bool is_waiting, is_collecting;
};

static struct jr_jvm *jvm_of(const struct stream *stream)
{
    return jr_importer_jvm(&stream->transcoder->importer);
}

static bool repair_if(const struct stream *stream, bool is_odd)
{
    jvm_of(stream)->repairs += is_odd;
    return is_odd;
}

static void put(const struct stream *stream, uint32_t thread, struct jr_event event)
{
    event.time = stream->time;
    event.thread = thread;
    jr_importer_write(&stream->transcoder->importer, 0, event);
}

static void begin_thread(struct stream *stream, uint64_t number, const char *name)
{
    stream->thread = jr_importer_add_thread(
        &stream->transcoder->importer, (struct jr_thread){.name = (char *)name, .java_id = number});
    stream->awaited_lock = stream->untagged_lock = 0;
    stream->is_waiting = false;
    put(stream, stream->thread, (struct jr_event){.kind = JR_EVENT_THREAD_START});
}

/* The n-th thread's file has the JVM's id plus n - 1. */
static uint64_t thread_number(const struct stream *stream)
{
    return stream->reader->file_id - jvm_of(stream)->pid + 1;
}

static void put_on_thread(struct stream *stream, struct jr_event event)
{
    if (repair_if(stream, stream->thread == 0))
        begin_thread(stream, thread_number(stream), NULL);
    put(stream, stream->thread, event);
}

static void enter(struct stream *stream, uint64_t id, uint64_t receiver)
{
    const uint32_t method = jr_legacy_method(&stream->transcoder->names, id);
    put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_ENTER, .enter = {method, receiver}});

    const struct jr_catalogue *catalogue = stream->transcoder->importer.intake->catalogue;
    const struct jr_method *entry = &catalogue->methods.items[method];
    if (jvm_of(stream)->main_class == 0 && thread_number(stream) == 1 &&
        strcmp(jr_name(catalogue, entry->name), "main") == 0)
        jvm_of(stream)->main_class = entry->class_name;
}

static void allocate(const struct stream *stream)
{
    const uint64_t *values = stream->reader->values;
    const uint32_t class_name =
        jr_legacy_class_of_record(&stream->transcoder->names, stream->reader);
    put(stream, stream->thread,
        (struct jr_event){.kind = JR_EVENT_ALLOC,
                          .alloc = {values[1], class_name, values[0], values[1] == 0}});
}

/* Every object that was never tagged has tag 0, so sharing one lock would blame the innocent. */
static uint32_t untagged_lock(struct stream *stream)
{
    if (stream->untagged_lock == 0)
        stream->untagged_lock = jr_importer_add_lock(
            &stream->transcoder->importer,
            (struct jr_lock){.class_name = jr_legacy_name(&stream->transcoder->names, "untagged"),
                             .number = (uint32_t)thread_number(stream)});
    return stream->untagged_lock;
}

static uint32_t lock_of(struct stream *stream, uint64_t tag)
{
    return repair_if(stream, tag == 0) ? untagged_lock(stream)
                                       : jr_legacy_lock(&stream->transcoder->names, tag);
}

/* An object may get its tag during a wait, so the end of one goes by its beginning. */
static void take_monitor_event(struct stream *stream, uint32_t event, uint64_t tag)
{
    if (event == JR_LEGACY_BLOCK) {
        const uint32_t lock = lock_of(stream, tag);
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_BLOCK, .block = {lock}});
        stream->awaited_lock = lock;
    } else if (event == JR_LEGACY_WAIT) {
        put_on_thread(stream,
                      (struct jr_event){.kind = JR_EVENT_WAIT, .wait = {lock_of(stream, tag)}});
        stream->is_waiting = true;
    } else if (event == JR_LEGACY_ACQUIRE && !repair_if(stream, stream->awaited_lock == 0)) {
        put_on_thread(
            stream, (struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {stream->awaited_lock}});
        stream->awaited_lock = 0;
    } else if (event == JR_LEGACY_WAITED && !repair_if(stream, !stream->is_waiting)) {
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_WAKE});
        stream->is_waiting = false;
    }
}

static void take_throw(struct stream *stream, uint64_t tag)
{
    repair_if(stream, tag == 0);
    const uint32_t class_name =
        jr_legacy_class_of_tag(&stream->transcoder->names, tag, "java.lang.Throwable");
    put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_EXCEPTION, .exception = {class_name}});
}

static void take_collection(struct stream *stream, bool starts)
{
    repair_if(stream, starts == stream->is_collecting);
    stream->is_collecting = starts;
    put(stream, 0,
        starts ? (struct jr_event){.kind = JR_EVENT_GC, .gc = {0, JR_UNTIL_END}}
               : (struct jr_event){.kind = JR_EVENT_END, .end = {JR_EVENT_GC}});
}

/* A return or unwinding with no open call is left for resolving, which counts it as a repair. */
static void take_record(struct stream *stream)
{
    const struct jr_legacy_reader *reader = stream->reader;
    const uint64_t *values = reader->values;
    switch (reader->event) {
    case JR_LEGACY_THREAD_START:
        begin_thread(stream, values[0], reader->text);
        break;
    case JR_LEGACY_THREAD_END:
        put_on_thread(stream, (struct jr_event){.kind = JR_EVENT_THREAD_END});
        break;
    case JR_LEGACY_ENTER_STATIC:
        enter(stream, values[0], 0);
        break;
    case JR_LEGACY_ENTER_KNOWN:
        enter(stream, values[1], values[0]);
        break;
    case JR_LEGACY_ENTER_NEW:
        allocate(stream);
        enter(stream, values[2], values[1]);
        break;
    case JR_LEGACY_RETURN:
    case JR_LEGACY_UNWIND:
        put_on_thread(
            stream, (struct jr_event){.kind = JR_EVENT_EXIT,
                                      .exit = {reader->event == JR_LEGACY_RETURN ? JR_EXIT_RETURN
                                                                                 : JR_EXIT_THROW}});
        break;
    case JR_LEGACY_THROW:
        take_throw(stream, values[0]);
        break;
    case JR_LEGACY_BLOCK:
    case JR_LEGACY_ACQUIRE:
    case JR_LEGACY_WAIT:
    case JR_LEGACY_WAITED:
        take_monitor_event(stream, reader->event, values[0]);
        break;
    case JR_LEGACY_ALLOC:
        allocate(stream);
        break;
    case JR_LEGACY_FREE:
        put(stream, 0, (struct jr_event){.kind = JR_EVENT_FREE, .free = {values[0]}});
        break;
    case JR_LEGACY_GC_START:
    case JR_LEGACY_GC_END:
        take_collection(stream, reader->event == JR_LEGACY_GC_START);
        break;
    case JR_LEGACY_INIT:
        jvm_of(stream)->host = jr_legacy_name(&stream->transcoder->names, reader->text);
        break;
    case JR_LEGACY_CLASS:
    case JR_LEGACY_METHOD:
        break;
    default:
        stream->transcoder->unknown_events++;
    }
}

static void transcode_file(struct transcoder *transcoder, const struct jr_legacy_file *file)
{
    struct jr_intake *intake = transcoder->importer.intake;
    struct stream stream = {transcoder, .reader = jr_legacy_open(file->path, intake->error)};
    if (stream.reader == NULL)
        return;
    while (!jr_failed(intake->error) && jr_legacy_next(stream.reader)) {
        /* These times are the wall clock's, which can be set back. */
        if (!repair_if(&stream, stream.reader->time < stream.time))
            stream.time = stream.reader->time;
        take_record(&stream);
    }
    transcoder->last_time = JR_MAX(transcoder->last_time, stream.time);
    jr_importer_end_lane(&transcoder->importer, 0);
    repair_if(&stream, stream.thread != 0 && !stream.reader->has_stopped);
    /* Only a JVM that is killed leaves a file empty. */
    if (repair_if(&stream, stream.reader->offset == 0))
        jvm_of(&stream)->ending = JR_ENDING_KILLED;
    if (!jr_legacy_close(stream.reader, intake->damage))
        jvm_of(&stream)->flaws |= JR_FLAW_DAMAGED;
}

/* What one file uses, any other may define. */
static void learn_file(struct transcoder *transcoder, const struct jr_legacy_file *file)
{
    struct jr_intake *intake = transcoder->importer.intake;
    struct jr_legacy_reader *reader = jr_legacy_open(file->path, intake->error);
    if (reader == NULL)
        return;
    while (!jr_failed(intake->error) && jr_legacy_next(reader))
        jr_legacy_learn(&transcoder->names, reader);
    jr_legacy_close(reader, intake->damage);
}

static void remark_on_unknown_events(const struct transcoder *transcoder)
{
    static const char what[] = "events that the first JRastro did not define";
    const struct jr_event remark = {
        .kind = JR_EVENT_REMARK,
        .text = what,
        .text_length = sizeof what - 1,
        .remark = {.kind = JR_REMARK_IGNORED, .count = transcoder->unknown_events}};
    const struct jr_intake *intake = transcoder->importer.intake;
    if (transcoder->unknown_events > 0 &&
        !jr_catalogue_add_remark(intake->catalogue, transcoder->importer.jvm, &remark))
        jr_fail_memory(intake->error);
}

static void transcode_files(struct transcoder *transcoder, const struct jr_legacy_jvm *old)
{
    struct jr_jvm *jvm = jr_importer_jvm(&transcoder->importer);
    jvm->pid = old->files->jvm_id;
    jvm->ending = JR_ENDING_EXITED;
    jvm->groups = jr_legacy_name(&transcoder->names, GROUPS);
    for (size_t i = 0; i < old->file_count; i++)
        learn_file(transcoder, &old->files[i]);
    for (size_t i = 0; i < old->file_count; i++)
        transcode_file(transcoder, &old->files[i]);
    remark_on_unknown_events(transcoder);
}

static void report_empty(struct jr_intake *intake, const struct jr_legacy_file *file)
{
    struct jr_legacy_reader *reader = jr_legacy_open(file->path, intake->error);
    if (reader == NULL)
        return;
    (void)jr_legacy_next(reader);
    if (jr_legacy_close(reader, intake->damage))
        jr_fail(intake->damage, JR_ERROR_EMPTY,
                "%s: empty, as are its JVM's other files: it was killed before it wrote any; "
                "leave them out",
                file->path);
}

void jr_legacy_transcode(struct jr_intake *intake, const struct jr_legacy_jvm *jvm)
{
    if (jvm->start == 0)
        report_empty(intake, jvm->files);
    if (jvm->start == 0 || jr_recording_find(intake->recordings, jvm->uid, intake->catalogue))
        return;
    struct transcoder transcoder = {.names.importer = &transcoder.importer};
    const struct jr_clock_piece start = {
        .ticks = jvm->start, .monotonic = jvm->start, .wall = jvm->start};
    if (jr_importer_begin(&transcoder.importer, intake, jvm->uid, jvm->files->path, start))
        transcode_files(&transcoder, jvm);
    jr_importer_finish(&transcoder.importer, transcoder.last_time);
    jr_legacy_names_free(&transcoder.names);
}
