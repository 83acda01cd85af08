#include "agent/writer/sweep.h"

#include "agent/writer/marks.h"
#include "agent/writer/throttle.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/file.h>

enum {
    /* A collection reads the streams and copies what it keeps, so it waits for a share of both. */
    STREAM_BYTES_PER_NEW_BYTE = 32,
    KEPT_BYTES_PER_NEW_BYTE = 3,
    FEWEST_NEW_BYTES = 64 << 10,
    /* But it comes before new definitions take this fraction of the store's reserve. */
    RESERVE_DIVISOR = 16,
    /* Events that were learnt late may take this fraction of it. */
    LATE_DIVISOR = 4,
    STEPS_A_HOLD = 32,
    STEPS_A_DEFINITION = 4,
    /* Clock readings are thinned until the gap between them is this fraction of their age. */
    CLOCK_GAP_DIVISOR = 256,
};

struct jr_sweep {
    struct jr_marks marks;
    /* The link to the next definition to look at, newest first; NULL outside the sweep itself. */
    struct jr_definition **next;
    uint64_t first_block;
    uint64_t late_bytes;
    /* The ticks of the latest clock reading that the sweep has passed. */
    uint64_t clock_ticks;
    uint64_t newest_clock, kept_clock;
    /* Free again only once the file no longer defines them. */
    jr_ids dropped_methods;
};

bool jr_sweep_is_due(struct jr_names *names)
{
    struct jr_store *store = names->store;
    pthread_mutex_lock(&names->mutex);
    pthread_mutex_lock(&store->mutex);
    const uint64_t for_streams =
        JR_MAX((store->max_size - store->budget) / STREAM_BYTES_PER_NEW_BYTE, FEWEST_NEW_BYTES);
    pthread_mutex_unlock(&store->mutex);
    const bool is_due = names->new_bytes >= JR_MIN(for_streams, store->reserve / RESERVE_DIVISOR) &&
                        names->new_bytes >= names->kept_bytes / KEPT_BYTES_PER_NEW_BYTE;
    pthread_mutex_unlock(&names->mutex);
    return is_due;
}

bool jr_sweep_begin(struct jr_names *names)
{
    struct jr_sweep *sweep = calloc(1, sizeof *sweep);
    if (sweep == NULL)
        return false;
    pthread_mutex_lock(&names->mutex);
    names->sweep = sweep;
    names->generation = names->generation % UINT32_MAX + 1;
    names->new_bytes = 0;
    pthread_mutex_unlock(&names->mutex);
    /* An id that leaves a list meanwhile has been written, and the streams are read after this. */
    for (size_t list = 0; list < JR_RECENT_LISTS; list++) {
        uint64_t keys[JR_RECENT_IDS];
        pthread_mutex_lock(&names->mutex);
        memcpy(keys, names->recent[list], sizeof keys);
        pthread_mutex_unlock(&names->mutex);
        for (size_t i = 0; i < JR_RECENT_IDS; i++)
            jr_mark(&sweep->marks, keys[i]);
    }
    return true;
}

static bool is_used(const struct jr_names *names, struct jr_definition *definition,
                    enum jr_table_kind table)
{
    /* In this order, since whoever lets go of it says first that it was just used. */
    if (definition->holds > 0)
        return true;
    if (definition->generation == JR_JUST_USED)
        definition->generation = names->generation;
    return names->generation - definition->generation <= 1 ||
           jr_is_marked(&names->sweep->marks, jr_id_key(table, definition->id));
}

static bool method_is_used(const struct jr_names *names, uint64_t id)
{
    struct jr_definition *method =
        (struct jr_definition *)jr_sharded_get(&names->by_id, jr_id_key(JR_TABLE_METHOD, id));
    return method != NULL && is_used(names, method, JR_TABLE_METHOD);
}

static bool keeps_clock(struct jr_sweep *sweep, const struct jr_definition *definition,
                        uint64_t time)
{
    sweep->newest_clock = JR_MAX(sweep->newest_clock, time);
    const bool is_kept =
        definition->holds > 0 || time == sweep->newest_clock ||
        sweep->kept_clock - time >= (sweep->newest_clock - time) / CLOCK_GAP_DIVISOR;
    if (is_kept)
        sweep->kept_clock = time;
    return is_kept;
}

/*
 * These events get as much room as one stream. Under `keep`, those that were written before its
 * past go too, but for the starts and ends of waits and losses, which may last into that past.
 */
static bool keeps_late(const struct jr_names *names, const struct jr_definition *definition,
                       const struct jr_event *record)
{
    struct jr_sweep *sweep = names->sweep;
    struct jr_reader text = jr_reader_of(record->text, record->text_length);
    struct jr_event event = {0};
    (void)jr_record_get(&text, &event, &(uint64_t){0}, &(struct jr_unknown){0});
    if (sweep->clock_ticks != 0 && sweep->clock_ticks < names->store->status->first_ticks &&
        event.kind != JR_EVENT_BLOCK && event.kind != JR_EVENT_ACQUIRE &&
        event.kind != JR_EVENT_LOSS)
        return false;
    sweep->late_bytes += definition->size;
    return sweep->late_bytes <= JR_MIN(names->ring_size, names->store->reserve / LATE_DIVISOR);
}

static bool keeps(const struct jr_names *names, struct jr_definition *definition,
                  const struct jr_event *record)
{
    struct jr_sweep *sweep = names->sweep;
    const enum jr_table_kind table = jr_event_infos[record->kind].table;
    switch (record->kind) {
    case JR_EVENT_CLOCK:
        sweep->clock_ticks = record->clock.ticks;
        return keeps_clock(sweep, definition, record->clock.monotonic);
    case JR_EVENT_LATE:
        return keeps_late(names, definition, record);
    case JR_EVENT_REMARK:
        return record->remark.method == 0 || method_is_used(names, record->remark.method);
    case JR_EVENT_THREAD:
        return is_used(names, definition, table) ||
               jr_is_marked(&sweep->marks, jr_id_key(JR_TABLE_COUNT, record->thread_def.java_id));
    default:
        return table == JR_TABLE_NONE || table == JR_TABLE_PROBE ||
               is_used(names, definition, table);
    }
}

static void drop(struct jr_names *names, struct jr_definition *definition,
                 const struct jr_event *record)
{
    const uint64_t content = jr_content_key(record);
    if (jr_sharded_get(&names->by_content, content) == (uintptr_t)definition)
        (void)jr_sharded_take(&names->by_content, content);
    (void)jr_sharded_take(&names->by_id,
                          jr_id_key(jr_event_infos[record->kind].table, definition->id));
    if (record->kind == JR_EVENT_METHOD)
        (void)JR_PUSH(names->sweep->dropped_methods, definition->id);
    else if (record->kind == JR_EVENT_REMARK && record->remark.kind == JR_REMARK_SKIPPED)
        (void)jr_map_take(&names->skipped_methods, record->remark.method);
    else if (record->kind == JR_EVENT_LATE)
        jr_store_lose(names->store, 1);
    jr_definition_free(definition);
}

/* False once there is nothing more to do. */
static bool take_steps(struct jr_names *names, size_t count)
{
    struct jr_sweep *sweep = names->sweep;
    for (size_t i = 0; i < count; i++) {
        if (jr_store_halted(names->store) || *sweep->next == NULL) {
            sweep->next = NULL;
            return false;
        }
        struct jr_definition *definition = *sweep->next;
        uint64_t serial = 0;
        const struct jr_event record = jr_definition_read(definition, &serial);
        if (keeps(names, definition, &record)) {
            jr_mark_record(&sweep->marks, &record);
            (void)jr_definitions_write(names, &record, serial);
            names->kept_bytes += definition->size;
            sweep->next = &definition->older;
        } else {
            *sweep->next = definition->older;
            drop(names, definition, &record);
        }
    }
    return true;
}

void jr_sweep_help(struct jr_names *names)
{
    if (names->sweep != NULL && names->sweep->next != NULL)
        (void)take_steps(names, STEPS_A_DEFINITION);
}

bool jr_sweep_run(struct jr_names *names)
{
    struct jr_sweep *sweep = names->sweep;
    if (!jr_mark_streams(&sweep->marks, names->store))
        return false;
    pthread_mutex_lock(&names->mutex);
    sweep->first_block = names->chain.blocks;
    names->kept_bytes = 0;
    const bool has_begun = jr_store_is(names->store, JR_STORE_WRITING) &&
                           jr_blocks_extend(names->store, &names->chain, 0, 0);
    if (has_begun)
        sweep->next = &names->newest;
    while (sweep->next != NULL && take_steps(names, STEPS_A_HOLD)) {
        pthread_mutex_unlock(&names->mutex);
        /* A mutex is not fair, and would otherwise come straight back. */
        (void)sched_yield();
        pthread_mutex_lock(&names->mutex);
    }
    pthread_mutex_unlock(&names->mutex);
    return has_begun && !jr_store_halted(names->store);
}

/* A reader holds a shared lock on the file. One that is too slow notices that it was overruled. */
static bool move_first_block(struct jr_names *names, bool must)
{
    struct jr_store *store = names->store;
    const int descriptor = jr_store_borrow(store, &store->names);
    if (descriptor < 0)
        return false;
    const bool may = must || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    if (may) {
        __atomic_store_n(&store->status->first_names_block, (uint32_t)names->sweep->first_block,
                         __ATOMIC_SEQ_CST);
        jr_blocks_give_up_names(store, &names->chain, names->sweep->first_block);
    }
    (void)flock(descriptor, LOCK_UN);
    jr_store_give_back(store);
    return may;
}

bool jr_sweep_commit(struct jr_names *names)
{
    pthread_mutex_lock(&names->mutex);
    const bool must = names->new_bytes > names->store->reserve / 4;
    const bool is_all_written = names->backlog.count == 0;
    pthread_mutex_unlock(&names->mutex);
    if (!is_all_written || !move_first_block(names, must))
        return false;
    struct jr_throttle *throttle = names->store->modes.throttle;
    const jr_ids *dropped = &names->sweep->dropped_methods;
    for (size_t i = 0; i < dropped->count; i++) {
        if (throttle != NULL)
            memset(&throttle->heat[dropped->items[i]], 0, sizeof *throttle->heat);
        pthread_mutex_lock(&names->mutex);
        (void)JR_PUSH(names->free_methods, dropped->items[i]);
        pthread_mutex_unlock(&names->mutex);
    }
    return true;
}

void jr_sweep_end(struct jr_names *names)
{
    pthread_mutex_lock(&names->mutex);
    struct jr_sweep *sweep = names->sweep;
    names->sweep = NULL;
    pthread_mutex_unlock(&names->mutex);
    jr_sharded_free(&sweep->marks.keys);
    free(sweep->dropped_methods.items);
    free(sweep);
}

/* Frees the rest, and returns these oldest first. */
static struct jr_definition *keep_held(struct jr_definition *definition)
{
    struct jr_marks marks = {0};
    struct jr_definition *kept = NULL;
    for (struct jr_definition *older; definition != NULL; definition = older) {
        older = definition->older;
        const struct jr_event record = jr_definition_read(definition, NULL);
        const uint64_t key = jr_id_key(jr_event_infos[record.kind].table, definition->id);
        if (jr_content_key(&record) != 0 && (definition->holds > 0 || jr_is_marked(&marks, key))) {
            jr_mark_record(&marks, &record);
            definition->older = kept;
            kept = definition;
        } else {
            jr_definition_free(definition);
        }
    }
    jr_sharded_free(&marks.keys);
    return kept;
}

void jr_sweep_inherit(struct jr_names *names, struct jr_names *earlier)
{
    pthread_mutex_lock(&earlier->mutex);
    struct jr_definition *all = earlier->newest;
    struct jr_sharded_map by_content = earlier->by_content;
    struct jr_sharded_map by_id = earlier->by_id;
    earlier->newest = NULL;
    earlier->by_content = earlier->by_id = (struct jr_sharded_map){0};
    pthread_mutex_unlock(&earlier->mutex);
    jr_sharded_free(&by_content);
    jr_sharded_free(&by_id);

    struct jr_marks taken = {0};
    for (struct jr_definition *definition = keep_held(all), *next; definition != NULL;
         definition = next) {
        next = definition->older;
        /* Its old bytes hold the text, until the new record is written. */
        const struct jr_event record = jr_definition_read(definition, NULL);
        const enum jr_table_kind table = jr_event_infos[record.kind].table;
        uint8_t *old_bytes = definition->record;
        definition->record = NULL;
        names->store->status->features |= JR_FEATURE_SPARSE_IDS;
        names->last_ids[table] = JR_MAX(names->last_ids[table], definition->id);
        jr_mark(&taken, jr_id_key(table, definition->id));
        (void)jr_definitions_add(names, definition, &record);
        if (definition->record == NULL)
            definition->record = old_bytes;
        else
            free(old_bytes);
    }
    for (uint32_t id = names->last_ids[JR_TABLE_METHOD]; id > 0; id--)
        if (!jr_is_marked(&taken, jr_id_key(JR_TABLE_METHOD, id)))
            (void)JR_PUSH(names->free_methods, id);
    jr_sharded_free(&taken.keys);
}
