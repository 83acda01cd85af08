#include "trace/raw/short_io.h"

#include "base/units.h"

static struct jr_event start_of(uint64_t operation, uint64_t kind, uint64_t target)
{
    return (struct jr_event){.kind = JR_EVENT_IO, .io = {operation, JR_UNTIL_END, kind, target}};
}

/* RECEIVED and SENT begin with the same four fields. */
static struct jr_event part_of_transfer(const struct jr_catalogue *catalogue,
                                        const struct jr_event *record, uint32_t part)
{
    const struct jr_connection *row = &catalogue->connections.items[record->received.connection];
    const bool is_write = record->kind == JR_EVENT_SENT;
    if (part == 0)
        return start_of(is_write ? JR_IO_WRITE : JR_IO_READ, JR_IO_SOCKET, row->target);
    if (part == 2)
        return (struct jr_event){.kind = JR_EVENT_IO_END,
                                 .io_end = {JR_IO_DONE, record->received.bytes}};
    if (is_write)
        return (struct jr_event){.kind = JR_EVENT_SOCKET_WRITE,
                                 .socket_write = {(uint64_t)row->write_high << 32 | row->write_low,
                                                  row->socket, record->sent.offset}};
    return (struct jr_event){.kind = JR_EVENT_SOCKET_READ,
                             .socket_read = {(uint64_t)row->read_high << 32 | row->read_low,
                                             row->socket, record->received.offset,
                                             record->received.bytes,
                                             record->received.waited_us * JR_MICROSECOND}};
}

void jr_expand_record(const struct jr_catalogue *catalogue, struct jr_event *record, uint32_t part)
{
    if (record->kind != JR_EVENT_IO_BEGIN && jr_record_parts(record) == 1)
        return;
    const uint64_t time = record->time;
    *record =
        record->kind == JR_EVENT_IO_BEGIN
            ? start_of(record->io_begin.operation, record->io_begin.kind, record->io_begin.target)
            : part_of_transfer(catalogue, record, part);
    record->time = time;
    record->text = "";
}
