#include "trace/raw/cursor.h"

#include "format/limits.h"
#include "trace/raw/short_io.h"

/* Under this, a short form's delta times the scale fits 63 bits. It is 128 ns a tick. */
#define LARGEST_SCALE (UINT64_C(1) << 39)

enum progress {
    GOING,
    AT_HORIZON,
    BATCH_FULL,
    BAD_RECORD
};

struct jr_cursor jr_cursor_start(const struct jr_raw_directory *directory, struct jr_raw_file *file,
                                 const struct jr_catalogue *catalogue, uint32_t stream)
{
    const uint64_t first_ticks = file->blocks.count > 0 ? file->blocks.items[0].ticks : 0;
    return (struct jr_cursor){.next_time = jr_clock_time(&directory->clock, first_ticks),
                              .directory = directory,
                              .catalogue = catalogue,
                              .file = file,
                              .stream = stream,
                              .piece = directory->clock.items,
                              .ticks = directory->clock.items[0].ticks};
}

/* Moves on to the piece of the clock that holds `ticks`. False past the clock's end. */
static bool reach(struct jr_cursor *cursor, uint64_t ticks)
{
    const jr_clock *clock = &cursor->directory->clock;
    const struct jr_clock_piece *last = &clock->items[clock->count - 1];
    if (ticks < cursor->ticks || ticks >= last->end_ticks)
        return false;
    while (ticks >= cursor->piece->end_ticks)
        cursor->piece++;
    return true;
}

/* Whether a record with this delta is due; if not, why not. Sets `next_time` to its time. */
static enum progress peek(struct jr_cursor *cursor, uint64_t delta, uint64_t horizon)
{
    if (!reach(cursor, cursor->ticks + delta))
        return BAD_RECORD;
    cursor->next_time = jr_piece_time(cursor->piece, cursor->ticks + delta);
    return cursor->next_time < horizon ? GOING : AT_HORIZON;
}

static inline bool has_valid_method(struct jr_short_call call, const uint32_t *methods,
                                    size_t method_count)
{
    return !call.enters || (call.method < method_count && methods[call.method] != 0);
}

static inline struct jr_call *put_call(struct jr_call *out, uint64_t time,
                                       struct jr_short_call call, const uint32_t *methods)
{
    if (call.enters)
        *out++ = (struct jr_call){time, methods[call.method] + JR_STEP_ENTRY, 0};
    if (call.returns)
        *out++ = (struct jr_call){time, JR_EXIT_RETURN, 0};
    return out;
}

/*
 * The hot loop: short calls, up to the first that needs more thought. Time is kept as a fixed-point
 * offset from the cursor's, so that one comparison finds both the horizon and the piece's end.
 */
static void decode_calls(struct jr_cursor *cursor, uint64_t horizon, struct jr_batch *batch)
{
    const struct jr_clock_piece *piece = cursor->piece;
    const uint64_t scale = piece->scale;
    if (scale == 0 || scale >= LARGEST_SCALE)
        return;
    const uint64_t start = jr_piece_time(piece, cursor->ticks);
    const uint64_t first_offset = (uint32_t)((cursor->ticks - piece->ticks) * scale);
    const uint64_t end_time = JR_MIN(horizon, jr_piece_time(piece, piece->end_ticks));
    const uint64_t limit = JR_MIN(end_time - JR_MIN(end_time, start), (uint64_t)INT32_MAX) << 32;

    const uint32_t *const methods = cursor->directory->method_ids.items;
    const size_t method_count = cursor->directory->method_ids.count;
    const uint8_t *at = cursor->reader.at;
    /* A byte gives at most one step, so this keeps within the batch too. */
    const uint8_t *const end =
        at + JR_MIN((size_t)(cursor->reader.end - at),
                    JR_BATCH_CALLS - JR_MIN(batch->call_count, (size_t)JR_BATCH_CALLS));
    struct jr_call *out = batch->calls + batch->call_count;
    uint64_t offset = first_offset;
    while (at < end) {
        const struct jr_short_call call = jr_raw_get_call(at);
        const uint64_t next_offset = offset + call.delta * scale;
        if (call.size == 0 || next_offset >= limit ||
            !has_valid_method(call, methods, method_count))
            break;
        offset = next_offset;
        out = put_call(out, start + (offset >> 32), call, methods);
        at += call.size;
    }
    cursor->reader.at = at;
    cursor->ticks += (offset - first_offset) / scale;
    batch->call_count = (size_t)(out - batch->calls);
}

static bool is_system_thread(const struct jr_cursor *cursor)
{
    return cursor->thread == cursor->directory->thread_ids.items[JR_RAW_SYSTEM_THREAD];
}

static bool may_call(const struct jr_cursor *cursor)
{
    return cursor->thread != 0 && !is_system_thread(cursor);
}

static enum progress take_calls(struct jr_cursor *cursor, uint64_t horizon, struct jr_batch *batch)
{
    const struct jr_short_call call = jr_raw_get_call(cursor->reader.at);
    const jr_id_table *methods = &cursor->directory->method_ids;
    if (!may_call(cursor) || !has_valid_method(call, methods->items, methods->count))
        return BAD_RECORD;
    const enum progress progress = peek(cursor, call.delta, horizon);
    if (progress != GOING)
        return progress;
    if (batch->call_count >= JR_BATCH_CALLS)
        return BATCH_FULL;
    const struct jr_call *end = put_call(batch->calls + batch->call_count, cursor->next_time, call,
                                         cursor->directory->method_ids.items);
    batch->call_count = (size_t)(end - batch->calls);
    cursor->ticks += call.delta;
    cursor->reader.at += call.size;
    if (cursor->reader.at < cursor->reader.end)
        decode_calls(cursor, horizon, batch);
    return GOING;
}

static void end_segment(struct jr_batch *batch)
{
    struct jr_segment *segment = &batch->segments[batch->segment_count];
    segment->end_call = (uint32_t)batch->call_count;
    segment->end_event = (uint32_t)batch->event_count;
    batch->segment_count +=
        segment->end_call > segment->first_call || segment->end_event > segment->first_event;
}

static void begin_segment(const struct jr_cursor *cursor, struct jr_batch *batch)
{
    batch->segments[batch->segment_count] = (struct jr_segment){
        .sequence = cursor->sequence,
        .thread = cursor->thread,
        .first_call = (uint32_t)batch->call_count,
        .first_event = (uint32_t)batch->event_count,
    };
}

static bool is_full(const struct jr_batch *batch)
{
    return batch->call_count >= JR_BATCH_CALLS || batch->event_count == JR_BATCH_EVENTS ||
           batch->segment_count + 2 >= JR_BATCH_EVENTS ||
           batch->text_size + sizeof(uint32_t) * JR_MAX_TEXT > JR_BATCH_TEXT;
}

static bool add_long_call(struct jr_cursor *cursor, const struct jr_event *event,
                          struct jr_batch *batch)
{
    struct jr_call call = {.time = event->time};
    if (!may_call(cursor) || (event->kind == JR_EVENT_ENTER && event->enter.method == 0))
        return false;
    if (event->kind == JR_EVENT_ENTER) {
        call.step = (uint32_t)event->enter.method + JR_STEP_ENTRY;
        call.receiver = (uint32_t)event->enter.receiver;
    } else {
        /* An unknown way to end a call still ends it, and counts as neither return nor throw. */
        call.step = (uint32_t)JR_MIN(event->exit.how, JR_EXIT_OPEN);
        cursor->unknown.values += event->exit.how > JR_EXIT_OPEN;
    }
    batch->calls[batch->call_count++] = call;
    return true;
}

/* Writes a STACK's methods as the catalogue's ids, up to any that is not defined. */
static uint32_t decode_stack(const struct jr_cursor *cursor, const struct jr_event *stack,
                             char *out)
{
    const jr_id_table *methods = &cursor->directory->method_ids;
    uint32_t size = 0;
    for (struct jr_reader reader = jr_reader_of(stack->text, stack->text_length);
         reader.at < reader.end; size += sizeof(uint32_t)) {
        const uint64_t method = jr_get_varint(&reader);
        if (method >= methods->count || methods->items[method] == 0)
            break;
        memcpy(out + size, &methods->items[method], sizeof(uint32_t));
    }
    return size;
}

static bool add_record(struct jr_cursor *cursor, struct jr_event *event, struct jr_batch *batch)
{
    if (event->kind == JR_EVENT_ENTER || event->kind == JR_EVENT_EXIT)
        return add_long_call(cursor, event, batch);
    if (event->kind == JR_EVENT_SWITCH) {
        cursor->thread = event->switch_to.thread != 0
                             ? (uint32_t)event->switch_to.thread
                             : cursor->directory->thread_ids.items[JR_RAW_SYSTEM_THREAD];
        cursor->sequence = event->switch_to.sequence;
        event->switch_to.stream = cursor->stream;
        end_segment(batch);
        begin_segment(cursor, batch);
        if (is_system_thread(cursor))
            return true;
    }
    cursor->unknown.records += event->kind != 0 && !jr_is_recorded(event->kind);
    if (!jr_is_recorded(event->kind))
        return true;
    event->thread = cursor->thread;
    event->position = (uint32_t)batch->call_count;
    char *text = batch->text + batch->text_size;
    if (event->kind == JR_EVENT_STACK)
        event->text_length = decode_stack(cursor, event, text);
    else if (event->text_length > 0)
        memcpy(text, event->text, event->text_length);
    event->text = text;
    batch->text_size += event->text_length;
    if (cursor->thread != 0)
        batch->events[batch->event_count++] = *event;
    return cursor->thread != 0;
}

static enum progress take_record(struct jr_cursor *cursor, uint64_t horizon, struct jr_batch *batch)
{
    struct jr_reader reader = cursor->reader;
    struct jr_event event;
    uint64_t delta = 0;
    struct jr_unknown unknown = {0};
    if (!jr_record_get(&reader, &event, &delta, &unknown))
        return BAD_RECORD;
    const uint32_t part = cursor->part;
    const bool has_more_parts = part + 1 < jr_record_parts(&event);
    const enum progress progress =
        peek(cursor, delta - JR_MIN(jr_part_lead(&event, part), delta), horizon);
    if (progress != GOING)
        return progress;
    if (is_full(batch))
        return BATCH_FULL;
    event.time = cursor->next_time;
    if (!jr_directory_translate(cursor->directory, cursor->catalogue, &event))
        return BAD_RECORD;
    jr_expand_record(cursor->catalogue, &event, part);
    if (!add_record(cursor, &event, batch))
        return BAD_RECORD;
    cursor->part = has_more_parts ? part + 1 : 0;
    if (has_more_parts)
        return GOING;
    jr_unknown_add(&cursor->unknown, unknown);
    cursor->reader = reader;
    cursor->ticks += delta;
    return GOING;
}

/* Says that the stream is not whole from its last good record to its next block. */
static void add_loss(struct jr_cursor *cursor, uint64_t horizon, struct jr_batch *batch)
{
    const jr_clock *clock = &cursor->directory->clock;
    const uint64_t from = JR_MIN(jr_clock_time(clock, cursor->ticks), horizon - 1);
    const uint64_t until =
        cursor->next_block < cursor->file->blocks.count
            ? jr_clock_time(clock, cursor->file->blocks.items[cursor->next_block].ticks)
            : JR_MAX_TIME;
    struct jr_event loss = {.time = from,
                            .text = "",
                            .kind = JR_EVENT_LOSS,
                            .loss = {cursor->stream, until - JR_MIN(from, until)}};
    (void)add_record(cursor, &(struct jr_event){.kind = JR_EVENT_SWITCH}, batch);
    (void)add_record(cursor, &loss, batch);
}

static enum progress enter_next_block(struct jr_cursor *cursor, uint64_t horizon,
                                      struct jr_batch *batch)
{
    const struct jr_block_place *blocks = cursor->file->blocks.items;
    const size_t next = cursor->next_block;
    if (cursor->met_damage || (next > 0 && next < cursor->file->blocks.count &&
                               blocks[next].sequence != blocks[next - 1].sequence + 1)) {
        if (is_full(batch))
            return BATCH_FULL;
        add_loss(cursor, horizon, batch);
        cursor->met_damage = false;
    }
    if (cursor->next_block == cursor->file->blocks.count) {
        cursor->next_time = UINT64_MAX;
        return AT_HORIZON;
    }
    const uint64_t ticks = cursor->file->blocks.items[cursor->next_block].ticks;
    cursor->reader = jr_block_reader(cursor->file, cursor->next_block++);
    cursor->thread = cursor->part = 0;
    /* Only damage sends this back in time; the slicer then holds the records to the present. */
    cursor->ticks = JR_MAX(ticks, cursor->directory->clock.items[0].ticks);
    while (cursor->ticks < cursor->piece->ticks)
        cursor->piece--;
    return GOING;
}

bool jr_cursor_decode(struct jr_cursor *cursor, uint64_t horizon, struct jr_batch *batch)
{
    if (is_full(batch))
        return false;
    begin_segment(cursor, batch);
    enum progress progress = GOING;
    while (progress == GOING) {
        if (cursor->reader.at >= cursor->reader.end || *cursor->reader.at == 0)
            progress = enter_next_block(cursor, horizon, batch);
        else if (jr_raw_get_call(cursor->reader.at).size != 0)
            progress = take_calls(cursor, horizon, batch);
        else
            progress = take_record(cursor, horizon, batch);
        if (progress == BAD_RECORD) {
            jr_raw_file_mark_damaged(cursor->file, JR_ERROR_DAMAGED,
                                     (size_t)(cursor->reader.at - cursor->file->bytes));
            cursor->reader.at = cursor->reader.end;
            cursor->met_damage = true;
            progress = GOING;
        }
    }
    end_segment(batch);
    return progress == AT_HORIZON;
}

void jr_cursor_unmap_pages(struct jr_cursor *cursor, size_t cursors)
{
    enum {
        FEW_STREAMS = 16
    };
    const struct jr_raw_file *file = cursor->file;
    if (file->blocks.count == 0 || cursor->reader.at == NULL)
        return;
    jr_raw_file_pass(file,
                     cursor->unmapped_at != NULL ? cursor->unmapped_at
                                                 : file->bytes + file->blocks.items[0].start,
                     cursor->reader.at, cursors > FEW_STREAMS);
    cursor->unmapped_at = cursor->reader.at;
}
