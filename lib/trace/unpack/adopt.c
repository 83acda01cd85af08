#include "trace/unpack/adopt.h"

#include <stdlib.h>

/* A file that was cut keeps blanks in place of the names and methods that it does not use. */
static bool adopt_names(struct jr_adoption *adoption)
{
    const struct jr_catalogue *file = &adoption->file;
    for (size_t id = 1; id < file->names.count; id++) {
        const char *name = jr_name(file, id);
        if (*name != '\0' && (adoption->names.items[id] = jr_catalogue_add_name(
                                  adoption->intake->catalogue, name, strlen(name))) == 0)
            return false;
    }
    return true;
}

static bool adopt_methods_and_probes(struct jr_adoption *adoption)
{
    struct jr_catalogue *catalogue = adoption->intake->catalogue;
    const uint32_t *names = adoption->names.items;
    bool added = true;
    for (size_t id = 1; added && id < adoption->file.methods.count; id++) {
        const struct jr_method *method = &adoption->file.methods.items[id];
        adoption->methods.items[id] = jr_catalogue_add_method(
            catalogue, (struct jr_method){.class_name = names[method->class_name],
                                          .name = names[method->name],
                                          .descriptor = names[method->descriptor],
                                          .overloaded = method->overloaded});
        added = adoption->methods.items[id] != 0;
    }
    for (size_t id = 1; added && id < adoption->file.probes.count; id++) {
        const struct jr_probe *probe = &adoption->file.probes.items[id];
        adoption->probes.items[id] = jr_catalogue_add_probe(
            catalogue, (struct jr_probe){names[probe->provider], names[probe->name]});
        added = adoption->probes.items[id] != 0;
    }
    return added;
}

bool jr_adoption_wants(const struct jr_adoption *adoption, const struct jr_jvm *jvm)
{
    return (jvm->flaws & JR_FLAW_LEFT_OUT) == 0 && jvm->start <= adoption->file.end &&
           jr_map_get(&adoption->intake->originals, jvm->uid) == 0;
}

static void describe(const struct jr_adoption *adoption, const struct jr_importer *importer,
                     struct jr_jvm jvm)
{
    const uint32_t *names = adoption->names.items;
    jvm.host = names[jvm.host];
    jvm.boot = names[jvm.boot];
    jvm.main_class = names[jvm.main_class];
    jvm.version = names[jvm.version];
    jvm.groups = names[jvm.groups];
    jvm.system_thread = jr_importer_jvm(importer)->system_thread;
    /* Messages are paired afresh, since the other halves may be in another input. */
    jvm.unmatched_messages = 0;
    jvm.is_resolved = true;
    *jr_importer_jvm(importer) = jvm;
    jr_importer_recording(importer)->first_ticks = adoption->file.start;
}

static void adopt_jvm(struct jr_adoption *adoption, uint32_t id)
{
    struct jr_intake *intake = adoption->intake;
    const struct jr_jvm *jvm = &adoption->file.jvms.items[id];
    if (!jr_adoption_wants(adoption, jvm) ||
        jr_recording_find(intake->recordings, jvm->uid, intake->catalogue) != NULL)
        return;
    struct jr_importer *importer = adoption->jvms.items[id].importer = malloc(sizeof *importer);
    const struct jr_clock_piece start = {
        .ticks = jvm->start, .monotonic = jvm->monotonic, .wall = jvm->wall};
    if (importer == NULL)
        jr_fail_memory(intake->error);
    else if (jr_importer_begin(importer, intake, jvm->uid, adoption->path, start))
        describe(adoption, importer, *jvm);
}

/* A JVM comes with its system thread, ahead of its others, as it does from a raw directory. */
static void adopt_threads(struct jr_adoption *adoption)
{
    const struct jr_error *error = adoption->intake->error;
    for (size_t id = 1; id < adoption->file.threads.count && !jr_failed(error); id++) {
        struct jr_thread thread = adoption->file.threads.items[id];
        if (thread.kind == JR_THREAD_SYSTEM)
            adopt_jvm(adoption, thread.jvm);
        struct jr_importer *importer = adoption->jvms.items[thread.jvm].importer;
        thread.calls = 0;
        if (importer != NULL && !jr_failed(error))
            adoption->threads.items[id] = thread.kind == JR_THREAD_SYSTEM
                                              ? jr_importer_jvm(importer)->system_thread
                                              : jr_importer_add_thread(importer, thread);
    }
}

static void adopt_locks(struct jr_adoption *adoption)
{
    const struct jr_error *error = adoption->intake->error;
    for (size_t id = 1; id < adoption->file.locks.count && !jr_failed(error); id++) {
        struct jr_lock lock = adoption->file.locks.items[id];
        struct jr_importer *importer = adoption->jvms.items[lock.jvm].importer;
        lock.class_name = adoption->names.items[lock.class_name];
        if (importer != NULL)
            adoption->locks.items[id] = jr_importer_add_lock(importer, lock);
    }
}

static bool adopt_remarks(const struct jr_adoption *adoption)
{
    for (size_t i = 0; i < adoption->file.remarks.count; i++) {
        const struct jr_remark *remark = &adoption->file.remarks.items[i];
        const struct jr_importer *importer = adoption->jvms.items[remark->jvm].importer;
        if (importer != NULL &&
            !JR_PUSH(adoption->intake->catalogue->remarks,
                     (struct jr_remark){remark->kind, importer->jvm,
                                        adoption->methods.items[remark->method],
                                        adoption->names.items[remark->text], remark->count}))
            return false;
    }
    return true;
}

static bool adopt_deadlocks(const struct jr_adoption *adoption)
{
    struct jr_catalogue *catalogue = adoption->intake->catalogue;
    const size_t known = catalogue->deadlocks.count;
    uint32_t cycle = known == 0 ? 0 : catalogue->deadlocks.items[known - 1].cycle;
    for (size_t i = 0; i < adoption->file.deadlocks.count; i++) {
        const struct jr_deadlock *edge = &adoption->file.deadlocks.items[i];
        if (adoption->threads.items[edge->thread] == 0)
            continue;
        cycle += i == 0 || edge->cycle != edge[-1].cycle;
        if (!JR_PUSH(catalogue->deadlocks,
                     (struct jr_deadlock){cycle, adoption->threads.items[edge->thread],
                                          adoption->locks.items[edge->lock],
                                          adoption->threads.items[edge->holder], edge->since}))
            return false;
    }
    return true;
}

bool jr_adopt(struct jr_adoption *adoption)
{
    const struct jr_catalogue *file = &adoption->file;
    struct jr_error *error = adoption->intake->error;
    if (!(JR_EXTEND(adoption->names, file->names.count) &&
          JR_EXTEND(adoption->methods, file->methods.count) &&
          JR_EXTEND(adoption->threads, file->threads.count) &&
          JR_EXTEND(adoption->locks, file->locks.count) &&
          JR_EXTEND(adoption->probes, file->probes.count) &&
          JR_EXTEND(adoption->jvms, file->jvms.count) && adopt_names(adoption) &&
          adopt_methods_and_probes(adoption)))
        return jr_fail_memory(error);
    adopt_threads(adoption);
    adopt_locks(adoption);
    return !jr_failed(error) &&
           ((adopt_remarks(adoption) && adopt_deadlocks(adoption)) || jr_fail_memory(error));
}

void jr_adopt_event(const struct jr_adoption *adoption, struct jr_event *event)
{
    const uint32_t *const tables[] = {
        [JR_FIELD_NAME] = adoption->names.items,
        [JR_FIELD_METHOD] = adoption->methods.items,
        [JR_FIELD_THREAD] = adoption->threads.items,
        [JR_FIELD_LOCK] = adoption->locks.items,
        [JR_FIELD_PROBE] = adoption->probes.items,
        [JR_FIELD_JAVA_THREAD] = adoption->threads.items,
    };
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++) {
        const enum jr_field_type type = info->fields[i].type;
        if (type < JR_COUNT(tables) && tables[type] != NULL)
            event->field[i] = tables[type][event->field[i]];
    }
    event->thread = adoption->threads.items[event->thread];
}

void jr_adoption_close(struct jr_adoption *adoption)
{
    for (size_t id = 1; id < adoption->jvms.count; id++) {
        struct jr_importer *importer = adoption->jvms.items[id].importer;
        if (importer != NULL)
            jr_importer_finish(importer,
                               JR_MIN(adoption->file.jvms.items[id].end, adoption->file.end));
        free(importer);
    }
    free(adoption->jvms.items);
    free(adoption->names.items);
    free(adoption->methods.items);
    free(adoption->threads.items);
    free(adoption->locks.items);
    free(adoption->probes.items);
    jr_catalogue_free(&adoption->file);
}
